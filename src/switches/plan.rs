//! The smallest change that gives skills the states that were asked for.

use std::collections::BTreeMap;

use super::membership::{Membership, Moves, Typed};
use super::preview;
use super::targets::{self, Target};
use crate::advice;
use crate::catalog::{Catalog, Lookup, Owner, SkillView};
use crate::model::decision::Scope;
use crate::model::entries::Entry;
use crate::model::error::Result;
use crate::model::rules::List;
use crate::model::skill::Caller;
use crate::protocol::{SwitchRequest, SwitchState, SwitchedSkill};
use crate::settings::Edit;
use crate::settings::edit::ListEdit;

/// What one `switch/set` writes, and how the skills then stand.
#[derive(Default)]
pub struct Plan {
    pub edits: Vec<(Scope, Edit)>,
    /// The overrides to clear, each as an extension's id and a skill's key.
    pub cleared_overrides: Vec<(String, String)>,
    pub skills: Vec<SwitchedSkill>,
}

pub fn plan(catalog: &Catalog, requests: &[SwitchRequest], scope: Scope) -> Result<Plan> {
    // While a file cannot be read, only `off` is sure of its effect.
    let is_all_off = requests.iter().all(|request| request.state == SwitchState::Off);
    for layer in catalog.inputs.settings.layers.iter().filter(|layer| !is_all_off || layer.scope == scope) {
        layer.check_readable()?;
    }
    let resettable = resettable_lists(scope).filter_map(|(scope, list)| Membership::of(catalog, scope, list));
    let resettable: Vec<_> = resettable.flat_map(|list| list.entries().iter()).collect();
    let targets = targets::resolve(catalog, requests, &resettable)?;
    let typed = Typed::new(requests.iter().map(|request| request.skill.as_str()));
    let planner = Planner { catalog, scope, typed, leftovers: &targets.leftovers };

    // The catalog itself judges the plan. Skills that it would not help are left out of the next one.
    let mut details = vec![None; targets.skills.len()];
    let (mut plan, after) = loop {
        let hopeful = targets.skills.iter().zip(&details).filter(|(_, detail)| detail.is_none());
        let plan = planner.plan(hopeful.map(|(target, _)| *target));
        let after = preview::with_changes(catalog, &plan.edits, &plan.cleared_overrides);
        let mut is_final = true;
        for (target, detail) in targets.skills.iter().zip(&mut details).filter(|(_, detail)| detail.is_none())
        {
            *detail = obstacle(preview::skill_in(&after, target.skill), target.state);
            is_final &= detail.is_none();
        }
        if is_final {
            break (plan, after);
        }
    };
    for (target, detail) in targets.skills.iter().zip(details) {
        let skill = preview::skill_in(&after, target.skill);
        plan.skills.push(row(skill, detail.or_else(|| remark(skill, target.state))));
    }
    plan.skills.extend(targets.unreachable);
    let mut broken = ListEdit::default();
    targets.broken_to_turn_off.iter().for_each(|reference| broken.add(reference));
    plan.edits.extend((!broken.is_empty()).then_some((scope, Edit::List(List::Disabled, broken))));
    Ok(plan)
}

/// The lists from which `default` takes a skill. Another scope's `enabled` blocks nothing, so it stays.
fn resettable_lists(scope: Scope) -> impl Iterator<Item = (Scope, List)> {
    let blocks = scope.lifts().iter().flat_map(|&scope| [(scope, List::Disabled), (scope, List::UserOnly)]);
    let shared_enabled = (scope != Scope::Personal).then_some((scope, List::Enabled));
    blocks.chain([(Scope::Personal, List::Enabled)]).chain(shared_enabled)
}

struct Planner<'a> {
    catalog: &'a Catalog,
    scope: Scope,
    typed: Typed,
    leftovers: &'a [Entry],
}

/// The skills to move, for each list of each scope.
type AllMoves<'a> = BTreeMap<(Scope, List), Moves<'a>>;

