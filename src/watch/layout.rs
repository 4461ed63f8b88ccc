//! Chooses the watches that cover some folders. It is a pure function of the platform's traits, so
//! the choices for every system are tested on any.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::platform::{Platform, WatchKind};

/// How much one watch sees.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Entries,
    Tree,
}

/// The real folders that should be seen.
#[derive(Default)]
pub struct Wanted<'a> {
    /// Skill folders and skills, whose entries matter. Each lies at or below one of `ends`.
    pub contents: Vec<&'a Arc<Path>>,
    /// Folders in which a file, a link or a folder that does not exist yet may come, go or change.
    pub parents: Vec<&'a Arc<Path>>,
    /// Folders that exist, and must be seen to move or go.
    pub ends: Vec<&'a Arc<Path>>,
}

/// The watches to set.
#[derive(Debug, Default)]
pub struct Layout {
    pub watches: HashMap<Arc<Path>, Depth>,
    /// Whether some wanted folder is too large to watch, and must be looked at from time to time.
    pub has_gaps: bool,
}

/// The error says why no watches can cover `wanted`.
pub fn layout(platform: &Platform, wanted: &Wanted<'_>) -> Result<Layout, String> {
    match platform.kind {
        WatchKind::Folder => Ok(one_for_each_folder(wanted)),
        WatchKind::Handle => Ok(below_fixed_folders(platform, wanted)),
        WatchKind::Stream { limit } => outermost_trees(platform, wanted, limit),
    }
}

/// A folder hears nothing when one far above it is moved, so every folder above is watched too.
fn one_for_each_folder(wanted: &Wanted<'_>) -> Layout {
    let parents =
        wanted.parents.iter().map(|it| &***it).chain(wanted.ends.iter().filter_map(|it| it.parent()));
    let above: HashSet<_> = parents.flat_map(Path::ancestors).collect();
    let folders = above.into_iter().map(Arc::from).chain(wanted.contents.iter().map(|&it| it.clone()));
    Layout { watches: folders.map(|folder| (folder, Depth::Entries)).collect(), has_gaps: false }
}

/// A watch pins the folders above it. So each stands on a fixed folder, or directly in one, and sees the rest from there.
fn below_fixed_folders(platform: &Platform, wanted: &Wanted<'_>) -> Layout {
    let mut watches = HashMap::default();
    for folder in wanted.all() {
        let top = folder.ancestors().take_while(|it| !platform.is_fixed(it)).last();
        watches.extend(top.map(|top| (top, Depth::Tree)));
        watches.insert(top.and_then(Path::parent).unwrap_or(folder), Depth::Entries);
    }
    Layout {
        watches: watches.into_iter().map(|(folder, depth)| (folder.into(), depth)).collect(),
        has_gaps: false,
    }
}

/// Each watch hears its whole tree, so none stands on a fixed folder. Neighbours share one if there are too many.
fn outermost_trees(platform: &Platform, wanted: &Wanted<'_>, limit: usize) -> Result<Layout, String> {
    let (fixed, folders): (Vec<_>, Vec<_>) = wanted.all().partition(|folder| platform.is_fixed(folder));
    let mut trees = outermost(folders);
    while trees.len() > limit {
        let shared =
            trees.windows(2).filter_map(|pair| pair[0].ancestors().find(|it| pair[1].starts_with(it)));
        let deepest = shared.filter(|it| !platform.is_fixed(it)).max_by_key(|it| it.components().count());
        trees.push(
            deepest.ok_or_else(|| {
                format!("over {limit} folders need watching; raise the limit on open files")
            })?,
        );
        trees = outermost(trees);
    }
    Ok(Layout {
        watches: trees.into_iter().map(|tree| (tree.into(), Depth::Tree)).collect(),
        has_gaps: !fixed.is_empty(),
    })
}

/// Those of `folders` that lie below no other, in order.
fn outermost(folders: Vec<&Path>) -> Vec<&Path> {
    let mut folders = Vec::from_iter(BTreeSet::from_iter(folders));
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}

impl<'a> Wanted<'a> {
    fn all(&self) -> impl Iterator<Item = &'a Path> {
        self.contents.iter().chain(&self.parents).chain(&self.ends).map(|&folder| &**folder)
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::watch::platform::streams_within;

