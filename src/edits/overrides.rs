//! One workspace's overrides of an extension's skills.

use std::collections::HashSet;

use super::draft::Draft;
use crate::catalog::{ExtensionInput, SkillView};
use crate::model::error::{ErrorCode, Result};
use crate::model::extension::{Extension, SkillState};
use crate::model::name;
use crate::model::rules::Rules;
use crate::protocol::{ExtensionStateUpdate, SkillStateUpdate};

const MAX_BATCH: usize = 100;

impl Draft<'_> {
    /// Adds the overrides, if `target` has not been updated and each skill `is_on_disk`. Returns the
    /// states that the skills then have, in the order given.
    pub fn merge_overrides(
        &mut self,
        target: &Extension,
        updates: &[SkillStateUpdate],
        is_on_disk: impl Fn(SkillView<'_>) -> bool,
    ) -> Result<Vec<SkillState>> {
        let catalog = self.catalog;
        let is_same = |(_, input): &(_, &ExtensionInput)| {
            input.extension.artifact_generation == target.artifact_generation
        };
        let (namespace, input) = catalog.extension(&target.id).ok().filter(is_same).ok_or_else(|| {
            ErrorCode::ExtensionChanged
                .because(format!("{} was updated or removed; read its state again", target.name))
        })?;
        let overrides = &mut self.state.choices_mut(&self.workspace, &target.id).skills;
        let mut skills = Vec::new();
        for SkillStateUpdate { name, state } in updates {
            let skill = catalog.namesakes(namespace, &name::key(name)).next();
            let skill = skill.filter(|skill| is_on_disk(*skill)).ok_or_else(|| {
                let cause = input.extension.detail.as_deref().unwrap_or("read its state to see its skills");
                ErrorCode::UnknownSkill.because(format!("{} holds no skill \"{name}\"; {cause}", target.name))
            })?;
            overrides.insert(skill.file.key.clone(), state.is_enabled());
            skills.push(skill);
        }
        let merged = ExtensionInput { overrides: overrides.clone(), ..input.clone() };
        let rules = merged.rules(&catalog.inputs.rules());
        Ok(skills.into_iter().map(|skill| skill_state(skill, &merged, &rules)).collect())
    }

    pub fn clear_overrides(&mut self, extension: &str) -> Result<()> {
        let (_, input) = self.catalog.extension(extension)?;
        self.state.choices_mut(&self.workspace, &input.extension.id).skills.clear();
        Ok(())
    }
}

pub fn check_batch(update: &ExtensionStateUpdate) -> Result<()> {
    if let Some(group) = update.other_groups.keys().next() {
        return Err(
            ErrorCode::UnsupportedStateGroup.because(format!("update.{group}: only skills have a state"))
        );
    }
    let invalid =
        |cause: String| Err(ErrorCode::InvalidSkillStates.because(format!("update.skills: {cause}")));
    if !(1..=MAX_BATCH).contains(&update.skills.len()) {
        return invalid(format!("give 1 to {MAX_BATCH} skills"));
    }
    let mut seen = HashSet::new();
    for SkillStateUpdate { name, .. } in &update.skills {
        if !name::is_valid(name.trim()) {
            return invalid(format!("\"{name}\" cannot be a skill's name; give it without the extension's"));
        }
        if !seen.insert(name::key(name)) {
            return invalid(format!("\"{name}\" is given twice; names ignore case"));
        }
    }
    Ok(())
}

/// The state of `skill`, where `rules` are those that `extension` makes.
pub fn skill_state(skill: SkillView<'_>, extension: &ExtensionInput, rules: &Rules) -> SkillState {
    let decision = rules.decide(skill.own_name().inputs);
    SkillState {
        name: skill.header.name.clone(),
        default_enabled: extension.declared.get(&skill.file.key).copied().unwrap_or(true),
        workspace_enabled: extension.overrides.get(&skill.file.key).copied(),
        effective_enabled: decision.disabled_reason().is_none(),
        disabled_reason: decision.disabled_reason(),
        locked_scope: decision.locked_scope(),
    }
}
