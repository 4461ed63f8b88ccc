//! What the writer did.

use std::path::{Path, PathBuf};

use crate::protocol::Gap;

/// What the writer changed, or would change in a dry run, and what it could not.
#[derive(Debug, Default)]
pub struct Outcome {
    pub files: Vec<PathBuf>,
    pub gaps: Vec<Gap>,
}

impl Outcome {
    /// Takes note of a write, and tells whether it succeeded.
    pub(super) fn note(&mut self, path: &Path, changed: Result<bool, String>) -> bool {
        match &changed {
            Ok(true) => self.files.push(path.to_owned()),
            Ok(false) => {}
            Err(cause) => {
                self.gaps.push(Gap::fixable(format!("{} was left as it is: {cause}", path.display())))
            }
        }
        changed.is_ok()
    }
}
