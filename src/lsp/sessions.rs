//! Which session a document uses. Those besides the default one are opened when first needed.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::document::Place;
use crate::catalog::Catalog;
use crate::engine::{Engine, Recheck};
use crate::model::error::Result;
use crate::protocol::{OpenParams, SessionParams, UpdateSessionParams};

/// A session's catalog.
#[derive(Clone)]
pub struct View {
    /// `None` is the default session.
    pub session: Option<String>,
    pub catalog: Arc<Catalog>,
}

pub struct Sessions {
    engine: Arc<Engine>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    trusted: bool,
    /// The editor's workspace folders, each with its own session if it has needed one.
    folders: Vec<(Place, Option<String>)>,
    without_workspace: Option<String>,
}

impl Sessions {
    pub fn new(engine: Arc<Engine>) -> Self {
        Self { engine, state: Mutex::default() }
    }

    pub fn start(&self, folders: Vec<Place>, trusted: bool) {
        let folders = folders.into_iter().map(|folder| (folder, None)).collect();
        *self.state.lock() = State { trusted, folders, without_workspace: None };
    }

    pub fn change_folders(&self, added: Vec<Place>, removed: &[Place]) {
        let mut state = self.state.lock();
        let is_removed = |folder: &Place| removed.iter().any(|it| it.given == folder.given);
        for (_, session) in state.folders.extract_if(.., |(folder, _)| is_removed(folder)) {
            if session.is_some() {
                // It fails only if the client has closed the session already.
                let _ = self.engine.close_session(SessionParams { session });
            }
        }
        state.folders.extend(added.into_iter().map(|folder| (folder, None)));
    }

    pub fn folders(&self) -> Vec<Place> {
        self.state.lock().folders.iter().map(|(folder, _)| folder.clone()).collect()
    }

    /// Each catalog that a document could have, once.
    pub fn catalogs(&self) -> Result<Vec<Arc<Catalog>>> {
        let mut views = vec![self.view(None)?];
        for folder in self.folders() {
            let view = self.view(Some(&folder))?;
            if views.iter().all(|known| known.session != view.session) {
                views.push(view);
            }
        }
        Ok(views.into_iter().map(|view| view.catalog).collect())
    }

    /// The view of a document at `place`, or of one that is no file.
    pub fn view(&self, place: Option<&Place>) -> Result<View> {
        let mut state = self.state.lock();
        let default = self.read(None).ok();
        // Trust is given to the whole window, and a client changes it on the default session.
        let trusted = default.as_ref().map_or(state.trusted, |view| view.catalog.inputs.options.trusted);
        state.trusted = trusted;

        let elsewhere =
            place.filter(|place| !default.as_ref().is_some_and(|view| holds(&view.catalog, place)));
        let around = state.folders.iter_mut().filter(|(folder, _)| {
            elsewhere.is_some_and(|place| place.is_in(&folder.real) || place.is_in(&folder.given))
        });
        let nearest = around.max_by_key(|(folder, _)| folder.real.components().count());
        let own = nearest.and_then(|(folder, session)| self.folder_view(&folder.real, session, trusted).ok());
        own.or(default).map_or_else(
            || {
                self.read_or_open(&mut state.without_workspace, || {
                    Ok(self.engine.open_session_without_workspace()?.session)
                })
            },
            Ok,
        )
    }

    fn folder_view(&self, folder: &Path, session: &mut Option<String>, trusted: bool) -> Result<View> {
        let params = OpenParams { trusted, origin: None, cwd: Some(folder.display().to_string()) };
        let view = self.read_or_open(session, || Ok(self.engine.open_session(params)?.session))?;
        if view.catalog.inputs.options.trusted == trusted {
            return Ok(view);
        }
        let update =
            UpdateSessionParams { session: session.clone(), trusted: Some(trusted), ..Default::default() };
        self.engine.update_session(update)?;
        self.read(view.session)
    }

    fn read_or_open(
        &self,
        session: &mut Option<String>,
        open: impl FnOnce() -> Result<String>,
    ) -> Result<View> {
        match session.clone().and_then(|session| self.read(Some(session)).ok()) {
            Some(view) => Ok(view),
            None => self.read(Some(session.insert(open()?).clone())),
        }
    }

    fn read(&self, session: Option<String>) -> Result<View> {
        Ok(View { catalog: self.engine.catalog(session.as_deref(), Recheck::Switches)?, session })
    }
}

/// Whether `place` lies in the catalog's origin or in one of its roots.
fn holds(catalog: &Catalog, place: &Place) -> bool {
    let mut roots = catalog.inputs.roots.iter().filter_map(|input| input.root.path.as_deref());
    place.is_in(catalog.origin()) || roots.any(|root| place.is_in(Path::new(root)))
}
