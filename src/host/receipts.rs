//! Which skills a host was given, so that it can ask later whether they still hold.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use uuid::Uuid;

use crate::catalog::{Catalog, SkillView};
use crate::model::skill::{Caller, Reason};

const MAX_RECEIPTS: usize = 4096;

/// A record that a caller was given a skill, as one file with one content.
#[derive(Debug, Clone)]
pub struct Grant {
    pub id: String,
    reference: String,
    pub caller: Caller,
    pub real: Arc<Path>,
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

/// A session's latest receipts, oldest first. Each stands for the grants of one request.
#[derive(Default)]
pub struct Receipts(VecDeque<(String, Arc<[Grant]>)>);

impl Receipts {
    pub fn issue(&mut self, grants: &[Grant]) -> String {
        if self.0.len() == MAX_RECEIPTS {
            self.0.pop_front();
        }
        let receipt = Uuid::new_v4().to_string();
        self.0.push_back((receipt.clone(), grants.into()));
        receipt
    }

    pub fn grants_of(&self, receipt: &str) -> Option<Arc<[Grant]>> {
        self.0.iter().rev().find(|(issued, _)| issued == receipt).map(|(_, grants)| grants.clone())
    }
}
