//! GitHub Copilot CLI. This follows its documentation, and no test runs it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::agent::Agent;
use super::context::{Context, Install, SettingsFile};
use super::environment::join;
use super::setup::{Layout, Owner};
use super::switch::{Effect, Target};
use crate::model::agent::AgentId;
use crate::store::ManifestRules;

const HOME: &str = "COPILOT_HOME";
/// This variable holds folders with commas between them.
const SKILLS_DIRS: &str = "COPILOT_SKILLS_DIRS";
const LAYOUT: Layout = Layout::ONE_LEVEL;

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Copilot,
    name: "GitHub Copilot CLI",
    variables: &[HOME, SKILLS_DIRS],
    skill_folders: &[".github/skills", ".agents/skills", ".claude/skills"],
    command_folders: &[".claude/commands"],
    is_connected_in_subfolders: false,
    obeys_main_checkout: false,
    config_dir: |environment| environment.folder_or(HOME, ".copilot"),
    read,
    name_of: |skill| skill.command_name().or_else(|| skill.described_name()),
    tells_model: |skill| !skill.traits.header_hides,
    keeps_namesakes: false,
};

/// A settings file, or `config.json`, which held the settings before them and still lists the plugins.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    #[serde(alias = "disabled_skills")]
    disabled_skills: Vec<String>,
    #[serde(alias = "skill_directories")]
    skill_directories: Vec<String>,
    enabled_plugins: BTreeMap<String, bool>,
    #[serde(alias = "installed_plugins")]
    installed_plugins: Vec<Installed>,
}

#[derive(Deserialize)]
struct Installed {
    name: String,
    #[serde(default)]
    marketplace: String,
    enabled: Option<bool>,
    cache_path: Option<PathBuf>,
}

fn read(context: &mut Context<'_>) {
    let projects = context.up_to_origin();
    let in_repository = projects.last().into_iter().flat_map(|top| {
        [".github/copilot/settings.local.json", ".github/copilot/settings.json"].map(|file| join(top, file))
    });
    let user_files = [context.config("settings.json"), context.config("config.json")];
    let settings = context.settings::<Settings>(in_repository, user_files);

    context.add_project_folders(projects.clone(), AGENT.skill_folders, &Owner::Project, LAYOUT);
    context.add_folder(context.config("skills"), Owner::User, LAYOUT);
    context.add_folder(context.home(".agents/skills"), Owner::User, LAYOUT);
    add_plugins(context, &settings);
    let listed = context.environment.text(SKILLS_DIRS).unwrap_or_default();
    for folder in listed.split(',').map(str::trim).filter(|folder| !folder.is_empty()) {
        context.add_folder(context.environment.resolve(context.cwd, folder), Owner::User, LAYOUT);
    }
    for file in &settings {
        for folder in file.content.skill_directories.iter().filter(|_| !file.is_project) {
            context.add_named_folder(file, context.cwd, folder, LAYOUT);
        }
        let disabled = Target::Names(file.content.disabled_skills.iter().cloned().collect());
        context.add_switch(disabled, Effect::Off, &file.path);
    }
    context.add_project_folders(projects, AGENT.command_folders, &Owner::Project, Layout::COMMANDS);
}

fn add_plugins(context: &mut Context<'_>, settings: &[SettingsFile<Settings>]) {
    let unreadable = context.unreadable_file();
    for record in settings.iter().filter(|file| !file.is_project) {
        for Installed { name, marketplace, enabled, cache_path } in &record.content.installed_plugins {
            let key = if marketplace.is_empty() { name.clone() } else { format!("{name}@{marketplace}") };
            let usual = || context.config("installed-plugins").join(marketplace).join(name);
            let folder =
                cache_path.as_ref().map_or_else(usual, |it| context.environment.resolve(&usual(), it));
            let choice = match &unreadable {
                Some(file) => Some((false, file.as_path())),
                None => context.first_choice(settings, |it| it.enabled_plugins.get(&key).copied()),
            };
            let choice = choice.or(enabled.map(|enabled| (enabled, record.path.as_path())));
            context.add_plugin(
                Install::new(&key, folder).chosen(choice, true),
                ManifestRules::COPILOT,
                LAYOUT,
            );
        }
    }
}
