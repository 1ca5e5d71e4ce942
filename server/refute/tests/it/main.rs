mod blame;
mod calculi;
mod properties;
mod roles;
mod soundness;
mod support;
