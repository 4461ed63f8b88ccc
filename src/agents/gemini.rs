//! Gemini CLI.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::agent::Agent;
use super::context::{Context, Install, SettingsFile};
use super::setup::{Layout, Owner};
use super::switch::{Effect, Target};
use crate::disk;
use crate::model::agent::AgentId;
use crate::store::ManifestRules;
use crate::store::qwen_store::{InstallNote, PathRule};

/// This variable replaces the home folder, not `~/.gemini`.
const HOME: &str = "GEMINI_CLI_HOME";
const TRUST_WORKSPACE: &str = "GEMINI_CLI_TRUST_WORKSPACE";
const INSTALL_NOTE: &str = ".gemini-extension-install.json";
const LAYOUT: Layout = Layout::ONE_LEVEL;

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Gemini,
    name: "Gemini CLI",
    variables: &[HOME, TRUST_WORKSPACE],
    skill_folders: &[".agents/skills", ".gemini/skills"],
    command_folders: &[],
    is_connected_in_subfolders: false,
    obeys_main_checkout: false,
    config_dir: |environment| environment.folder_or(HOME, "").join(".gemini"),
    read,
    name_of: |skill| skill.declared_name(),
    tells_model: |_| true,
    keeps_namesakes: false,
};

/// `settings.json`. Qwen Code's differs only in its `skills`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Settings<S: Default> {
    pub skills: S,
    security: Security,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Skills {
    enabled: Option<bool>,
    disabled: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Security {
    folder_trust: FolderTrust,
}

#[derive(Default, Deserialize)]
struct FolderTrust {
    enabled: Option<bool>,
}

/// A row of `extension-enablement.json`.
#[derive(Deserialize)]
struct Enablement {
    #[serde(default)]
    overrides: Vec<PathRule>,
}

fn read(context: &mut Context<'_>) {
    let system = context.environment.system_folder(
        "/etc/gemini-cli",
        "/Library/Application Support/GeminiCli",
        r"C:\ProgramData\gemini-cli",
    );
    let answer = context.environment.text(TRUST_WORKSPACE).and_then(|answer| answer.parse().ok());
    let (settings, project) = read_settings::<Skills>(context, &system, ".gemini", |context, asks| {
        answer.unwrap_or_else(|| asks == Some(false) || is_trusted_folder(context))
    });

    context.add_project_folders(context.cwd_as_project(), AGENT.skill_folders, &project, LAYOUT);
    for folder in AGENT.skill_folders {
        context.add_folder(context.config(&format!("../{folder}")), Owner::User, LAYOUT);
    }
    add_extension_folders(context, ManifestRules::GEMINI, LAYOUT, INSTALL_NOTE, &[]);

    let all = settings.iter().find_map(|file| Some((file.content.skills.enabled?, &file.path)));
    if let Some((false, file)) = all {
        context.add_switch(Target::Every, Effect::Off, file);
    }
    for file in &settings {
        context.add_switch(Target::in_any_case(&file.content.skills.disabled), Effect::Off, &file.path);
    }
}

/// Reads the system's and the user's settings, and puts those in the cwd's `folder` first if the agent
/// `trusts` it, given `security.folderTrust.enabled`. Also returns the owner of the project's folders.
pub(super) fn read_settings<S: Default + DeserializeOwned>(
    context: &mut Context<'_>,
    system: &Path,
    folder: &str,
    trusts: impl FnOnce(&mut Context<'_>, Option<bool>) -> bool,
) -> (Vec<SettingsFile<Settings<S>>>, Owner) {
    let shared =
        context.settings::<Settings<S>>([], [system.join("settings.json"), context.config("settings.json")]);
    let is_trusted =
        trusts(context, shared.iter().find_map(|file| file.content.security.folder_trust.enabled));
    let own =
        context.cwd_as_project().filter(|_| is_trusted).map(|cwd| cwd.join(folder).join("settings.json"));
    let mut settings = context.settings(own, []);
    settings.extend(shared);
    (settings, context.set_trusted(is_trusted))
}

/// Reads `trustedFolders.json`, which Qwen Code shares. The longest path that covers the cwd decides.
pub(super) fn is_trusted_folder(context: &mut Context<'_>) -> bool {
    let rules: BTreeMap<PathBuf, String> =
        context.document(&context.config("trustedFolders.json")).unwrap_or_default();
    let covers = |(path, level): &(&PathBuf, &String)| {
        let folder = if *level == "TRUST_PARENT" { path.parent().unwrap_or(path) } else { path };
        context.cwd.starts_with(disk::real_path(folder).as_deref().unwrap_or(folder))
    };
    let longest = rules.iter().filter(covers).max_by_key(|(path, _)| path.as_os_str().len());
    longest.is_some_and(|(_, level)| level.starts_with("TRUST_"))
}

/// Adds each extension in the agent's `extensions` folder that is not `known`. Qwen Code shares this.
pub(super) fn add_extension_folders(
    context: &mut Context<'_>,
    rules: ManifestRules,
    layout: Layout,
    install_note: &str,
    known: &[PathBuf],
) {
    let mut folders = context.subfolders(&context.config("extensions"));
    folders.retain(|(_, folder)| !known.contains(folder));
    if folders.is_empty() {
        return;
    }
    let record = context.config("extensions/extension-enablement.json");
    let enablement: BTreeMap<String, Enablement> = context.document(&record).unwrap_or_default();
    let is_unreadable = context.is_unreadable(&record);
    for (name, installed) in folders {
        let folder = InstallNote::folder(context.plugin_document(&installed.join(install_note)), installed);
        if !context.has_manifest(&folder, &rules) {
            continue;
        }
        let chosen = enablement.get(&name).and_then(|it| PathRule::decide(&it.overrides, context.cwd));
        let choice = if is_unreadable { Some(false) } else { chosen };
        let install = Install::new(&name, folder).chosen(choice.map(|on| (on, record.as_path())), true);
        context.add_plugin(install, rules, layout);
    }
}
