//! Cursor. This follows its documentation, and no test runs it.
//!
//! Cursor keeps its switches and its record of plugins in no file that is documented.

use std::path::PathBuf;

use super::agent::Agent;
use super::context::{Context, Install};
use super::setup::{Layout, Owner};
use crate::model::agent::AgentId;
use crate::store::ManifestRules;

const LAYOUT: Layout = Layout::GROUPS;
/// Cursor also takes a plugin that was written for Claude Code.
const RULES: ManifestRules = ManifestRules {
    files: &[".cursor-plugin/plugin.json", ".claude-plugin/plugin.json"],
    ..ManifestRules::CURSOR
};

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Cursor,
    name: "Cursor",
    variables: &[],
    skill_folders: &[".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"],
    command_folders: &[],
    is_connected_in_subfolders: false,
    obeys_main_checkout: false,
    config_dir: |environment| environment.home.join(".cursor"),
    read,
    name_of: |skill| skill.command_name().or_else(|| skill.described_name()),
    tells_model: |skill| !skill.traits.header_hides && skill.command_path.is_none(),
    keeps_namesakes: false,
};

fn read(context: &mut Context<'_>) {
    context.add_project_folders(context.up_to_origin(), AGENT.skill_folders, &Owner::Project, LAYOUT);
    for folder in AGENT.skill_folders {
        context.add_folder(context.home(folder), Owner::User, LAYOUT);
    }
    for (name, folder) in context.subfolders(&context.config("plugins/local")) {
        context.add_plugin(Install::new(&name, folder), RULES, LAYOUT);
    }
    for (publisher, plugins) in context.subfolders(&context.config("plugins/cache")) {
        for (name, versions) in context.subfolders(&plugins) {
            if let Some(folder) = newest(context.subfolders(&versions)) {
                let install = Install::new(&format!("{name}@{publisher}"), folder);
                context.add_plugin(Install { is_one_of_versions: true, ..install }, RULES, LAYOUT);
            }
        }
    }
}

/// Versions are commit hashes, so only their times tell which is current.
fn newest(versions: Vec<(String, PathBuf)>) -> Option<PathBuf> {
    let folders = versions.into_iter().map(|(_, folder)| folder);
    folders.max_by_key(|folder| folder.metadata().and_then(|metadata| metadata.modified()).ok())
}
