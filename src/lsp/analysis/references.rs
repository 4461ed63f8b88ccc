//! Finds every reference to one skill: in each workspace that has it, in their roots, and in open documents.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;

use super::symbol;
use crate::catalog::{Catalog, Lookup, Namespace, Owner};
use crate::discovery::{SkillFile, Source};
use crate::disk::{self, ReadError};
use crate::lsp::cancellation::Cancellation;
use crate::lsp::document::Document;
use crate::lsp::files::EditorFiles;
use crate::lsp::sessions::FolderCatalogs;
use crate::model::root::{Availability, Root};
use crate::text::mentions::Mention;

const SKIPPED_FOLDERS: [&str; 2] = [".git", "node_modules"];

/// What a search works on. None of it changes while the search runs.
pub struct Snapshot {
    /// The document in which the user picked the skill.
    pub asked_in: Arc<Document>,
    /// That document's catalog.
    pub catalog: Arc<Catalog>,
    pub catalogs: FolderCatalogs,
    pub files: EditorFiles,
    pub cancellation: Cancellation,
}

/// The search for one skill.
pub struct Search<'a> {
    pub snapshot: &'a Snapshot,
    pub file: &'a SkillFile,
    /// The source in which the user's catalog found the file.
    pub source: &'a Source,
}

/// Where a document refers to the skill.
pub struct Reference {
    pub span: Range<usize>,
    /// The span less the slash and the namespace.
    pub name_span: Range<usize>,
    pub has_namespace: bool,
}

/// What a search found in each document, and the files that it could not read.
pub struct Matches<T> {
    /// The buffers that are no files come first, and then the files by path.
    pub by_document: Vec<(Arc<Document>, Vec<T>)>,
    pub unread: Vec<(PathBuf, ReadError)>,
}

impl<'a> Search<'a> {
    /// A broken skill can be searched for too.
    pub fn new(snapshot: &'a Snapshot, lookup: Lookup<'a>) -> Option<Self> {
        lookup.file().map(|(file, source)| Self { snapshot, file, source })
    }