impl<'a> Planner<'a> {
    fn plan(&self, targets: impl Iterator<Item = Target<'a>>) -> Plan {
        let mut plan = Plan::default();
        let mut moves: AllMoves = resettable_lists(self.scope).map(|list| (list, Moves::default())).collect();
        for target in targets {
            match target.state {
                SwitchState::On | SwitchState::UserOnly => self.turn_on(target, &mut moves),
                SwitchState::Off => self.turn_off(target, &mut moves),
                SwitchState::Default => {
                    moves.values_mut().for_each(|list| list.leaving.push(target));
                    plan.cleared_overrides.extend(override_of(target.skill));
                }
            }
        }
        for ((scope, list), moves) in moves {
            let Some(membership) = Membership::of(self.catalog, scope, list) else { continue };
            let mut edit = membership.edit(&moves, &self.typed);
            self.remove_leftovers(&membership, &mut edit);
            plan.edits.extend((!edit.is_empty()).then_some((scope, Edit::List(list, edit))));
        }
        plan
    }

    fn turn_on(&self, target: Target<'a>, moves: &mut AllMoves<'a>) {
        let name = target.skill.own_name();
        let rules = &name.namespace.rules;
        let Ok(way) = rules.way_on(name.inputs, self.scope) else { return };
        for &scope in way.blocking_scopes.iter().filter(|scope| self.scope.lifts().contains(scope)) {
            moves.entry((scope, List::Disabled)).or_default().leaving.push(target);
        }
        if way.needs_entry {
            moves.entry((self.scope, List::Enabled)).or_default().joining.push(target);
        }
        let hiding_scopes = rules.hiding_scopes(name.inputs);
        if target.state == SwitchState::UserOnly {
            if !hiding_scopes.iter().any(|&scope| self.scope.relies_on_restriction_in(scope)) {
                moves.entry((self.scope, List::UserOnly)).or_default().joining.push(target);
            }
        } else if hiding_scopes.iter().all(|scope| self.scope.lifts().contains(scope)) {
            for scope in hiding_scopes {
                moves.entry((scope, List::UserOnly)).or_default().leaving.push(target);
            }
        }
    }

    fn turn_off(&self, target: Target<'a>, moves: &mut AllMoves<'a>) {
        let name = target.skill.own_name();
        moves.entry((self.scope, List::Enabled)).or_default().unnamed.push(target);
        if !name.namespace.rules.stays_off_without_own_entry(name.inputs, self.scope) {
            moves.entry((self.scope, List::Disabled)).or_default().joining.push(target);
        }
    }

    fn remove_leftovers(&self, membership: &Membership<'_>, edit: &mut ListEdit) {
        for typed in self.leftovers {
            let entries = membership.entries().iter().filter(|entry| !entry.is_exception);
            entries.filter(|entry| typed.covers(entry)).for_each(|entry| edit.remove(&entry.text));
        }
    }
}

fn override_of(skill: SkillView<'_>) -> Option<(String, String)> {
    let Owner::Extension(input) = &skill.namespace.owner else { return None };
    input
        .overrides
        .contains_key(&skill.file.key)
        .then(|| (input.extension.id.clone(), skill.file.key.clone()))
}

/// Why a skill could still not be used as asked, once the plan is written.
fn obstacle(skill: SkillView<'_>, state: SwitchState) -> Option<String> {
    let status = skill.status();
    let is_as_asked = match state {
        SwitchState::On => status.is_listed(),
        SwitchState::UserOnly => status.is_listed() && status.user_invocable,
        SwitchState::Off | SwitchState::Default => true,
    };
    (!is_as_asked).then(|| advice::describe(skill.catalog, Lookup::Skill(skill), Caller::User))
}

/// What goes on restricting a skill whose own entries were lifted.
fn remark(skill: SkillView<'_>, state: SwitchState) -> Option<String> {
    let is_restricted = match state {
        SwitchState::On => skill.hidden_from_model().is_some(),
        SwitchState::Default => !skill.status().is_listed() || skill.hidden_from_model().is_some(),
        SwitchState::Off | SwitchState::UserOnly => false,
    };
    is_restricted.then(|| advice::describe(skill.catalog, Lookup::Skill(skill), Caller::Model))
}

fn row(skill: SkillView<'_>, detail: Option<String>) -> SwitchedSkill {
    let status = skill.status();
    SwitchedSkill {
        reference: skill.reference(),
        enabled: status.disabled_reason.is_none(),
        model_invocable: status.model_invocable,
        disabled_reason: status.disabled_reason,
        detail,
    }
}
