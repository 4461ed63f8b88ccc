//! The skills that a session's conversation holds, and whether each can still be used.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use crate::catalog::Catalog;
use crate::model::error::{ErrorCode, Result};
use crate::model::skill::{Caller, Reason};
use crate::protocol::LoadedSkill;

const MAX_LOADED: usize = 100_000;

/// Each loaded skill, by id and caller. A revoked one stays, as it may come back.
#[derive(Default)]
pub struct LoadedSkills(BTreeMap<(String, Caller), Record>);

/// What is known of one loaded skill.
#[derive(Default)]
struct Record {
    /// The file that was loaded. For a skill that the host declared, it is the first one found usable.
    real: Option<Arc<Path>>,
    is_revoked: bool,
}

/// The ids of the loaded skills whose state a new catalog changed.
pub struct LoadedChanges {
    pub revoked: Vec<String>,
    pub restored: Vec<String>,
}

impl LoadedSkills {
    /// Records a skill that was delivered just now.
    pub fn add(&mut self, id: String, caller: Caller, real: Arc<Path>) {
        self.0.insert((id, caller), Record { real: Some(real), is_revoked: false });
    }

    /// Refuses skills that would take the session past its limit.
    pub fn check_room(&self, skills: &[LoadedSkill]) -> Result<()> {
        let new = skills.iter().filter(|it| !self.0.contains_key(&(it.id.clone(), it.caller))).count();
        if self.0.len() + new > MAX_LOADED {
            let message = format!("loaded: a session keeps at most {MAX_LOADED} skills; open a new one");
            return Err(ErrorCode::LimitExceeded.because(message));
        }
        Ok(())
    }

    /// Records skills that the host says it holds, and returns the ids of those that cannot be used.
    pub fn declare(&mut self, skills: Vec<LoadedSkill>, catalog: &Catalog) -> Vec<String> {
        let mut revoked = BTreeSet::new();
        for LoadedSkill { id, caller } in skills {
            let record = self.0.entry((id.clone(), caller)).or_default();
            record.update(&id, caller, catalog);
            if record.is_revoked {
                revoked.insert(id);
            }
        }
        revoked.into_iter().collect()
    }

    /// Checks every skill against a new catalog. A host withdraws grants by the result, so it is never cut.
    pub fn update(&mut self, catalog: &Catalog) -> LoadedChanges {
        let (mut revoked, mut restored) = (BTreeSet::new(), BTreeSet::new());
        for ((id, caller), record) in &mut self.0 {
            let was_revoked = record.is_revoked;
            record.update(id, *caller, catalog);
            match (was_revoked, record.is_revoked) {
                (false, true) => revoked.insert(id.clone()),
                (true, false) => restored.insert(id.clone()),
                _ => continue,
            };
        }
        let restored = restored.difference(&revoked).cloned().collect();
        LoadedChanges { revoked: revoked.into_iter().collect(), restored }
    }
}

impl Record {
    fn update(&mut self, id: &str, caller: Caller, catalog: &Catalog) {
        // A resumed session has no touched paths yet, and that is no reason to revoke a skill.
        let skill = catalog
            .find(id)
            .skill()
            .filter(|it| matches!(it.refusal(caller), None | Some(Reason::PathGated)));
        let is_same_file = |real: &Arc<Path>| self.real.get_or_insert_with(|| real.clone()) == real;
        self.is_revoked = !skill.map(|skill| &skill.file.real).is_some_and(is_same_file);
    }
}
