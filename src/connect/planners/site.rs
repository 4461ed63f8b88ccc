//! Where a plan goes, and the parts that several agents' plans share.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::connect::difference::{NativeSkill, Skill};
use crate::connect::entries::Entry;
use crate::connect::formats::Format;
use crate::connect::launcher::Launcher;
use crate::connect::plan::{Content, FolderCopy, Source};
use crate::connect::render::{Form, Text};
use crate::discovery::SKILL_FILE;
use crate::model::agent::AgentId;

/// The Claude Code plugin that holds skills without a namespace. Claude Code also takes their bare names.
pub const BARE_PLUGIN: &str = "skillcar";

/// What `agent` calls a skill that it was given.
pub fn name_of_added(agent: AgentId, namespace: Option<&str>, name: &str) -> String {
    match (agent, namespace) {
        (AgentId::Claude, None) => [BARE_PLUGIN, ":", name].concat(),
        (AgentId::Gemini, Some(namespace)) => [namespace, "-", name].concat(),
        (_, Some(namespace)) => [namespace, ":", name].concat(),
        (_, None) => name.to_owned(),
    }
}

/// The questions that a planner may ask about files.
pub trait Files {
    /// What a config file holds without skillcar's entries. It is null if absent or unreadable.
    fn document(&self, path: &Path, format: Format) -> Value;
    /// Whether a folder is within the limits for a copy.
    fn can_copy(&self, source: &Source) -> bool;
    /// The skills directly in a folder that is no part of the catalog.
    fn skills_in(&self, folder: &Path) -> Vec<NativeSkill>;
    /// The agent's skills that the catalog does not know. This scans its folders again.
    fn unknown_skills(&self) -> Vec<NativeSkill>;
}

/// Where one agent's plan goes.
pub struct Site<'a> {
    pub agent: AgentId,
    pub workspace: &'a Path,
    /// This is present if the workspace is a linked git worktree.
    pub main_checkout: Option<&'a Path>,
    /// A name that no other workspace has, such as `skillcar-0123456789abcdef`.
    pub connection_name: &'a str,
    /// The folder in skillcar's state that belongs to this workspace.
    pub connection_folder: &'a Path,
    /// The agent's folder in the user's home.
    pub config_folder: PathBuf,
    pub launcher: &'a Launcher,
    pub files: &'a dyn Files,
}

impl Site<'_> {
    /// The folder for what this agent can read from outside the workspace.
    pub(super) fn own_folder(&self) -> PathBuf {
        self.connection_folder.join(self.agent.to_string())
    }

    /// `relative` is separated by `/` on every system.
    pub(super) fn in_workspace(&self, relative: &str) -> PathBuf {
        self.workspace.join(relative).components().collect()
    }

    pub(super) fn hook_arguments(&self, event: &str) -> Vec<String> {
        vec![
            "hook".into(),
            event.into(),
            self.agent.to_string(),
            self.connection_folder.display().to_string(),
        ]
    }

    /// A hook that the agent starts without a shell.
    pub(super) fn direct_hook(&self, event: &str) -> Value {
        let program = self.launcher.program.to_string_lossy();
        json!({"type": "command", "command": program, "args": self.hook_arguments(event)})
    }

    pub(super) fn shell_hook(&self, event: &str) -> Value {
        json!({"type": "command", "command": self.launcher.shell_command(&self.hook_arguments(event))})
    }

    /// A module that runs this agent's adapter in this workspace.
    pub(super) fn adapter(&self) -> Content {
        let options = json!({
            "workspace": self.workspace.to_string_lossy(),
            "command": self.launcher.program.to_string_lossy(),
            "env": self.launcher.variables,
        });
        let adapters = include_str!("../../../hosts/adapters.js");
        Content::File(Text::Literal(format!(
            "{adapters}export default skillcar.{}({options});\n",
            self.agent
        )))
    }
}

/// The entry that runs `hook` at `event`. Four agents share this layout.
pub fn hook_entry(event: &str, hook: Value) -> Entry {
    Entry::items(&["hooks", event], [json!({"hooks": [hook]})])
}

/// The same for an event about a tool, where `hook` runs only for the tool of this name.
pub fn tool_hook_entry(event: &str, tool: &str, hook: Value) -> Entry {
    Entry::items(&["hooks", event], [json!({"matcher": format!("^{tool}$"), "hooks": [hook]})])
}

/// A copy of a skill's folder, in which the skill has `name`.
pub fn skill_copy(skill: &Skill, name: String) -> FolderCopy {
    FolderCopy {
        source: skill.folder.as_deref().map(|folder| Source::Skill(folder.to_owned())),
        rewritten: vec![(SKILL_FILE.into(), Text::Derived(skill.clone(), Form::Copy { name }))],
    }
}

/// The file of the custom command `/name`, where each `:` in the name is a folder.
pub fn command_file(commands_folder: PathBuf, name: &str, extension: &str) -> PathBuf {
    name.split(':').fold(commands_folder, |path, part| path.join(part)).with_added_extension(extension)
}
