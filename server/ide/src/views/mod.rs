//! What is looked at and not read: the typeset definition, and figures as LaTeX and DOT.

pub(crate) mod dot;
pub(crate) mod latex;
pub(crate) mod sheet;
