//! The features, asked as an editor asks them.

mod allow;
mod fresh;
mod hovers;
mod support;
