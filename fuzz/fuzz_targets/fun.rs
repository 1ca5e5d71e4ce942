#![no_main]

langlens_fuzz::target!(|text| langlens_fuzz::file("/input.fun", text));
