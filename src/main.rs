//! The `skillcar` binary.

fn main() -> std::process::ExitCode {
    skillcar::run()
}
