//! `server/status` and `session/*`.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{Engine, Recheck};
use crate::catalog::SessionOptions;
use crate::disk;
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::protocol::{
    self, Change, Empty, Handshake, OpenParams, Opened, SessionParams, Status, UpdateSessionParams,
};

const MAX_SESSIONS: usize = 1024;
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
        let open = |cwd: &Path| {
            self.open_session(OpenParams { trusted, origin: None, cwd: Some(cwd.display().to_string()) })
        };
        let session = cwd.map(open).transpose()?.map(|opened| opened.session);
        self.core.lock().default_session.clone_from(&session);
        let features = protocol::FEATURES.map(str::to_owned).into();
        Ok(Handshake { protocol: protocol::VERSION, epoch: self.epoch.clone(), session, features })
    }

    /// The id that an absent `session` param stands for.
    pub fn default_session(&self) -> Option<String> {
        self.core.lock().default_session.clone()
    }

    pub fn status(&self, _: Empty) -> Result<Status> {
        // The lock comes first: a change that is being announced has yet to ask for its watches.
        let sessions = self.core.lock().sessions.len();
        Ok(Status {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            epoch: self.epoch.clone(),
            watch: self.progress.settled_status(),
            sessions,
        })
    }

    pub fn open_session(&self, OpenParams { trusted, origin, cwd }: OpenParams) -> Result<Opened> {
        let (origin, cwd) = match (origin, cwd) {
            (Some(origin), cwd) => {
                let origin = self.workspace_folder("origin", &origin)?;
                let cwd = cwd.map(|cwd| self.cwd(&cwd)).transpose()?;
                (origin.clone(), cwd.unwrap_or(origin))
            }
            (None, Some(cwd)) => {
                let cwd = self.workspace_folder("cwd", &cwd)?;
                (self.dirs.origin_of(&cwd).to_owned(), cwd)
            }
            (None, None) => return Err(ErrorCode::InvalidParams.because("origin, cwd: give at least one")),
        };
        self.open(self.options(&origin, trusted), cwd)
    }

    /// Opens the default session for a client that has no way to report touched files.
    pub fn initialize_without_touched_paths(&self, cwd: &Path, trusted: bool) -> Result<()> {
        let cwd = self.workspace_folder("cwd", &cwd.display().to_string())?;
        let options = self.options(self.dirs.origin_of(&cwd), trusted);
        let opened = self.open(SessionOptions { reports_touched_paths: false, ..options }, cwd)?;
        self.core.lock().default_session = Some(opened.session);
        Ok(())
    }

    /// A session for an editor that has no folder: user skills and extensions, and nothing to write to.
    pub fn open_session_without_workspace(&self) -> Result<Opened> {
        // Nothing is ever stored here, so it has no skills or roots, and distrust switches nothing off.
        let nowhere = self.dirs.state.join("no-workspace");
        self.open(self.options(&nowhere, false), nowhere)
    }

    fn options(&self, origin: &Path, trusted: bool) -> SessionOptions {
        SessionOptions {
            origin: origin.into(),
            trusted,
            reserved_names: self.reserved_names.lock().clone(),
            reports_touched_paths: true,
            touched_paths: Arc::default(),
        }
    }

    fn open(&self, options: SessionOptions, cwd: PathBuf) -> Result<Opened> {
        let mut core = self.core.lock();
        if core.sessions.len() >= MAX_SESSIONS {
            let message = format!("a process serves at most {MAX_SESSIONS} sessions; close one first");
            return Err(ErrorCode::LimitExceeded.because(message));
        }
        let session = core.open(options, cwd);
        Ok(Opened {
            session: session.id.clone(),
            workspace: session.workspace(),
            generation: session.catalog.generation,
        })
    }

    pub fn update_session(&self, params: UpdateSessionParams) -> Result<Change> {
        let cwd = params.cwd.map(|cwd| self.cwd(&cwd)).transpose()?;
        let touched = params.touched_paths.iter().flatten();
        let touched: Vec<_> =
            touched.map(|it| self.dirs.absolute("touchedPaths", it)).collect::<Result<_>>()?;
        // A host may name a file through a link or by its real path, and either should wake a skill.
        let touched: BTreeSet<_> = touched
            .iter()
            .flat_map(|path| [Some(lexical(path)), disk::symlink_chain(path).pop()])
            .flatten()
            .collect();

        let mut core = self.core.lock();
        let session = core.refresh(params.session.as_deref(), Recheck::Switches)?;
        let new: Vec<_> = touched.difference(&session.options.touched_paths).cloned().collect();
        if session.options.touched_paths.len() + new.len() > MAX_TOUCHED_PATHS {
            let message =
                format!("a session keeps at most {MAX_TOUCHED_PATHS} touched paths; open a new one");
            return Err(ErrorCode::LimitExceeded.because(message));
        }
        if !new.is_empty() {
            Arc::make_mut(&mut session.options.touched_paths).extend(new);
        }
        session.options.trusted = params.trusted.unwrap_or(session.options.trusted);
        if let Some(cwd) = cwd {
            session.cwd = cwd;
        }
        let before = session.catalog.generation;
        let generation = core.refresh(params.session.as_deref(), Recheck::Sources)?.catalog.generation;
        Ok(Change { generation, changed: generation != before, file: None })
    }

    pub fn close_session(&self, params: SessionParams) -> Result<Empty> {
        let mut core = self.core.lock();
        let position = core.position(params.session.as_deref())?;
        core.sessions.remove(position);
        core.release_unused();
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
