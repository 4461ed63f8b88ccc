//! The engine's mutable state, and the one path by which a catalog is rebuilt and announced.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::follow::Progress;
use super::gather::Gatherer;
use super::session::Session;
use crate::catalog::{Catalog, Inputs, SessionOptions};
use crate::discovery::{CachedScan, Source};
use crate::disk::AppDirs;
use crate::model::decision::Scope;
use crate::model::error::{ErrorCode, Result};
use crate::protocol::CatalogChanged;
use crate::settings::{Settings, SettingsFile};
use crate::store::StateFile;

/// How much of the disk a request looks at before it reads the catalog.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recheck {
    /// The state file and the settings.
    Switches,
    /// Each root and extension as well.
    Sources,
}

type Listener = Box<dyn Fn(&CatalogChanged) + Send>;

pub(super) struct Core {
    pub dirs: AppDirs,
    pub state: StateFile,
    /// The scopes that do not depend on the workspace.
    pub shared_settings: [SettingsFile; 3],
    /// Of the origins that have a trusted session.
    pub workspace_settings: HashMap<Arc<Path>, SettingsFile>,
    /// Oldest first.
    pub sessions: Vec<Session>,
    pub default_session: Option<String>,
    /// One for each source that any session uses.
    pub surveys: HashMap<Arc<Source>, Arc<CachedScan>>,
    pub listeners: Vec<Listener>,
    /// By origin. Sessions on one workspace share what they can of it.
    latest: HashMap<Arc<Path>, Arc<Catalog>>,
    /// A panic cut a rebuild short, so the files may say more than the catalogs do.
    is_behind: bool,
    progress: Arc<Progress>,
}

impl Core {
    pub fn new(dirs: AppDirs, progress: Arc<Progress>) -> Self {
        let open = |scope| SettingsFile::open(scope, dirs.settings_file(scope, Path::new("")));
        Self {
            state: StateFile::open(dirs.state_file()),
            shared_settings: [Scope::System, Scope::User, Scope::SystemDefaults].map(open),
            workspace_settings: HashMap::new(),
            sessions: Vec::new(),
            default_session: None,
            surveys: HashMap::new(),
            listeners: Vec::new(),
            latest: HashMap::new(),
            is_behind: false,
            dirs,
            progress,
        }
    }

    pub fn position(&self, session: Option<&str>) -> Result<usize> {
        let id = session.or(self.default_session.as_deref()).ok_or_else(|| {
            ErrorCode::NoSession.because("initialize named no folder; call session/open and pass its session")
        })?;
        self.sessions.iter().position(|session| session.id == id).ok_or_else(|| {
            ErrorCode::UnknownSession.because(format!("the session \"{id}\" is not open; call session/open"))
        })
    }

    /// Brings the session up to date with the disk. Others that the same files affect hear too.
    pub fn refresh(&mut self, session: Option<&str>, recheck: Recheck) -> Result<&mut Session> {
        let position = self.position(session)?;
        let origin = self.sessions[position].options.origin.clone();
        let shared_changed = self.reread_shared();
        let workspace_changed = self.workspace_settings.get_mut(&origin).is_some_and(SettingsFile::reread);
        if shared_changed || workspace_changed {
            self.regather(|session| shared_changed || session.options.origin == origin);
        } else if recheck == Recheck::Sources {
            let id = self.sessions[position].id.clone();
            self.regather(|session| session.id == id);
        }
        Ok(&mut self.sessions[position])
    }

    pub fn refresh_all(&mut self, recheck: Recheck) {
        let shared_changed = self.reread_shared();
        let files = self.workspace_settings.iter_mut();
        let changed: HashSet<_> =
            files.filter_map(|(origin, file)| file.reread().then(|| origin.clone())).collect();
        self.regather(|it| {
            shared_changed || recheck == Recheck::Sources || changed.contains(&it.options.origin)
        });
    }

    fn reread_shared(&mut self) -> bool {
        let changed = self.state.reread() || self.is_behind;
        self.shared_settings.iter_mut().fold(changed, |changed, file| file.reread() | changed)
    }

    pub fn open(&mut self, options: SessionOptions, cwd: PathBuf) -> &Session {
        self.refresh_all(Recheck::Switches);
        let inputs = self.gather(&options, &cwd);
        let catalog = self.build(Arc::new(inputs), None);
        self.progress.request();
        let session = self.sessions.push_mut(Session::new(options, cwd, catalog));
        self.latest.insert(session.options.origin.clone(), session.catalog.clone());
        session
    }

