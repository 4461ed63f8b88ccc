//! The command line.

use std::process::ExitCode;

use crate::disk::Places;
use crate::engine::Engine;

pub fn run() -> ExitCode {
    Places::from_environment()
        .and_then(|places| crate::server::serve(Engine::new(places)))
        .unwrap_or(ExitCode::FAILURE)
}
