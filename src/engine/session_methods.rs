//! `server/status` and `session/*`.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::session::Session;
use super::state::Engine;
use crate::catalog::{SessionOptions, SourceFilter};
use crate::disk;
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::protocol::{
    self, Change, Empty, Handshake, OpenParams, Opened, SessionParams, Status, UpdateSessionParams,
};
use crate::store::StateFile;

const MAX_TOUCHED_PATHS: usize = 100_000;

impl Engine {
    /// Opens the default session, if there is a folder for one. Reserved names bind every session.
    pub fn initialize(
        &self,
        cwd: Option<&Path>,
        trusted: bool,
        reserved_names: &[String],
    ) -> Result<Handshake> {
        let reserved =
            reserved_names.iter().map(|it| name::key(it.trim().trim_start_matches('/')).into_owned());
        *self.reserved_names.lock() = Arc::new(reserved.collect());
        if let Some(cwd) = cwd {
            self.open_default_session(self.options_at(cwd, trusted)?)?;
        }
        let features = protocol::FEATURES.map(str::to_owned).into();
        Ok(Handshake {
            protocol: protocol::VERSION,
            epoch: self.epoch.clone(),
            session: self.default_session(),
            features,
        })
    }

    /// The usual options of a session in the workspace around `cwd`.
    pub fn options_at(&self, cwd: &Path, trusted: bool) -> Result<SessionOptions> {
        let cwd = self.workspace_folder("cwd", &cwd.display().to_string())?;
        let file = LazyCell::new(|| self.config_files.read::<StateFile>(&self.dirs.state_file()));
        let has_choices = |folder: &Path| file.state().is_ok_and(|state| state.has_choices_at(folder));
        Ok(self.options(self.dirs.origin_of(&cwd, has_choices), &cwd, trusted))
    }

    pub fn open_default_session(&self, options: SessionOptions) -> Result<()> {
        let opened = self.open(options)?;
        *self.sessions.default_id.lock() = Some(opened.session);
        Ok(())
    }

    /// The id that an absent `session` param stands for.
    pub fn default_session(&self) -> Option<String> {
        self.sessions.default_id.lock().clone()
    }

    pub fn status(&self, _: Empty) -> Result<Status> {
        Ok(Status {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            epoch: self.epoch.clone(),
            watch: self.watch_progress.status(),
            sessions: self.sessions.all().len(),
        })
    }

    pub fn open_session(&self, OpenParams { trusted, origin, cwd }: OpenParams) -> Result<Opened> {
        self.open(match (origin, cwd) {
            (Some(origin), cwd) => {
                let origin = self.workspace_folder("origin", &origin)?;
                let cwd = cwd.map(|cwd| self.cwd(&cwd)).transpose()?;
                self.options(&origin, cwd.as_ref().unwrap_or(&origin), trusted)
            }
            (None, Some(cwd)) => self.options_at(Path::new(&cwd), trusted)?,
            (None, None) => return Err(ErrorCode::InvalidParams.because("origin, cwd: give at least one")),
        })
    }

    /// A session for an editor that has no folder: user skills and extensions, and nothing to write to.
    pub fn open_session_without_workspace(&self) -> Result<Opened> {
        // Nothing is ever stored here, so it has no skills or roots, and distrust switches nothing off.
        let nowhere = self.dirs.state.join("no-workspace");
        self.open(SessionOptions { has_workspace: false, ..self.options(&nowhere, &nowhere, false) })
    }

    fn options(&self, origin: &Path, cwd: &Path, trusted: bool) -> SessionOptions {
        SessionOptions {
            origin: origin.into(),
            cwd: cwd.to_owned(),
            trusted,
            reserved_names: self.reserved_names.lock().clone(),
            agent: None,
            reports_touched_paths: true,
            has_workspace: true,
            scans: SourceFilter::All,
        }
    }

    pub fn open(&self, options: SessionOptions) -> Result<Opened> {
        let snapshot = self.first_snapshot(&options);
        let generation = snapshot.catalog.generation;
        let session = Arc::new(Session::new(snapshot));
        self.sessions.add(session.clone())?;
        self.watch_progress.wake();
        Ok(Opened {
            session: session.id.clone(),
            workspace: options.origin.display().to_string(),
            generation,
        })
    }

    pub fn update_session(&self, params: UpdateSessionParams) -> Result<Change> {
        let cwd = params.cwd.map(|cwd| self.cwd(&cwd)).transpose()?;
        let mut new_paths = HashSet::new();
        for path in params.touched_paths.iter().flatten() {
            // A host may name a file through a link or by its real path, and either should count.
            let path = self.dirs.absolute("touchedPaths", path)?;
            new_paths.extend(disk::symlink_chain(&path).pop().into_iter().chain([lexical(&path)]));
        }

        let session = self.sessions.get(params.session.as_deref())?;
        let mut touched = session.rebuilding.lock();
        if !touched.extend_within(new_paths, MAX_TOUCHED_PATHS) {
            let message =
                format!("a session keeps at most {MAX_TOUCHED_PATHS} touched paths; open a new one");
            return Err(ErrorCode::LimitExceeded.because(message));
        }
        let before = &session.snapshot().catalog;
        let mut options = before.inputs.options.clone();
        options.trusted = params.trusted.unwrap_or(options.trusted);
        options.cwd = cwd.unwrap_or(options.cwd);
        let generation = self.rebuild(&session, &options, &mut touched).catalog.generation;
        Ok(Change { generation, changed: generation != before.generation, file: None })
    }

    pub fn close_session(&self, params: SessionParams) -> Result<Empty> {
        self.sessions.remove(&*self.sessions.get(params.session.as_deref())?);
        self.drop_unused_indexes();
        self.watch_progress.wake();
        Ok(Empty {})
    }

    fn workspace_folder(&self, field: &str, path: &str) -> Result<PathBuf> {
        let real = disk::real_path(&self.dirs.absolute(field, path)?).ok();
        real.filter(|real| real.is_dir() && real.to_str().is_some()).ok_or_else(|| {
            ErrorCode::WorkspaceMissing
                .because(format!("{path} is not a folder with a Unicode path; give one that is"))
        })
    }

    /// A cwd that does not exist simply has no skills of its own.
    fn cwd(&self, path: &str) -> Result<PathBuf> {
        let path = self.dirs.absolute("cwd", path)?;
        Ok(disk::real_path(&path).unwrap_or_else(|_| disk::symlink_chain(&path).pop().unwrap_or_default()))
    }
}

/// `path` with each `..` applied to the text before it.
fn lexical(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, component| {
        match component {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(component),
        }
        plain
    })
}
