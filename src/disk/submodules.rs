//! Submodules that a clone has left empty.

use std::path::{Component, Path, PathBuf};

use super::{ConfinedDir, decode};
use crate::model::problem::{Problem, ProblemCode};

const MAX_GITMODULES_BYTES: u64 = 1 << 20;

/// One problem for each submodule of the canonical folder `checkout` that has not been fetched.
pub fn unfetched_submodules(checkout: &Path) -> Vec<Problem> {
    let Some(text) = read_gitmodules(checkout) else { return Vec::new() };
    let settings = text.lines().filter_map(|line| line.split_once('='));
    let paths =
        settings.filter(|(key, _)| key.trim() == "path").map(|(_, path)| path.trim().trim_matches('"'));
    let mut problems = Vec::new();
    for path in paths.map(Path::new) {
        let folder = checkout.join(path.components().collect::<PathBuf>());
        let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        if is_inside && folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            let message = format!(
                "this submodule has not been fetched, so its skills are missing; run `git submodule update --init` in {}",
                checkout.display()
            );
            problems.push(Problem::warning(ProblemCode::UnfetchedSubmodule, &folder, message));
        }
    }
    problems
}

fn read_gitmodules(checkout: &Path) -> Option<String> {
    let file = checkout.join(".gitmodules");
    file.symlink_metadata().ok()?;
    let (bytes, _) = ConfinedDir::open(checkout).ok()?.read(&file, MAX_GITMODULES_BYTES).ok()?;
    Some(decode(&bytes).ok()?.0.into_owned())
}
