//! What the open sessions need watched, within the budget for roots.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::core::Core;
use crate::discovery::{Source, WatchTargets};
use crate::settings::{Settings, WatchMode};

const MAX_WATCHED_ROOTS: usize = 128;

#[derive(Default)]
pub(super) struct WatchPlan {
    pub mode: WatchMode,
    /// The state file and the settings.
    pub switches: Vec<PathBuf>,
    /// Origins, roots and manifests, which decide what the sources are.
    pub owners: Vec<PathBuf>,
    pub watched: HashMap<Arc<Source>, Arc<WatchTargets>>,
    pub polled: Vec<Arc<Source>>,
    pub watched_roots: usize,
    pub polled_roots: usize,
}

impl Core {
    pub fn watch_plan(&self) -> WatchPlan {
        if self.sessions.is_empty() {
            return WatchPlan { mode: self.watch_mode(), ..WatchPlan::default() };
        }
        let mut owners = BTreeSet::from([self.dirs.home.clone()]);
        let (mut watched_roots, mut polled_roots) = (HashSet::new(), HashSet::new());
        let mut polled = HashSet::new();
        for inputs in self.sessions.iter().map(|session| &session.catalog.inputs) {
            owners.insert(inputs.options.origin.to_path_buf());
            owners.extend(inputs.extensions.iter().map(|extension| extension.manifest_path.clone()));
            for (path, source) in
                inputs.roots.iter().filter_map(|it| Some((it.root.path.as_ref()?, &it.source)))
            {
                let has_room = watched_roots.len() < MAX_WATCHED_ROOTS || watched_roots.contains(path);
                match source {
                    Some(_) if has_room => drop(watched_roots.insert(path)),
                    Some(source) => {
                        polled_roots.insert(path);
                        polled.insert(source.clone());
                        continue;
                    }
                    // A root without skills costs one watch at most, to see it come back.
                    None => {}
                }
                owners.insert(path.into());
            }
        }
        let settings = self.shared_settings.iter().chain(self.workspace_settings.values());
        let watched = self.surveys.iter().filter(|(source, _)| !polled.contains(*source));
        let switches: BTreeSet<_> =
            settings.map(|it| it.layer().path.clone()).chain([self.state.path().to_owned()]).collect();
        WatchPlan {
            mode: self.watch_mode(),
            switches: switches.into_iter().collect(),
            owners: owners.into_iter().filter(|path| path.is_absolute()).collect(),
            watched: watched.map(|(source, survey)| (source.clone(), survey.footprint.clone())).collect(),
            polled: polled.into_iter().collect(),
            watched_roots: watched_roots.len(),
            polled_roots: polled_roots.len(),
        }
    }

    fn watch_mode(&self) -> WatchMode {
        Settings { layers: self.shared_settings.iter().map(|file| file.layer().clone()).collect() }.watch()
    }
}
