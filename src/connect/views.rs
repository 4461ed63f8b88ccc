//! Compares the two views of an agent: what it has of its own, and its share of the catalog.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::difference::{Difference, NativeSkill, Plugin, Restricted, Restriction, Skill};
use crate::agents::{self, Offer, OfferState, View};
use crate::catalog::{Catalog, SkillView};
use crate::discovery::{MAX_SKILL_BYTES, SKILL_FILE, fallback_name};
use crate::model::agent::AgentId;
use crate::model::error::{ErrorCode, Result};
use crate::model::problem::{Problem, ProblemCode};
use crate::protocol::Gap;
use crate::{delivery, disk, header};

/// Refuses a catalog in which everything is off only because of a fault, so that a typo strips no agent.
pub fn check_readable(catalog: &Catalog) -> Result<()> {
    let refuse = |code: ErrorCode, problem: &Problem| {
        Err(code.because(format!(
            "no agent was synced, because of {}: {}",
            problem.location(),
            problem.message
        )))
    };
    if let Some(problem) = &catalog.inputs.state_problem {
        return refuse(ErrorCode::StorageUnavailable, problem);
    }
    let settings = &catalog.inputs.settings;
    let mut problems = settings.layers.iter().flat_map(|layer| &layer.problems);
    let unreadable = problems.find(|problem| problem.code == ProblemCode::SettingsUnreadable);
    match unreadable.cloned().or_else(|| settings.profile_problem()) {
        Some(problem) => refuse(ErrorCode::SettingsUnreadable, &problem),
        None => Ok(()),
    }
}

/// The difference, and the gaps that no plan could close. The error holds the agent's unreadable files.
pub fn difference(catalog: &Catalog, agent: AgentId) -> Result<(Difference, Vec<Gap>), Vec<Gap>> {
    let setup = catalog.agents.setup(agent);
    if !setup.problems.is_empty() {
        let gap = |problem: &Problem| Gap::fixable(format!("{}: {}", problem.location(), problem.message));
        return Err(setup.problems.iter().map(gap).collect());
    }
    let plugins = setup.plugins.iter().filter(|plugin| plugin.enabled).map(|it| plugin(it)).collect();
    let missing = missing(catalog, agent).map(|skill| shared_skill(skill, agent)).collect();
    let mut difference = Difference { plugins, missing, ..Difference::default() };
    let mut gaps = Vec::new();
    let view = catalog.agents.view(agent);
    for offer in offered(view) {
        let native = native_skill(offer);
        let known = catalog.skill_of(offer);
        if let Some(restricted) = known.is_none().then(|| restricted_by_name(catalog, offer)).flatten() {
            difference.restricted.push(restricted);
            continue;
        }
        if let Some((known, to)) = known.and_then(|it| Some((it, restriction(it, offer, agent)?))) {
            let (file, folder) = (offer.file.real.clone(), offer.file.real_folder.clone());
            let skill = Skill { file, folder, digest: offer.file.digest, ..shared_skill(known, agent) };
            difference.restricted.push(Restricted { native, skill, to });
            continue;
        }
        let winner = known.and_then(|known| Some((known, known.beaten_by?)));
        if let Some((known, winner)) = winner.filter(|_| offer.is_on()) {
            let detail =
                format!("The agent runs its own {}, not {}.", offer.path.display(), winner.path.display());
            gaps.push(Gap { reference: Some(known.reference()), ..Gap::imposed(detail) });
        }
        difference.kept.push(native);
    }
    let broken = view.broken.iter().filter(|offer| is_offered(offer));
    difference.restricted.extend(broken.filter_map(|offer| restricted_by_name(catalog, offer)));
    if !setup.trusted {
        gaps.push(Gap::imposed(
            "The agent ignores this workspace's settings until you tell it to trust the folder.",
        ));
    }
    Ok((difference, gaps))
}

/// The skills that the agent finds where the catalog does not look, such as inside other skills.
pub fn unknown_skills(catalog: &Catalog, agent: AgentId) -> Vec<NativeSkill> {
    let known: HashSet<_> =
        catalog.agents.view(agent).offers.iter().map(|it| it.file.real.as_os_str()).collect();
    let views = catalog.agents.scan_views(&[agent]);
    let unknown = views.iter().flat_map(offered).filter(|offer| !known.contains(offer.file.real.as_os_str()));
    unknown.map(native_skill).collect()
}

/// The skills that the agent has of its own, but should not have, or not wholly.
pub fn restricted(catalog: &Catalog, agent: AgentId) -> impl Iterator<Item = SkillView<'_>> {
    let offers = catalog.agents.view(agent).offers.iter().filter(|offer| offer.is_on());
    offers.filter_map(move |offer| {
        catalog.skill_of(offer).filter(|&it| restriction(it, offer, agent).is_some())
    })
}

/// Whether each of the agent's own skills whose name `is_wanted` is off, or `None` if it has none.
pub fn are_natives_off(catalog: &Catalog, agent: AgentId, is_wanted: impl Fn(&str) -> bool) -> Option<bool> {
    let is_off = |offer| match catalog.skill_of(offer) {
        Some(skill) => restriction(skill, offer, agent) == Some(Restriction::Off),
        None => restricted_by_name(catalog, offer).is_some_and(|it| it.to == Restriction::Off),
    };
    let View { offers, broken } = catalog.agents.view(agent);
    let named = offers.iter().chain(broken).filter(|offer| is_offered(offer) && is_wanted(&offer.name));
    named.map(is_off).reduce(|a, b| a && b)
}

