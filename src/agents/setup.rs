//! How one agent is set up for one folder: where it looks, what is installed and what is switched.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::switch::{Switch, SwitchInputs};
use crate::discovery::Source;
use crate::model::agent::AgentId;
use crate::model::name;
use crate::model::problem::Problem;
use crate::store::{Manifest, ManifestRules, MarketplaceEntry};

/// Everything that decides which skills an agent has, besides the skill files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setup {
    pub id: AgentId,
    pub config_dir: PathBuf,
    /// Whether the agent has run for this user, which its config folder shows.
    pub present: bool,
    /// Whether `skillcar connect` keeps what it has equal to its share.
    pub connected: bool,
    /// Whether the user has told the agent to trust this folder, if the agent asks.
    pub trusted: bool,
    /// Where two folders have a skill of one name, the earlier wins.
    pub folders: Vec<Folder>,
    pub plugins: Vec<Arc<Plugin>>,
    pub(super) switches: Vec<Switch>,
    pub problems: Vec<Problem>,
    /// Whether a plugin's folder did not answer, and must be tried again.
    pub has_unresponsive_folder: bool,
    /// Paths, present or not, on which this depends and which no request reads again.
    pub watched_paths: Vec<PathBuf>,
    /// Folders on whose entries this depends.
    pub watched_folders: Vec<PathBuf>,
}

impl Setup {
    /// The switch that decides about a skill.
    pub fn switch_for(&self, skill: SwitchInputs<'_>) -> Option<&Switch> {
        self.switches.iter().find(|switch| switch.matches(skill))
    }

    /// Whether `source` scans one of the agent's folders.
    pub(super) fn reads(&self, source: &Source) -> bool {
        self.folders.iter().any(|folder| folder.is_scanned_by(source))
    }
}

/// A place where an agent looks for skills or commands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folder {
    pub path: PathBuf,
    pub owner: Owner,
    pub layout: Layout,
    /// Whether a settings file names it, so that it is none of the agent's usual folders.
    pub is_named: bool,
}

impl Folder {
    pub(super) fn is_scanned_by(&self, source: &Source) -> bool {
        match &self.owner {
            Owner::Plugin(plugin) => plugin.source.as_deref() == Some(source),
            _ => source.folders.iter().chain(&source.command_folders).any(|it| it.as_os_str() == self.path),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Owner {
    Project,
    /// A project folder that the agent reads only once the user trusts the project.
    UntrustedProject,
    User,
    Plugin(Arc<Plugin>),
}

/// Which files of a folder an agent takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub depth: Depth,
    /// Whether a `.md` file directly in the folder can be a skill.
    pub loose_files: bool,
    /// Whether it looks in folders whose names start with a dot.
    pub dot_folders: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// It takes `NAME/SKILL.md` alone.
    OneLevel,
    /// It goes through folders that group skills, and stops at each skill.
    Groups,
    /// It takes every `SKILL.md`, even one inside another skill.
    Unlimited,
    /// It takes every `.md` file, as a command.
    Commands,
}

impl Layout {
    pub const ONE_LEVEL: Self = Self { depth: Depth::OneLevel, loose_files: false, dot_folders: false };
    pub const GROUPS: Self = Self { depth: Depth::Groups, ..Self::ONE_LEVEL };
    pub const UNLIMITED: Self = Self { depth: Depth::Unlimited, ..Self::ONE_LEVEL };
    pub const COMMANDS: Self = Self { depth: Depth::Commands, ..Self::ONE_LEVEL };
}

/// A plugin that an agent has installed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plugin {
    pub agent: AgentId,
    /// What the agent's own settings call it, such as `kit@market`.
    pub key: String,
    /// The manifest's name, or else the record's.
    pub name: String,
    /// The real folder of the version that the agent uses now.
    pub folder: PathBuf,
    pub enabled: bool,
    /// The file that turned it on or off, if one did.
    pub decided_by: Option<PathBuf>,
    /// The error says why the plugin cannot be read.
    pub manifest: Result<Manifest, String>,
    /// This is present when the manifest is.
    pub source: Option<Arc<Source>>,
    pub(super) definition: Definition,
}

/// What is needed to read a plugin's manifest as its agent does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Definition {
    pub rules: ManifestRules,
    pub recorded_name: String,
    pub entry: Option<MarketplaceEntry>,
    /// A folder of skills that the agent adds when it installs a plugin.
    pub added_skills: Option<&'static str>,
    /// For an agent that keeps no record, the folder of the plugin's versions and the names in it.
    pub versions: Option<(PathBuf, Vec<OsString>)>,
}

/// The sorted names in a folder.
pub(super) fn names_in(folder: &Path) -> Vec<OsString> {
    let mut names: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.file_name()).collect();
    names.sort();
    names
}

impl Definition {
    pub fn read(&self, folder: &Path) -> Result<Manifest, String> {
        if !folder.is_dir() {
            return Err(format!("there is no folder at {}; install the plugin again", folder.display()));
        }
        let mut manifest =
            Manifest::of_plugin(folder, &self.rules, &self.recorded_name, self.entry.as_ref())?;
        manifest.skill_paths.extend(self.added_skills.map(PathBuf::from));
        Ok(manifest)
    }
}

impl Plugin {
    /// Whether the manifest still says the same, and no other version has come.
    pub fn is_current(&self) -> bool {
        let versions = self.definition.versions.as_ref();
        versions.is_none_or(|(folder, names)| names_in(folder) == *names)
            && self.definition.read(&self.folder) == self.manifest
    }

    /// The id of its extension. It comes from the name alone, so that choices outlive an update. Its
    /// length is fixed, so that no id is the start of another.
    pub fn extension_id(&self) -> String {
        format!("plugin-{:016x}", xxh3_64(name::key(&self.name).as_bytes()))
    }

    /// A number that an update changes.
    pub fn artifact_generation(&self) -> u64 {
        let version = self.manifest.as_ref().ok().and_then(|manifest| manifest.version.as_deref());
        let identity = format!("{}@{}", self.folder.display(), version.unwrap_or_default());
        // JavaScript reads numbers as doubles, so only some of the bits are used.
        (xxh3_64(identity.as_bytes()) >> 33) + 1
    }
}
