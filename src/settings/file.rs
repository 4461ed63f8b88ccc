//! What one settings file says.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::parse::{self, SyntaxError, WatchMode};
use crate::disk::{self, ConfigFormat, ConfigReader, Content};
use crate::model::decision::Scope;
use crate::model::entries::EntryList;
use crate::model::error::{ErrorCode, Result};
use crate::model::problem::{Problem, ProblemCode, Severity};
use crate::model::rules::List;

const MAX_SETTINGS_BYTES: u64 = 4 << 20;

/// One scope's lists of skills.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lists {
    pub disabled: Arc<EntryList>,
    pub enabled: Arc<EntryList>,
    pub default_disabled: Arc<EntryList>,
}

impl Lists {
    pub fn get(&self, list: List) -> &Arc<EntryList> {
        match list {
            List::Disabled => &self.disabled,
            List::Enabled => &self.enabled,
            List::DefaultDisabled => &self.default_disabled,
        }
    }
}

/// The parsed content of a settings file. An absent file says nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// This is `None` when the file cannot be read.
    pub lists: Option<Lists>,
    pub problems: Vec<Problem>,
    pub(super) additional_roots: Option<bool>,
    pub(super) directories: Option<Vec<String>>,
    pub(super) folders: Option<Vec<String>>,
    pub(super) watch: Option<WatchMode>,
}

impl SettingsFile {
    fn parse(path: &Path, content: Content<'_>, is_workspace: bool) -> Self {
        let text = content
            .map_err(|error| error.problem(path))
            .and_then(|bytes| disk::decode(bytes.unwrap_or_default()).map_err(|error| error.problem(path)));
        let (settings, problems) = match text {
            Ok((text, _)) => {
                let parsed = parse::parse(&text, is_workspace);
                (parsed.settings, parsed.findings.iter().map(|found| found.in_file(path, &text)).collect())
            }
            Err(problem) => (None, vec![Problem { code: ProblemCode::SettingsUnreadable, ..problem }]),
        };
        let list = |entries: &[String]| Arc::new(entries.iter().collect());
        let lists = settings.as_ref().map(|settings| Lists {
            disabled: list(&settings.disabled),
            enabled: list(&settings.enabled),
            default_disabled: list(&settings.default_disabled),
        });
        let parse::SkillSettings { additional_roots, directories, folders, watch, .. } =
            settings.unwrap_or_default();
        Self { path: path.to_owned(), lists, problems, additional_roots, directories, folders, watch }
    }

    pub fn switches_roots_off(&self) -> bool {
        self.additional_roots == Some(false)
    }

    /// The path, line and cause, if the file cannot be read.
    pub fn fault(&self) -> Option<String> {
        let problem = self.problems.iter().find(|problem| problem.severity == Severity::Error)?;
        Some(format!("{}: {}", problem.location(), problem.message))
    }

    /// What `edit` makes of this file's `bytes`, in the file's own encoding, or `None` for a no-op.
    pub fn edited(
        &self,
        bytes: &[u8],
        edit: impl Fn(&str) -> Result<String, SyntaxError>,
    ) -> Result<Option<Vec<u8>>> {
        let refuse =
            |cause: String| ErrorCode::SettingsUnreadable.because(format!("{cause}; mend the file first"));
        if let Some(fault) = self.fault() {
            return Err(refuse(fault));
        }
        let (text, encoding) = disk::decode(bytes).map_err(|error| refuse(error.to_string()))?;
        let edited = edit(&text).map_err(|error| refuse(error.message))?;
        let bytes = encoding.encode(&edited);
        if bytes.len() as u64 > MAX_SETTINGS_BYTES {
            return Err(ErrorCode::LimitExceeded.because("the settings file would pass its limit of 4 MiB"));
        }
        Ok((edited != text).then_some(bytes))
    }
}

/// A workspace's file may set less than the others, so the two kinds are parsed and cached apart.
struct Format<const IS_WORKSPACE: bool>(Arc<SettingsFile>);

impl<const IS_WORKSPACE: bool> ConfigFormat for Format<IS_WORKSPACE> {
    const MAX_BYTES: u64 = MAX_SETTINGS_BYTES;

    fn parse(path: &Path, content: Content<'_>) -> Self {
        Self(Arc::new(SettingsFile::parse(path, content, IS_WORKSPACE)))
    }
}

/// A settings file in the role of one scope.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layer {
    pub scope: Scope,
    file: Arc<SettingsFile>,
}

impl Layer {
    pub fn read(reader: &ConfigReader, scope: Scope, path: &Path) -> Self {
        let file = match scope {
            Scope::Workspace => reader.read::<Format<true>>(path).0.clone(),
            _ => reader.read::<Format<false>>(path).0.clone(),
        };
        Self { scope, file }
    }
}

impl Deref for Layer {
    type Target = SettingsFile;

    fn deref(&self) -> &SettingsFile {
        &self.file
    }
}
