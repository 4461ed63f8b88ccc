//! Codex.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::agent::Agent;
use super::context::{Context, Install, SettingsFile};
use super::environment::join;
use super::setup::{Layout, Owner};
use super::switch::{Effect, Target};
use crate::disk;
use crate::model::agent::AgentId;
use crate::store::{ManifestRules, inner_path};

const HOME: &str = "CODEX_HOME";
/// Where Codex puts the skills that it makes of a plugin's commands when it installs the plugin.
const MIGRATED_COMMANDS: &str = ".codex-plugin/migrated-command-skills";
const LAYOUT: Layout = Layout::UNLIMITED;

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Codex,
    name: "Codex",
    variables: &[HOME],
    skill_folders: &[".agents/skills", ".codex/skills"],
    command_folders: &[],
    is_connected_in_subfolders: true,
    obeys_main_checkout: false,
    config_dir: |environment| environment.folder_or(HOME, ".codex"),
    read,
    name_of: |skill| Some(skill.qualified(skill.described_name()?)),
    tells_model: |skill| !skill.traits.policy_file_hides,
    keeps_namesakes: true,
};

/// `config.toml`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    plugins: BTreeMap<String, PluginConfig>,
    projects: BTreeMap<PathBuf, Project>,
    skills: Skills,
}

#[derive(Deserialize)]
struct PluginConfig {
    enabled: Option<bool>,
}

#[derive(Deserialize)]
struct Project {
    trust_level: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Skills {
    config: Vec<SkillRule>,
    include_instructions: Option<bool>,
}

#[derive(Deserialize)]
struct SkillRule {
    name: Option<String>,
    path: Option<String>,
    enabled: bool,
}

fn read(context: &mut Context<'_>) {
    let system =
        context.environment.system_folder("/etc/codex", "/etc/codex", r"C:\ProgramData\OpenAI\Codex");
    let projects = context.up_to_origin();
    // Codex reads a project's skills without trust, but not its config.
    context.add_project_folders(projects.clone(), AGENT.skill_folders, &Owner::Project, LAYOUT);
    for folder in [context.home(".agents/skills"), context.config("skills"), system.join("skills")] {
        context.add_folder(folder, Owner::User, LAYOUT);
    }

    let user = context.settings::<Config>([], [context.config("config.toml")]);
    let is_trusted = |folder: &&Path| user.first().is_some_and(|user| trusts(&user.content, folder));
    context.set_trusted(is_trusted(&context.cwd));
    let project_files = projects.into_iter().filter(is_trusted).map(|it| join(it, ".codex/config.toml"));
    let mut configs = context.settings::<Config>(project_files, []);
    user.iter().for_each(|user| add_skill_rules(context, user));
    configs.extend(user);

    let listing = configs.iter().find_map(|it| Some((it.content.skills.include_instructions?, &it.path)));
    if let Some((false, file)) = listing {
        context.add_switch(Target::Every, Effect::UserOnly, file);
    }
    add_plugins(context, &configs);
}

fn trusts(user: &Config, folder: &Path) -> bool {
    let level = folder.ancestors().find_map(|folder| user.projects.get(folder)?.trust_level.as_deref());
    level == Some("trusted")
}

/// Only the user's file can switch a skill, and there a later rule beats an earlier one.
fn add_skill_rules(context: &mut Context<'_>, user: &SettingsFile<Config>) {
    for rules in user.content.skills.config.chunk_by(|a, b| a.enabled == b.enabled).rev() {
        let paths = rules.iter().filter(|rule| rule.name.is_none()).filter_map(|rule| rule.path.as_ref());
        let paths = paths.map(|path| context.environment.resolve(&context.config(""), path));
        let files = Target::RealFiles(paths.map(|path| disk::real_path(&path).unwrap_or(path)).collect());
        let names = rules.iter().filter(|rule| rule.path.is_none()).filter_map(|rule| rule.name.clone());
        for target in [files, Target::Names(names.collect())] {
            context.add_switch(target, Effect::of(rules[0].enabled), &user.path);
        }
    }
}

fn add_plugins(context: &mut Context<'_>, configs: &[SettingsFile<Config>]) {
    let unreadable = context.unreadable_file();
    let mut keys: Vec<_> = configs.iter().flat_map(|file| file.content.plugins.keys()).collect();
    keys.sort();
    keys.dedup();
    for key in keys {
        let Some(cached) =
            key.rsplit_once('@').and_then(|(name, market)| inner_path(&format!("{market}/{name}")))
        else {
            continue;
        };
        let versions = context.subfolders(&context.config("plugins/cache").join(cached));
        let Some((_, folder)) = versions.into_iter().max_by_key(|(version, _)| rank(version)) else {
            continue;
        };
        let choice = match &unreadable {
            Some(file) => Some((false, file.as_path())),
            None => context.first_choice(configs, |it| Some(it.plugins.get(key)?.enabled.unwrap_or(true))),
        };
        let install = Install {
            added_skills: Some(MIGRATED_COMMANDS),
            is_one_of_versions: true,
            ..Install::new(key, folder)
        };
        context.add_plugin(install.chosen(choice, false), ManifestRules::CODEX, LAYOUT);
    }
}

/// Codex keeps no record of the current version: `local` wins, and otherwise the highest.
fn rank(version: &str) -> (bool, Option<semver::Version>, String) {
    (version == "local", version.parse().ok(), version.to_owned())
}
