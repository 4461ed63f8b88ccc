//! The entries of a list of skills, such as `pdf`, `/pdf`, `suite:pdf` and `api:*`, and what they match.

use std::cell::LazyCell;

use foldhash::HashMap;

use super::name;
use super::skill::split_reference;

/// A skill's name and namespace, both in the form of [`name::key`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SkillKey<'a> {
    /// This is `None` for a project or user skill.
    pub namespace: Option<&'a str>,
    pub name: &'a str,
}

/// One entry of a list. In its name and its namespace, `*` matches any run of characters.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The entry as it was written, in the form of [`name::key`].
    pub text: String,
    /// An entry that starts with `!` exempts skills from the names and patterns of its own list.
    pub is_exception: bool,
    namespace: EntryNamespace,
    name: String,
}

/// Which namespaces an entry covers. The narrower ones sort first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum EntryNamespace {
    /// `/pdf` covers only project and user skills.
    Bare,
    /// `suite:pdf` and `/suite:pdf` cover one root or extension.
    Named(String),
    /// `pdf` covers every source.
    Any,
}

impl Entry {
    pub fn new(typed: &str) -> Self {
        let text = name::key(typed).into_owned();
        let body = text.strip_prefix('!').map_or(text.as_str(), str::trim_start);
        let (label, name) = split_reference(body);
        let namespace = match label {
            Some(label) => EntryNamespace::Named(label.to_owned()),
            None if body.starts_with('/') => EntryNamespace::Bare,
            None => EntryNamespace::Any,
        };
        Self { namespace, name: name.to_owned(), is_exception: text.starts_with('!'), text }
    }

    pub fn is_pattern(&self) -> bool {
        self.text.contains('*')
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The one skill that the entry can match, unless it is a plain name or a pattern.
    pub fn skill(&self) -> Option<SkillKey<'_>> {
        let namespace = match &self.namespace {
            EntryNamespace::Bare => None,
            EntryNamespace::Named(label) => Some(label.as_str()),
            EntryNamespace::Any => return None,
        };
        (!self.is_pattern()).then_some(SkillKey { namespace, name: &self.name })
    }

    pub fn is_reference(&self) -> bool {
        self.skill().is_some()
    }

    /// Whether this entry matches every skill that `other` could match.
    pub fn covers(&self, other: &Self) -> bool {
        let name = other.name.as_str();
        match &other.namespace {
            EntryNamespace::Bare => self.matches(SkillKey { namespace: None, name }),
            EntryNamespace::Named(label) => self.matches(SkillKey { namespace: Some(label), name }),
            EntryNamespace::Any => self.namespace == EntryNamespace::Any && matches_pattern(&self.name, name),
        }
    }

    /// Whether the entry spells out this namespace.
    pub fn names_namespace(&self, label: &str) -> bool {
        matches!(&self.namespace, EntryNamespace::Named(own) if own == label)
    }

    /// The entry for the namespace `new`, if this one covers `old` and would miss `new`.
    pub fn carried(&self, old: &str, new: &str) -> Option<String> {
        let EntryNamespace::Named(label) = &self.namespace else { return None };
        let prefix = &self.text[..self.text.len() - label.len() - ":".len() - self.name.len()];
        (matches_pattern(label, old) && !matches_pattern(label, new))
            .then(|| format!("{prefix}{new}:{}", self.name))
    }

    pub fn matches(&self, skill: SkillKey<'_>) -> bool {
        let covers_namespace = match &self.namespace {
            EntryNamespace::Bare => skill.namespace.is_none(),
            EntryNamespace::Named(label) => skill.namespace.is_some_and(|it| matches_pattern(label, it)),
            EntryNamespace::Any => true,
        };
        covers_namespace && matches_pattern(&self.name, skill.name)
    }
}

fn matches_pattern(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let between = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let skip_past = |rest: &'_ str, piece: &str| rest.find(piece).map(|at| at + piece.len());
    between.is_some_and(|between| {
        middle.split('*').try_fold(between, |rest, piece| Some(&rest[skip_past(rest, piece)?..])).is_some()
    })
}

