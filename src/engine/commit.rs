//! How every mutation reaches the disk: lock, read again, check, merge, replace, announce.

use std::sync::Arc;

use super::refresh::Recheck;
use super::session::Snapshot;
use super::state::Engine;
use crate::catalog::Catalog;
use crate::discovery::SharedScan;
use crate::disk::{self, WriteLock, Written};
use crate::edits::{Draft, FileEdit};
use crate::model::decision::Scope;
use crate::model::error::{ErrorCode, Result};
use crate::model::root::Availability;
use crate::protocol::{AgentSync, Change};
use crate::settings::parse::SyntaxError;

/// An edit is redone at most this often because a text editor saved the file in between.
const MAX_REDOS: usize = 8;

/// The outcome of a mutation.
pub(super) struct Committed<T> {
    pub value: T,
    pub change: Change,
    /// Every file that was written.
    pub files: Vec<String>,
    /// What the sync that followed did to each connected agent.
    pub agents: Vec<AgentSync>,
    /// The session's catalog afterwards.
    pub catalog: Arc<Catalog>,
}

impl<T> Committed<T> {
    fn new(value: T, files: Vec<String>, catalog: Arc<Catalog>) -> Self {
        let change = Change {
            generation: catalog.generation,
            changed: !files.is_empty(),
            file: files.last().cloned(),
        };
        Self { value, change, files, agents: Vec::new(), catalog }
    }
}

impl Snapshot {
    pub fn check_writable(&self) -> Result<()> {
        let workspace = self.catalog.origin().display();
        if !self.catalog.inputs.options.trusted {
            let message = format!("{workspace} is not trusted, so nothing may be changed; trust it first");
            return Err(ErrorCode::UntrustedWorkspace.because(message));
        }
        if disk::availability(self.catalog.origin()) != Availability::Available {
            return Err(
                ErrorCode::WorkspaceMissing.because(format!("{workspace} is gone; open a new session"))
            );
        }
        Ok(())
    }

    pub fn draft(&self) -> Result<Draft<'_>> {
        Draft::new(&self.catalog, &self.files)
    }
}

impl Engine {
    /// Commits what `edit` makes of the state as it is under the write lock.
    pub(super) fn commit_state<T>(
        &self,
        session: Option<&str>,
        edit: impl Fn(&mut Draft) -> Result<T>,
    ) -> Result<Committed<T>> {
        let mut new_scans = None;
        self.commit(session, Recheck::All, |snapshot| {
            let mut draft = snapshot.draft()?;
            let value = edit(&mut draft)?;
            new_scans.get_or_insert_with(|| self.scan_ahead(&draft));
            Ok((value, draft.into_file_edits()?))
        })
    }

    /// Does as [`Self::commit_state`], but only names the files that it would write.
    pub(super) fn rehearse_state<T>(
        &self,
        session: Option<&str>,
        edit: impl Fn(&mut Draft) -> Result<T>,
    ) -> Result<Committed<T>> {
        let snapshot = self.writable_snapshot(session, Recheck::All)?;
        let mut draft = snapshot.draft()?;
        let unchanged = Committed::new(edit(&mut draft)?, Vec::new(), snapshot.catalog.clone());
        let files = draft.into_file_edits()?.iter().map(|it| it.path.display().to_string()).collect();
        Ok(Committed { files, ..unchanged })
    }

    pub(super) fn writable_snapshot(&self, session: Option<&str>, recheck: Recheck) -> Result<Arc<Snapshot>> {
        let snapshot = self.refresh(&*self.sessions.get(session)?, recheck);
        snapshot.check_writable().map(|()| snapshot)
    }

    /// Scans the sources that a draft adds before it is written, so that no other session waits for them.
    fn scan_ahead(&self, draft: &Draft) -> Vec<Arc<SharedScan>> {
        self.scans.of(self.inputs_with(Ok(&draft.state), &draft.catalog.inputs).sources())
    }

    pub(super) fn commit_settings(
        &self,
        session: Option<&str>,
        scope: Scope,
        edit: impl Fn(&str) -> Result<String, SyntaxError>,
    ) -> Result<Committed<()>> {
        self.commit(session, Recheck::Config, |it| {
            Ok(((), Vec::from_iter(FileEdit::of_settings(&it.catalog, &it.files, scope, &edit)?)))
        })
    }

    /// Writes as [`Self::write`] does, and then syncs the connected agents.
    fn commit<T>(
        &self,
        session: Option<&str>,
        recheck: Recheck,
        prepare: impl FnMut(&Snapshot) -> Result<(T, Vec<FileEdit>)>,
    ) -> Result<Committed<T>> {
        let current = self.sessions.get(session)?;
        let before = current.snapshot();
        let committed = self.write(session, recheck, prepare)?;
        Ok(Committed {
            agents: self.sync_after_commit(&before, &current.snapshot(), &committed.files),
            ..committed
        })
    }

    /// Writes the edits that `prepare` makes of the files as they are under the write lock.
    ///
    /// The first round takes no lock, so that a refusal or a no-op waits for nobody and leaves no trace.
    pub(super) fn write<T>(
        &self,
        session: Option<&str>,
        recheck: Recheck,
        mut prepare: impl FnMut(&Snapshot) -> Result<(T, Vec<FileEdit>)>,
    ) -> Result<Committed<T>> {
        let (mut lock, mut files) = (None, Vec::new());
        'round: for _ in 0..=MAX_REDOS {
            let session = self.sessions.get(session)?;
            let snapshot = self.refresh(&session, recheck);
            snapshot.check_writable()?;
            let (value, edits) = prepare(&snapshot)?;
            if !edits.is_empty() && lock.is_none() {
                lock = Some(WriteLock::acquire(&self.dirs.state)?);
                continue;
            }
            // The session must not see a generation between the files of one change.
            let rebuilding = (edits.len() > 1).then(|| session.rebuilding.lock());
            for edit in edits {
                let path = edit.path.display().to_string();
                if edit.write()? == Written::Outdated {
                    continue 'round;
                }
                files.push(path);
            }
            drop((lock, rebuilding));
            return Ok(Committed::new(value, files, self.refresh(&session, Recheck::Config).catalog.clone()));
        }
        Err(ErrorCode::StorageBusy.because("another program keeps rewriting the file; try again"))
    }
}
