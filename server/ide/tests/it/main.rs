//! The features, asked as an editor asks them.

mod allow;
mod editing;
mod fresh;
mod hovers;
mod navigation;
mod support;
