//! From a reference or an id to a skill, or to the reason why there is none.

use std::sync::Arc;

use super::{Catalog, ExtensionInput, Namespace, Owner, RootInput, SkillView};
use crate::discovery::{SkillFile, Source};
use crate::model::error::{Error, Result};
use crate::model::name;
use crate::model::root::Root;
use crate::model::skill::{self, Caller, Reason};
use crate::repository::describe_empty;
use crate::text::mentions::{self, Mention};

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Lookup<'a> {
    Skill(SkillView<'a>),
    /// A file that cannot be loaded holds the name.
    Broken(&'a Arc<SkillFile>, &'a Arc<Source>),
    /// The namespace gives no skills at all.
    Closed(&'a Namespace, Reason),
    /// Nothing has the name. This holds the namespace that was searched, if there is one.
    NotFound(Option<&'a Namespace>),
}

impl<'a> Lookup<'a> {
    /// The skill, if `caller` may use it.
    pub fn usable_by(self, caller: Caller) -> Result<SkillView<'a>, Reason> {
        match self {
            Self::Skill(skill) => skill.refusal(caller).map_or(Ok(skill), Err),
            Self::Broken(..) => Err(Reason::InvalidSkill),
            Self::Closed(_, reason) => Err(reason),
            Self::NotFound(_) => Err(Reason::NotFound),
        }
    }

    pub fn skill(self) -> Option<SkillView<'a>> {
        if let Self::Skill(skill) = self { Some(skill) } else { None }
    }

    /// The file that holds the name, and its source.
    pub fn file(self) -> Option<(&'a Arc<SkillFile>, &'a Arc<Source>)> {
        match self {
            Self::Skill(skill) => Some((skill.file, &skill.source.source)),
            Self::Broken(file, source) => Some((file, source)),
            Self::Closed(..) | Self::NotFound(_) => None,
        }
    }
}

impl Catalog {
    /// The namespace that has this label. `None` stands for that of bare names.
    pub fn namespace(&self, label: Option<&str>) -> Option<&Namespace> {
        let position = label.map_or(Some(&0), |label| self.by_label.get(name::key(label).as_ref()))?;
        Some(&self.namespaces[*position])
    }

    /// The roots, with the number of skills in each that was scanned.
    pub fn roots(&self) -> Vec<Root> {
        let counted = |(input, namespace): (&RootInput, &Namespace)| {
            let skill_count = input.source.as_ref().map(|_| self.skills_in(namespace).count());
            let empty = input.source.as_ref().filter(|_| skill_count == Some(0));
            let detail = empty.map(|it| describe_empty(it, &it.boundary)).or(input.root.detail.clone());
            Root { skill_count, detail, ..input.root.clone() }
        };
        self.inputs.roots.iter().zip(&self.namespaces[1..]).map(counted).collect()
    }

    /// The extension with this id or name, and its namespace.
    pub fn extension(&self, wanted: &str) -> Result<(&Namespace, &ExtensionInput)> {
        if let Some(problem) = &self.inputs.state_problem {
            return Err(Error::storage_unavailable(problem));
        }
        let mut extensions = self.namespaces.iter().filter_map(|namespace| match &namespace.owner {
            Owner::Extension(input) => Some((namespace, input.as_ref())),
            Owner::Workspace | Owner::Root(_) => None,
        });
        (extensions.clone().find(|(_, input)| input.extension.id == wanted))
            .or_else(|| extensions.find(|(_, input)| name::key(&input.extension.name) == name::key(wanted)))
            .ok_or_else(|| Error::unknown_extension(wanted))
    }

    pub fn find_in<'a>(&'a self, namespace: &'a Namespace, name: &str) -> Lookup<'a> {
        if let Some(reason) = namespace.closed {
            return Lookup::Closed(namespace, reason);
        }
        let Some(namesakes) = self.files_named(namespace, &name::key(name)) else {
            return Lookup::NotFound(Some(namespace));
        };
        let (source, file) = namesakes[0];
        let skill = self.skills_among(namespace, namesakes).next().filter(|_| file.header.is_some());
        skill.map_or(Lookup::Broken(file, &source.source), Lookup::Skill)
    }

    pub fn find_reference(&self, label: Option<&str>, name: &str) -> Lookup<'_> {
        let Some(holder) = self.namespace(label) else { return Lookup::NotFound(None) };
        match (self.find_in(holder, name), &holder.owner) {
            // An extension with the same name as this root may have the skill, which is then `shadowed`.
            (Lookup::NotFound(_), Owner::Root(_)) => (self.namespaces.iter())
                .filter(|it| it.taken_by.is_some() && it.label_key == holder.label_key)
                .find_map(|it| self.find_in(it, name).skill())
                .map_or(Lookup::NotFound(Some(holder)), Lookup::Skill),
            (lookup, _) => lookup,
        }
    }

    /// Looks up an id, or a reference with or without its slash.
    pub fn find(&self, wanted: &str) -> Lookup<'_> {
        let (label, name) = skill::split_reference(wanted);
        let by_id = self.split_id(wanted).map(|(namespace, name)| self.find_in(namespace, name));
        match (self.find_reference(label, name), by_id) {
            // An exact id wins over a bare name that differs in case or belongs to a broken file.
            (_, Some(by_id)) if by_id.skill().is_some_and(|skill| skill.id() == wanted) => by_id,
            (Lookup::NotFound(_), Some(by_id)) => by_id,
            (lookup, _) => lookup,
        }
    }

    /// Does as [`Self::find`], and also takes a name without a slash that only one skill has.
    pub fn find_to_load(&self, wanted: &str) -> Lookup<'_> {
        let lookup = self.find(wanted);
        if !matches!(lookup, Lookup::NotFound(_)) || !name::is_valid(wanted.trim()) {
            return lookup;
        }
        let mut holders =
            self.namespaces.iter().map(|it| self.find_in(it, wanted)).filter(|it| it.file().is_some());
        holders.next().filter(|_| holders.next().is_none()).unwrap_or(lookup)
    }

    /// The namespace and the name in the id of a root's or an extension's skill.
    pub fn split_id<'a>(&self, id: &'a str) -> Option<(&Namespace, &'a str)> {
        self.namespaces[1..].iter().find_map(|it| Some((it, id.strip_prefix(&it.id_prefix)?)))
    }

    /// The references in `text`, as resolution and the editor both see them.
    pub fn mentions<'a>(&self, text: &'a str) -> Vec<Mention<'a>> {
        mentions::mentions(text, |label, name| self.find_reference(label, name).file().is_some())
    }
}
