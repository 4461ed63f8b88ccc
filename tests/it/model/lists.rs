//! One scope's lists, and what their entries match, worked out from the manual with none of the crate's code.

use std::collections::BTreeSet;

use serde_json::{Value, json};

/// The one profile that the steps define and choose.
pub const PROFILE: &str = "work";

pub type List = BTreeSet<String>;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Settings {
    pub disabled: List,
    pub enabled: List,
    pub default_disabled: List,
    pub user_only: List,
    /// The definition of [`PROFILE`].
    pub profile_entries: Option<List>,
    /// Whether it chooses that profile, or chooses none.
    pub chooses_profile: Option<bool>,
    pub roots_off: bool,
    pub is_broken: bool,
}

impl Settings {
    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut List> {
        let lists = [&mut self.disabled, &mut self.enabled, &mut self.default_disabled, &mut self.user_only];
        lists.into_iter().chain(&mut self.profile_entries)
    }

    /// The `skills` object of a settings file.
    pub fn to_json(&self) -> Value {
        let mut skills = json!({
            "disabled": self.disabled, "enabled": self.enabled, "defaultDisabled": self.default_disabled,
            "userOnly": self.user_only, "additionalRoots": !self.roots_off,
        });
        if let Some(entries) = &self.profile_entries {
            skills["profiles"] = json!({PROFILE: entries});
        }
        if self.chooses_profile == Some(true) {
            skills["profile"] = PROFILE.into();
        }
        skills
    }

    /// Takes the three lists that `switch/set` writes from a stored `skills` object.
    pub fn take_switches(&mut self, skills: &Value) {
        let list = |key: &str| serde_json::from_value(skills[key].clone()).unwrap_or_default();
        (self.disabled, self.enabled, self.user_only) = (list("disabled"), list("enabled"), list("userOnly"));
    }
}

pub fn holds(list: &List, reference: &str) -> bool {
    let is_excepted = list.iter().filter_map(|it| it.strip_prefix('!')).any(|it| matches(it, reference));
    let is_reference = |entry: &str| entry.contains(['/', ':']) && !entry.contains('*');
    let mut entries = list.iter().filter(|entry| !entry.starts_with('!'));
    entries.any(|entry| matches(entry, reference) && (is_reference(entry) || !is_excepted))
}

pub fn matches(entry: &str, reference: &str) -> bool {
    let (namespace, name) = split(reference);
    let covers_namespace = match (split(entry).0, namespace) {
        (Some(pattern), Some(namespace)) => fits(pattern, namespace),
        (Some(_), None) => false,
        (None, namespace) => namespace.is_none() || !entry.starts_with('/'),
    };
    covers_namespace && fits(split(entry).1, name)
}

/// The entry that a root's new aliasId needs beside `entry`, if any.
pub fn carried(entry: &str, old: &str, new: &str) -> Option<String> {
    let namespace = split(entry).0.filter(|it| fits(it, old) && !fits(it, new))?;
    Some(entry.replacen(&format!("{namespace}:"), &format!("{new}:"), 1))
}

pub fn split(entry: &str) -> (Option<&str>, &str) {
    let entry = entry.trim_start_matches(['!', '/']);
    entry.split_once(':').map_or((None, entry), |(namespace, name)| (Some(namespace), name))
}

fn fits(pattern: &str, text: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == text,
        Some((start, rest)) => {
            text.strip_prefix(start).is_some_and(|text| (0..=text.len()).any(|at| fits(rest, &text[at..])))
        }
    }
}
