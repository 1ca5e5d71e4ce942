//! The pages of `explain` are compiled in, so a new page must cause a new build.

fn main() {
    println!("cargo::rerun-if-changed=../../docs/diagnostics");
}
