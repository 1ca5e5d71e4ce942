//! The `langlens` binary: the command line and the language server.
//!
//! This is the only crate that does I/O or knows LSP types. It converts, and leaves every
//! question about a definition to `ide`.

mod cli;
mod codes;
mod host;
mod lsp;
mod z3;

use std::process::ExitCode;

/// Reading a definition is mostly making small nodes, on which the system allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    z3::become_z3_if_asked();
    let thread = std::thread::Builder::new().name("langlens".into()).stack_size(model::STACK_BYTES);
    let status = thread.spawn(cli::main).expect("a thread starts").join();
    ExitCode::from(status.unwrap_or(cli::Status::Open) as u8)
}
