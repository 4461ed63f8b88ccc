//! One client's view of one workspace: its snapshot, generations, receipts and loaded skills.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use uuid::Uuid;

use super::sources::is_workspace_missing;
use crate::catalog::{Catalog, SkillView, TouchedPaths};
use crate::connect::Connected;
use crate::discovery::{Scan, SharedScan};
use crate::disk::FileVersion;
use crate::host::LoadedSkills;
use crate::model::error::Result;
use crate::model::skill::{Caller, Reason};
use crate::protocol::{CatalogChanged, Cause, LoadedSkill};
use crate::store::StateView;

/// This many earlier generations can be the `since` of a partial list.
const HISTORY: usize = 8;
const MAX_RECEIPTS: usize = 4096;
const MAX_NOTIFIED_IDS: usize = 1000;

/// A catalog, with the versions of the files and scans from which it was built.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub catalog: Arc<Catalog>,
    pub state: StateView,
    /// Every configuration file that was read. Requests check this list, and the watcher watches it.
    pub config_files: Vec<Arc<FileVersion>>,
    /// Git's lock, if the workspace's settings are those from before a checkout.
    pub checkout: Option<Arc<FileVersion>>,
    /// Each source's shared scan, and what it held at the time.
    pub scans: Vec<(Arc<SharedScan>, Arc<Scan>)>,
}

impl Snapshot {
    /// Reads every configuration file, and says whether each still holds the same.
    pub fn has_current_config(&self) -> bool {
        let inputs = &self.catalog.inputs;
        self.config_files.iter().all(|file| file.is_current())
            && self.checkout.as_ref().is_none_or(|lock| lock.path().exists())
            && inputs.is_workspace_missing == is_workspace_missing(&inputs.options)
    }

    pub fn connected_agents(&self) -> Connected {
        let origin = self.catalog.origin().display().to_string();
        self.state.state().map(|state| state.connected_agents(&origin)).unwrap_or_default()
    }

    /// Whether both were built from the same catalog and the same versions of the configuration files.
    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.catalog, &other.catalog)
            && self.config_files.iter().map(Arc::as_ptr).eq(other.config_files.iter().map(Arc::as_ptr))
    }

    pub fn has_current_scans(&self) -> bool {
        self.scans.iter().all(|(shared, scan)| Arc::ptr_eq(&shared.latest().scan, scan))
    }
}

/// A record that a caller was given a skill, as one file with one content.
#[derive(Debug, Clone)]
pub(super) struct Grant {
    pub id: String,
    reference: String,
    caller: Caller,
    real: Arc<Path>,
    digest: u128,
}

impl Grant {
    pub fn new(skill: SkillView<'_>, caller: Caller) -> Self {
        let (real, digest) = (skill.file.real.clone(), skill.file.digest);
        Self { id: skill.id(), reference: skill.reference(), caller, real, digest }
    }

    /// The skill, if `catalog` would still give the caller the very same.
    pub fn check<'a>(&self, catalog: &'a Catalog) -> Result<SkillView<'a>, Reason> {
        let skill = catalog.find(&self.id).usable_by(self.caller)?;
        let is_same = (&skill.file.real, skill.file.digest) == (&self.real, self.digest);
        if is_same { Ok(skill) } else { Err(Reason::Stale) }
    }

    /// Whether `catalog` would give the very same, and under the same reference.
    pub fn holds_in(&self, catalog: &Catalog) -> bool {
        self.check(catalog).is_ok_and(|skill| skill.reference() == self.reference)
    }
}

pub(super) struct Session {
    pub id: String,
    /// Whoever builds the session's next snapshot holds this lock, so that one is built at a time.
    /// It holds up no other session, and no reader of a snapshot that is still current.
    pub rebuilding: Mutex<TouchedPaths>,
    state: Mutex<SessionState>,
}

struct SessionState {
    snapshot: Arc<Snapshot>,
    history: VecDeque<Arc<Catalog>>,
    receipts: VecDeque<(String, Arc<[Grant]>)>,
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
        let receipt = Uuid::new_v4().to_string();
        let mut state = self.state.lock();
        if !grants.iter().all(|grant| grant.holds_in(&state.snapshot.catalog)) {
            return None;
        }
        for grant in grants {
            state.loaded.add(grant.id.clone(), grant.caller, grant.real.clone());
        }
        if state.receipts.len() == MAX_RECEIPTS {
            state.receipts.pop_front();
        }
        state.receipts.push_back((receipt.clone(), grants.into()));
        Some((state.snapshot.catalog.generation, receipt))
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
        let state = self.state.lock();
        state.receipts.iter().rev().find(|(issued, _)| issued == receipt).map(|(_, grants)| grants.clone())
    }
}
