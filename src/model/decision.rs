//! The one function that says whether a skill is on.

use std::collections::BTreeSet;

use super::skill::{Reason, split_reference};
use super::{name, words};

words! { "camelCase":
    /// A settings file, in the order in which scopes are named as a lock.
    pub enum Scope { System, User, SystemDefaults, Workspace }
}

/// One scope's three lists, with entries in the form of [`name::key`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lists {
    pub disabled: BTreeSet<String>,
    pub enabled: BTreeSet<String>,
    pub default_disabled: BTreeSet<String>,
}

/// What bears on a skill besides the settings.
#[derive(Debug, Clone, Copy, Default)]
pub struct Circumstances {
    pub extension_inactive: bool,
    pub untrusted: bool,
    pub workspace_override: Option<bool>,
    pub manifest_default: Option<bool>,
}

/// A settings entry that matched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry<'a> {
    pub scope: Scope,
    pub text: &'a str,
}

/// The rule that decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision<'a> {
    InactiveExtension,
    Untrusted,
    SettingsUnreadable(Scope),
    Disabled(Entry<'a>),
    Enabled(Entry<'a>),
    DefaultDisabled(Entry<'a>),
    Overridden(bool),
    Declared(bool),
    Unmentioned,
}

/// `scopes` come in [`Scope`] order; one that cannot be read has no lists.
pub fn decide<'a>(
    reference: &str,
    circumstances: Circumstances,
    scopes: impl Iterator<Item = (Scope, Option<&'a Lists>)> + Clone,
) -> Decision<'a> {
    if circumstances.extension_inactive {
        return Decision::InactiveExtension;
    }
    if circumstances.untrusted {
        return Decision::Untrusted;
    }
    if let Some((scope, _)) = scopes.clone().find(|(_, lists)| lists.is_none()) {
        return Decision::SettingsUnreadable(scope);
    }
    let reference = name::key(reference);
    let spellings = spellings(&reference);
    let find = |list: fn(&Lists) -> &BTreeSet<String>| {
        scopes.clone().find_map(|(scope, lists)| {
            let entries = list(lists?);
            spellings.iter().find_map(|spelling| entries.get(*spelling)).map(|text| Entry { scope, text })
        })
    };
    find(|lists| &lists.disabled)
        .map(Decision::Disabled)
        .or_else(|| find(|lists| &lists.enabled).map(Decision::Enabled))
        .or_else(|| find(|lists| &lists.default_disabled).map(Decision::DefaultDisabled))
        .or(circumstances.workspace_override.map(Decision::Overridden))
        .or(circumstances.manifest_default.map(Decision::Declared))
        .unwrap_or(Decision::Unmentioned)
}

/// The settings entries that match a reference: `/suite:pdf`, `suite:pdf` and `pdf`.
pub fn spellings(reference: &str) -> [&str; 3] {
    [reference, reference.trim_start_matches('/'), split_reference(reference).1]
}

impl Decision<'_> {
    pub fn disabled_reason(self) -> Option<Reason> {
        match self {
            Self::InactiveExtension => Some(Reason::InactiveExtension),
            Self::Untrusted => Some(Reason::Untrusted),
            Self::SettingsUnreadable(_) => Some(Reason::SettingsUnreadable),
            Self::Disabled(_) => Some(Reason::Hard),
            Self::DefaultDisabled(_) | Self::Overridden(false) | Self::Declared(false) => {
                Some(Reason::Default)
            }
            Self::Enabled(_) | Self::Overridden(true) | Self::Declared(true) | Self::Unmentioned => None,
        }
    }

    /// The scope whose block the workspace cannot lift.
    pub fn locked_scope(self) -> Option<Scope> {
        match self {
            Self::Disabled(Entry { scope, .. }) if scope != Scope::Workspace => Some(scope),
            _ => None,
        }
    }
}
