//! The places in which `catalog/explain` looks for files that no source reads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::agents;
use crate::catalog::{Catalog, Namespace, Owner};
use crate::disk::{self, Heartbeat, Job, Watchdog};
use crate::model::root::Availability;
use crate::repository::{Area, Stray, StraySearch};
use crate::store::Marketplace;

const THREADS: usize = 2;

/// Finds the files of the name `key` that belong to one of `namespaces`, and that nothing reads.
pub(super) fn find(
    catalog: &Catalog,
    watchdog: &Watchdog,
    namespaces: &[&Namespace],
    key: &str,
    is_thorough: bool,
) -> Vec<Stray> {
    let mut places: Vec<_> = namespaces.iter().flat_map(|it| places_of(catalog, it, is_thorough)).collect();
    let mut searched_apart = HashSet::new();
    places.retain(|(folder, _)| searched_apart.insert(folder.clone()));
    // A root that is off has its own answer.
    let closed = catalog.namespaces.iter().filter(|namespace| namespace.closed.is_some());
    searched_apart.extend(closed.filter_map(|namespace| namespace.owner.folder()).map(Path::to_owned));

    let files = catalog.sources().flat_map(|source| &source.scan.skills);
    let known_files = files.map(|file| file.real.clone()).collect();
    let search = Arc::new(StraySearch { key: key.to_owned(), known_files, searched_apart, is_thorough });
    let job = |(folder, area): (PathBuf, Area)| {
        let (search, heartbeat, top) = (search.clone(), Heartbeat::default(), folder.clone());
        let own_heartbeat = heartbeat.clone();
        Job::new(&folder, move || search.find(&top, &area, &own_heartbeat)).with_heartbeat(heartbeat)
    };
    watchdog.run_all(places.into_iter().map(job).collect(), THREADS).into_iter().flatten().flatten().collect()
}

/// The real folders to search for one namespace.
fn places_of(catalog: &Catalog, namespace: &Namespace, is_thorough: bool) -> Vec<(PathBuf, Area)> {
    let label = namespace.label.as_deref().unwrap_or_default();
    match &namespace.owner {
        Owner::Workspace => workspace_places(catalog, namespace, is_thorough),
        Owner::Root(root) if namespace.closed.is_none() => {
            root.path.iter().map(|path| (path.into(), Area::Root(label.into()))).collect()
        }
        Owner::Extension(input) if input.extension.state == Availability::Available => {
            let folder = Path::new(&input.extension.path);
            let marketplace = marketplace_of(folder).map(|top| (top.to_owned(), Area::Marketplace));
            [(folder.to_owned(), Area::Extension(label.into()))].into_iter().chain(marketplace).collect()
        }
        Owner::Root(_) | Owner::Extension(_) => Vec::new(),
    }
}

fn workspace_places(catalog: &Catalog, bare: &Namespace, is_thorough: bool) -> Vec<(PathBuf, Area)> {
    let (origin, inputs) = (catalog.origin(), &catalog.inputs);
    let mut places = vec![(origin.to_owned(), Area::Workspace)];
    places.extend(disk::git::main_checkout(origin).map(|main| (main, Area::MainCheckout)));
    for source in &bare.sources {
        // A repository's link must not lead the search out of the workspace.
        let is_users = source.source == inputs.user;
        let folders = source.source.folders.iter().filter_map(|folder| disk::real_path(folder).ok());
        let allowed = folders.filter(|real| is_users || real.starts_with(origin));
        places.extend(allowed.map(|real| (real, Area::SkillFolder)));
        if is_users && is_thorough {
            let linked = source.scan.linked_files().filter_map(|file| file.real_folder.as_deref());
            places.extend(linked.map(|folder| (folder.to_owned(), Area::SkillFolder)));
        }
    }
    let above = origin.ancestors().skip(1).flat_map(|folder| agents::skill_folders(&inputs.settings, folder));
    places.extend(above.filter_map(|folder| disk::real_path(&folder).ok()).map(|real| (real, Area::Above)));
    places
}

/// The marketplace that a plugin lies in. Real ones keep their plugins at most three folders down.
fn marketplace_of(plugin: &Path) -> Option<&Path> {
    let has_file = |folder: &&Path| Marketplace::FILES.iter().any(|file| folder.join(file).is_file());
    plugin.ancestors().skip(1).take(3).find(has_file)
}
