//! How what an agent has differs from its share. This is all that a planner knows of the catalog.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::protocol::Gap;

/// A skill, with what is needed to write a copy of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Skill {
    /// The alias of its root, or the name of its extension.
    pub namespace: Option<String>,
    pub name: String,
    pub description: Arc<str>,
    /// The real skill file.
    pub file: Arc<Path>,
    /// A hash of the file's bytes.
    pub digest: u128,
    /// The folder of its other files, if they may be served.
    pub folder: Option<Arc<Path>>,
    /// The folder of its extension.
    pub plugin_root: Option<PathBuf>,
    pub workspace: Arc<Path>,
    pub model_invocable: bool,
    pub user_invocable: bool,
}

impl Skill {
    /// `name` or `namespace:name`.
    pub fn qualified_name(&self) -> String {
        match &self.namespace {
            Some(namespace) => [namespace, ":", &self.name].concat(),
            None => self.name.clone(),
        }
    }

    /// A file name that no other skill has, and that every system allows.
    pub fn folder_name(&self) -> String {
        match &self.namespace {
            Some(namespace) => [&self.name, "@", namespace].concat(),
            None => self.name.clone(),
        }
    }

    /// A gap about this skill that the user cannot close.
    pub fn gap(&self, detail: impl Into<String>) -> Gap {
        Gap { reference: Some(format!("/{}", self.qualified_name())), ..Gap::imposed(detail) }
    }
}

/// One of the agent's installed plugins.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plugin {
    pub name: String,
    /// What the agent's settings call it, such as `kit@market`.
    pub key: String,
    pub folder: PathBuf,
}

/// A skill that the agent offers without skillcar's help.
#[derive(Debug, Clone)]
pub struct NativeSkill {
    /// What the agent calls it.
    pub name: String,
    /// The path by which the agent reaches its file.
    pub path: Arc<Path>,
    pub description: Arc<str>,
    pub plugin: Option<Arc<Plugin>>,
    /// Whether the agent tells its model of it.
    pub is_listed: bool,
}

/// A native skill that the share allows less than the agent does.
#[derive(Debug, Clone)]
pub struct Restricted {
    pub native: NativeSkill,
    /// The agent's own file, under the catalog's name for it.
    pub skill: Skill,
    pub to: Restriction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Restriction {
    Off,
    UserOnly,
}

#[derive(Debug, Default)]
pub struct Difference {
    /// The native skills that stay as they are.
    pub kept: Vec<NativeSkill>,
    pub restricted: Vec<Restricted>,
    /// The skills of the share that the agent lacks.
    pub missing: Vec<Skill>,
    /// Every plugin that the agent has on, with or without skills.
    pub plugins: Vec<Arc<Plugin>>,
}

impl Difference {
    /// Adds the agent's own skills that `other`, which was worked out in a subfolder, has and this lacks.
    pub fn add_native_skills(&mut self, other: Self) {
        let natives = self.kept.iter().chain(self.restricted.iter().map(|it| &it.native));
        let known: HashSet<_> = natives.map(|native| native.path.clone()).collect();
        self.kept.extend(other.kept.into_iter().filter(|native| !known.contains(&native.path)));
        self.restricted.extend(other.restricted.into_iter().filter(|it| !known.contains(&it.native.path)));
    }

    pub fn restricted_names(&self) -> BTreeSet<&str> {
        self.restricted.iter().map(|it| it.native.name.as_str()).collect()
    }

    /// The skills that are for the user alone. Of two with one name, the first counts.
    pub fn user_only(&self) -> impl Iterator<Item = &Restricted> {
        let user_only = self.restricted.iter().rev().filter(|it| it.to == Restriction::UserOnly);
        user_only.map(|it| (&it.native.name, it)).collect::<BTreeMap<_, _>>().into_values()
    }
}
