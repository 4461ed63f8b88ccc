//! The listing of skills for the model.

use sha2::{Digest, Sha256};

use super::{Catalog, SkillView};
use crate::model::skill::Caller;
use crate::protocol::{Prompt, PromptNames};
use crate::text::listing::{self, Entry};

impl SkillView<'_> {
    /// Whether the model is told of the skill unasked. Where no file is ever reported as touched, the
    /// model has to search for a skill with `paths`.
    pub fn is_advertised(self) -> bool {
        self.refusal(Caller::Model).is_none()
            && (self.header.paths.is_empty() || self.catalog.inputs.options.reports_touched_paths)
    }
}

impl Catalog {
    pub fn prompt(&self, budget: Option<usize>, names: PromptNames) -> Prompt {
        let skills = self.sorted_skills(|skill| skill.is_advertised());
        let label = |skill: &SkillView<'_>| match names {
            PromptNames::Reference => skill.reference(),
            PromptNames::Id => skill.id(),
        };
        let labels: Vec<_> = skills.iter().map(label).collect();
        let entries: Vec<_> = (skills.iter().zip(&labels))
            .map(|(skill, label)| Entry {
                label,
                description: &skill.header.description,
                when_to_use: skill.header.when_to_use.as_deref(),
            })
            .collect();
        let listing = listing::listing(&entries, budget);
        let ids = |positions: Vec<usize>| positions.into_iter().map(|at| skills[at].id()).collect();
        Prompt {
            generation: self.generation,
            digest: format!("sha256:{}", hex::encode(Sha256::digest(&listing.text))),
            text: listing.text,
            shortened: ids(listing.shortened),
            omitted: ids(listing.omitted),
        }
    }
}
