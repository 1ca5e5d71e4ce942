mod blame;
mod properties;
mod roles;
mod soundness;
mod support;
