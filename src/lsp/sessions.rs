//! Which session a document uses. Each of the editor's folders has its own, opened when first needed.
//!
//! The first folder's is the default session, which also serves the documents that lie in no folder.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::document::EditorPath;
use crate::catalog::Catalog;
use crate::engine::{Engine, Recheck};
use crate::model::error::{ErrorCode, Result};
use crate::protocol::{SessionParams, UpdateSessionParams};

/// A session's id and its catalog.
#[derive(Clone)]
pub struct SessionCatalog {
    pub session: String,
    pub catalog: Arc<Catalog>,
}

/// The catalog of each of the editor's folders, at one moment.
pub struct FolderCatalogs {
    pub default: Arc<Catalog>,
    pub by_folder: Vec<(EditorPath, Arc<Catalog>)>,
}

impl FolderCatalogs {
    /// Each catalog once, with the default one first.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Catalog>> {
        let others = self.by_folder.iter().map(|(_, catalog)| catalog);
        [&self.default].into_iter().chain(others.filter(|catalog| !Arc::ptr_eq(catalog, &self.default)))
    }

    /// The catalog of the innermost folder that holds `path`.
    pub fn around(&self, path: &EditorPath) -> Option<&Arc<Catalog>> {
        innermost(&self.by_folder, |(folder, _)| folder, path).map(|(_, catalog)| catalog)
    }
}

/// The editor's workspace folders and their sessions.
pub struct FolderSessions {
    engine: Arc<Engine>,
    /// The window's trust, as the default session last had it.
    is_trusted: AtomicBool,
    folders: Mutex<Vec<Arc<Folder>>>,
    /// The session for an editor that has no usable folder.
    without_workspace: Mutex<Option<String>>,
}

/// One workspace folder.
struct Folder {
    path: EditorPath,
    /// This is locked while the session opens, which holds up no other folder.
    session: Mutex<Option<String>>,
    /// A check in the background may still hold a removed folder, and must not open its session again.
    is_removed: AtomicBool,
}

impl Folder {
    fn new(path: EditorPath) -> Arc<Self> {
        Arc::new(Self { path, session: Mutex::default(), is_removed: AtomicBool::new(false) })
    }
}

impl FolderSessions {
    pub fn new(engine: Arc<Engine>) -> Self {
        let is_trusted = AtomicBool::new(false);
        Self { engine, is_trusted, folders: Mutex::default(), without_workspace: Mutex::default() }
    }

    /// Takes the folders of `initialize`, which has opened the default session on the first.
    pub fn start(&self, folders: Vec<EditorPath>, is_trusted: bool) {
        let folders: Vec<_> = folders.into_iter().map(Folder::new).collect();
        if let Some(first) = folders.first() {
            *first.session.lock() = self.engine.default_session();
        }
        *self.folders.lock() = folders;
        self.is_trusted.store(is_trusted, Ordering::Relaxed);
    }

    /// Closes the sessions of the removed folders. Whichever folder is then first has the default session.
    pub fn change_folders(&self, added: Vec<EditorPath>, removed: &[EditorPath]) {
        // Reading the default session notes the window's trust, before that session may close.
        self.read_default();
        let is_removed = |folder: &mut Arc<Folder>| removed.iter().any(|it| it.given == folder.path.given);
        let mut folders = self.folders.lock();
        let gone: Vec<_> = folders.extract_if(.., is_removed).collect();
        folders.extend(added.into_iter().map(Folder::new));
        let first = folders.first().cloned();
        drop(folders);
        gone.iter().for_each(|folder| folder.is_removed.store(true, Ordering::SeqCst));

        let default = first.and_then(|folder| self.read_folder(&folder).ok());
        self.engine.set_default_session(default.map(|it| it.session));
        for session in gone.iter().filter_map(|folder| folder.session.lock().take()) {
            // This fails only if the client has closed the session already.
            let _ = self.engine.close_session(SessionParams { session: Some(session) });
        }
    }

    pub fn folders(&self) -> Vec<EditorPath> {
        self.folders.lock().iter().map(|folder| folder.path.clone()).collect()
    }

    /// Reads every folder's catalog, which opens the sessions that are not open yet.
    pub fn catalogs(&self) -> Result<FolderCatalogs> {
        let default = self.for_document(None)?.catalog;
        let folders = self.folders.lock().clone();
        let read = |folder: &Arc<Folder>| Some((folder.path.clone(), self.read_folder(folder).ok()?.catalog));
        Ok(FolderCatalogs { default, by_folder: folders.iter().filter_map(read).collect() })
    }

    /// The session of the document at `path`, or of a document that is no file.
    pub fn for_document(&self, path: Option<&EditorPath>) -> Result<SessionCatalog> {
        let default = self.read_default();
        let folder = path.and_then(|path| innermost(&self.folders.lock(), |it| &it.path, path).cloned());
        let is_default = |folder: &Folder| {
            default.as_ref().is_some_and(|it| folder.session.lock().as_ref() == Some(&it.session))
        };
        let own = folder.filter(|it| !is_default(it)).and_then(|folder| self.read_folder(&folder).ok());
        match own.or(default) {
            Some(found) => Ok(found),
            None => self.read_or_open(&self.without_workspace, || {
                Ok(self.engine.open_session_without_workspace()?.session)
            }),
        }
    }

    /// Trust is given to the whole window, and a client changes it on the default session.
    fn read_default(&self) -> Option<SessionCatalog> {
        let default = self.read(self.engine.default_session()?).ok()?;
        self.is_trusted.store(default.catalog.inputs.options.trusted, Ordering::Relaxed);
        Some(default)
    }

    fn read_folder(&self, folder: &Folder) -> Result<SessionCatalog> {
        let is_trusted = self.is_trusted.load(Ordering::Relaxed);
        let open = || {
            if folder.is_removed.load(Ordering::SeqCst) {
                return Err(ErrorCode::UnknownSession.because("the editor has removed this folder"));
            }
            Ok(self.engine.open(self.engine.options_at(&folder.path.real, is_trusted)?)?.session)
        };
        let found = self.read_or_open(&folder.session, open)?;
        // The client alone sets the trust of the default session.
        let is_default = self.engine.default_session().as_ref() == Some(&found.session);
        if is_default || found.catalog.inputs.options.trusted == is_trusted {
            return Ok(found);
        }
        let (session, trusted) = (Some(found.session.clone()), Some(is_trusted));
        self.engine.update_session(UpdateSessionParams { session, trusted, ..Default::default() })?;
        self.read(found.session)
    }

    fn read_or_open(
        &self,
        session: &Mutex<Option<String>>,
        open: impl FnOnce() -> Result<String>,
    ) -> Result<SessionCatalog> {
        let mut session = session.lock();
        match session.clone().and_then(|session| self.read(session).ok()) {
            Some(found) => Ok(found),
            None => self.read(session.insert(open()?).clone()),
        }
    }

    fn read(&self, session: String) -> Result<SessionCatalog> {
        Ok(SessionCatalog { catalog: self.engine.catalog(Some(&session), Recheck::Config)?, session })
    }
}

/// The item whose folder is the innermost of those that hold `path`.
fn innermost<'a, T>(items: &'a [T], folder_of: fn(&T) -> &EditorPath, path: &EditorPath) -> Option<&'a T> {
    let holds_path = |item: &&T| path.is_in(&folder_of(item).real) || path.is_in(&folder_of(item).given);
    items.iter().filter(holds_path).max_by_key(|item| folder_of(item).real.components().count())
}
