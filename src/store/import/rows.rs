//! What every import shares: reading the other tool's file, and the report on each of its rows.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::disk;
use crate::store::manifest::json_object;

const MAX_IMPORT_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Imported,
    /// skillcar already has a choice here.
    Kept,
    /// The row is malformed or cannot be stored.
    Skipped,
}

/// What became of one row of the other tool's file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Row {
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    pub item: String,
    pub detail: String,
}

impl Row {
    pub(super) fn new(
        workspace: Option<&str>,
        item: &str,
        result: Result<(Outcome, String), String>,
    ) -> Self {
        let (outcome, detail) = result.unwrap_or_else(|cause| (Outcome::Skipped, cause));
        Self { outcome, workspace: workspace.map(str::to_owned), item: item.to_owned(), detail }
    }
}

pub(super) fn read_json(path: &Path) -> Result<Value, String> {
    let bytes = disk::read_if_present(path, MAX_IMPORT_BYTES).map_err(|error| error.to_string())?;
    json_object(&bytes.ok_or("there is no such file")?)
}

/// The key under which skillcar stores the workspace that another tool calls `path`.
pub(super) fn workspace_key(path: &str) -> Result<String, String> {
    if !Path::new(path).is_absolute() {
        return Err("the workspace is not an absolute path".into());
    }
    Ok(disk::real_path(Path::new(path)).map_or_else(|_| path.to_owned(), |real| real.display().to_string()))
}
