//! What one settings file says.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::edit::ListEdit;
use super::parse::{self, SkillSettings, SyntaxError, WatchMode};
use crate::disk::{self, ConfigFormat, ConfigReader, Content};
use crate::model::decision::Scope;
use crate::model::entries::{Entry, EntryList};
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::model::problem::{Problem, ProblemCode, Severity};
use crate::model::rules::List;

const MAX_SETTINGS_BYTES: u64 = 4 << 20;

/// One scope's lists of skills.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lists {
    pub disabled: Arc<EntryList>,
    pub enabled: Arc<EntryList>,
    pub default_disabled: Arc<EntryList>,
    pub user_only: Arc<EntryList>,
}

impl Lists {
    pub fn get(&self, list: List) -> &Arc<EntryList> {
        match list {
            List::Disabled => &self.disabled,
            List::Enabled => &self.enabled,
            List::DefaultDisabled => &self.default_disabled,
            List::UserOnly => &self.user_only,
        }
    }

    fn get_mut(&mut self, list: List) -> &mut Arc<EntryList> {
        match list {
            List::Disabled => &mut self.disabled,
            List::Enabled => &mut self.enabled,
            List::DefaultDisabled => &mut self.default_disabled,
            List::UserOnly => &mut self.user_only,
        }
    }
}

/// One scope's definition of a profile.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    /// The name as it is written.
    pub name: String,
    pub entries: Arc<EntryList>,
}

/// The parsed content of a settings file. An absent file says nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// This is `None` when the file cannot be read.
    pub lists: Option<Lists>,
    pub problems: Vec<Problem>,
    /// The profiles that it defines, by `name::key`.
    pub profiles: BTreeMap<String, Profile>,
    /// The profile that it chooses.
    pub profile: Option<String>,
    pub(super) additional_roots: Option<bool>,
    pub(super) installed_plugins: Option<bool>,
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
        Self::new(path, settings, problems)
    }

    fn new(path: &Path, settings: Option<SkillSettings>, problems: Vec<Problem>) -> Self {
        let list = |entries: &[String]| Arc::new(entries.iter().collect());
        let lists = settings.as_ref().map(|settings| Lists {
            disabled: list(&settings.disabled),
            enabled: list(&settings.enabled),
            default_disabled: list(&settings.default_disabled),
            user_only: list(&settings.user_only),
        });
        let SkillSettings {
            profiles,
            profile,
            additional_roots,
            installed_plugins,
            directories,
            folders,
            watch,
            ..
        } = settings.unwrap_or_default();
        let profiles = (profiles.into_iter())
            .map(|(name, entries)| (name::key(&name).into_owned(), Profile { name, entries: list(&entries) }))
            .collect();
        Self {
            path: path.to_owned(),
            lists,
            problems,
            profiles,
            profile,
            additional_roots,
            installed_plugins,
            directories,
            folders,
            watch,
        }
    }

    pub fn switches_roots_off(&self) -> bool {
        self.additional_roots == Some(false)
    }

    /// The path, line and cause, if the file cannot be read.
    pub fn fault(&self) -> Option<String> {
        let problem = self.problems.iter().find(|problem| problem.severity == Severity::Error)?;
        Some(format!("{}: {}", problem.location(), problem.message))
    }

    /// The first restriction whose entry `is_wanted`, or the fault that may hide one.
    pub fn restriction(&self, is_wanted: impl Fn(&Entry) -> bool) -> Option<String> {
        let Some(lists) = &self.lists else { return self.fault() };
        List::RESTRICTIONS.into_iter().find_map(|list| {
            let entry = lists
                .get(list)
                .iter()
                .filter(|it| !it.is_exception && is_wanted(it))
                .map(|it| &it.text)
                .min()?;
            Some(format!("\"{entry}\" in skills.{list} of {}", self.path.display()))
        })
    }

    pub fn check_readable(&self) -> Result<()> {
        self.fault().map_or(Ok(()), |fault| {
            Err(ErrorCode::SettingsUnreadable.because(format!("{fault}; mend the file first")))
        })
    }

    /// What `edit` makes of this file's `bytes`, in the file's own encoding, or `None` for a no-op.
    pub fn edited(
        &self,
        bytes: &[u8],
        edit: impl Fn(&str) -> Result<String, SyntaxError>,
    ) -> Result<Option<Vec<u8>>> {
        let refuse =
            |cause: String| ErrorCode::SettingsUnreadable.because(format!("{cause}; mend the file first"));
        self.check_readable()?;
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

    /// The personal scope, which lies in the state file at `path`.
    pub fn personal(path: &Path, settings: Result<SkillSettings, &Problem>) -> Self {
        let problems = Vec::from_iter(settings.as_ref().err().map(|&problem| problem.clone()));
        Self { scope: Scope::Personal, file: Arc::new(SettingsFile::new(path, settings.ok(), problems)) }
    }

    /// Changes one list in memory alone.
    pub fn edit_list(&mut self, list: List, edit: &ListEdit) {
        let Some(lists) = &mut Arc::make_mut(&mut self.file).lists else { return };
        let mut entries = lists.get(list).iter().map(|entry| entry.text.clone()).collect();
        edit.apply(&mut entries);
        *lists.get_mut(list) = Arc::new(entries.iter().collect());
    }
}

impl Deref for Layer {
    type Target = SettingsFile;

    fn deref(&self) -> &SettingsFile {
        &self.file
    }
}
