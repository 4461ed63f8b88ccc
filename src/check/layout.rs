//! Splits a folder into the parts whose skills compete for names, so that each is checked by itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::model::problem::{Problem, ProblemCode};
use crate::repository::{FoundPlugin, Search, listed_plugins};
use crate::store::Marketplace;

/// How the skills below one folder are arranged.
#[derive(Default)]
pub(super) struct Layout {
    /// The plugins that the folder is, lists or holds.
    pub plugins: Vec<Result<FoundPlugin, Problem>>,
    /// The folders called `skills` that belong to packages further down.
    pub skill_folders: BTreeSet<PathBuf>,
    /// Every `SKILL.md` that is neither a fixture nor ignored.
    pub published: Vec<PathBuf>,
    /// Whether the folder holds anything that a plain folder of skills would not.
    pub is_repository: bool,
}

impl Layout {
    pub fn of(top: &Path) -> Self {
        let mut layout = Self::default();
        match Marketplace::find(top) {
            Some(Ok(marketplace)) => layout.plugins = listed_plugins(top, &marketplace),
            Some(Err(cause)) => {
                layout.plugins.push(Err(Problem::error(ProblemCode::ExtensionUnavailable, top, cause)))
            }
            None => {}
        }
        let mut visited: BTreeSet<_> = layout.plugins.iter().flatten().map(|it| it.folder.clone()).collect();
        layout.look_for_plugin(top, &mut visited);
        for sighting in Search::default().run(top).sightings {
            if sighting.exclusion.is_some() {
                layout.is_repository = true;
                continue;
            }
            let above = sighting.folder().ancestors().skip(1).take_while(|folder| folder.starts_with(top));
            above.for_each(|folder| layout.look_for_plugin(folder, &mut visited));
            let is_in_plugin =
                |folder: &&Path| layout.plugins.iter().flatten().any(|it| folder.starts_with(&it.folder));
            let skills = sighting.skills_folder(top).filter(|folder| !is_in_plugin(folder));
            layout.skill_folders.extend(skills.map(Path::to_owned));
            layout.published.push(sighting.file);
        }
        layout.is_repository |= !layout.plugins.is_empty() || !layout.skill_folders.is_empty();
        layout
    }

    fn look_for_plugin(&mut self, folder: &Path, visited: &mut BTreeSet<PathBuf>) {
        if visited.insert(folder.to_owned()) {
            self.plugins.extend(FoundPlugin::at(folder));
        }
    }
}
