//! The listing for the model.

use sha2::{Digest, Sha256};

use super::{Catalog, Row};
use crate::model::skill::{Caller, Skill};
use crate::protocol::{Prompt, PromptNames};
use crate::text::listing::{self, Entry};

impl Catalog {
    /// Whether the model is told of `skill` unasked. Where no file is ever reported as touched, it
    /// has to search for a `paths` skill.
    pub fn advertises(&self, skill: &Skill) -> bool {
        skill.refusal(Caller::Model).is_none()
            && (skill.paths.is_none() || self.inputs.options.reports_touched_paths)
    }

    pub fn prompt(&self, budget: Option<usize>, names: PromptNames) -> Prompt {
        let mut rows: Vec<_> = self.rows().filter(|row| self.advertises(&row.skill)).collect();
        rows.sort_by(|a, b| a.skill.reference.cmp(&b.skill.reference));
        let entries: Vec<_> = (rows.iter())
            .map(|row| Entry {
                label: match names {
                    PromptNames::Reference => &row.skill.reference,
                    PromptNames::Id => &row.skill.id,
                },
                description: &row.skill.description,
                when_to_use: row.when_to_use(),
            })
            .collect();
        let listing = listing::listing(&entries, budget);
        let ids = |positions: Vec<usize>| positions.into_iter().map(|at| rows[at].skill.id.clone()).collect();
        Prompt {
            generation: self.generation,
            digest: format!("sha256:{}", hex::encode(Sha256::digest(&listing.text))),
            text: listing.text,
            shortened: ids(listing.shortened),
            omitted: ids(listing.omitted),
        }
    }
}

impl Row {
    pub fn when_to_use(&self) -> Option<&str> {
        self.found.header.as_ref()?.when_to_use.as_deref()
    }
}
