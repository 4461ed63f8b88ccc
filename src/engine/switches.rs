//! `switch/set` and `settings/*`.

use super::commit::Committed;
use super::state::Engine;
use crate::connect;
use crate::edits::Draft;
use crate::model::decision::Scope;
use crate::model::error::Result;
use crate::protocol::{
    AdditionalRootsSet, SetAdditionalRootsParams, SetSkillsParams, SetSwitchesParams, SkillSwitch, SkillsSet,
    SwitchOutcome, SwitchesSet, WritableScope,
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
                draft.state.choices_mut(&draft.workspace, extension).skills.remove(skill);
            }
            Ok(plan.skills)
        };
        let Committed { value: skills, change, files, agents, catalog } = match params.dry_run {
            Some(true) => self.rehearse_state(session, edit)?,
            _ => self.commit_state(session, edit)?,
        };
        let still_in = connect::still_in(&catalog, &skills, &agents).filter(|_| params.dry_run != Some(true));
        Ok(SwitchesSet { skills, files, still_in, generation: change.generation, changed: change.changed })
    }

    pub fn set_skills(
        &self,
        SetSkillsParams { session, skills, scope }: SetSkillsParams,
    ) -> Result<SkillsSet> {
        switches::check_entries(&skills)?;
        let scope = if scope == Some(WritableScope::User) { Scope::User } else { Scope::Workspace };
        let switches: Vec<_> = skills.iter().map(|switch| (switch.name.as_str(), switch.state)).collect();
        let committed =
            self.commit_settings(session.as_deref(), scope, |text| edit::set_skills(text, &switches))?;
        let outcome = |SkillSwitch { name, .. }| SwitchOutcome {
            matches: switches::matches_of(&committed.catalog, &name),
            name,
        };
        Ok(SkillsSet { skills: skills.into_iter().map(outcome).collect(), change: committed.change })
    }

    pub fn set_additional_roots(&self, params: SetAdditionalRootsParams) -> Result<AdditionalRootsSet> {
        let edit = |text: &str| edit::set_additional_roots(text, params.enabled);
        let committed = self.commit_settings(params.session.as_deref(), Scope::User, edit)?;
        let additional_roots = committed.catalog.inputs.settings.additional_roots();
        Ok(AdditionalRootsSet { additional_roots, change: committed.change })
    }
}
