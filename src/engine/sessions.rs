//! The open sessions, and those who listen to their changes.

use std::sync::Arc;

use parking_lot::Mutex;

use super::session::Session;
use crate::model::error::{ErrorCode, Result};
use crate::protocol::CatalogChanged;

const MAX_SESSIONS: usize = 1024;

type Listener = Box<dyn Fn(&CatalogChanged) + Send>;

#[derive(Default)]
pub(super) struct Sessions {
    /// The oldest session comes first.
    open: Mutex<Vec<Arc<Session>>>,
    /// The id that an absent `session` param stands for.
    pub default_id: Mutex<Option<String>>,
    listeners: Mutex<Vec<Listener>>,
}

impl Sessions {
    /// The session with this id, or else the default one.
    pub fn get(&self, id: Option<&str>) -> Result<Arc<Session>> {
        let id = id.map(str::to_owned).or_else(|| self.default_id.lock().clone()).ok_or_else(|| {
            ErrorCode::NoSession.because("initialize named no folder; call session/open and pass its session")
        })?;
        self.open.lock().iter().find(|session| session.id == id).cloned().ok_or_else(|| {
            ErrorCode::UnknownSession.because(format!("the session \"{id}\" is not open; call session/open"))
        })
    }

    pub fn all(&self) -> Vec<Arc<Session>> {
        self.open.lock().clone()
    }

    pub fn add(&self, session: Arc<Session>) -> Result<()> {
        let mut open = self.open.lock();
        if open.len() >= MAX_SESSIONS {
            let message = format!("a process serves at most {MAX_SESSIONS} sessions; close one first");
            return Err(ErrorCode::LimitExceeded.because(message));
        }
        open.push(session);
        Ok(())
    }

    pub fn remove(&self, session: &Session) {
        self.open.lock().retain(|open| open.id != session.id);
    }

    pub fn add_listener(&self, listener: Listener) {
        self.listeners.lock().push(listener);
    }

    pub fn announce(&self, notice: &CatalogChanged) {
        self.listeners.lock().iter().for_each(|listener| listener(notice));
    }
}
