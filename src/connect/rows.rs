//! What a connected agent has: its own skills as far as its share allows, and those that it was given.

use std::collections::HashMap;
use std::path::Path;

use super::planners;
use super::views;
use crate::catalog::Catalog;
use crate::model::agent::AgentId;
use crate::model::skill::Skill;

/// Turns the rows of what `agent` has of its own into those of what it has while it is in step.
pub fn in_step(catalog: &Catalog, agent: AgentId, rows: &mut Vec<Skill>) {
    rows.sort_by(|a, b| a.reference.cmp(&b.reference));
    for skill in views::restricted(catalog, agent) {
        let (reference, status) = (skill.reference(), skill.status_in_share(agent));
        let start = rows.partition_point(|row| row.reference < reference);
        for row in rows[start..].iter_mut().take_while(|row| row.reference == reference) {
            row.disabled_reason = row.disabled_reason.or(status.disabled_reason);
            row.model_invocable &= status.model_invocable;
        }
    }
    let unknown = catalog.agents.view(agent).offers.iter().filter(|offer| catalog.skill_of(offer).is_none());
    let names: HashMap<_, _> =
        unknown.filter_map(|offer| Some((&*offer.path, catalog.name_of(offer)?))).collect();
    for row in rows.iter_mut() {
        if let Some(name) = names.get(Path::new(&row.path)) {
            row.disabled_reason = row.disabled_reason.or(name.decision().disabled_reason());
            row.model_invocable &= name.hiding().is_none();
        }
        row.enabled = row.disabled_reason.is_none();
    }
    rows.extend(views::missing(catalog, agent).map(|skill| Skill {
        agent_name: Some(planners::name_of_added(
            agent,
            skill.namespace.label.as_deref(),
            &skill.header.name,
        )),
        ..skill.to_skill()
    }));
}
