//! The one path by which a session's snapshot is checked against the disk, rebuilt and announced.

use std::sync::Arc;

use super::session::{Session, Snapshot};
use super::sources::SourceFinder;
use super::state::Engine;
use crate::agents::{Setups, Workspace};
use crate::catalog::{Catalog, Inputs, SessionOptions, TouchedPaths};
use crate::connect::OwnEntries;
use crate::discovery::Rescan;
use crate::disk::FileVersion;
use crate::model::error::Result;
use crate::settings::{Settings, checkout};
use crate::store::StateView;

/// How much of the disk a request looks at before it reads the catalog.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recheck {
    /// The state file, the settings and every other configuration file.
    Switches,
    /// The folder of each root and extension as well.
    Sources,
}

/// A session's inputs, with the files from which they were read.
struct ReadInputs {
    inputs: Arc<Inputs>,
    state: StateView,
    checkout: Option<Arc<FileVersion>>,
    config_files: Vec<Arc<FileVersion>>,
}

impl Engine {
    /// The session's catalog, after a look at the disk. `None` is the default session.
    pub fn catalog(&self, session: Option<&str>, recheck: Recheck) -> Result<Arc<Catalog>> {
        Ok(self.refresh(&*self.sessions.get(session)?, recheck).catalog.clone())
    }

    pub(super) fn refresh(&self, session: &Session, recheck: Recheck) -> Arc<Snapshot> {
        let snapshot = session.snapshot();
        if recheck == Recheck::Switches && snapshot.has_current_scans() && snapshot.has_current_config() {
            return snapshot;
        }
        let mut touched = session.rebuilding.lock();
        // Another thread may have done the work while this one waited.
        let before = session.snapshot();
        let read = if recheck == Recheck::Switches && before.has_current_config() {
            let Snapshot { catalog, state, config_files, checkout, .. } = Snapshot::clone(&before);
            ReadInputs { inputs: catalog.inputs.clone(), state, config_files, checkout }
        } else {
            self.read_inputs(&before.catalog.inputs.options, Some(&before))
        };
        self.publish(session, read, &mut touched)
    }

    /// Rebuilds a session with other options. The caller holds the session's `rebuilding` lock.
    pub(super) fn rebuild(
        &self,
        session: &Session,
        options: &SessionOptions,
        touched: &mut TouchedPaths,
    ) -> Arc<Snapshot> {
        self.publish(session, self.read_inputs(options, Some(&session.snapshot())), touched)
    }

    pub(super) fn first_snapshot(&self, options: &SessionOptions) -> Snapshot {
        let (catalog, snapshot_of) =
            self.build(self.read_inputs(options, None), &mut TouchedPaths::default());
        snapshot_of(Arc::new(catalog))
    }

    /// A snapshot from which agents' files are written. They outlast this process, so its profile is ignored.
    pub(super) fn agents_snapshot(&self, options: &SessionOptions) -> Snapshot {
        let mut read = self.read_inputs(options, None);
        Arc::make_mut(&mut read.inputs).settings.session_profile = None;
        let (catalog, snapshot_of) = self.build(read, &mut TouchedPaths::default());
        snapshot_of(Arc::new(catalog))
    }

    /// Brings scans up to date. Each session takes them in when it is next refreshed.
    pub(super) fn rescan(&self, rescans: Vec<Rescan>) {
        self.scans.rescan(rescans);
        self.watch_progress.wake();
    }

    fn read_inputs(&self, options: &SessionOptions, before: Option<&Snapshot>) -> ReadInputs {
        let reader = self.config_files.reader();
        let state = StateView::new(reader.read(&self.dirs.state_file()), &options.origin);
        let personal = state.personal_layer(&options.origin);
        let mut settings = Settings::read(&reader, &self.dirs, &options.origin, options.trusted, personal);
        settings.session_profile = options.profile.clone().or(settings.session_profile);
        let checkout = before.and_then(|before| {
            checkout::keep_settings(&reader, &options.origin, &before.catalog.inputs.settings, &mut settings)
        });
        let connected = state
            .state()
            .map(|it| it.connected_agents(&options.origin.display().to_string()))
            .unwrap_or_default();
        let own_entries = OwnEntries::read(&self.dirs, &options.origin, &reader);
        let agents = Setups::read(Workspace {
            environment: &self.environment,
            reader: &reader,
            connected: &Vec::from_iter(connected.into_keys()),
            without_own_entries: &|path, document| own_entries.without(path, document),
            watchdog: &self.watchdog,
            cwd: if options.cwd.starts_with(&options.origin) { &options.cwd } else { &options.origin },
            origin: &options.origin,
            trusted: options.trusted,
            agent: options.agent,
        });
        let finder =
            SourceFinder { dirs: &self.dirs, watchdog: &self.watchdog, state: state.state(), options };
        ReadInputs {
            inputs: Arc::new(finder.inputs(settings, Arc::new(agents))),
            config_files: reader.into_versions(),
            state,
            checkout,
        }
    }

    /// Returns the new catalog, and the way to make a snapshot of it or of one that equals it.
    fn build(
        &self,
        read: ReadInputs,
        touched: &mut TouchedPaths,
    ) -> (Catalog, impl FnOnce(Arc<Catalog>) -> Snapshot + use<>) {
        let ReadInputs { inputs, state, config_files, checkout } = read;
        let shared = self.scans.of(inputs.sources());
        let scans: Vec<_> = shared.iter().map(|shared| shared.latest().scan.clone()).collect();
        let catalog = Catalog::build(inputs, scans.clone(), touched);
        (catalog, |catalog| Snapshot {
            catalog,
            state,
            config_files,
            checkout,
            scans: shared.into_iter().zip(scans).collect(),
        })
    }

    fn publish(&self, session: &Session, read: ReadInputs, touched: &mut TouchedPaths) -> Arc<Snapshot> {
        let before = session.snapshot();
        let (mut catalog, snapshot_of) = self.build(read, touched);
        if catalog.agents.has_inputs_of(&before.catalog.agents) {
            catalog.agents = before.catalog.agents.clone();
        }
        let causes = catalog.causes_since(&before.catalog);
        let is_same = causes.is_empty() && catalog.inputs == before.catalog.inputs;
        catalog.generation = before.catalog.generation + u64::from(!causes.is_empty());
        let next = Arc::new(snapshot_of(if is_same { before.catalog.clone() } else { Arc::new(catalog) }));
        session.advance(next.clone(), causes, |notice| {
            // A client that hears of the change and then asks for the status must wait for the new watches.
            self.watch_progress.wake();
            self.sessions.announce(notice);
        });
        // The same change may affect other sessions, and what must be watched.
        if !next.is_same_as(&before) {
            self.watch_progress.wake();
        }
        next
    }
}
