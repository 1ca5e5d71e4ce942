#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| langlens_fuzz::file("/input.fun", text));
