//! What it takes to switch one skill, read from the rules that match it. `switch/set` writes by this,
//! and `why` and the quick fix advise by it.

use super::decision::Scope;
use super::rules::{Decision, DecisionInputs, Effect, List, Origin, Rules};

impl Scope {
    /// The scopes whose blocks a switch in this scope may lift.
    pub fn lifts(self) -> &'static [Self] {
        match self {
            Self::Personal | Self::Workspace => &[Self::Personal, Self::Workspace],
            Self::User => &[Self::Personal, Self::Workspace, Self::User],
            Self::System | Self::SystemDefaults => &[],
        }
    }

    /// The narrowest scope in which a switch lifts the blocks of all these `scopes`, if there is one.
    pub fn lifting_all(scopes: &[Self]) -> Option<Self> {
        [Self::Personal, Self::User]
            .into_iter()
            .find(|it| scopes.iter().all(|scope| it.lifts().contains(scope)))
    }

    /// Whether an entry in `other` makes the same one in this scope needless. A shared switch must
    /// also hold for other people or in other workspaces, so it relies only on its own file.
    pub fn relies_on(self, other: Self) -> bool {
        self == Self::Personal || self == other
    }

    /// The same for a restriction. A personal one must also hold on a branch whose file lacks it.
    pub fn relies_on_restriction_in(self, other: Self) -> bool {
        self.relies_on(other) && (self, other) != (Self::Personal, Self::Workspace)
    }
}

/// The changes to the lists after which a skill is on.
#[derive(Debug, Default)]
pub struct WayOn {
    /// The scopes whose `disabled` must let the skill go.
    pub blocking_scopes: Vec<Scope>,
    /// Whether it also needs an entry in `enabled`.
    pub needs_entry: bool,
}

impl Rules {
    /// How a switch in `scope` would turn the skill on, or the rule that no switch lifts.
    pub fn way_on(&self, skill: DecisionInputs<'_>, scope: Scope) -> Result<WayOn, Decision<'_>> {
        let mut way = WayOn::default();
        for (rule, decision) in self.matching(skill) {
            match (&rule.origin, rule.effect) {
                (_, Effect::UserOnly) => {}
                (origin, Effect::On) if origin.scope().is_some_and(|other| !scope.relies_on(other)) => {}
                (_, Effect::On) => break,
                (&Origin::Settings(other, List::Disabled), _) if Scope::User.lifts().contains(&other) => {
                    way.blocking_scopes.push(other);
                }
                (
                    Origin::Settings(_, List::DefaultDisabled)
                    | Origin::Profile
                    | Origin::Override
                    | Origin::Manifest,
                    _,
                ) => {
                    way.needs_entry = true;
                    break;
                }
                _ => return Err(decision),
            }
        }
        Ok(way)
    }

    /// Whether the stored lists keep the skill off once `enabled` in `scope` no longer has its reference.
    /// What may pass, such as a profile or an inactive extension, does not count.
    pub fn stays_off_without_own_entry(&self, skill: DecisionInputs<'_>, scope: Scope) -> bool {
        // Taking back an `enable` leaves no entry behind, whichever scope then keeps the skill off.
        let mut undoes_enable = false;
        for (rule, _) in self.matching(skill) {
            let relies_on =
                |other| scope.relies_on_restriction_in(other) || (undoes_enable && scope.relies_on(other));
            match (&rule.origin, rule.effect) {
                (Origin::UnreadableSettings(_), _) => return false,
                (&Origin::Settings(other, List::Enabled), _)
                    if other == scope && !rule.has_wide_match(skill) =>
                {
                    undoes_enable = true
                }
                (_, Effect::On) => return false,
                (origin, Effect::Off(_)) if origin.scope().is_some_and(relies_on) => {
                    return true;
                }
                (Origin::Manifest, _) => return scope == Scope::Personal,
                _ => {}
            }
        }
        false
    }

    /// The scopes whose `userOnly` hides the skill from the model.
    pub fn hiding_scopes(&self, skill: DecisionInputs<'_>) -> Vec<Scope> {
        let hiding = self.matching(skill).filter(|(rule, _)| rule.effect == Effect::UserOnly);
        hiding.filter_map(|(rule, _)| rule.origin.scope()).collect()
    }
}

impl Origin {
    /// The scope in which the rule is stored. An override is as personal as the personal lists.
    fn scope(&self) -> Option<Scope> {
        match self {
            Self::Settings(scope, _) => Some(*scope),
            Self::Override => Some(Scope::Personal),
            _ => None,
        }
    }
}
