mod blame;
mod properties;
mod soundness;
mod support;
