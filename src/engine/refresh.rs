//! The one path by which a session's snapshot is checked against the disk, rebuilt and announced.

use std::sync::Arc;

use super::session::{Session, Snapshot};
use super::state::Engine;
use crate::catalog::{Catalog, Inputs, SessionOptions, TouchedPaths};
use crate::discovery::Rescan;
use crate::inputs::{InputFiles, InputReader, SourceFinder};
use crate::model::error::Result;
use crate::model::problem::Problem;
use crate::store::State;

/// How much of the disk a request looks at before it reads the catalog.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recheck {
    /// The state file, the settings and every other configuration file.
    Config,
    /// The folder of each root and extension as well.
    Folders,
    /// Each agent's folders and plugins too. A list relies on the watcher for these, as for skill files.
    All,
}

impl Engine {
    /// The session's catalog, after a look at the disk. `None` is the default session.
    pub fn catalog(&self, session: Option<&str>, recheck: Recheck) -> Result<Arc<Catalog>> {
        Ok(self.refresh(&*self.sessions.get(session)?, recheck).catalog.clone())
    }

    pub(super) fn refresh(&self, session: &Session, recheck: Recheck) -> Arc<Snapshot> {
        let snapshot = session.snapshot();
        if recheck == Recheck::Config && snapshot.has_current_scans() && snapshot.has_current_config() {
            return snapshot;
        }
        let mut touched = session.rebuilding.lock();
        // Another thread may have done the work while this one waited.
        let before = session.snapshot();
        let earlier = &before.catalog.inputs;
        let (inputs, files) = match recheck {
            Recheck::Config if before.has_current_config() => (earlier.clone(), before.files.clone()),
            Recheck::Folders if before.has_current_config() => {
                (Arc::new(self.inputs_with(before.files.state.state(), earlier)), before.files.clone())
            }
            _ => self.read_inputs(&earlier.options, Some(earlier)),
        };
        let is_unchanged =
            inputs == *earlier && files.are_same_as(&before.files) && before.has_current_scans();
        if is_unchanged { before } else { self.publish(session, inputs, files, &mut touched) }
    }

    /// Rebuilds a session with other options. The caller holds the session's `rebuilding` lock.
    pub(super) fn rebuild(
        &self,
        session: &Session,
        options: &SessionOptions,
        touched: &mut TouchedPaths,
    ) -> Arc<Snapshot> {
        let (inputs, files) = self.read_inputs(options, Some(&session.snapshot().catalog.inputs));
        self.publish(session, inputs, files, touched)
    }

    pub(super) fn first_snapshot(&self, options: &SessionOptions) -> Snapshot {
        let (inputs, files) = self.read_inputs(options, None);
        self.build(inputs, files, &mut TouchedPaths::default())
    }

    /// A snapshot from which agents' files are written. Those files outlive the process, so a profile that
    /// its environment chose is ignored.
    pub(super) fn agents_snapshot(&self, options: &SessionOptions) -> Snapshot {
        let (mut inputs, files) = self.read_inputs(options, None);
        Arc::make_mut(&mut inputs).settings.session_profile = None;
        self.build(inputs, files, &mut TouchedPaths::default())
    }

    /// Brings scans up to date. Each session takes them in when it is next refreshed.
    pub(super) fn rescan(&self, rescans: Vec<Rescan>) {
        self.scans.rescan(rescans);
        self.watch_progress.wake();
    }

    fn read_inputs(&self, options: &SessionOptions, earlier: Option<&Inputs>) -> (Arc<Inputs>, InputFiles) {
        let Self { dirs, environment, config_files, watchdog, .. } = self;
        let (inputs, files) =
            InputReader { dirs, environment, config_files, watchdog }.read(options, earlier);
        (Arc::new(inputs), files)
    }

    /// The inputs that follow from `state`, with the settings and agents of `earlier`.
    pub(super) fn inputs_with(&self, state: Result<&State, &Problem>, earlier: &Inputs) -> Inputs {
        let Inputs { options, settings, agents, .. } = earlier;
        let finder = SourceFinder { dirs: &self.dirs, watchdog: &self.watchdog, state, options };
        finder.inputs(settings.clone(), agents.clone(), Some(earlier))
    }

    fn build(&self, inputs: Arc<Inputs>, files: InputFiles, touched: &mut TouchedPaths) -> Snapshot {
        let shared = self.scans.of(inputs.sources());
        let scans: Vec<_> = shared.iter().map(|shared| shared.latest().scan.clone()).collect();
        let catalog = Arc::new(Catalog::build(inputs, scans.clone(), touched));
        Snapshot { catalog, files, scans: shared.into_iter().zip(scans).collect() }
    }

    fn publish(
        &self,
        session: &Session,
        inputs: Arc<Inputs>,
        files: InputFiles,
        touched: &mut TouchedPaths,
    ) -> Arc<Snapshot> {
        let before = session.snapshot();
        let mut next = self.build(inputs, files, touched);
        let causes = next.catalog.causes_since(&before.catalog);
        if causes.is_empty() && next.catalog.inputs == before.catalog.inputs {
            next.catalog = before.catalog.clone();
        } else {
            let catalog = Arc::get_mut(&mut next.catalog).expect("it was just built");
            catalog.generation = before.catalog.generation + u64::from(!causes.is_empty());
            catalog.agents.keep_views_of(&before.catalog.agents);
        }
        let next = Arc::new(next);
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
