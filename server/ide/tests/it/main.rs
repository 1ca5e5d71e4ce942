//! The features, asked as an editor asks them.

mod allow;
mod cancellation;
mod conversion;
mod editing;
mod formatting;
mod fresh;
mod hovers;
mod navigation;
mod ott;
mod support;
