#![no_main]

langlens_fuzz::target!(langlens_fuzz::rules);
