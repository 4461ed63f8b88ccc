//! opencode. Its plugins are code, so it has no plugins of skills.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::agent::Agent;
use super::context::{Context, SettingsFile};
use super::setup::{Layout, Owner};
use super::switch::{Effect, Pattern, Target};
use crate::model::agent::AgentId;

const XDG_CONFIG: &str = "XDG_CONFIG_HOME";
/// This variable adds a config folder to the usual one.
const CONFIG_DIR: &str = "OPENCODE_CONFIG_DIR";
const CONFIG_FILE: &str = "OPENCODE_CONFIG";
const NO_EXTERNAL_SKILLS: &str = "OPENCODE_DISABLE_EXTERNAL_SKILLS";
const NO_CLAUDE: &str = "OPENCODE_DISABLE_CLAUDE_CODE";
const NO_CLAUDE_SKILLS: &str = "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS";
const LAYOUT: Layout = Layout::UNLIMITED;
const EXTERNAL_LAYOUT: Layout = Layout { dot_folders: true, ..LAYOUT };

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Opencode,
    name: "opencode",
    variables: &[XDG_CONFIG, CONFIG_DIR, CONFIG_FILE, NO_EXTERNAL_SKILLS, NO_CLAUDE, NO_CLAUDE_SKILLS],
    skill_folders: &[".opencode/skills", ".opencode/skill"],
    command_folders: &[],
    is_connected_in_subfolders: true,
    obeys_main_checkout: false,
    config_dir: |environment| environment.folder_or(XDG_CONFIG, ".config").join("opencode"),
    read,
    name_of: |skill| skill.traits.declares_name.then_some(skill.header.name.as_str().into()),
    tells_model: |skill| skill.traits.declares_description,
    keeps_namesakes: false,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    /// This is `{paths: [...]}`, or the list itself.
    skills: Value,
    /// This is one action for everything, or an object with one for each tool.
    permission: Value,
}

/// opencode reads namesakes at the same time, and keeps the one that it finishes last. That is nearly
/// always the one that it starts last, so the folders stand here in the reverse of its order.
fn read(context: &mut Context<'_>) {
    let environment = context.environment;
    let projects = context.up_to_origin();
    let from_top = || projects.iter().rev().copied();
    let added: Vec<_> =
        environment.folder(CONFIG_DIR).into_iter().chain([context.home(".opencode")]).collect();

    let mut configs = context.settings::<Config>([], added.iter().flat_map(|folder| config_files(folder)));
    let in_projects = (from_top().map(|project| project.join(".opencode")))
        .chain(projects.iter().map(|project| project.to_path_buf()))
        .flat_map(|folder| config_files(&folder));
    let global = environment.folder(CONFIG_FILE).into_iter().chain(config_files(&context.config("")));
    configs.extend(context.settings(in_projects, global));

    if let Some((file, paths)) = configs.iter().find_map(|file| Some((file, skill_paths(&file.content)?))) {
        for path in paths.iter().rev().filter_map(Value::as_str).filter(|path| !path.contains("://")) {
            context.add_named_folder(file, context.cwd, path, LAYOUT);
        }
    }
    added.iter().for_each(|folder| add_user_folders(context, folder));
    context.add_project_folders(from_top(), AGENT.skill_folders, &Owner::Project, LAYOUT);
    add_user_folders(context, &context.config(""));

    let external: &[&str] = if environment.is_true(NO_EXTERNAL_SKILLS) {
        &[]
    } else if environment.is_true(NO_CLAUDE) || environment.is_true(NO_CLAUDE_SKILLS) {
        &[".agents/skills"]
    } else {
        &[".agents/skills", ".claude/skills"]
    };
    context.add_project_folders(from_top(), external, &Owner::Project, EXTERNAL_LAYOUT);
    for folder in external {
        context.add_folder(context.home(folder), Owner::User, EXTERNAL_LAYOUT);
    }
    configs.iter().for_each(|file| add_permissions(context, file));
}

fn config_files(folder: &Path) -> [PathBuf; 2] {
    [folder.join("opencode.jsonc"), folder.join("opencode.json")]
}

fn skill_paths(config: &Config) -> Option<&Vec<Value>> {
    config.skills.as_array().or(config.skills["paths"].as_array())
}

fn add_user_folders(context: &mut Context<'_>, config_dir: &Path) {
    for name in ["skills", "skill"] {
        context.add_folder(config_dir.join(name), Owner::User, LAYOUT);
    }
}

/// The last permission that matches a skill decides.
fn add_permissions(context: &mut Context<'_>, file: &SettingsFile<Config>) {
    let for_skills: Vec<_> = match &file.content.permission {
        Value::Object(tools) => {
            tools.iter().filter(|(tool, _)| *tool == "skill" || *tool == "*").map(|(_, it)| it).collect()
        }
        action => vec![action],
    };
    for permission in for_skills.into_iter().rev() {
        let rules: Vec<_> = match permission {
            Value::Object(patterns) => {
                patterns.iter().map(|(name, action)| (name.as_str(), action)).collect()
            }
            Value::String(_) => vec![("*", permission)],
            _ => Vec::new(),
        };
        for (name, action) in rules.into_iter().rev() {
            let pattern = Some(name).filter(|name| name.contains(['*', '?'])).and_then(Pattern::new);
            let target = pattern.map_or_else(|| Target::Names([name.to_owned()].into()), Target::NamePattern);
            context.add_switch(target, Effect::of(action != "deny"), &file.path);
        }
    }
}
