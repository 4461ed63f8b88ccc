//! The list of what skillcar generated for one agent. It is apart from the record, which every
//! session reads, because it has a row for each copy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::connect::connection::Connection;
use crate::connect::record::RecordFile;
use crate::disk::{self, ConfigFormat};
use crate::model::agent::AgentId;

/// The keys are paths. A row is `None` while its output may be half written.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger(pub BTreeMap<String, Option<Row>>);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Row {
    /// A hash of all that the output was made from, and of how it then looked.
    pub stamp: u64,
    /// The time of its newest file, in nanoseconds since 1970. Someone else wrote any that is newer.
    newest: u64,
}

impl Row {
    pub fn new(stamp: u64, newest: Duration) -> Self {
        Self { stamp, newest: newest.as_nanos() as u64 }
    }

    pub fn newest(self) -> Duration {
        Duration::from_nanos(self.newest)
    }
}

impl Ledger {
    pub fn file(connection: &Connection, agent: AgentId) -> PathBuf {
        connection.folder.join(format!("{agent}.json"))
    }

    pub fn read(connection: &Connection, agent: AgentId) -> Result<Self, String> {
        let path = Self::file(connection, agent);
        let read = || match disk::read_if_present(&path, RecordFile::MAX_BYTES)
            .map_err(|error| error.to_string())?
        {
            Some(bytes) => serde_json::from_slice(&bytes).map_err(|error| error.to_string()),
            None => Ok(Self::default()),
        };
        read().map_err(|cause| format!("{} cannot be used: {cause}", path.display()))
    }

    /// The outputs inside the workspace `from`, at their places in its copy `to`.
    pub fn carried(&self, from: &Path, to: &Path) -> Self {
        let inside = self.0.keys().filter_map(|path| Path::new(path).strip_prefix(from).ok());
        Self(inside.map(|relative| (to.join(relative).display().to_string(), None)).collect())
    }
}
