//! The listing of skills for the model.

use std::collections::HashSet;
use std::ptr;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::catalog::{Catalog, SkillView};
use crate::protocol::{Prompt, PromptNames};
use crate::text::listing::{self, Entry};

/// Lists the `matches` of a query in their order, and then the other skills that are `wanted`.
pub fn prompt<'a>(
    catalog: &'a Catalog,
    matches: &[SkillView<'a>],
    wanted: impl Fn(SkillView<'_>) -> bool,
    budget: Option<usize>,
    names: PromptNames,
) -> Prompt {
    let identity = |skill: &SkillView<'_>| (ptr::from_ref(skill.source), Arc::as_ptr(skill.file));
    let matched: HashSet<_> = matches.iter().map(identity).collect();
    let others = catalog.sorted_skills(|skill| wanted(skill) && !matched.contains(&identity(&skill)));
    let skills = [matches, &others].concat();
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
            source: (skill.source.label.kind, skill.namespace.label.as_deref()),
        })
        .collect();
    let listing = listing::listing(&entries, matches.len(), budget);
    let ids = |positions: Vec<usize>| positions.into_iter().map(|at| skills[at].id()).collect();
    Prompt {
        generation: catalog.generation,
        digest: format!("sha256:{}", hex::encode(Sha256::digest(&listing.text))),
        text: listing.text,
        shortened: ids(listing.shortened),
        omitted: ids(listing.omitted),
        problems: catalog.problems_that_withhold_skills(),
    }
}
