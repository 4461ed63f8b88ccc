//! From a reference or an id to a skill, or to the reason why there is none.

use std::sync::Arc;

use super::{Catalog, Namespace, Owner, Row, complete};
use crate::discovery::{SkillFile, Source};
use crate::model::error::{Error, Result};
use crate::model::name;
use crate::model::skill::{self, Caller, Reason, Skill};
use crate::text::mentions::{self, Mention};

const MAX_SUGGESTIONS: usize = 3;

#[derive(Clone, Copy)]
pub enum Lookup<'a> {
    Skill(&'a Namespace, &'a Row),
    /// A file that cannot be loaded holds the name.
    Broken(&'a Arc<SkillFile>, &'a Arc<Source>),
    /// The namespace gives no skills at all.
    Closed(&'a Namespace, Reason),
    /// With the namespace that was searched, if there is one.
    NotFound(Option<&'a Namespace>),
}

impl<'a> Lookup<'a> {
    /// The skill, if `caller` may use it.
    pub fn usable_by(self, caller: Caller) -> Result<(&'a Namespace, &'a Row), Reason> {
        match self {
            Self::Skill(namespace, row) => row.skill.refusal(caller).map_or(Ok((namespace, row)), Err),
            Self::Broken(..) => Err(Reason::InvalidSkill),
            Self::Closed(_, reason) => Err(reason),
            Self::NotFound(_) => Err(Reason::NotFound),
        }
    }

    pub fn skill(self) -> Option<&'a Skill> {
        if let Self::Skill(_, row) = self { Some(&row.skill) } else { None }
    }

    /// The file that holds the name, and its source.
    pub fn file(self) -> Option<(&'a Arc<SkillFile>, &'a Arc<Source>)> {
        match self {
            Self::Skill(namespace, row) => Some((&row.found, namespace.source_of(row))),
            Self::Broken(found, source) => Some((found, source)),
            Self::Closed(..) | Self::NotFound(_) => None,
        }
    }
}

impl Namespace {
    pub fn find(&self, name: &str) -> Lookup<'_> {
        let key = name::key(name);
        if let Some(reason) = self.closed() {
            Lookup::Closed(self, reason)
        } else if let Some((found, source)) = self.broken(&key) {
            Lookup::Broken(found, source)
        } else {
            self.namesakes(&key).first().map_or(Lookup::NotFound(Some(self)), |row| Lookup::Skill(self, row))
        }
    }
}

impl Catalog {
    /// `None` is the namespace of bare names.
    pub fn namespace(&self, label: Option<&str>) -> Option<&Namespace> {
        let position = label.map_or(Some(&0), |label| self.by_label.get(name::key(label).as_ref()))?;
        Some(&self.namespaces[*position])
    }

    /// The namespace of the extension with this id or name.
    pub fn extension(&self, wanted: &str) -> Result<(&Namespace, &super::ExtensionInput)> {
        if let Some(problem) = &self.inputs.state_problem {
            return Err(Error::storage_unavailable(problem));
        }
        let mut extensions = self.namespaces.iter().filter_map(|namespace| match namespace.owner() {
            Owner::Extension(input) => Some((namespace.as_ref(), input.as_ref())),
            Owner::Workspace | Owner::Root(_) => None,
        });
        (extensions.clone().find(|(_, input)| input.extension.id == wanted))
            .or_else(|| extensions.find(|(_, input)| name::key(&input.extension.name) == name::key(wanted)))
            .ok_or_else(|| Error::unknown_extension(wanted))
    }

    pub fn find_reference(&self, label: Option<&str>, name: &str) -> Lookup<'_> {
        let Some(holder) = self.namespace(label) else { return Lookup::NotFound(None) };
        match (holder.find(name), holder.owner()) {
            // An extension whose name this root holds may have the skill, which is then `shadowed`.
            (Lookup::NotFound(_), Owner::Root(_)) => (self.namespaces.iter())
                .filter(|it| it.plan.taken_by.is_some() && it.label().map(name::key) == label.map(name::key))
                .map(|it| it.find(name))
                .find(|lookup| lookup.skill().is_some())
                .unwrap_or(Lookup::NotFound(Some(holder))),
            (lookup, _) => lookup,
        }
    }

    /// By an id, or by a reference with or without its slash.
    pub fn find(&self, wanted: &str) -> Lookup<'_> {
        let (label, name) = skill::split_reference(wanted);
        let by_id = self.split_id(wanted).map(|(it, name)| it.find(name));
        match (self.find_reference(label, name), by_id) {
            // A bare name in another letter case, or a broken file's, has not taken the id.
            (_, Some(by_id)) if by_id.skill().is_some_and(|skill| skill.id == wanted) => by_id,
            (Lookup::NotFound(_), Some(by_id)) => by_id,
            (found, _) => found,
        }
    }

    /// The namespace and name in the id of a root's or an extension's skill.
    pub fn split_id<'a>(&self, id: &'a str) -> Option<(&Namespace, &'a str)> {
        self.namespaces[1..].iter().find_map(|it| Some((it.as_ref(), id.strip_prefix(&it.plan.id_prefix)?)))
    }

    /// The references in `text`, as resolution and the editor both see them.
    pub fn mentions<'a>(&self, text: &'a str) -> Vec<Mention<'a>> {
        mentions::mentions(text, |label, name| self.find_reference(label, name).file().is_some())
    }

    /// References that the user may have meant, nearest first.
    pub fn suggestions(&self, label: Option<&str>, name: &str) -> Vec<String> {
        let (key, letters) = (name::key(name), complete::letters(name));
        let tolerance = if key.chars().count() < 6 { 1 } else { 2 };
        let home = self.namespace(label);
        let mut near = Vec::new();
        for namespace in &self.namespaces {
            let is_home = home.is_some_and(|home| std::ptr::eq(home, namespace.as_ref()));
            // Past a known namespace, only the very same name elsewhere is worth offering.
            let rows = if is_home || label.is_none() || home.is_none() {
                &namespace.rows[..]
            } else {
                namespace.namesakes(&key)
            };
            let candidates = rows.iter().filter(|row| {
                (letters & !row.letters).count_ones() as usize <= tolerance
                    && row.found.key.len().abs_diff(key.len()) <= tolerance
                    && row.skill.refusal(Caller::User).is_none()
            });
            let measured = candidates
                .map(|row| (strsim::osa_distance(&key, &row.found.key), !is_home, &row.skill.reference));
            near.extend(measured.filter(|(distance, ..)| *distance <= tolerance));
        }
        near.sort_unstable();
        near.into_iter().take(MAX_SUGGESTIONS).map(|(.., reference)| reference.clone()).collect()
    }
}
