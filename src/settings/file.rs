//! One settings file, kept current.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::parse::{self, SyntaxError, WatchMode};
use crate::disk::{self, ReadError};
use crate::model::decision::{Lists, Scope};
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::model::problem::{Problem, ProblemCode, Severity};

pub const MAX_SETTINGS_BYTES: u64 = 4 << 20;

/// What one file says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layer {
    pub scope: Scope,
    pub path: PathBuf,
    /// `None` when the file cannot be read.
    pub lists: Option<Lists>,
    pub problems: Vec<Problem>,
    pub(super) additional_roots: Option<bool>,
    pub(super) directories: Option<Vec<String>>,
    pub(super) folders: Option<Vec<String>>,
    pub(super) watch: Option<WatchMode>,
}

impl Layer {
    fn new(scope: Scope, path: PathBuf, bytes: Result<&[u8], ReadError>) -> Self {
        let (settings, problems) = match bytes.and_then(disk::decode) {
            Ok((text, _)) => {
                let parsed = parse::parse(&text, scope == Scope::Workspace);
                (parsed.settings, parsed.findings.iter().map(|found| found.in_file(&path, &text)).collect())
            }
            Err(error) => {
                (None, vec![Problem { code: ProblemCode::SettingsUnreadable, ..error.problem(&path) }])
            }
        };
        let keys = |entries: &[String]| entries.iter().map(|entry| name::key(entry).into_owned()).collect();
        let lists = settings.as_ref().map(|settings| Lists {
            disabled: keys(&settings.disabled),
            enabled: keys(&settings.enabled),
            default_disabled: keys(&settings.default_disabled),
        });
        let parse::SkillSettings { additional_roots, directories, folders, watch, .. } =
            settings.unwrap_or_default();
        Self { scope, path, lists, problems, additional_roots, directories, folders, watch }
    }

    pub fn switches_roots_off(&self) -> bool {
        self.additional_roots == Some(false)
    }

    /// The path, line and cause, if the file cannot be read.
    pub fn fault(&self) -> Option<String> {
        let problem = self.problems.iter().find(|problem| problem.severity == Severity::Error)?;
        Some(format!("{}: {}", problem.location(), problem.message))
    }
}

pub struct SettingsFile {
    /// `None` when the file is absent or unreadable.
    bytes: Option<Vec<u8>>,
    layer: Arc<Layer>,
}

impl SettingsFile {
    pub fn open(scope: Scope, path: PathBuf) -> Self {
        let mut file = Self { bytes: None, layer: Arc::new(Layer::new(scope, path, Ok(&[]))) };
        file.reread();
        file
    }

    pub fn layer(&self) -> &Arc<Layer> {
        &self.layer
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// Returns whether the file now says something else.
    pub fn reread(&mut self) -> bool {
        let path = &self.layer.path;
        let read = disk::retry_while_saving(
            || disk::read_if_present(path, MAX_SETTINGS_BYTES),
            |read| read.as_ref().is_ok_and(|bytes| self.is_mid_save(bytes.as_deref())),
        );
        if self.layer.lists.is_some() && read.as_ref().is_ok_and(|bytes| *bytes == self.bytes) {
            return false;
        }
        self.bytes = None;
        let bytes = read.map(|bytes| {
            self.bytes = bytes;
            self.bytes.as_deref().unwrap_or_default()
        });
        let layer = Layer::new(self.layer.scope, path.clone(), bytes);
        let changed = layer != *self.layer;
        if changed {
            self.layer = Arc::new(layer);
        }
        changed
    }

    fn is_mid_save(&self, now: Option<&[u8]>) -> bool {
        match (self.bytes(), now) {
            (Some([_, ..]), None | Some([])) => true,
            // A process that has just started never saw the content, so it goes by the clock.
            (None, Some([])) => {
                let age = self.layer.path.metadata().and_then(|file| file.modified()).map(|at| at.elapsed());
                matches!(age, Ok(Ok(age)) if age < Duration::from_secs(1))
            }
            _ => false,
        }
    }

    /// The bytes that `edit` would leave, in the file's own encoding. `None` for a no-op.
    pub fn edited(&self, edit: impl Fn(&str) -> Result<String, SyntaxError>) -> Result<Option<Vec<u8>>> {
        let refuse =
            |cause: String| ErrorCode::SettingsUnreadable.because(format!("{cause}; mend the file first"));
        if let Some(fault) = self.layer.fault() {
            return Err(refuse(fault));
        }
        let (text, encoding) =
            disk::decode(self.bytes().unwrap_or_default()).map_err(|e| refuse(e.to_string()))?;
        let edited = edit(&text).map_err(|error| refuse(error.message))?;
        let bytes = encoding.encode(&edited);
        if bytes.len() as u64 > MAX_SETTINGS_BYTES {
            return Err(ErrorCode::LimitExceeded.because("the settings file would pass its limit of 4 MiB"));
        }
        Ok((edited != text).then_some(bytes))
    }
}
