//! The `jmhstat` command.

fn main() -> std::process::ExitCode {
    jmhstat::__command()
}
