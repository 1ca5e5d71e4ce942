mod blame;
mod calculi;
mod properties;
mod roles;
mod sampling;
mod soundness;
mod styles;
mod support;
