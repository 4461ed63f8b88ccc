//! How every mutation reaches the disk: lock, re-read, check, merge, replace, announce.

use std::sync::Arc;

use super::core::Core;
use super::{Engine, Recheck};
use crate::catalog::Catalog;
use crate::disk::{self, WriteLock, Written};
use crate::model::decision::Scope;
use crate::model::error::{Error, ErrorCode, Result};
use crate::protocol::Change;
use crate::settings::SettingsFile;
use crate::settings::parse::SyntaxError;
use crate::store::{State, StateFile};

/// How often an edit is redone because a text editor saved the file in between.
const MAX_REDOS: usize = 8;

/// The state as it is on disk, to be edited.
pub(super) struct Draft<'a> {
    pub state: State,
    /// The session's key in the state.
    pub workspace: &'a str,
    pub catalog: &'a Catalog,
}

pub(super) struct Committed<T> {
    pub value: T,
    pub change: Change,
    /// The session's catalog afterwards.
    pub catalog: Arc<Catalog>,
}

/// A file's next content.
struct Write {
    path: std::path::PathBuf,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
}

impl Engine {
    /// Commits after the session's queued operations, which were asked for first.
    pub(super) fn commit_state<T>(
        &self,
        session: Option<&str>,
        edit: impl Fn(&mut Draft) -> Result<T>,
    ) -> Result<Committed<T>> {
        self.operations.wait_for(&self.session_id(session)?, None);
        self.commit_state_now(session, edit)
    }

    pub(super) fn commit_state_now<T>(
        &self,
        session: Option<&str>,
        edit: impl Fn(&mut Draft) -> Result<T>,
    ) -> Result<Committed<T>> {
        self.commit(session, Recheck::Sources, |core, catalog| {
            let current = core.state.state().map_err(Error::storage_unavailable)?;
            let workspace = catalog.origin().display().to_string();
            let mut draft = Draft { state: current.clone(), workspace: &workspace, catalog };
            let value = edit(&mut draft)?;
            let mut current = current.clone();
            current.prune();
            draft.state.prune();
            let after = (draft.state != current).then(|| StateFile::encode(draft.state)).transpose()?;
            let before = core.state.bytes().map(<[u8]>::to_vec);
            Ok((value, after.map(|after| Write { path: core.state.path().to_owned(), before, after })))
        })
    }

    pub(super) fn commit_settings(
        &self,
        session: Option<&str>,
        scope: Scope,
        edit: impl Fn(&str) -> Result<String, SyntaxError>,
    ) -> Result<Committed<()>> {
        self.commit(session, Recheck::Switches, |core, catalog| {
            let origin = catalog.origin();
            let mut files = core.shared_settings.iter().chain(core.workspace_settings.get(origin));
            let file: &SettingsFile =
                files.find(|file| file.layer().scope == scope).expect("a trusted session has every scope");
            let Some(after) = file.edited(&edit)? else { return Ok(((), None)) };
            let path = file.layer().path.clone();
            if scope == Scope::Workspace
                && !disk::symlink_chain(&path).pop().is_some_and(|end| end.starts_with(origin))
            {
                let message = format!(
                    "{} leads out of the workspace and is not written; edit its target",
                    path.display()
                );
                return Err(ErrorCode::WriteFailed.because(message));
            }
            Ok(((), Some(Write { path, before: file.bytes().map(<[u8]>::to_vec), after })))
        })
    }

    /// The first round takes no lock, so that a refusal or a no-op waits for nobody and leaves no trace.
    fn commit<T>(
        &self,
        session: Option<&str>,
        recheck: Recheck,
        prepare: impl Fn(&Core, &Catalog) -> Result<(T, Option<Write>)>,
    ) -> Result<Committed<T>> {
        let mut lock = None;
        for _ in 0..=MAX_REDOS {
            let mut core = self.core.lock();
            let current = core.refresh(session, recheck)?;
            current.check_writable()?;
            let catalog = current.catalog.clone();
            let (value, write) = prepare(&core, &catalog)?;
            if write.is_some() && lock.is_none() {
                drop(core);
                lock = Some(WriteLock::acquire(&self.dirs.state)?);
                continue;
            }
            if let Some(Write { path, before, after }) = &write
                && disk::replace(path, before.as_deref(), after)? == Written::Outdated
            {
                continue;
            }
            drop(lock);
            let catalog = core.refresh(session, Recheck::Switches)?.catalog.clone();
            let file = write.map(|write| write.path.display().to_string());
            let change = Change { generation: catalog.generation, changed: file.is_some(), file };
            return Ok(Committed { value, change, catalog });
        }
        Err(ErrorCode::StorageBusy.because("another program keeps rewriting the file; try again"))
    }

    pub(super) fn session_id(&self, session: Option<&str>) -> Result<String> {
        let core = self.core.lock();
        Ok(core.sessions[core.position(session)?].id.clone())
    }
}