/// A list of entries. An exact entry costs one lookup, however many there are.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EntryList {
    /// The exact entries by their name, with the narrowest first.
    exact: HashMap<String, Vec<Entry>>,
    patterns: Vec<Entry>,
}

impl<T: AsRef<str>> FromIterator<T> for EntryList {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        let mut list = Self::default();
        for entry in entries.into_iter().map(|typed| Entry::new(typed.as_ref())) {
            let group = match entry.is_pattern() {
                true => &mut list.patterns,
                false => list.exact.entry(entry.name.clone()).or_default(),
            };
            group.push(entry);
        }
        for group in list.exact.values_mut().chain([&mut list.patterns]) {
            group.sort_unstable_by(|a, b| (&a.namespace, &a.text).cmp(&(&b.namespace, &b.text)));
            group.dedup();
        }
        list
    }
}

impl EntryList {
    pub fn is_empty(&self) -> bool {
        self.exact.is_empty() && self.patterns.is_empty()
    }

    /// Every entry, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.exact.values().flatten().chain(&self.patterns)
    }

    /// Every entry, in the order of the texts.
    pub fn sorted(&self) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.iter().collect();
        entries.sort_unstable_by_key(|entry| &entry.text);
        entries
    }

    /// The entries and the exceptions that cover `skill`, with exact ones before patterns.
    pub fn about<'a>(&'a self, skill: SkillKey<'_>) -> impl Iterator<Item = &'a Entry> {
        let exact = self.exact.get(skill.name).into_iter().flatten();
        exact.chain(&self.patterns).filter(move |entry| entry.matches(skill))
    }

    /// The entries by which the list holds `skill`. An exception cancels all but its reference.
    pub fn matching<'a>(&'a self, skill: SkillKey<'_>) -> impl Iterator<Item = &'a Entry> {
        let is_excepted = LazyCell::new(move || self.about(skill).any(|entry| entry.is_exception));
        self.about(skill).filter(move |entry| !entry.is_exception && (entry.is_reference() || !*is_excepted))
    }

    pub fn holds(&self, skill: SkillKey<'_>) -> bool {
        self.matching(skill).next().is_some()
    }

    /// The names that the two lists may treat differently, or `None` if any name may be.
    pub(super) fn names_differing_from<'a>(&'a self, other: &'a Self) -> Option<Vec<&'a str>> {
        let names = self.exact.keys().chain(other.exact.keys());
        let differing = names.filter(|name| self.exact.get(*name) != other.exact.get(*name));
        (self.patterns == other.patterns).then(|| differing.map(String::as_str).collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_entry_covers_the_namespaces_that_its_spelling_says() {
        let skills = [None, Some("api"), Some("web")].map(|namespace| SkillKey { namespace, name: "pdf" });
        let covered = |entry: &str| skills.map(|skill| Entry::new(entry).matches(skill));
        for (entries, expected) in [
            ([" PDF ", "*", "p*"], [true, true, true]),
            (["/pdf", "/*", "/*f"], [true, false, false]),
            (["api:pdf", "/api:pdf", "api:*"], [false, true, false]),
            (["*:pdf", "*:*", "/*:p*f"], [false, true, true]),
            (["pd", "api*", "pdf*f"], [false, false, false]),
        ] {
            entries.iter().for_each(|entry| assert_eq!(covered(entry), expected, "{entry}"));
        }
    }

    #[test]
    fn an_exception_cancels_names_and_patterns_but_no_reference() {
        let holds = |entries: &[&str]| {
            let list: EntryList = entries.iter().collect();
            ["pdf", "ship"].map(|name| list.holds(SkillKey { namespace: Some("api"), name }))
        };
        assert_eq!(holds(&["api:*", "pdf", "! /API:pdf"]), [false, true]);
        assert_eq!(holds(&["*", "!api:*", "api:pdf"]), [true, false]);
        assert_eq!(holds(&["!ship"]), [false, false]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_star_matches_as_it_does_in_a_glob(pattern in "([ab]|\\*[ab]){0,4}\\*?", text in "[ab]{0,6}") {
            let glob = globset::Glob::new(&pattern).unwrap().compile_matcher();
            prop_assert_eq!(matches_pattern(&pattern, &text), glob.is_match(&text));
        }
    }
}
