//! What agents have, in the forms that clients ask for: rows, totals and notes on one skill.

use crate::agents::{Agent, Offer, OfferState, View};
use crate::catalog::{Catalog, SkillView};
use crate::connect;
use crate::model::agent::AgentId;
use crate::model::skill::{self, Reason, Skill, SkillSource, SourceKind};
use crate::protocol::{AgentInfo, AgentNote, AgentSync};
use crate::text::tokens;

/// What `agent` has, by reference. `all` adds what it finds but does not offer.
///
/// `checked` holds what a sync would do for each connected agent.
pub fn rows(catalog: &Catalog, agent: AgentId, all: bool, checked: &[AgentSync]) -> Vec<Skill> {
    rows_of_each(catalog, &[agent], all, checked).pop().unwrap_or_default()
}

/// Every agent, with totals for those that are present.
pub fn agents(catalog: &Catalog, checked: &[AgentSync]) -> Vec<AgentInfo> {
    let present: Vec<_> = catalog.inputs.agents.present().map(|setup| setup.id).collect();
    let mut rows = rows_of_each(catalog, &present, false, checked).into_iter();
    let describe = |&id: &AgentId| {
        let is_present = present.contains(&id);
        let skills = if is_present { rows.next().unwrap_or_default() } else { Vec::new() };
        let check = checked.iter().find(|check| check.id == id);
        AgentInfo {
            id,
            name: Agent::of(id).name.into(),
            present: is_present,
            connected: check.is_some(),
            outdated_files: check.map(|it| it.files.clone()),
            gaps: check.map(|it| it.gaps.clone()),
            skills: skills.len(),
            tokens: skills.iter().map(Skill::listed_tokens).sum(),
        }
    };
    AgentId::ALL.iter().map(describe).collect()
}

/// What each present agent does with the skill, or with another file of its name.
pub fn notes(skill: SkillView<'_>, checked: &[AgentSync]) -> Vec<AgentNote> {
    let note = |agent: AgentId| {
        let namesake = || skill.catalog.agents.view(agent).describe_namesake(&skill.file.key);
        let is_obeying = obeys(agent, checked);
        let is_in_share = skill.status_in_share(agent).is_listed();
        let detail: String = match skill.offer_in(agent) {
            Some(offer) if is_obeying && offer.is_on() && !is_in_share && skill.shadowed_by().is_none() => {
                "is connected, so skillcar keeps the skill from it".into()
            }
            None if is_obeying && connect::is_missing(skill, agent) => {
                "is connected, so skillcar gives it the skill".into()
            }
            Some(offer) => offer.describe(),
            None => skill.namespace.label.is_none().then(namesake)??,
        };
        let is_out_of_step = !is_obeying && checked.iter().any(|check| check.id == agent);
        let advice = if is_out_of_step { "; it is out of step, and `skillcar agents` says why" } else { "" };
        Some(AgentNote { agent, detail: detail + advice })
    };
    skill.catalog.inputs.agents.present().filter_map(|setup| note(setup.id)).collect()
}

/// Whether `agent` is connected, with no gap that keeps it from getting into step by itself.
fn obeys(agent: AgentId, checked: &[AgentSync]) -> bool {
    checked.iter().any(|check| check.id == agent && !check.has_fixable_gap())
}

fn rows_of_each(catalog: &Catalog, agents: &[AgentId], all: bool, checked: &[AgentSync]) -> Vec<Vec<Skill>> {
    let rows_of = |(&agent, view): (&AgentId, View)| {
        let offers = view.offers.iter().filter(|offer| all || offer.is_on());
        let mut rows: Vec<_> = offers.filter_map(|offer| row_of(catalog, agent, offer)).collect();
        if obeys(agent, checked) {
            connect::rows::in_step(catalog, agent, &mut rows);
            rows.retain(|row| all || row.enabled);
        }
        rows.sort_by(|a, b| a.reference.cmp(&b.reference));
        rows
    };
    agents.iter().zip(catalog.agents.scan_views(agents)).map(rows_of).collect()
}

/// The row describes the agent's own file and the agent's own choices, whatever skillcar's are.
fn row_of(catalog: &Catalog, agent: AgentId, offer: &Offer) -> Option<Skill> {
    let (file, header) = (&offer.file, offer.file.header.as_ref()?);
    let known = catalog.skill_of(offer);
    let bare = catalog.namespace(None)?;
    let (namespace, source) = known.map_or((bare, bare.sources.last()?), |it| (it.namespace, it.source));
    let skill = SkillView { catalog, namespace, source, file, header, beaten_by: None };
    let mut row = skill.to_skill();
    if known.is_none() {
        let label = offer.plugin.as_ref().map(|plugin| plugin.name.as_str());
        row.reference = skill::reference(label, &header.name);
        row.id.clone_from(&row.reference);
        row.source = source_of(offer);
    }
    row.agents = known.map(SkillView::agents).unwrap_or_default();
    if offer.is_on() && !row.agents.contains(&agent) {
        row.agents.push(agent);
        row.agents.sort();
    }
    row.path = offer.path.display().to_string();
    row.base_dir = offer.path.parent()?.display().to_string();
    row.agent_name = Some(offer.name.clone());
    row.tokens = tokens::of_line(&[&offer.name], &header.description, header.when_to_use.as_deref());
    row.model_invocable = offer.model_invocable;
    (row.disabled_reason, row.shadowed_by) = match &offer.state {
        OfferState::On => (None, None),
        OfferState::Shadowed(winner) => (None, Some(winner.display().to_string())),
        OfferState::SwitchedOff(_) | OfferState::PluginOff | OfferState::Untrusted => {
            (Some(Reason::Agent), None)
        }
    };
    row.enabled = row.disabled_reason.is_none();
    (row.locked_scope, row.reserved, row.path_gated) = (None, None, None);
    Some(row)
}

fn source_of(offer: &Offer) -> SkillSource {
    match &offer.plugin {
        Some(plugin) => SkillSource { kind: SourceKind::Extension, id: Some(plugin.extension_id().into()) },
        None if offer.is_project => SkillSource { kind: SourceKind::Project, id: None },
        None => SkillSource { kind: SourceKind::User, id: None },
    }
}
