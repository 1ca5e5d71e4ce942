mod claims;
mod explanations;
mod limits;
mod substitution;
mod subtyping;
mod support;
mod temporal;
mod ways;