pub fn missing(catalog: &Catalog, agent: AgentId) -> impl Iterator<Item = SkillView<'_>> {
    catalog.skills().filter(move |&skill| is_missing(skill, agent))
}

/// Whether the skill is in the share, and the agent has no file of its own for the skill's name.
pub fn is_missing(skill: SkillView<'_>, agent: AgentId) -> bool {
    let has_name = |offer: &Offer| {
        skill.catalog.skill_of(offer).is_some_and(|other| std::ptr::eq(other.namespace, skill.namespace))
    };
    let namesakes = skill.catalog.agents.view(agent).with_key(&skill.file.key);
    if namesakes.iter().any(|offer| is_offered(offer) && has_name(offer)) {
        return false;
    }
    let status = skill.status_in_share(agent);
    status.is_listed() && (status.model_invocable || status.user_invocable)
}

/// A plan holds for the time when the user has trusted the folder, since only then is it read.
fn is_offered(offer: &Offer) -> bool {
    matches!(offer.state, OfferState::On | OfferState::Untrusted)
}

fn offered(view: &View) -> impl Iterator<Item = &Offer> {
    view.offers.iter().filter(|offer| is_offered(offer))
}

fn restriction(skill: SkillView<'_>, offer: &Offer, agent: AgentId) -> Option<Restriction> {
    let status = skill.status_in_share(agent);
    // An agent lists a skill with `paths` as soon as a matching file is touched.
    let may_be_listed =
        offer.model_invocable || (skill.header.model_invocable && !skill.header.paths.is_empty());
    match (status.disabled_reason, status.user_invocable) {
        (None, _) if status.model_invocable || !may_be_listed => None,
        (None, true) => Some(Restriction::UserOnly),
        (None, false) | (Some(_), _) => Some(Restriction::Off),
    }
}

/// The agent may load a file that is no skill of the catalog: a broken one, or one in a plugin for which
/// a clone was added. The switch of its name still holds.
fn restricted_by_name(catalog: &Catalog, offer: &Offer) -> Option<Restricted> {
    let name = catalog.name_of(offer)?;
    let to = match name.decision().disabled_reason() {
        Some(_) => Restriction::Off,
        None => name.hiding().map(|_| Restriction::UserOnly)?,
    };
    let skill = Skill {
        namespace: name.namespace.label.clone(),
        name: offer.file.key.clone(),
        description: Arc::default(),
        file: offer.file.real.clone(),
        digest: offer.file.digest,
        folder: None,
        plugin_root: None,
        workspace: catalog.inputs.options.origin.clone(),
        model_invocable: false,
        user_invocable: to == Restriction::UserOnly,
    };
    Some(Restricted { native: native_skill(offer), skill, to })
}

fn shared_skill(skill: SkillView<'_>, agent: AgentId) -> Skill {
    let status = skill.status_in_share(agent);
    Skill {
        namespace: skill.namespace.label.clone(),
        name: skill.header.name.clone(),
        description: skill.header.description.clone(),
        file: skill.file.real.clone(),
        digest: skill.file.digest,
        folder: skill.file.real_folder.clone().filter(|_| delivery::own_folder(skill).is_ok()),
        plugin_root: skill.extension().map(|input| input.extension.path.clone().into()),
        workspace: skill.catalog.inputs.options.origin.clone(),
        model_invocable: status.model_invocable,
        user_invocable: status.user_invocable,
    }
}

fn native_skill(offer: &Offer) -> NativeSkill {
    NativeSkill {
        name: offer.name.clone(),
        path: offer.path.clone(),
        description: offer.file.header.as_ref().map(|header| header.description.clone()).unwrap_or_default(),
        plugin: offer.plugin.as_deref().map(plugin),
        is_listed: offer.model_invocable,
    }
}

fn plugin(plugin: &agents::Plugin) -> Arc<Plugin> {
    Arc::new(Plugin { name: plugin.name.clone(), key: plugin.key.clone(), folder: plugin.folder.clone() })
}

/// The skills directly in `folder`, by path.
pub fn skills_in(folder: &Path) -> Vec<NativeSkill> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut skills: Vec<_> = entries.filter_map(|entry| read_skill(&entry.path())).collect();
    skills.sort_by(|a, b| a.path.cmp(&b.path));
    skills
}

/// Reads the skill in a folder that is no part of the catalog.
pub fn read_skill(folder: &Path) -> Option<NativeSkill> {
    let read = |path: &Path| {
        let bytes = disk::read_if_present(path, MAX_SKILL_BYTES).ok()??;
        Some(disk::decode(&bytes).ok()?.0.into_owned())
    };
    let path = folder.join(SKILL_FILE);
    let text = read(&path)?;
    let (fields, header) = (header::frontmatter(&text), header::read(&text, &fallback_name(&path)).header?);
    let policy = read(&folder.join("agents").join("openai.yaml"));
    Some(NativeSkill {
        name: fields.get("name").and_then(|name| name.as_str()).map_or(header.name, str::to_owned),
        description: header.description,
        is_listed: header.model_invocable
            && policy.is_none_or(|text| header::allows_implicit_invocation(&text) == Ok(true)),
        path: path.into(),
        plugin: None,
    })
}
