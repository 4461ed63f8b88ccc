//! What a connected agent has: its own skills as far as its share allows, and those that it was given.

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
            row.enabled = row.disabled_reason.is_none();
            row.model_invocable &= status.model_invocable;
        }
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
