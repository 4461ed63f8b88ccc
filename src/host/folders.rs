//! Joins a session's own skill folders and roots to those that every session has.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::SessionOptions;
use crate::discovery::{Source, SymlinkPolicy};
use crate::model::root::{Availability, Root};
use crate::model::skill::SourceKind;
use crate::store::{RootRow, StoredRoot};

/// The sources of the session's `directories`, in order. A folder inside the workspace holds whatever the
/// repository put there, so its links are limited as the project's are.
pub fn directory_sources(options: &SessionOptions, home: &Path) -> Vec<(SourceKind, Arc<Source>)> {
    let is_inside = |folder: &PathBuf| folder.starts_with(&options.origin) && *options.origin != *home;
    let source = |folders: &[PathBuf]| {
        let (kind, boundary, symlinks) = match (is_inside(&folders[0]), options.trusted) {
            (true, true) => (SourceKind::Project, &*options.origin, SymlinkPolicy::SkillFiles),
            (true, false) => (SourceKind::Project, &*options.origin, SymlinkPolicy::Confined),
            (false, _) => (SourceKind::User, home, SymlinkPolicy::Anywhere),
        };
        (kind, Arc::new(Source::new(boundary, symlinks, folders.to_vec())))
    };
    options.directories.chunk_by(|a, b| is_inside(a) == is_inside(b)).map(source).collect()
}

/// The stored roots and then the session's. A stored root keeps its folder and its aliasId, so that no host
/// undoes the user's switch on it.
pub fn with_session_roots(stored: Vec<RootRow>, session: &[StoredRoot]) -> Vec<RootRow> {
    let paths: HashSet<_> = stored.iter().filter_map(RootRow::path).collect();
    let alias_ids: HashSet<_> = stored.iter().filter_map(RootRow::alias_id).collect();
    let row = |root: &StoredRoot| {
        if !alias_ids.contains(root.alias_id.as_str()) {
            return RootRow::Valid(root.clone());
        }
        let detail = format!(
            "the host gave this root the aliasId {}, which a root of the workspace has; change one of them",
            root.alias_id
        );
        RootRow::Invalid(Root {
            alias_id: None,
            detail: Some(detail),
            ..root.describe(Availability::Invalid)
        })
    };
    let added: Vec<_> = session.iter().filter(|root| !paths.contains(root.path.as_str())).map(row).collect();
    [stored, added].concat()
}
