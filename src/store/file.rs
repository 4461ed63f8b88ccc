//! The state file on disk, kept current.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::state::{FORMAT_VERSION, State};
use crate::disk::{self, fault};
use crate::model::error::{ErrorCode, Result};
use crate::model::problem::{Problem, ProblemCode};

const MAX_STATE_BYTES: u64 = 64 << 20;

pub struct StateFile {
    path: PathBuf,
    /// `None` when the file is absent or unreadable.
    bytes: Option<Vec<u8>>,
    state: Result<State, Problem>,
}

impl StateFile {
    pub fn open(path: PathBuf) -> Self {
        let mut file = Self { path, bytes: None, state: Ok(State::default()) };
        file.reread();
        file
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    pub fn state(&self) -> Result<&State, &Problem> {
        self.state.as_ref()
    }

    /// Returns whether the file now says something else. It compares bytes, because inode, size
    /// and time together can miss a write.
    pub fn reread(&mut self) -> bool {
        let read = fault::point("state.read")
            .map_err(Into::into)
            .and_then(|()| disk::read_if_present(&self.path, MAX_STATE_BYTES));
        if self.state.is_ok() && read.as_ref().is_ok_and(|bytes| *bytes == self.bytes) {
            return false;
        }
        self.bytes = None;
        let state = read.map_err(|error| error.to_string()).and_then(|bytes| {
            self.bytes = bytes;
            self.bytes.as_deref().map_or_else(|| Ok(State::default()), parse)
        });
        let state = state.map_err(|cause| {
            let message = format!("roots and extensions are off until the state file is usable: {cause}");
            Problem::error(ProblemCode::StateUnreadable, &self.path, message)
        });
        let changed = state != self.state;
        self.state = state;
        changed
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
        FORMAT_VERSION => serde_json::from_str(&text).map_err(corrupt),
        other => {
            Err(format!("it has version {other}, and this skillcar reads {FORMAT_VERSION}; upgrade skillcar"))
        }
    }
}
