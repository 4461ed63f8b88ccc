//! A skill as clients see it, and the reasons why one cannot be used.

use std::sync::Arc;

use super::agent::AgentId;
use super::decision::Scope;
use super::{wire, words};

words! { "snake_case":
    pub enum SourceKind { Project, User, Root, Extension }

    /// Who asks for a skill: the person, or the model on its own.
    pub enum Caller { User, Model }

    pub enum Reason {
        NotFound,
        InvalidSkill,
        Shadowed,
        Reserved,
        Hard,
        Default,
        Profile,
        InactiveExtension,
        Untrusted,
        WorkspaceMissing,
        SettingsUnreadable,
        RootOff,
        RootsOff,
        RootUnavailable,
        Agent,
        NotUserInvocable,
        NotModelInvocable,
        PathGated,
        Stale,
    }
}

wire! {
    pub struct SkillSource {
        pub kind: SourceKind,
        /// The id of the root or extension.
        pub id: Option<Arc<str>>,
    }

    pub struct Skill {
        pub id: String,
        pub reference: String,
        pub name: String,
        pub description: Arc<str>,
        pub path: String,
        pub source: SkillSource,
        pub user_invocable: bool,
        pub model_invocable: bool,
        pub enabled: bool,
        pub disabled_reason: Option<Reason>,
        pub locked_scope: Option<Scope>,
        /// The path of the skill that holds this name.
        pub shadowed_by: Option<String>,
        pub argument_hint: Option<String>,
        pub paths: Option<Vec<String>>,
        /// True while the host keeps this name for a command of its own.
        pub reserved: Option<bool>,
        /// True while `paths` hides the skill from the model.
        pub path_gated: Option<bool>,
        pub when_to_use: Option<String>,
        /// The folder against which the skill's relative paths are meant.
        #[serde(default)]
        pub base_dir: String,
        /// The present agents that have the skill.
        #[serde(default)]
        pub agents: Vec<AgentId>,
        /// What the agent in question calls the skill.
        pub agent_name: Option<String>,
        /// About what its line in a listing costs a model.
        #[serde(default)]
        pub tokens: usize,
    }
}

/// What one session makes of a skill. Whether a caller may use the skill follows from this alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Status {
    pub is_shadowed: bool,
    pub disabled_reason: Option<Reason>,
    pub locked_scope: Option<Scope>,
    pub user_invocable: bool,
    pub model_invocable: bool,
    pub is_reserved: bool,
    pub is_path_gated: bool,
}

impl Status {
    /// Whether the skill is in the default list.
    pub fn is_listed(self) -> bool {
        self.disabled_reason.is_none() && !self.is_shadowed
    }

    /// The first reason why `caller` may not use the skill. Every front asks here.
    pub fn refusal(self, caller: Caller) -> Option<Reason> {
        if self.is_shadowed {
            return Some(Reason::Shadowed);
        }
        self.disabled_reason.or(match caller {
            Caller::User if self.is_reserved => Some(Reason::Reserved),
            Caller::User if !self.user_invocable => Some(Reason::NotUserInvocable),
            Caller::Model if !self.model_invocable => Some(Reason::NotModelInvocable),
            Caller::Model if self.is_path_gated => Some(Reason::PathGated),
            Caller::User | Caller::Model => None,
        })
    }
}

impl Skill {
    /// What the skill adds to each of the model's requests, which is nothing if the model is not told of it.
    pub fn listed_tokens(&self) -> usize {
        if self.refusal(Caller::Model).is_none() { self.tokens } else { 0 }
    }

    /// Whether the skill is in the default list.
    pub fn is_listed(&self) -> bool {
        self.status().is_listed()
    }

    /// The first reason why `caller` may not use this skill.
    pub fn refusal(&self, caller: Caller) -> Option<Reason> {
        self.status().refusal(caller)
    }

    fn status(&self) -> Status {
        Status {
            is_shadowed: self.shadowed_by.is_some(),
            disabled_reason: self.disabled_reason,
            locked_scope: self.locked_scope,
            user_invocable: self.user_invocable,
            model_invocable: self.model_invocable,
            is_reserved: self.reserved.is_some(),
            is_path_gated: self.path_gated.is_some(),
        }
    }
}

/// How a skill is typed: `/name` or `/namespace:name`.
pub fn reference(namespace: Option<&str>, name: &str) -> String {
    match namespace {
        Some(namespace) => ["/", namespace, ":", name].concat(),
        None => ["/", name].concat(),
    }
}

/// The namespace and name of a reference, with or without its slash.
pub fn split_reference(reference: &str) -> (Option<&str>, &str) {
    let reference = reference.trim();
    let qualified = reference.strip_prefix('/').unwrap_or(reference);
    qualified.split_once(':').map_or((None, qualified), |(namespace, name)| (Some(namespace), name))
}
