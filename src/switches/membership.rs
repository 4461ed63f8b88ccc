//! Puts skills into one list and takes them out of it, without changing what it says of any other.

use std::collections::{HashMap, HashSet};

use super::targets::Target;
use crate::catalog::Catalog;
use crate::model::decision::Scope;
use crate::model::entries::{Entry, EntryList, SkillKey};
use crate::model::rules::List;
use crate::settings::edit::ListEdit;

/// The skills whose place in one list must change.
#[derive(Default)]
pub struct Moves<'a> {
    /// The list must match these.
    pub joining: Vec<Target<'a>>,
    /// The list must not match these.
    pub leaving: Vec<Target<'a>>,
    /// The list must not name these by their references. A name or a pattern may still match them.
    pub unnamed: Vec<Target<'a>>,
}

/// The names and patterns that the user typed. An entry that one of them covers was meant as a whole.
pub struct Typed {
    texts: HashSet<String>,
    patterns: Vec<Entry>,
}

impl Typed {
    pub fn new<'a>(typed: impl Iterator<Item = &'a str>) -> Self {
        let (patterns, exact): (Vec<_>, Vec<_>) = typed.map(Entry::new).partition(Entry::is_pattern);
        Self { texts: exact.into_iter().map(|entry| entry.text).collect(), patterns }
    }

    fn covers(&self, entry: &Entry) -> bool {
        self.texts.contains(&entry.text) || self.patterns.iter().any(|pattern| pattern.covers(entry))
    }
}

/// One list of one scope, as it stands before the change.
pub struct Membership<'a> {
    catalog: &'a Catalog,
    scope: Scope,
    entries: &'a EntryList,
}

impl<'a> Membership<'a> {
    /// `None` if the scope does not apply or cannot be read.
    pub fn of(catalog: &'a Catalog, scope: Scope, list: List) -> Option<Self> {
        let entries = catalog.inputs.settings.layer(scope)?.lists.as_ref()?.get(list);
        Some(Self { catalog, scope, entries })
    }

    pub fn entries(&self) -> &'a EntryList {
        self.entries
    }

    pub fn edit(&self, moves: &Moves<'_>, typed: &Typed) -> ListEdit {
        let mut edit = ListEdit::default();
        for target in &moves.joining {
            self.join(*target, &mut edit);
        }
        for target in moves.leaving.iter().chain(&moves.unnamed) {
            let references = self.entries.matching(target.key()).filter(|entry| entry.is_reference());
            references.for_each(|entry| edit.remove(&entry.text));
        }
        self.leave_wide_entries(&moves.leaving, typed, &mut edit);
        edit
    }

    /// Dropping the skill's own exception is enough where a name or a pattern then matches it.
    fn join(&self, target: Target<'_>, edit: &mut ListEdit) {
        if self.entries.holds(target.key()) {
            return;
        }
        let (own, wide): (Vec<_>, Vec<_>) =
            self.entries.about(target.key()).partition(|it| it.is_reference());
        own.iter().for_each(|exception| edit.remove(&exception.text));
        if wide.is_empty() || wide.iter().any(|entry| entry.is_exception) {
            edit.add(&target.skill.reference());
        }
    }

    /// A name or a pattern goes if it holds nothing else. Otherwise it stays, with an exception.
    fn leave_wide_entries(&self, leaving: &[Target<'_>], typed: &Typed, edit: &mut ListEdit) {
        let keys: HashSet<_> = leaving.iter().map(|target| target.key()).collect();
        let mut goes = HashMap::new();
        for target in leaving {
            let mut needs_exception = false;
            for entry in self.entries.matching(target.key()).filter(|entry| !entry.is_reference()) {
                needs_exception |=
                    !*goes.entry(&entry.text).or_insert_with(|| self.may_go(entry, &keys, typed));
            }
            if needs_exception {
                edit.add(&format!("!{}", target.skill.reference()));
            }
        }
        goes.retain(|_, goes| *goes);
        goes.keys().for_each(|text| edit.remove(text));

        // An exception goes with the last entry to which it was one.
        for exception in self.entries.iter().filter(|entry| entry.is_exception && !goes.is_empty()) {
            let Some(key) = exception.skill() else { continue };
            let mut wide =
                self.entries.about(key).filter(|it| !it.is_exception && !it.is_reference()).peekable();
            if wide.peek().is_some() && wide.all(|entry| goes.contains_key(&entry.text)) {
                edit.remove(&exception.text);
            }
        }
    }

    fn may_go(&self, entry: &Entry, leaving: &HashSet<SkillKey<'_>>, typed: &Typed) -> bool {
        let namespaces = &self.catalog.namespaces;
        // It may hold skills that cannot be seen from here: later ones, or those of other workspaces
        // and of roots that are off.
        let reaches_further = entry.is_pattern()
            || self.scope == Scope::User
            || namespaces.iter().any(|it| it.closed.is_some());
        if reaches_further && !typed.covers(entry) {
            return false;
        }
        let needs_entry =
            |key: SkillKey<'_>| !leaving.contains(&key) && self.entries.matching(key).any(|it| it == entry);
        if entry.is_pattern() {
            let keys = self.catalog.skills().map(|skill| skill.own_name().inputs.key);
            return !keys.filter(|key| entry.matches(*key)).any(needs_entry);
        }
        let holders = namespaces.iter().filter(|it| self.catalog.find_in(it, entry.name()).file().is_some());
        !holders.map(|it| it.key_of(entry.name())).any(needs_entry)
    }
}
