//! For `settings/setSkills`, which writes entries as they are spelt: which it takes, and what they match.

use std::collections::HashSet;

use crate::catalog::{Catalog, SkillView};
use crate::model::entries::Entry;
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::model::skill::{Status, split_reference};
use crate::protocol::{SkillSwitch, SwitchMatch};

const MAX_ENTRIES: usize = 100;

pub fn check_entries(skills: &[SkillSwitch]) -> Result<()> {
    let invalid = |cause: String| Err(ErrorCode::InvalidParams.because(format!("skills: {cause}")));
    if !(1..=MAX_ENTRIES).contains(&skills.len()) {
        return invalid(format!("give 1 to {MAX_ENTRIES} names"));
    }
    let mut seen = HashSet::new();
    for SkillSwitch { name: entry, .. } in skills {
        let example = entry.replace('*', "a");
        let (label, name) = split_reference(&example);
        if !name::is_valid(name) || !label.is_none_or(name::is_valid) {
            return invalid(format!("\"{entry}\" can match no skill; write name, alias:name or /alias:name"));
        }
        if !seen.insert(name::key(entry)) {
            return invalid(format!("\"{entry}\" is given twice; names ignore case"));
        }
    }
    Ok(())
}

/// The first skill of each name that `entry` matches, by namespace.
pub fn matches_of(catalog: &Catalog, entry: &str) -> Vec<SwitchMatch> {
    let entry = Entry::new(entry);
    let mut skills: Vec<_> = match entry.is_pattern() {
        true => catalog.skills().filter(|skill| skill.beaten_by.is_none()).collect(),
        false => {
            catalog.namespaces.iter().filter_map(|it| catalog.namesakes(it, entry.name()).next()).collect()
        }
    };
    skills.retain(|skill| entry.matches(skill.own_name().inputs.key));
    let row = |skill: SkillView<'_>| {
        let Status { disabled_reason, locked_scope, .. } = skill.status();
        SwitchMatch {
            reference: skill.reference(),
            enabled: disabled_reason.is_none(),
            disabled_reason,
            locked_scope,
        }
    };
    skills.into_iter().map(row).collect()
}