    /// The editor's catalogs that have the file.
    pub fn catalogs(&self) -> impl Iterator<Item = &'a Catalog> {
        let Snapshot { catalog, catalogs, .. } = self.snapshot;
        let has_file = |other: &&Arc<Catalog>| {
            !Arc::ptr_eq(other, catalog)
                && symbol::skills_of_file(other, &self.file.key, &self.file.real).next().is_some()
        };
        [catalog].into_iter().chain(catalogs.all().filter(has_file)).map(Arc::as_ref)
    }

    /// Runs `find` on each open document, and on each file on disk that `is_wanted`.
    pub fn run<T: Send>(
        &self,
        is_wanted: impl Fn(&Path) -> bool + Sync,
        find: impl Fn(&Document) -> Vec<T> + Sync,
    ) -> Matches<T> {
        let _ = disk::fault::point("references");
        let find_in = |document: Arc<Document>| {
            let found = find(&document);
            (!found.is_empty()).then_some((document, found))
        };
        let (files, outcomes) = (&self.snapshot.files, Mutex::new(BTreeMap::new()));
        let visit = |path: &Path| {
            if !outcomes.lock().contains_key(path) {
                let outcome = files.read(path).map(find_in);
                outcomes.lock().insert(path.to_owned(), outcome);
            }
        };
        self.walk(|path| {
            if is_wanted(path) {
                visit(path);
            }
        });
        files.open().filter_map(|document| document.real_path()).for_each(visit);
        // A broken skill may be one that discovery refused to read.
        if self.file.header.is_some() {
            visit(&self.file.real);
        }

        let unsaved = files.open().filter(|document| document.path.is_none()).cloned();
        let mut matches = Matches { by_document: unsaved.filter_map(find_in).collect(), unread: Vec::new() };
        for (path, outcome) in outcomes.into_inner() {
            match outcome {
                Ok(found) => matches.by_document.extend(found),
                Err(error) => matches.unread.push((path, error)),
            }
        }
        matches
    }

    /// Visits the files that git does not ignore. Their paths are real, since no link is followed.
    ///
    /// The walk has threads of its own, so it never holds up a scan.
    fn walk(&self, visit: impl Fn(&Path) + Sync) {
        let mut walk = WalkBuilder::new(self.snapshot.catalog.origin());
        for folder in self.folders().iter().filter(|folder| *folder != self.snapshot.catalog.origin()) {
            walk.add(folder);
        }
        let is_entered = |entry: &DirEntry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name);
        walk.hidden(false).require_git(false).filter_entry(is_entered).build_parallel().run(|| {
            Box::new(|entry| {
                if self.snapshot.cancellation.is_cancelled() {
                    return WalkState::Quit;
                }
                if let Ok(entry) = entry
                    && entry.file_type().is_some_and(|kind| kind.is_file())
                {
                    visit(entry.path());
                }
                WalkState::Continue
            })
        });
    }

    /// The skill's own folder and those of its neighbours are searched even where git ignores them.
    fn folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for catalog in self.catalogs() {
            folders.push(catalog.origin().to_owned());
            folders.extend(roots(catalog).map(|(.., folder)| folder.to_owned()));
        }
        if self.file.header.is_some() {
            let skill_folders = self.source.folders.iter().filter_map(|folder| disk::real_path(folder).ok());
            folders.extend(
                skill_folders.filter(|it| self.is_user_skill() || it.starts_with(&self.source.boundary)),
            );
            folders.extend(self.file.real_folder.as_deref().map(Path::to_owned));
        }
        folders
    }

    pub fn is_user_skill(&self) -> bool {
        *self.snapshot.catalog.inputs.user == *self.source
    }

    /// The references to the skill in one document, in order.
    pub fn references_in(&self, document: &Document) -> Vec<Reference> {
        let catalogs = self.catalogs_for(document);
        let is_picked = document.uri == self.snapshot.asked_in.uri;
        let homes: Vec<_> =
            catalogs.iter().map(|it| document.real_path().and_then(|path| separate_root(it, path))).collect();
        let means_skill = |mention: &Mention<'_>| {
            let mut readings = catalogs.iter().zip(&homes);
            let meant = readings.find_map(|(catalog, home)| meaning(catalog, mention, *home, is_picked));
            meant.is_some_and(|file| file.real == self.file.real)
        };
        let mentions = catalogs[0].mentions(document.text.as_str()).into_iter().filter(means_skill);
        let to_reference = |mention: Mention<'_>| Reference {
            name_span: symbol::name_span(&mention),
            has_namespace: mention.namespace.is_some(),
            span: mention.span,
        };
        mentions.map(to_reference).collect()
    }

    /// The catalogs that give meaning to a document's references, the nearest first. There is at least one.
    fn catalogs_for(&self, document: &Document) -> Vec<&'a Catalog> {
        let Snapshot { asked_in, catalog, catalogs, .. } = self.snapshot;
        let mut found = Vec::from_iter((document.uri == asked_in.uri).then_some(catalog.as_ref()));
        if let Some(path) = &document.path {
            let covers = |it: &&Catalog| path.is_in(it.origin()) || root_around(it, &path.real).is_some();
            found.extend(catalogs.around(path).map(Arc::as_ref));
            found.extend(catalogs.all().map(Arc::as_ref).filter(covers));
        }
        found.dedup_by(|a, b| std::ptr::eq(*a, *b));
        if found.is_empty() {
            found.push(if document.version.is_some() { &catalogs.default } else { catalog });
        }
        found
    }
}

/// The file that a mention means. `home` is the root in which its document lies.
///
/// A root is also a repository of its own, whose documents call its skills by bare names. Where the
/// session has a namesake too, such a name may mean either, so it counts only where it was picked.
fn meaning<'a>(
    catalog: &'a Catalog,
    mention: &Mention<'_>,
    home: Option<&'a Namespace>,
    is_picked: bool,
) -> Option<&'a SkillFile> {
    let file = |lookup: Lookup<'a>| lookup.file().map(|(file, _)| file.as_ref());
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

/// The root that holds `path`, if the path lies outside the origin.
fn separate_root<'a>(catalog: &'a Catalog, path: &Path) -> Option<&'a Namespace> {
    Some(root_around(catalog, path).filter(|_| !path.starts_with(catalog.origin()))?.0)
}

/// The roots whose folders are there, whether or not their skills are on.
fn roots(catalog: &Catalog) -> impl Iterator<Item = (&Namespace, &Root, &Path)> {
    catalog.namespaces.iter().filter_map(|namespace| match &namespace.owner {
        Owner::Root(root) if root.state == Availability::Available => {
            Some((namespace, root, Path::new(root.path.as_ref()?)))
        }
        _ => None,
    })
}
