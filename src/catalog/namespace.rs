//! The skills that compete for names: the bare ones, one root's, or one extension's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::inputs::ExtensionInput;
use crate::discovery::{Scan, Source};
use crate::model::entries::SkillKey;
use crate::model::root::Root;
use crate::model::rules::Rules;
use crate::model::skill::{Reason, SkillSource};

/// Whose skills a namespace holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Owner {
    /// The project's and the user's skills have bare names.
    Workspace,
    Root(Root),
    Extension(Arc<ExtensionInput>),
}

impl Owner {
    /// The folder of a root or an extension.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Workspace => None,
            Self::Root(root) => root.path.as_deref().map(Path::new),
            Self::Extension(input) => Some(Path::new(&input.extension.path)),
        }
    }
}

/// One source of a namespace, with its scan.
#[derive(Debug)]
pub struct ScannedSource {
    /// How clients see the source.
    pub label: SkillSource,
    pub source: Arc<Source>,
    pub scan: Arc<Scan>,
    /// The folder to which its skills' `paths` are relative.
    pub(super) glob_base: PathBuf,
    /// The real folders whose skills it does not give.
    pub(super) withheld: Vec<PathBuf>,
}

/// A set of skills whose names must differ, and the rules that apply to them.
#[derive(Debug)]
pub struct Namespace {
    pub owner: Owner,
    /// What stands before the colon in a reference.
    pub label: Option<String>,
    /// The label in the form of `name::key`.
    pub label_key: Option<String>,
    /// Why the namespace gives no skills at all.
    pub closed: Option<Reason>,
    /// The sources, in order of precedence.
    pub sources: Vec<ScannedSource>,
    pub rules: Rules,
    pub(super) id_prefix: String,
    /// The path of the root that has this extension's name as its aliasId.
    pub(super) taken_by: Option<String>,
    /// The names of bare skills that are also ids in this namespace.
    pub(super) taken_ids: Vec<String>,
}

impl Namespace {
    /// What entries are matched against for the skill that has the key `name` here.
    pub fn key_of<'a>(&'a self, name: &'a str) -> SkillKey<'a> {
        SkillKey { namespace: self.label_key.as_deref(), name }
    }

    /// Says that a root holds this extension's name, if one does.
    pub fn describe_clash(&self) -> Option<String> {
        let root = self.taken_by.as_ref()?;
        Some(format!("the root {root} has this extension's name as its aliasId; change the aliasId"))
    }
}
