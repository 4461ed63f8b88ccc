//! Everything that a catalog depends on besides the skill files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::discovery::Source;
use crate::model::decision::Circumstances;
use crate::model::extension::Extension;
use crate::model::problem::Problem;
use crate::model::root::Root;
use crate::settings::Settings;

/// What a client has said about its session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SessionOptions {
    pub origin: Arc<Path>,
    pub trusted: bool,
    /// In the form of `name::key`.
    pub reserved_names: Arc<BTreeSet<String>>,
    /// A client that cannot report them could never wake a `paths` skill, so none is withheld from it.
    pub reports_touched_paths: bool,
    pub touched_paths: Arc<BTreeSet<PathBuf>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inputs {
    pub options: SessionOptions,
    pub settings: Settings,
    pub state_problem: Option<Problem>,
    /// Each folder from the cwd up to the origin that gives project skills, nearest first.
    pub projects: Vec<ProjectInput>,
    pub user: Arc<Source>,
    pub roots: Vec<RootInput>,
    pub extensions: Vec<Arc<ExtensionInput>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectInput {
    pub folder: PathBuf,
    pub source: Arc<Source>,
    /// Roots whose skills get no bare name, even where a link in this folder leads to them.
    pub withheld: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RootInput {
    pub root: Root,
    /// Present when the root is available and switched on.
    pub source: Option<Arc<Source>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExtensionInput {
    pub extension: Extension,
    pub manifest_path: PathBuf,
    /// The manifest's `skillStates`, by `name::key`.
    pub declared: BTreeMap<String, bool>,
    /// This workspace's overrides, by `name::key`.
    pub overrides: BTreeMap<String, bool>,
    /// Present when the extension is available, active or not.
    pub source: Option<Arc<Source>>,
}

impl Inputs {
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        let projects = self.projects.iter().map(|project| &project.source);
        let roots = self.roots.iter().filter_map(|root| root.source.as_ref());
        let extensions = self.extensions.iter().filter_map(|extension| extension.source.as_ref());
        projects.chain([&self.user]).chain(roots).chain(extensions)
    }
}

impl ExtensionInput {
    pub(super) fn circumstances(&self, key: &str) -> Circumstances {
        Circumstances {
            extension_inactive: !self.extension.active,
            untrusted: false,
            workspace_override: self.overrides.get(key).copied(),
            manifest_default: self.declared.get(key).copied(),
        }
    }
}
