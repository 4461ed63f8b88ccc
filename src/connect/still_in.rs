//! Says which agents still have a skill that was just turned off, and what would help.

use std::collections::{BTreeMap, HashSet};

use super::planners::Planner;
use super::views;
use crate::catalog::{Catalog, SkillView};
use crate::model::agent::AgentId;
use crate::protocol::{AgentSync, StillIn, SwitchedSkill};

/// `synced` holds the result for each connected agent. The result is `None` if all agents obey.
pub fn still_in(catalog: &Catalog, switched: &[SwitchedSkill], synced: &[AgentSync]) -> Option<Vec<StillIn>> {
    let restricted = switched.iter().filter(|skill| !(skill.enabled && skill.model_invocable));
    let references: HashSet<_> = restricted.map(|skill| skill.reference.as_str()).collect();
    let mut found = Vec::new();
    for &agent in
        AgentId::ALL.iter().filter(|&&agent| !references.is_empty() && catalog.agents.setup(agent).present)
    {
        let sync = synced.iter().find(|sync| sync.id == agent);
        let mut by_detail: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let gaps = sync.iter().flat_map(|sync| &sync.gaps);
        for gap in gaps.clone() {
            if let Some(reference) = gap.reference.as_ref().filter(|it| references.contains(it.as_str())) {
                by_detail.entry(gap.detail.clone()).or_default().push(reference.clone());
            }
        }
        let cause = match sync {
            Some(_) => gaps.into_iter().find(|gap| gap.fixable).map(|gap| gap.detail.clone()),
            None if Planner::of(agent).is_some() => Some(format!("`skillcar connect {agent}` makes it obey")),
            None => Some("it cannot be connected, so turn the skill off in its own settings".into()),
        };
        if let Some(cause) = cause {
            let restricted = views::restricted(catalog, agent).map(SkillView::reference);
            by_detail.insert(cause, restricted.filter(|it| references.contains(it.as_str())).collect());
        }
        by_detail.retain(|_, references| !references.is_empty());
        found.extend(by_detail.into_iter().map(|(detail, references)| StillIn { agent, references, detail }));
    }
    (!found.is_empty()).then_some(found)
}
