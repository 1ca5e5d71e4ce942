//! The binary, as scripts and editors use it.

mod bad_input;
mod command_line;
mod definitions;
mod docs;
mod editing;
mod kool;
mod layers;
mod ott;
mod ott_verdicts;
mod portable;
mod programs;
mod properties;
mod protocol;
mod refinement;
mod running;
mod searching;
mod soak;
mod support;
mod tabulation;
mod textbook;
mod transcripts;
mod views;
