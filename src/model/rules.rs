//! The ordered rules that say whether a skill is on. The first rule that matches decides.

use std::sync::Arc;

use super::decision::Scope;
use super::entries::{Entry, EntryList, SkillKey};
use super::skill::Reason;

/// What the rules know about one skill.
#[derive(Debug, Clone, Copy)]
pub struct DecisionInputs<'a> {
    pub key: SkillKey<'a>,
    /// Whether the skill lies in a workspace that is not trusted.
    pub is_untrusted: bool,
}

/// The skills to which a rule applies.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Matcher {
    Every,
    Untrusted,
    Listed(Arc<EntryList>),
    Unlisted(Arc<EntryList>),
}

/// What a rule does to the skills that it matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    On,
    Off(Reason),
    /// Hides the skill from the model. It does not say whether the skill is on.
    UserOnly,
}

/// Where a rule comes from, so that a decision can be explained and changed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// The root is off or not available, or the extension is not available.
    ClosedNamespace,
    InactiveExtension,
    UntrustedWorkspace,
    MissingWorkspace,
    /// The host gave the entry in the session's `disabled`.
    Session,
    UnreadableSettings(Scope),
    Settings(Scope, List),
    /// The skill lies outside the active profile.
    Profile,
    /// The active profile has no definition.
    UnknownProfile,
    /// This workspace overrides a skill of an extension.
    Override,
    /// The extension's manifest has `skillStates`.
    Manifest,
}

/// One of a scope's lists. It prints as its key in the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "camelCase")]
pub enum List {
    Disabled,
    Enabled,
    DefaultDisabled,
    UserOnly,
}

impl List {
    pub const ALL: [Self; 4] = [Self::Disabled, Self::Enabled, Self::DefaultDisabled, Self::UserOnly];
    pub const RESTRICTIONS: [Self; 3] = [Self::Disabled, Self::DefaultDisabled, Self::UserOnly];
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    pub matcher: Matcher,
    pub effect: Effect,
    pub origin: Origin,
}

impl Rule {
    /// A rule that turns every skill off.
    pub fn all_off(reason: Reason, origin: Origin) -> Self {
        Self { matcher: Matcher::Every, effect: Effect::Off(reason), origin }
    }

    /// Whether a name or a pattern matches the skill, besides any entry with its reference.
    pub(super) fn has_wide_match(&self, skill: DecisionInputs<'_>) -> bool {
        matches!(&self.matcher, Matcher::Listed(list) if list.matching(skill.key).any(|it| !it.is_reference()))
    }

    fn decide(&self, skill: DecisionInputs<'_>) -> Option<Decision<'_>> {
        let (matches, entry) = match &self.matcher {
            Matcher::Every => (true, None),
            Matcher::Untrusted => (skill.is_untrusted, None),
            Matcher::Unlisted(list) => (!list.holds(skill.key), None),
            Matcher::Listed(list) if list.is_empty() => (false, None),
            Matcher::Listed(list) => {
                let entry = list.matching(skill.key).next();
                (entry.is_some(), entry)
            }
        };
        matches.then_some(Decision { rule: Some(self), entry })
    }
}

/// The rules of one namespace, in the order in which they are tried.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rules(pub Vec<Rule>);

impl Rules {
    pub fn decide(&self, skill: DecisionInputs<'_>) -> Decision<'_> {
        let mut deciding = self.0.iter().filter(|rule| rule.effect != Effect::UserOnly);
        deciding.find_map(|rule| rule.decide(skill)).unwrap_or_default()
    }

    /// The first rule that hides the skill from the model.
    pub fn hiding(&self, skill: DecisionInputs<'_>) -> Option<Decision<'_>> {
        self.0.iter().filter(|rule| rule.effect == Effect::UserOnly).find_map(|rule| rule.decide(skill))
    }

    /// Every rule that matches, from the strongest down.
    pub fn matching<'a>(
        &'a self,
        skill: DecisionInputs<'_>,
    ) -> impl Iterator<Item = (&'a Rule, Decision<'a>)> {
        self.0.iter().filter_map(move |rule| Some((rule, rule.decide(skill)?)))
    }

    /// The names that may be decided otherwise than by `earlier`, or `None` if any name may be.
    pub fn names_changed_since<'a>(&'a self, earlier: &'a Self) -> Option<Vec<&'a str>> {
        if self.0.len() != earlier.0.len() {
            return None;
        }
        let mut names = Vec::new();
        for (now, before) in self.0.iter().zip(&earlier.0).filter(|(now, before)| now != before) {
            let is_same_rule = now.effect == before.effect && now.origin == before.origin;
            match (&now.matcher, &before.matcher) {
                (Matcher::Listed(now), Matcher::Listed(before))
                | (Matcher::Unlisted(now), Matcher::Unlisted(before))
                    if is_same_rule =>
                {
                    names.extend(now.names_differing_from(before)?);
                }
                _ => return None,
            }
        }
        Some(names)
    }
}

/// The rule that decided. A skill that no rule matches is on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Decision<'a> {
    pub rule: Option<&'a Rule>,
    /// The entry that matched, if the rule has a list.
    pub entry: Option<&'a Entry>,
}

impl<'a> Decision<'a> {
    pub fn origin(self) -> Option<&'a Origin> {
        self.rule.map(|rule| &rule.origin)
    }

    pub fn disabled_reason(self) -> Option<Reason> {
        match self.rule?.effect {
            Effect::On | Effect::UserOnly => None,
            Effect::Off(reason) => Some(reason),
        }
    }

    /// The scope whose block the workspace cannot lift.
    pub fn locked_scope(self) -> Option<Scope> {
        match *self.origin()? {
            Origin::Settings(scope, List::Disabled)
                if !matches!(scope, Scope::Workspace | Scope::Personal) =>
            {
                Some(scope)
            }
            _ => None,
        }
    }
}