    /// Lets go of the scans, files and watches that no session needs any more.
    pub fn release_unused(&mut self) {
        let sources = self.sessions.iter().flat_map(|session| session.catalog.inputs.sources());
        let used: HashSet<_> = sources.map(Arc::as_ptr).collect();
        self.surveys.retain(|source, _| used.contains(&Arc::as_ptr(source)));
        let viewpoints = || self.sessions.iter().map(|session| &session.options);
        let origins: HashSet<_> = viewpoints().map(|it| &it.origin).collect();
        let trusted: HashSet<_> = viewpoints().filter(|it| it.trusted).map(|it| &it.origin).collect();
        self.latest.retain(|origin, _| origins.contains(origin));
        self.workspace_settings.retain(|origin, _| trusted.contains(origin));
        self.progress.request();
    }

    /// Rebuilds the chosen sessions whose inputs have changed.
    fn regather(&mut self, chosen: impl Fn(&Session) -> bool) {
        let mut changed = false;
        self.is_behind = true;
        // Sessions that see a workspace alike share one look at the disk.
        let mut gathered: HashMap<PathBuf, Arc<Inputs>> = HashMap::new();
        for position in 0..self.sessions.len() {
            let session = &self.sessions[position];
            if !chosen(session) {
                continue;
            }
            let (options, cwd) = (session.options.clone(), session.cwd.clone());
            let alike = gathered.get(&cwd).filter(|inputs| inputs.options == options).cloned();
            let inputs = alike.unwrap_or_else(|| Arc::new(self.gather(&options, &cwd)));
            gathered.insert(cwd, inputs.clone());
            if inputs != self.sessions[position].catalog.inputs {
                self.publish(position, inputs);
                changed = true;
            }
        }
        self.is_behind = false;
        if changed {
            self.release_unused();
        }
    }

    /// Stores newer surveys, and rebuilds the sessions whose skills they change.
    pub fn install(&mut self, surveys: impl Iterator<Item = (Arc<Source>, CachedScan)>) {
        let mut changed = HashSet::new();
        for (source, survey) in surveys {
            let Some(stored) = self.surveys.get_mut(&source) else { continue };
            if !Arc::ptr_eq(&stored.footprint, &survey.footprint) {
                self.progress.request();
            }
            changed.extend((!Arc::ptr_eq(&stored.scan, &survey.scan)).then_some(source));
            *stored = Arc::new(survey);
        }
        for position in 0..self.sessions.len() {
            let inputs = self.sessions[position].catalog.inputs.clone();
            if !changed.is_empty() && inputs.sources().any(|source| changed.contains(source)) {
                self.publish(position, inputs);
            }
        }
    }

    fn gather(&mut self, options: &SessionOptions, cwd: &Path) -> Inputs {
        let origin = &options.origin;
        let workspace = options.trusted.then(|| {
            let open =
                || SettingsFile::open(Scope::Workspace, self.dirs.settings_file(Scope::Workspace, origin));
            &*self.workspace_settings.entry(origin.clone()).or_insert_with(open)
        });
        let layers = self.shared_settings.iter().chain(workspace).map(|file| file.layer().clone()).collect();
        self.gatherer(options).inputs(cwd, Settings { layers })
    }

    pub fn gatherer<'a>(&'a self, options: &'a SessionOptions) -> Gatherer<'a> {
        Gatherer { dirs: &self.dirs, state: self.state.state(), surveys: &self.surveys, options }
    }

    fn build(&mut self, inputs: Arc<Inputs>, own: Option<&Catalog>) -> Catalog {
        let unscanned: Vec<_> =
            inputs.sources().filter(|source| !self.surveys.contains_key(*source)).collect();
        let scanned: Vec<_> =
            unscanned.into_par_iter().map(|it| (it.clone(), Arc::new(CachedScan::new(it)))).collect();
        self.surveys.extend(scanned);
        let sibling = self.latest.get(&inputs.options.origin).map(Arc::as_ref);
        let donors: Vec<_> = own.into_iter().chain(sibling).collect();
        Catalog::build(inputs, |source| self.surveys[source].scan.clone(), &donors)
    }

    fn publish(&mut self, position: usize, inputs: Arc<Inputs>) {
        let own = self.sessions[position].catalog.clone();
        let next = self.build(inputs, Some(&own));
        let session = &mut self.sessions[position];
        let notice = session.advance(next);
        self.latest.insert(session.options.origin.clone(), session.catalog.clone());
        if let Some(notice) = notice {
            tracing::debug!(generation = notice.generation, causes = ?notice.causes, "catalog changed");
            self.listeners.iter().for_each(|listener| listener(&notice));
        }
    }
}
