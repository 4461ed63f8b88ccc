//! One client's view of one workspace: its generations, receipts and loaded skills.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use uuid::Uuid;

use crate::catalog::{Catalog, Row, SessionOptions};
use crate::model::error::{ErrorCode, Result};
use crate::model::skill::{Caller, Reason, Skill};
use crate::protocol::CatalogChanged;

/// How many earlier generations can be the `since` of a partial list.
const HISTORY: usize = 8;
const MAX_RECEIPTS: usize = 4096;
const MAX_NOTIFIED_IDS: usize = 1000;

pub(super) struct Session {
    pub id: String,
    pub options: SessionOptions,
    pub cwd: PathBuf,
    pub catalog: Arc<Catalog>,
    history: VecDeque<Arc<Catalog>>,
    receipts: VecDeque<(String, Arc<[Claim]>)>,
    /// The real file of each skill that was loaded and is still usable, by id and caller.
    loaded: BTreeMap<(String, Caller), Arc<Path>>,
}

/// That a caller may use a skill, as one file with one content.
#[derive(Debug, Clone)]
pub(super) struct Claim {
    pub id: String,
    caller: Caller,
    real: Arc<Path>,
    digest: u128,
}

impl Claim {
    pub fn new(row: &Row, caller: Caller) -> Self {
        Self { id: row.skill.id.clone(), caller, real: row.found.real.clone(), digest: row.found.digest }
    }

    pub fn check(&self, catalog: &Catalog) -> Result<(), Reason> {
        let (_, row) = catalog.find(&self.id).usable_by(self.caller)?;
        if (&row.found.real, row.found.digest) == (&self.real, self.digest) {
            Ok(())
        } else {
            Err(Reason::Stale)
        }
    }
}

impl Session {
    pub fn new(options: SessionOptions, cwd: PathBuf, mut catalog: Catalog) -> Self {
        catalog.generation = 1;
        Self {
            id: Uuid::new_v4().to_string(),
            options,
            cwd,
            catalog: Arc::new(catalog),
            history: VecDeque::new(),
            receipts: VecDeque::new(),
            loaded: BTreeMap::new(),
        }
    }

    /// The workspace's key in the state file.
    pub fn workspace(&self) -> String {
        self.options.origin.display().to_string()
    }

    pub fn check_writable(&self) -> Result<()> {
        let workspace = self.options.origin.display();
        if !self.options.trusted {
            let message = format!("{workspace} is not trusted, so nothing may be changed; trust it first");
            return Err(ErrorCode::UntrustedWorkspace.because(message));
        }
        if crate::disk::availability(&self.options.origin) != crate::model::root::Availability::Available {
            return Err(
                ErrorCode::WorkspaceMissing.because(format!("{workspace} is gone; open a new session"))
            );
        }
        Ok(())
    }

    pub fn catalog_at(&self, generation: u64) -> Option<Arc<Catalog>> {
        self.history.iter().chain([&self.catalog]).find(|catalog| catalog.generation == generation).cloned()
    }

    /// Makes `next` current. It is a new generation only if it really differs.
    pub fn advance(&mut self, mut next: Catalog) -> Option<CatalogChanged> {
        let causes = next.causes_since(&self.catalog);
        next.generation = self.catalog.generation + u64::from(!causes.is_empty());
        next.inherit_search_index(&self.catalog);
        let before = std::mem::replace(&mut self.catalog, Arc::new(next));
        if causes.is_empty() {
            return None;
        }
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(Arc::new(before.outline()));

        let difference = self.catalog.difference_since(&before);
        let mut room = MAX_NOTIFIED_IDS;
        let mut truncated = None;
        let mut cut = |ids: &mut dyn ExactSizeIterator<Item = &String>| {
            truncated = truncated.or((ids.len() > room).then_some(true));
            let kept: Vec<_> = ids.take(room).cloned().collect();
            room -= kept.len();
            kept
        };
        fn ids(skills: &[Arc<Skill>]) -> impl ExactSizeIterator<Item = &String> {
            skills.iter().map(|skill| &skill.id)
        }
        Some(CatalogChanged {
            session: self.id.clone(),
            generation: self.catalog.generation,
            causes,
            // Never cut: a host withdraws grants by it.
            revoked: self.take_revoked(),
            removed: cut(&mut difference.removed.iter()),
            added: cut(&mut ids(&difference.added)),
            updated: cut(&mut ids(&difference.updated)),
            truncated,
        })
    }

    fn take_revoked(&mut self) -> Vec<String> {
        let is_revoked = |(id, caller): &(String, Caller), real: &mut Arc<Path>| {
            !self.catalog.find(id).usable_by(*caller).is_ok_and(|(_, row)| row.found.real == *real)
        };
        let mut revoked: Vec<_> = self.loaded.extract_if(.., is_revoked).map(|((id, _), _)| id).collect();
        revoked.dedup();
        revoked
    }

    pub fn issue_receipt(&mut self, claims: &[Claim]) -> String {
        self.loaded.extend(claims.iter().map(|claim| ((claim.id.clone(), claim.caller), claim.real.clone())));
        if self.receipts.len() == MAX_RECEIPTS {
            self.receipts.pop_front();
        }
        let receipt = Uuid::new_v4().to_string();
        self.receipts.push_back((receipt.clone(), claims.into()));
        receipt
    }

    pub fn claims_of(&self, receipt: &str) -> Option<Arc<[Claim]>> {
        self.receipts.iter().rev().find(|(issued, _)| issued == receipt).map(|(_, claims)| claims.clone())
    }
}
