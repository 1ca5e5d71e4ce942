//! The binary, as scripts and editors use it.

mod bad_input;
mod command_line;
mod definitions;
mod docs;
mod properties;
mod protocol;
mod refinement;
mod running;
mod support;
mod transcripts;
