//! One client's view of one workspace: its snapshot, generations, receipts and loaded skills.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use uuid::Uuid;

use crate::catalog::{Catalog, SkillView, TouchedPaths};
use crate::discovery::{Scan, SharedScan};
use crate::host::{Grant, LoadedSkills, Receipts};
use crate::inputs::{InputFiles, is_workspace_missing};
use crate::model::error::Result;
use crate::protocol::{CatalogChanged, Cause, LoadedSkill};
use crate::store::Connected;

/// This many earlier generations can be the `since` of a partial list.
const HISTORY: usize = 8;
const MAX_NOTIFIED_IDS: usize = 1000;

/// A catalog, with the versions of the files and scans from which it was built.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub catalog: Arc<Catalog>,
    pub files: InputFiles,
    /// Each source's shared scan, and what it held at the time.
    pub scans: Vec<(Arc<SharedScan>, Arc<Scan>)>,
}

impl Snapshot {
    /// Reads every configuration file, and says whether each still holds the same.
    pub fn has_current_config(&self) -> bool {
        let inputs = &self.catalog.inputs;
        self.files.are_current() && inputs.is_workspace_missing == is_workspace_missing(&inputs.options)
    }

    pub fn connected_agents(&self) -> Connected {
        self.files.state.connected_agents(self.catalog.origin())
    }

    /// Whether both were built from the same catalog and the same versions of the configuration files.
    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.catalog, &other.catalog) && self.files.are_same_as(&other.files)
    }

    pub fn has_current_scans(&self) -> bool {
        self.scans.iter().all(|(shared, scan)| Arc::ptr_eq(&shared.latest().scan, scan))
    }
}

pub(super) struct Session {
    pub id: String,
    /// Whoever builds the session's next snapshot holds this lock, so that one is built at a time.
    /// It holds up no other session, and no reader of a snapshot that is still current. It also guards the
    /// touched paths, which only a rebuild uses.
    pub rebuilding: Mutex<TouchedPaths>,
    state: Mutex<SessionState>,
}

struct SessionState {
    snapshot: Arc<Snapshot>,
    history: VecDeque<Arc<Catalog>>,
    receipts: Receipts,
    loaded: LoadedSkills,
}

impl Session {
    pub fn new(snapshot: Snapshot) -> Self {
        let (history, receipts, loaded) = Default::default();
        let state = Mutex::new(SessionState { snapshot: Arc::new(snapshot), history, receipts, loaded });
        Self { id: Uuid::new_v4().to_string(), rebuilding: Mutex::default(), state }
    }

    /// The latest snapshot, with no look at the disk.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.state.lock().snapshot.clone()
    }

    pub fn catalog_at(&self, generation: u64) -> Option<Arc<Catalog>> {
        let state = self.state.lock();
        state.history.iter().chain([&state.snapshot.catalog]).find(|it| it.generation == generation).cloned()
    }

    /// Makes `next` current. If it has `causes`, it is a new generation, of which `announce` is told.
    pub fn advance(&self, next: Arc<Snapshot>, causes: Vec<Cause>, announce: impl FnOnce(&CatalogChanged)) {
        let before = self.snapshot();
        let notice = (!causes.is_empty()).then(|| self.notice(&before.catalog, &next.catalog, causes));
        let mut state = self.state.lock();
        state.snapshot = next;
        let Some(notice) = notice else { return };
        state.history.push_back(before.catalog.clone());
        let forgotten = (state.history.len() > HISTORY).then(|| state.history.pop_front());
        let SessionState { loaded, snapshot, .. } = &mut *state;
        let changes = loaded.update(&snapshot.catalog);
        announce(&CatalogChanged { revoked: changes.revoked, restored: changes.restored, ..notice });
        drop(state);
        drop(forgotten);
    }

    fn notice(&self, before: &Catalog, now: &Catalog, causes: Vec<Cause>) -> CatalogChanged {
        let mut difference = now.difference_since(before);
        let count = difference.removed.len() + difference.added.len() + difference.updated.len();
        difference.removed.truncate(MAX_NOTIFIED_IDS);
        let mut room = MAX_NOTIFIED_IDS - difference.removed.len();
        let mut ids = |skills: Vec<SkillView<'_>>| {
            let ids: Vec<_> = skills.into_iter().take(room).map(SkillView::id).collect();
            room -= ids.len();
            ids
        };
        CatalogChanged {
            session: self.id.clone(),
            generation: now.generation,
            causes,
            added: ids(difference.added),
            updated: ids(difference.updated),
            removed: difference.removed,
            revoked: Vec::new(),
            restored: Vec::new(),
            truncated: (count > MAX_NOTIFIED_IDS).then_some(true),
        }
    }

    /// Records that the skills were delivered, if they all hold in the current catalog, and returns its
    /// generation and the receipt. Any later generation that revokes one of them will name it.
    pub fn issue_receipt(&self, grants: &[Grant]) -> Option<(u64, String)> {
        let mut state = self.state.lock();
        if !grants.iter().all(|grant| grant.holds_in(&state.snapshot.catalog)) {
            return None;
        }
        for grant in grants {
            state.loaded.add(grant.id.clone(), grant.caller, grant.real.clone());
        }
        Some((state.snapshot.catalog.generation, state.receipts.issue(grants)))
    }

    pub fn check_room_for(&self, loaded: &[LoadedSkill]) -> Result<()> {
        self.state.lock().loaded.check_room(loaded)
    }

    /// Records the skills that the host says it holds, and returns the ids of those that cannot be used.
    pub fn declare_loaded(&self, skills: Vec<LoadedSkill>) -> Vec<String> {
        let SessionState { loaded, snapshot, .. } = &mut *self.state.lock();
        loaded.declare(skills, &snapshot.catalog)
    }

    pub fn grants_of(&self, receipt: &str) -> Option<Arc<[Grant]>> {
        self.state.lock().receipts.grants_of(receipt)
    }
}
