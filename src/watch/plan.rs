//! The messages to and from the watch thread.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::Inputs;
use crate::discovery::{Rescan, SharedScan, Source, WatchTargets};
use crate::protocol::WatchStatus;
use crate::settings::WatchMode;

const MAX_WATCHED_ROOTS: usize = 128;

/// What the open sessions need watched.
#[derive(Default, PartialEq, Eq)]
pub struct WatchPlan {
    pub(super) mode: WatchMode,
    /// The state file, the settings and every other configuration file that was read.
    pub(super) config_files: BTreeSet<PathBuf>,
    /// The origins, roots and manifests, which decide what the sources are.
    pub(super) owners: BTreeSet<PathBuf>,
    /// The real folders whose entries say which plugins are installed.
    pub(super) plugin_folders: BTreeSet<PathBuf>,
    pub(super) watched: HashMap<Arc<Source>, Arc<WatchTargets>>,
    /// The sources that are past the budget for roots, or do not answer.
    pub(super) polled: HashSet<Arc<Source>>,
    /// Whether the folder of a root, an extension or a plugin does not answer, and must be tried again.
    pub(super) polls_owners: bool,
    pub(super) watched_roots: HashSet<PathBuf>,
    pub(super) polled_roots: HashSet<PathBuf>,
}

impl WatchPlan {
    /// Adds what one session reads.
    pub fn add_session<'a>(
        &mut self,
        inputs: &Inputs,
        config_files: impl Iterator<Item = &'a Path>,
        scans: impl Iterator<Item = &'a SharedScan>,
    ) {
        self.mode = inputs.settings.watch();
        self.polls_owners |=
            !inputs.unresponsive.is_empty() || inputs.agents.in_use().any(|it| it.has_unresponsive_folder);
        self.config_files.extend(config_files.map(Path::to_owned));
        self.owners.extend([inputs.user.boundary.clone(), inputs.options.origin.to_path_buf()]);
        self.owners.extend(inputs.extensions.iter().flat_map(|extension| extension.manifest_paths.clone()));
        let (paths, folders) = inputs.agents.watched();
        self.owners.extend(paths.cloned());
        self.plugin_folders.extend(folders.cloned());
        for input in &inputs.roots {
            let Some(path) = input.root.path.as_ref().map(PathBuf::from).filter(|it| it.is_absolute()) else {
                continue;
            };
            let has_room = self.watched_roots.len() < MAX_WATCHED_ROOTS || self.watched_roots.contains(&path);
            match &input.source {
                Some(source) if !has_room => {
                    self.polled.insert(source.clone());
                    self.polled_roots.insert(path);
                }
                Some(_) => {
                    self.owners.insert(path.clone());
                    self.watched_roots.insert(path);
                }
                // A root without skills costs one watch at most, to see it come back.
                None => drop(self.owners.insert(path)),
            }
        }
        for (source, scan) in scans.map(|scan| (&scan.source, scan.latest())) {
            if scan.is_unresponsive {
                self.polled.insert(source.clone());
            } else if !self.polled.contains(source) {
                self.watched.insert(source.clone(), scan.targets.clone());
            }
        }
    }
}

/// What must be read again.
#[derive(Default)]
pub struct Changes {
    /// A configuration file may have changed.
    pub config_files: bool,
    /// The folder of a workspace, a root or an extension may have changed, or a manifest.
    pub owners: bool,
    pub rescans: Vec<Rescan>,
}

impl Changes {
    pub(super) fn is_empty(&self) -> bool {
        !self.config_files && !self.owners && self.rescans.is_empty()
    }
}

/// One message from the watch thread.
pub struct WatchReport {
    pub changes: Changes,
    /// This is present when every watch of that plan is in place, and all earlier changes are reported.
    pub in_place: Option<(Arc<WatchPlan>, WatchStatus)>,
}
