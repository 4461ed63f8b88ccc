//! How a command ends when it cannot do its job, and the exit status for each way.

use std::io;
use std::process::ExitCode;

use serde_json::json;

use super::console::Console;
use crate::model::error::Error;

/// `Ok` may still hold a failing status: the command ran, and has said what is wrong.
pub type Outcome = Result<ExitCode, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Engine(#[from] Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Usage(String),
}

impl Failure {
    pub fn report(self, console: &Console) -> ExitCode {
        if console.wants_json() {
            console.json(&match &self {
                Self::Engine(error) => json!({"error": error}),
                other => json!({"error": {"message": other.to_string()}}),
            });
        }
        console.note(format!("error: {self}"));
        match self {
            Self::Usage(_) => ExitCode::from(2),
            Self::Engine(error) if error.code.is_malformed() => ExitCode::from(2),
            Self::Engine(_) | Self::Io(_) | Self::Refused(_) => ExitCode::FAILURE,
        }
    }
}

pub fn success_if(is_as_asked: bool) -> Outcome {
    Ok(if is_as_asked { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
