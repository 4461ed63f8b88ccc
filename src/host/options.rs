//! Checks the options that a host gives, and lays them over a session's.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::SessionOptions;
use crate::disk::{self, AppDirs};
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::protocol::{HostOptions, SessionRoot};
use crate::store::StoredRoot;

const MAX_FOLDERS: usize = 1024;

/// Returns `options` with each value that `given` has in place of the old one. The names in
/// `always_reserved` stay reserved.
pub fn with_options(
    mut options: SessionOptions,
    given: &HostOptions,
    dirs: &AppDirs,
    always_reserved: &BTreeSet<String>,
) -> Result<SessionOptions> {
    options.agent = given.agent.or(options.agent);
    if let Some(profile) = &given.profile {
        options.profile = Some(profile.trim().to_owned()).filter(|profile| !profile.is_empty());
    }
    if let Some(directories) = &given.directories {
        check_count("directories", directories.len())?;
        let folder = |path: &String| Ok(through_origin(dirs.absolute("directories", path)?, &options.origin));
        options.directories = directories.iter().map(folder).collect::<Result<_>>()?;
    }
    if let Some(roots) = &given.roots {
        check_count("roots", roots.len())?;
        options.roots = session_roots(roots, dirs, &options.origin)?;
    }
    if let Some(disabled) = &given.disabled {
        options.disabled = Arc::new(disabled.iter().collect());
    }
    if let Some(names) = &given.reserved_names {
        options.reserved_names = Arc::new(&reserved_keys(names) | always_reserved);
    }
    Ok(options)
}

/// A folder that is missing is accepted, as a stored root's is, so that a conversation can still resume.
fn session_roots(given: &[SessionRoot], dirs: &AppDirs, origin: &Path) -> Result<Vec<StoredRoot>> {
    let mut roots = Vec::new();
    let (mut paths, mut alias_ids) = (HashSet::new(), HashSet::new());
    for SessionRoot { path, alias_id } in given {
        let path = resolved_path(dirs, "roots", path)?;
        if path == origin {
            let message = format!("{} is the workspace itself, whose skills need no root", path.display());
            return Err(ErrorCode::RootIsOrigin.because(message));
        }
        if !paths.insert(path.clone()) {
            return Err(ErrorCode::InvalidParams.because(format!("roots: {} is given twice", path.display())));
        }
        let root = StoredRoot::for_session(&path, alias_id.as_deref(), &alias_ids)?;
        alias_ids.insert(root.alias_id.clone());
        roots.push(root);
    }
    Ok(roots)
}

/// The path in the param `field`, with its links resolved as far as they lead. It need not exist.
pub fn resolved_path(dirs: &AppDirs, field: &str, path: &str) -> Result<PathBuf> {
    Ok(disk::resolved(&dirs.absolute(field, path)?))
}

/// The names as the catalog compares them. A host may write them with their slash.
pub fn reserved_keys(names: &[String]) -> BTreeSet<String> {
    names.iter().map(|it| name::key(it.trim().trim_start_matches('/')).into_owned()).collect()
}

/// Spells a path that enters the workspace from the canonical origin, so that it is seen to be the
/// workspace's. The links inside the workspace are left for the scan to judge.
fn through_origin(path: PathBuf, origin: &Path) -> PathBuf {
    let inside = |above: &Path| {
        let real = disk::real_path(above).ok().filter(|real| real.starts_with(origin))?;
        Some(real.join(path.strip_prefix(above).ok()?))
    };
    path.ancestors().filter_map(inside).last().unwrap_or(path)
}

fn check_count(field: &str, count: usize) -> Result<()> {
    if count > MAX_FOLDERS {
        return Err(ErrorCode::LimitExceeded.because(format!("{field}: give at most {MAX_FOLDERS}")));
    }
    Ok(())
}

/// Refuses a root's new aliasId if the session's `disabled` would then no longer match it.
pub fn check_alias_change(options: &SessionOptions, old: &str, new: &str) -> Result<()> {
    let Some(entry) = options.disabled.iter().find(|entry| entry.carried(old, new).is_some()) else {
        return Ok(());
    };
    let message =
        format!("a new aliasId could lift \"{}\" in the session's disabled; change that first", entry.text);
    Err(ErrorCode::AliasIdInUse.because(message))
}
