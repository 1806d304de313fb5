//! The `olmkit` command. It alone prints and picks the exit code.

mod cli;

// Parsing allocates for most scalars, and the system allocator is the slower part of that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
