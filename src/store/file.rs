//! The state file's bytes, and the state that they stand for.

use std::path::Path;

use serde::Deserialize;

use super::state::{FORMAT_VERSION, State};
use crate::disk::{self, ConfigFormat, Content};
use crate::model::error::{ErrorCode, Result};
use crate::model::problem::{Problem, ProblemCode};

const MAX_STATE_BYTES: u64 = 64 << 20;

/// The stored state, or the reason why it cannot be used. An absent file is an empty state.
pub struct StateFile(Result<State, Problem>);

impl ConfigFormat for StateFile {
    const MAX_BYTES: u64 = MAX_STATE_BYTES;
    const FAULT_POINT: &'static str = "state.read";

    fn parse(path: &Path, content: Content<'_>) -> Self {
        let state = match content {
            Ok(Some(bytes)) => parse(bytes),
            Ok(None) => Ok(State::default()),
            Err(error) => Err(error.to_string()),
        };
        Self(state.map_err(|cause| {
            let message = format!("every skill is off until the state file is usable: {cause}");
            Problem::error(ProblemCode::StateUnreadable, path, message)
        }))
    }
}

impl StateFile {
    pub fn state(&self) -> Result<&State, &Problem> {
        self.0.as_ref()
    }

    /// The bytes that commit `next` as the following revision.
    pub fn encode(mut next: State) -> Result<Vec<u8>> {
        next.revision = next.revision.saturating_add(1);
        let mut bytes = serde_json::to_vec_pretty(&next).expect("the state has only string keys");
        bytes.push(b'\n');
        if bytes.len() as u64 > MAX_STATE_BYTES {
            return Err(ErrorCode::LimitExceeded.because("the state file would pass its limit of 64 MiB"));
        }
        Ok(bytes)
    }
}

fn parse(bytes: &[u8]) -> Result<State, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let corrupt = |error| format!("it is corrupt ({error}); restore it, or move it away to start afresh");
    let (text, _) = disk::decode(bytes).map_err(|error| error.to_string())?;
    match serde_json::from_str::<Versioned>(&text).map_err(corrupt)?.version {
        FORMAT_VERSION => {
            let mut state: State = serde_json::from_str(&text).map_err(corrupt)?;
            state.prune();
            Ok(state)
        }
        other => {
            Err(format!("it has version {other}, and this skillcar reads {FORMAT_VERSION}; upgrade skillcar"))
        }
    }
}
