//! The `jmhstat` command.

// Large inputs become millions of small allocations, which this keeps close together.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    jmhstat::__command()
}
