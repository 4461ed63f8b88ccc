//! `server/status` and `session/*`.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::session::Session;
use super::state::Engine;
use crate::catalog::{SessionOptions, SourceFilter};
use crate::disk;
use crate::host;
use crate::model::error::{ErrorCode, Result};
use crate::protocol::{
    self, Empty, Handshake, HostOptions, OpenParams, Opened, SessionParams, SessionUpdated, Status,
    UpdateSessionParams,
};
use crate::store::StateFile;

const MAX_TOUCHED_PATHS: usize = 100_000;

impl Engine {
    /// Opens the default session, if there is a folder for one. Reserved names bind every session.
    pub fn initialize(&self, cwd: Option<&Path>, trusted: bool, given: HostOptions) -> Result<Handshake> {
        *self.reserved_names.lock() =
            Arc::new(host::reserved_keys(given.reserved_names.as_deref().unwrap_or_default()));
        let opened = cwd.map(|cwd| self.open_for_host(self.options_at(cwd, trusted)?, given)).transpose()?;
        let (session, revoked) = opened.map(|opened| (opened.session, opened.revoked)).unzip();
        self.sessions.default_id.lock().clone_from(&session);
        let features = protocol::FEATURES.map(str::to_owned).into();
        Ok(Handshake {
            protocol: protocol::VERSION,
            epoch: self.epoch.clone(),
            session,
            revoked: revoked.flatten(),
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

    /// Makes another session the default one, or none.
    pub fn set_default_session(&self, session: Option<String>) {
        *self.sessions.default_id.lock() = session;
    }

    pub fn status(&self, _: Empty) -> Result<Status> {
        Ok(Status {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            epoch: self.epoch.clone(),
            watch: self.watch_progress.status(),
            sessions: self.sessions.all().len(),
        })
    }

    pub fn open_session(&self, params: OpenParams) -> Result<Opened> {
        let given = params.host_options();
        let OpenParams { trusted, origin, cwd, .. } = params;
        let options = match (origin, cwd) {
            (Some(origin), cwd) => {
                let origin = self.workspace_folder("origin", &origin)?;
                let cwd = cwd.map(|cwd| self.cwd(&cwd)).transpose()?;
                self.options(&origin, cwd.as_ref().unwrap_or(&origin), trusted)
            }
            (None, Some(cwd)) => self.options_at(Path::new(&cwd), trusted)?,
            (None, None) => return Err(ErrorCode::InvalidParams.because("origin, cwd: give at least one")),
        };
        self.open_for_host(options, given)
    }

    /// A session for an editor that has no folder: user skills and extensions, and nothing to write to.
    pub fn open_session_without_workspace(&self) -> Result<Opened> {
        // Nothing is ever stored here, so it has no skills or roots, and distrust switches nothing off.
        let nowhere = self.dirs.state.join("no-workspace");
        self.open(SessionOptions { has_workspace: false, ..self.options(&nowhere, &nowhere, false) })
    }

    pub(super) fn options(&self, origin: &Path, cwd: &Path, trusted: bool) -> SessionOptions {
        SessionOptions {
            origin: origin.into(),
            cwd: cwd.to_owned(),
            trusted,
            reserved_names: self.reserved_names.lock().clone(),
            agent: None,
            reports_touched_paths: true,
            has_workspace: true,
            scans: SourceFilter::All,
            checks_disabled_roots: true,
            profile: None,
            directories: Vec::new(),
            roots: Vec::new(),
            disabled: Arc::default(),
        }
    }

    pub fn open(&self, options: SessionOptions) -> Result<Opened> {
        self.open_for_host(options, HostOptions::default())
    }

    fn open_for_host(&self, options: SessionOptions, given: HostOptions) -> Result<Opened> {
        let reserved = self.reserved_names.lock().clone();
        let options = host::with_options(options, &given, &self.dirs, &reserved)?;
        let snapshot = self.first_snapshot(&options);
        let generation = snapshot.catalog.generation;
        let session = Arc::new(Session::new(snapshot));
        session.check_room_for(given.loaded.as_deref().unwrap_or_default())?;
        let revoked = given.loaded.map(|loaded| session.declare_loaded(loaded));
        self.sessions.add(session.clone())?;
        self.watch_progress.wake();
        Ok(Opened {
            session: session.id.clone(),
            workspace: options.origin.display().to_string(),
            generation,
            revoked,
        })
    }

    pub fn update_session(&self, params: UpdateSessionParams) -> Result<SessionUpdated> {
        let given = params.host_options();
        let cwd = params.cwd.map(|cwd| self.cwd(&cwd)).transpose()?;
        let mut new_paths = HashSet::new();
        for path in params.touched_paths.iter().flatten() {
            // A host may name a file through a link or by its real path, and either should count.
            let path = self.dirs.absolute("touchedPaths", path)?;
            new_paths.extend([disk::link_target(&path), lexical(&path)]);
        }

        let session = self.sessions.get(params.session.as_deref())?;
        let mut touched = session.rebuilding.lock();
        let before = &session.snapshot().catalog;
        let reserved = self.reserved_names.lock().clone();
        let mut options = host::with_options(before.inputs.options.clone(), &given, &self.dirs, &reserved)?;
        session.check_room_for(given.loaded.as_deref().unwrap_or_default())?;
        if !touched.extend_within(new_paths, MAX_TOUCHED_PATHS) {
            let message =
                format!("a session keeps at most {MAX_TOUCHED_PATHS} touched paths; open a new one");
            return Err(ErrorCode::LimitExceeded.because(message));
        }

        options.trusted = params.trusted.unwrap_or(options.trusted);
        options.cwd = cwd.unwrap_or(options.cwd);
        let generation = self.rebuild(&session, &options, &mut touched).catalog.generation;
        let revoked = given.loaded.map(|loaded| session.declare_loaded(loaded));
        Ok(SessionUpdated { generation, changed: generation != before.generation, revoked })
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
        host::resolved_path(&self.dirs, "cwd", path)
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
