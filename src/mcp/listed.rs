//! Which skills the lists hold. They leave out what the agent has by itself, so that nothing comes twice.

use std::collections::HashSet;

use crate::agents::Agent;
use crate::catalog::{Catalog, SkillView};
use crate::model::agent::AgentId;
use crate::model::name;
use crate::model::skill::Caller;

/// Whether the model is told of the skill.
pub fn is_for_model(skill: SkillView<'_>) -> bool {
    skill.is_advertised() && !agent_has(skill)
}

/// Gives the test of whether a skill of `catalog` is a prompt.
pub fn prompt_filter(catalog: &Catalog) -> impl Fn(SkillView<'_>) -> bool + use<> {
    // These agents put no prefix on a prompt's command, and a clash breaks their own command too.
    let agent = catalog.inputs.options.agent.filter(|it| matches!(it, AgentId::Gemini | AgentId::Qwen));
    let offers = agent.into_iter().flat_map(|agent| &catalog.agents.view(agent).offers);
    let taken: HashSet<_> =
        offers.filter(|it| it.is_on()).map(|it| name::key(&it.name).into_owned()).collect();
    move |skill| {
        let is_taken = || taken.contains(&*name::key(skill.reference().trim_start_matches('/')));
        skill.refusal(Caller::User).is_none() && !agent_has(skill) && (taken.is_empty() || !is_taken())
    }
}

fn agent_has(skill: SkillView<'_>) -> bool {
    let options = &skill.catalog.inputs.options;
    let Some(agent) = options.agent else { return false };
    let setup = skill.catalog.agents.setup(agent);
    let holds_here = Agent::of(agent).is_connected_in_subfolders || options.cwd == *options.origin;
    let has_its_share = setup.connected && setup.trusted && holds_here;
    has_its_share || skill.offer_in(agent).is_some_and(|offer| offer.is_on())
}
