//! Finds every reference to one skill, in the origin, its roots and the open documents.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder};
use rayon::prelude::*;

use super::symbol;
use crate::catalog::{Catalog, Lookup, Namespace, Owner};
use crate::discovery::SkillFile;
use crate::disk::ReadError;
use crate::lsp::document::Document;
use crate::lsp::files::Files;
use crate::model::root::{Availability, Root};
use crate::text::mentions::Mention;

/// Only prose is searched: in a script or a Dockerfile, `/build` is a path.
const PROSE_EXTENSIONS: [&str; 6] = ["md", "markdown", "mdx", "mdc", "txt", "prompt"];
const PROSE_FILES: [&str; 3] = [".cursorrules", ".clinerules", ".windsurfrules"];
const SKIPPED_FOLDERS: [&str; 2] = [".git", "node_modules"];

pub struct Reference {
    pub span: Range<usize>,
    pub name_span: Range<usize>,
}

#[derive(Default)]
pub struct Search {
    /// By path, with unsaved buffers first.
    pub found: Vec<(Arc<Document>, Vec<Reference>)>,
    pub unread: Vec<(PathBuf, ReadError)>,
}

/// `asked_in` is the document in which the user picked `skill`.
pub fn search(catalog: &Catalog, files: &Files, skill: &SkillFile, asked_in: &Document) -> Search {
    let scan = |document: Arc<Document>| {
        let home = document.real_path().and_then(|path| separate_root(catalog, path));
        let is_picked = document.uri == asked_in.uri;
        let mentions = catalog.mentions(document.text.as_str()).into_iter();
        let references: Vec<_> = mentions
            .filter(|mention| {
                meaning(catalog, mention, home, is_picked).is_some_and(|it| it.real == skill.real)
            })
            .map(|mention| Reference { name_span: symbol::name_span(&mention), span: mention.span })
            .collect();
        (!references.is_empty()).then_some((document, references))
    };
    let mut paths = prose_files(catalog, skill);
    paths.extend(files.in_session().filter_map(|document| document.real_path().map(Path::to_owned)));
    let read = |path: PathBuf| files.read(&path).map(scan).map_err(|error| (path, error));
    let scanned: Vec<_> = paths.into_par_iter().map(read).collect();

    let unsaved = files.in_session().filter(|document| document.place.is_none());
    let mut search = Search { found: unsaved.cloned().filter_map(scan).collect(), unread: Vec::new() };
    for outcome in scanned {
        match outcome {
            Ok(found) => search.found.extend(found),
            Err(failure) => search.unread.push(failure),
        }
    }
    search
}

/// The file that a mention means.
///
/// A root is also a repository of its own, whose documents call its skills by bare names. Where the
/// session has a namesake too, such a name may mean either, so it counts only where it was picked.
fn meaning<'a>(
    catalog: &'a Catalog,
    mention: &Mention<'_>,
    home: Option<&'a Namespace>,
    is_picked: bool,
) -> Option<&'a SkillFile> {
    let file = |lookup: Lookup<'a>| lookup.file().map(|(found, _)| found.as_ref());
    let lookup = catalog.find_reference(mention.namespace, mention.name);
    let at_home = home
        .filter(|_| mention.namespace.is_none())
        .and_then(|root| file(catalog.find_in(root, mention.name)));
    match (file(lookup), at_home) {
        _ if lookup.skill().is_some_and(|skill| skill.status().is_reserved) => None,
        (Some(here), Some(there)) if here.real != there.real && !is_picked => None,
        (here, there) => here.or(there),
    }
}

/// The innermost root that holds `path`, unless the origin holds it more closely.
pub fn root_around<'a>(catalog: &'a Catalog, path: &Path) -> Option<(&'a Namespace, &'a Root)> {
    let (namespace, root, folder) = (roots(catalog).filter(|(.., folder)| path.starts_with(folder)))
        .max_by_key(|(.., folder)| folder.as_os_str().len())?;
    (!path.starts_with(catalog.origin()) || folder.starts_with(catalog.origin())).then_some((namespace, root))
}

fn separate_root<'a>(catalog: &'a Catalog, path: &Path) -> Option<&'a Namespace> {
    Some(root_around(catalog, path).filter(|_| !path.starts_with(catalog.origin()))?.0)
}

/// Those that are there, whether or not their skills are on.
fn roots(catalog: &Catalog) -> impl Iterator<Item = (&Namespace, &Root, &Path)> {
    catalog.namespaces.iter().filter_map(|namespace| match &namespace.owner {
        Owner::Root(root) if root.state == Availability::Available => {
            Some((namespace, root, Path::new(root.path.as_ref()?)))
        }
        _ => None,
    })
}

/// Real paths, since no link is followed. The skill's own files count even where they are ignored.
fn prose_files(catalog: &Catalog, skill: &SkillFile) -> BTreeSet<PathBuf> {
    // A broken skill may be one that discovery refused to read.
    let own = skill.header.as_ref().map(|_| skill);
    let mut walk = WalkBuilder::new(catalog.origin());
    for folder in
        roots(catalog).map(|(.., folder)| folder).chain(own.and_then(|it| it.real_folder.as_deref()))
    {
        walk.add(folder);
    }
    let is_entered = |entry: &DirEntry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name);
    let entries = walk.hidden(false).require_git(false).filter_entry(is_entered).build().flatten();
    entries.filter(is_prose).map(DirEntry::into_path).chain(own.map(|it| it.real.to_path_buf())).collect()
}

fn is_prose(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    entry.file_type().is_some_and(|kind| kind.is_file())
        && (PROSE_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it))
            || PROSE_FILES.iter().any(|it| entry.file_name() == *it))
}
