//! How every mutation reaches the disk: lock, read again, check, merge, replace, announce.

use std::path::PathBuf;
use std::sync::Arc;

use super::refresh::Recheck;
use super::session::Snapshot;
use super::sources::SourceFinder;
use super::state::Engine;
use crate::catalog::Catalog;
use crate::discovery::SharedScan;
use crate::disk::{self, WriteLock, Written};
use crate::model::decision::Scope;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::root::Availability;
use crate::protocol::{AgentSync, Change};
use crate::settings::Edit;
use crate::settings::parse::SyntaxError;
use crate::store::{State, StateFile};

/// An edit is redone at most this often because a text editor saved the file in between.
const MAX_REDOS: usize = 8;

/// A copy of the state as it is on disk, to be edited.
pub(super) struct Draft<'a> {
    pub state: State,
    /// The session's key in the state.
    pub workspace: &'a str,
    pub catalog: &'a Catalog,
    /// The changes to settings files that go with those to the state.
    pub settings_edits: Vec<(Scope, Edit)>,
}

impl Draft<'_> {
    pub fn apply(&mut self, edits: Vec<(Scope, Edit)>) {
        for (scope, edit) in edits {
            match scope {
                Scope::Personal => self.state.personal_mut(self.workspace).apply(&edit),
                _ => self.settings_edits.push((scope, edit)),
            }
        }
    }
}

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

/// A file's next content, and the content from which it was made.
pub(super) struct FileEdit {
    path: PathBuf,
    before: Option<Vec<u8>>,
    /// This runs only under the write lock.
    after: Box<dyn FnOnce() -> Result<Vec<u8>>>,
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

    /// The state that this snapshot was built from.
    pub fn stored_state(&self) -> Result<&State> {
        self.state.state().map_err(Error::storage_unavailable)
    }

    /// The edit that stores `next`, or `None` if it says nothing new.
    pub fn state_edit(&self, next: State) -> Result<Option<FileEdit>> {
        let (file, origin) = (self.state.file.clone(), self.catalog.origin().to_owned());
        let stored = file.state().map_err(Error::storage_unavailable)?;
        let Some(mut next) = stored.after_edit(&origin, next) else { return Ok(None) };
        let (path, before) = (file.version.path().to_owned(), file.version.bytes().map(Vec::from));
        let after = move || {
            next.mark_owner(&origin, file.state().map_err(Error::storage_unavailable)?);
            StateFile::encode(next)
        };
        Ok(Some(FileEdit { path, before, after: Box::new(after) }))
    }

    fn draft<'a>(&'a self, workspace: &'a str) -> Result<Draft<'a>> {
        let state = self.stored_state()?.clone();
        Ok(Draft { state, workspace, catalog: &self.catalog, settings_edits: Vec::new() })
    }

    /// The edits that store `draft`. The state comes last, so that a root gets its new aliasId only
    /// once the settings restrict it under that name.
    fn draft_edits(&self, draft: Draft<'_>) -> Result<Vec<FileEdit>> {
        let mut edits = Vec::new();
        for scope in [Scope::User, Scope::Workspace] {
            let own = draft.settings_edits.iter().filter(|(owner, _)| *owner == scope);
            if own.clone().next().is_some() {
                let edit =
                    |text: &str| own.clone().try_fold(text.to_owned(), |text, (_, it)| it.in_text(&text));
                edits.extend(self.settings_edit(scope, edit)?);
            }
        }
        edits.extend(self.state_edit(draft.state)?);
        Ok(edits)
    }

    /// The edit that `edit` makes to the text of a scope's settings file, or `None` for a no-op.
    pub fn settings_edit(
        &self,
        scope: Scope,
        edit: impl Fn(&str) -> Result<String, SyntaxError>,
    ) -> Result<Option<FileEdit>> {
        let layer = self.catalog.inputs.settings.layer(scope).expect("a trusted session has every scope");
        let before =
            self.config_files.iter().find(|file| file.path() == layer.path).and_then(|it| it.bytes());
        let Some(after) = layer.edited(before.unwrap_or_default(), edit)? else { return Ok(None) };
        let stays_inside =
            || disk::symlink_chain(&layer.path).pop().is_some_and(|it| it.starts_with(self.catalog.origin()));
        if scope == Scope::Workspace && !stays_inside() {
            let path = layer.path.display();
            let message = format!("{path} leads out of the workspace and is not written; edit its target");
            return Err(ErrorCode::WriteFailed.because(message));
        }
        Ok(Some(FileEdit {
            path: layer.path.clone(),
            before: before.map(Vec::from),
            after: Box::new(|| Ok(after)),
        }))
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
        self.commit(session, Recheck::Sources, |snapshot| {
            let workspace = snapshot.catalog.origin().display().to_string();
            let mut draft = snapshot.draft(&workspace)?;
            let value = edit(&mut draft)?;
            new_scans.get_or_insert_with(|| self.scan_ahead(&draft));
            Ok((value, snapshot.draft_edits(draft)?))
        })
    }

    /// Does as [`Self::commit_state`], but only names the files that it would write.
    pub(super) fn rehearse_state<T>(
        &self,
        session: Option<&str>,
        edit: impl Fn(&mut Draft) -> Result<T>,
    ) -> Result<Committed<T>> {
        let committed = self.write(session, Recheck::Sources, |snapshot| {
            let workspace = snapshot.catalog.origin().display().to_string();
            let mut draft = snapshot.draft(&workspace)?;
            let value = edit(&mut draft)?;
            let files = snapshot.draft_edits(draft)?.iter().map(|it| it.path.display().to_string()).collect();
            Ok(((value, files), Vec::new()))
        })?;
        let (value, files) = committed.value;
        Ok(Committed {
            value,
            files,
            agents: Vec::new(),
            change: committed.change,
            catalog: committed.catalog,
        })
    }

    /// Scans the sources that a draft adds before it is written, so that no other session waits for them.
    fn scan_ahead(&self, draft: &Draft) -> Vec<Arc<SharedScan>> {
        let (options, settings) = (&draft.catalog.inputs.options, draft.catalog.inputs.settings.clone());
        let finder =
            SourceFinder { dirs: &self.dirs, watchdog: &self.watchdog, state: Ok(&draft.state), options };
        self.scans.of(finder.inputs(settings, draft.catalog.inputs.agents.clone()).sources())
    }

    pub(super) fn commit_settings(
        &self,
        session: Option<&str>,
        scope: Scope,
        edit: impl Fn(&str) -> Result<String, SyntaxError>,
    ) -> Result<Committed<()>> {
        self.commit(session, Recheck::Switches, |it| {
            Ok(((), Vec::from_iter(it.settings_edit(scope, &edit)?)))
        })
    }

    /// Writes as [`Self::write`] does, and then syncs the connected agents.
    pub(super) fn commit<T>(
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
            for FileEdit { path, before, after } in edits {
                if disk::replace(&path, before.as_deref(), &after()?)? == Written::Outdated {
                    continue 'round;
                }
                files.push(path.display().to_string());
            }
            drop((lock, rebuilding));
            let catalog = self.refresh(&session, Recheck::Switches).catalog.clone();
            let change = Change {
                generation: catalog.generation,
                changed: !files.is_empty(),
                file: files.last().cloned(),
            };
            return Ok(Committed { value, change, files, agents: Vec::new(), catalog });
        }
        Err(ErrorCode::StorageBusy.because("another program keeps rewriting the file; try again"))
    }
}
