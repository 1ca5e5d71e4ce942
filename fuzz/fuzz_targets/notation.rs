#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| langlens_fuzz::notation(text));
