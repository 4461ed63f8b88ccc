//! The patterns and exclusions that a pi package may have among its skill paths.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// How far below the package a pattern is matched.
const MAX_DEPTH: usize = 8;

pub(super) fn is_pattern(entry: &str) -> bool {
    entry.starts_with(['!', '-', '+']) || entry.contains(['*', '?'])
}

/// Lists the `SKILL.md` files of `package` that `entries` select, as relative paths.
pub(super) fn select_skills(package: &Path, entries: &[&str]) -> Result<Vec<PathBuf>, String> {
    let marked = |mark| glob_set(entries.iter().filter_map(|entry| entry.strip_prefix(mark)));
    let included = glob_set(entries.iter().copied().filter(|entry| !entry.starts_with(['!', '-', '+'])))?;
    let (excluded, forced, removed) = (marked('!')?, marked('+')?, marked('-')?);

    let mut walk = ignore::WalkBuilder::new(package);
    walk.standard_filters(false).max_depth(Some(MAX_DEPTH)).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != ".git");
    let mut selected = Vec::new();
    for entry in walk.build().flatten().filter(|entry| entry.file_name() == "SKILL.md") {
        let file = entry.path().strip_prefix(package).unwrap_or(entry.path());
        let covers = |globs: &GlobSet| file.ancestors().any(|path| globs.is_match(path));
        let is_excluded = covers(&excluded) || file.iter().any(|name| excluded.is_match(name));
        if covers(&included) && (!is_excluded || covers(&forced)) && !covers(&removed) {
            selected.push(file.to_owned());
        }
    }
    Ok(selected)
}

fn glob_set<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let relative = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob =
            GlobBuilder::new(if relative == "." { "" } else { relative }).literal_separator(true).build();
        set.add(glob.map_err(|error| error.to_string())?);
    }
    set.build().map_err(|error| error.to_string())
}
