//! `switch/set` and `settings/*`.

use std::collections::HashSet;

use super::commit::{Committed, Draft};
use super::extension_state::MAX_BATCH;
use super::state::Engine;
use crate::catalog::Catalog;
use crate::model::decision::Scope;
use crate::model::entries::Entry;
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::model::skill::{Status, split_reference};
use crate::protocol::{
    AdditionalRootsSet, SetAdditionalRootsParams, SetSkillsParams, SetSwitchesParams, SkillSwitch, SkillsSet,
    SwitchMatch, SwitchOutcome, SwitchesSet, WritableScope,
};
use crate::settings::edit;
use crate::switches;

impl Engine {
    pub fn set_switches(&self, params: SetSwitchesParams) -> Result<SwitchesSet> {
        switches::check_requests(&params.skills)?;
        let (session, scope) = (params.session.as_deref(), params.scope.unwrap_or_default().into());
        let edit = |draft: &mut Draft| {
            let plan = switches::plan(draft.catalog, &params.skills, scope)?;
            draft.apply(plan.edits);
            for (extension, skill) in &plan.cleared_overrides {
                draft.state.choices_mut(draft.workspace, extension).skills.remove(skill);
            }
            Ok(plan.skills)
        };
        let Committed { value: skills, change, files, .. } = match params.dry_run {
            Some(true) => self.rehearse_state(session, edit)?,
            _ => self.commit_state(session, edit)?,
        };
        Ok(SwitchesSet { skills, files, generation: change.generation, changed: change.changed })
    }

    pub fn set_skills(
        &self,
        SetSkillsParams { session, skills, scope }: SetSkillsParams,
    ) -> Result<SkillsSet> {
        check_switches(&skills)?;
        let scope = if scope == Some(WritableScope::User) { Scope::User } else { Scope::Workspace };
        let switches: Vec<_> = skills.iter().map(|switch| (switch.name.as_str(), switch.state)).collect();
        let committed =
            self.commit_settings(session.as_deref(), scope, |text| edit::set_skills(text, &switches))?;
        let outcome =
            |SkillSwitch { name, .. }| SwitchOutcome { matches: matches(&committed.catalog, &name), name };
        Ok(SkillsSet { skills: skills.into_iter().map(outcome).collect(), change: committed.change })
    }

    pub fn set_additional_roots(&self, params: SetAdditionalRootsParams) -> Result<AdditionalRootsSet> {
        let edit = |text: &str| edit::set_additional_roots(text, params.enabled);
        let committed = self.commit_settings(params.session.as_deref(), Scope::User, edit)?;
        let additional_roots = committed.catalog.inputs.settings.additional_roots();
        Ok(AdditionalRootsSet { additional_roots, change: committed.change })
    }
}

fn check_switches(skills: &[SkillSwitch]) -> Result<()> {
    let invalid = |cause: String| Err(ErrorCode::InvalidParams.because(format!("skills: {cause}")));
    if !(1..=MAX_BATCH).contains(&skills.len()) {
        return invalid(format!("give 1 to {MAX_BATCH} names"));
    }
    let mut seen = HashSet::new();
    for SkillSwitch { name: entry, .. } in skills {
        let (label, name) = split_reference(entry);
        if !name::is_valid(name) || !label.is_none_or(name::is_valid) {
            return invalid(format!("\"{entry}\" can match no skill; write name, alias:name or /alias:name"));
        }
        if !seen.insert(name::key(entry)) {
            return invalid(format!("\"{entry}\" is given twice; names ignore case"));
        }
    }
    Ok(())
}

fn matches(catalog: &Catalog, entry: &str) -> Vec<SwitchMatch> {
    let entry = Entry::new(entry);
    let name = split_reference(&entry.text).1;
    let winners = catalog.namespaces.iter().filter_map(|it| catalog.namesakes(it, name).next());
    (winners.filter(|skill| entry.matches(skill.own_name().inputs.key)))
        .map(|skill| {
            let Status { disabled_reason, locked_scope, .. } = skill.status();
            SwitchMatch {
                reference: skill.reference(),
                enabled: disabled_reason.is_none(),
                disabled_reason,
                locked_scope,
            }
        })
        .collect()
}