    const HOME: &str = "/users/me";

    fn platform(kind: WatchKind) -> Platform {
        Platform { kind, fixed: [HOME, "/system/config"].map(PathBuf::from).into() }
    }

    /// The contents, parents and ends of a home with five agents and 20 plugins, and a project with these roots.
    fn busy_machine(roots: &[String]) -> [Vec<Arc<Path>>; 3] {
        let agents =
            [".claude", ".codex", ".gemini", ".qwen", ".config/opencode"].map(|it| format!("{HOME}/{it}"));
        let plugins =
            (0..20).map(|number| format!("{}/plugins/cache/market/p{number}/1.0", agents[number % 5]));
        let owners: Vec<_> =
            plugins.chain(agents.clone()).chain([format!("{HOME}/code/app")]).chain(roots.to_vec()).collect();
        let skill_folders: Vec<_> = owners.iter().map(|owner| format!("{owner}/skills")).collect();
        let skills = skill_folders.iter().map(|folder| format!("{folder}/pdf"));
        let others = [HOME, "/system/config", "/users/me/.local/state/skillcar"].map(String::from);
        let contents = skills.chain(skill_folders.clone()).collect();
        let parents = owners.iter().cloned().chain(others).collect();
        let ends = [owners, skill_folders, vec![HOME.into()]].concat();
        [contents, parents, ends]
            .map(|paths: Vec<String>| paths.iter().map(|it| Path::new(it).into()).collect())
    }

    fn roots_in(folder: &str, count: usize) -> Vec<String> {
        (0..count).map(|number| format!("{folder}/root{number}")).collect()
    }

    fn lay_out(kind: WatchKind, [contents, parents, ends]: &[Vec<Arc<Path>>; 3]) -> Result<Layout, String> {
        let [contents, parents, ends] = [contents, parents, ends].map(Vec::from_iter);
        layout(&platform(kind), &Wanted { contents, parents, ends })
    }

    fn sees(layout: &Layout, folder: &Path) -> bool {
        layout.watches.contains_key(folder)
            || folder.ancestors().any(|it| layout.watches.get(it) == Some(&Depth::Tree))
    }

    #[test]
    fn macos_stays_on_events_with_256_open_files_and_never_hears_the_home_folder() {
        for roots in [8, 100] {
            let machine = busy_machine(&roots_in("/users/me/work", roots));
            let layout = lay_out(WatchKind::Stream { limit: streams_within(256) }, &machine).unwrap();
            assert!(layout.watches.len() <= 21, "{layout:?}");
            assert!(machine[0].iter().all(|folder| sees(&layout, folder)));
            assert!(!sees(&layout, Path::new(HOME)) && layout.has_gaps);
            assert_eq!(
                sees(&layout, Path::new("/users/me/work")),
                roots == 100,
                "roots share a watch only if they must"
            );
        }
    }

    #[test]
    fn macos_says_so_when_only_the_home_folder_could_cover_everything() {
        let refusal =
            lay_out(WatchKind::Stream { limit: 21 }, &busy_machine(&roots_in(HOME, 30))).unwrap_err();
        assert!(refusal.contains("open files"));
    }

    #[test]
    fn windows_sees_everything_and_pins_no_folder_that_can_move() {
        let machine = busy_machine(&[roots_in("/users/me/work", 4), roots_in("/src/team", 4)].concat());
        let layout = lay_out(WatchKind::Handle, &machine).unwrap();
        assert!(machine.iter().flatten().all(|folder| sees(&layout, folder)));
        let platform = platform(WatchKind::Handle);
        for (folder, depth) in &layout.watches {
            assert!(folder.parent().is_none_or(|above| platform.is_fixed(above)), "{folder:?}");
            assert_eq!(*depth == Depth::Entries, platform.is_fixed(folder), "{folder:?}");
        }
    }

    #[test]
    fn linux_watches_each_folder_and_all_above_but_no_tree() {
        let machine = busy_machine(&roots_in("/users/me/work", 8));
        let layout = lay_out(WatchKind::Folder, &machine).unwrap();
        assert!(machine[..2].iter().flatten().flat_map(|it| it.ancestors()).all(|it| sees(&layout, it)));
        assert!(layout.watches.values().all(|depth| *depth == Depth::Entries));
    }
}
