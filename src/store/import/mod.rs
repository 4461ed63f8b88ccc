//! Brings in another tool's roots or extension state. Choices already made in skillcar win.

mod dsh;
mod qwen;
mod rows;

use std::path::Path;

pub use self::rows::{Outcome, Row};
use self::rows::{read_json, workspace_key};
use super::State;
use crate::model::error::{ErrorCode, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    /// The DeepSeek Harness multi-root plugin.
    Dsh,
    /// Qwen Code.
    Qwen,
}

/// Merges the file at `path` into `state`.
pub fn merge(state: &mut State, tool: Tool, path: &Path) -> Result<Vec<Row>> {
    let rows = read_json(path).and_then(|json| match tool {
        Tool::Dsh => dsh::merge(state, &json),
        Tool::Qwen => qwen::merge(state, &json, path),
    });
    rows.map_err(|cause| ErrorCode::InvalidParams.because(format!("{}: {cause}", path.display())))
}
