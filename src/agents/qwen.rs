//! Qwen Code. Its extension store is also what `skillcar import qwen` reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::agent::Agent;
use super::context::{Context, Install, SettingsFile};
use super::environment::join;
pub use super::gemini::InstallNote;
use super::gemini::{Security, is_trusted_folder};
use super::path_rules::PathRule;
use super::setup::{Layout, Owner, Plugin};
use super::switch::{Effect, SwitchScope, Target};
use crate::model::agent::AgentId;
use crate::model::extension::Activation;
use crate::store::{ManifestRules, inner_path};

const HOME: &str = "QWEN_HOME";
pub const INSTALL_NOTE: &str = ".qwen-extension-install.json";
const LAYOUT: Layout = Layout { dot_folders: true, ..Layout::ONE_LEVEL };

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Qwen,
    name: "Qwen Code",
    variables: &[HOME],
    skill_folders: &[".qwen/skills", ".agents/skills"],
    command_folders: &[".qwen/commands"],
    config_dir: |environment| environment.folder_or(HOME, ".qwen"),
    read,
    name_of: |skill| skill.command_name().or_else(|| Some(skill.qualified(skill.declared_name()?))),
    tells_model: |skill| match skill.command_path {
        Some(_) => {
            !skill.traits.header_hides && (skill.traits.declares_description || skill.plugin.is_none())
        }
        None => !skill.traits.header_hides && skill.header.paths.is_empty(),
    },
    keeps_namesakes: false,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    skills: Skills,
    security: Security,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Skills {
    disabled: Vec<String>,
    default_disabled: Vec<String>,
    enabled: Vec<String>,
    disabled_levels: Vec<String>,
    directories: Vec<String>,
}

/// One extension in `extension-store/state.json`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoreRow {
    pub name: String,
    artifact_directory: Option<String>,
    /// This is set for a version that is kept beside the usual one, for some workspaces.
    pub version_slot: Option<String>,
    /// Whether the row holds choices about an extension that is not installed.
    #[serde(default)]
    pub declaration_only: bool,
    pub default_activation: Activation,
    #[serde(default)]
    pub workspace_overrides: BTreeMap<String, WorkspaceOverride>,
    #[serde(default)]
    pub legacy_path_rules: Vec<PathRule>,
    #[serde(default)]
    pub skill_workspace_overrides: BTreeMap<String, BTreeMap<String, bool>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkspaceOverride {
    Enabled,
    Disabled,
    /// The default applies, whatever the path rules say.
    Inherit,
}

/// A row with its id. The error is the row's name and what is wrong with the row.
pub type ReadRow<'a> = Result<(&'a str, StoreRow), (&'a str, String)>;

/// Reads the rows of a store, with those of the usual versions first.
pub fn store_rows(store: &Value) -> Result<Vec<ReadRow<'_>>, String> {
    let usual = (store["extensions"].as_object().filter(|_| store["version"] == 2))
        .ok_or("it is not a Qwen Code extension store of version 2")?;
    let rows = usual.iter().chain(store["versionedExtensions"].as_object().into_iter().flatten());
    Ok(rows
        .map(|(id, row)| match serde_path_to_error::deserialize(row) {
            Ok(row) => Ok((id.as_str(), row)),
            Err(error) => Err((row["name"].as_str().unwrap_or(id), error.to_string())),
        })
        .collect())
}

impl StoreRow {
    /// Where the extension was installed. The result is `None` if the row points outside `qwen_home`.
    pub fn installed_at(&self, qwen_home: &Path) -> Option<PathBuf> {
        let directory = inner_path(self.artifact_directory.as_ref().unwrap_or(&self.name))?;
        Some(match &self.version_slot {
            Some(slot) => qwen_home.join("extension-versions").join(directory).join(inner_path(slot)?),
            None => qwen_home.join("extensions").join(directory),
        })
    }

    pub fn is_enabled_in(&self, workspace: &Path) -> bool {
        let chosen = match self.override_in(workspace) {
            Some(WorkspaceOverride::Inherit) => None,
            Some(choice) => Some(choice == WorkspaceOverride::Enabled),
            None => PathRule::decide(&self.legacy_path_rules, workspace),
        };
        chosen.unwrap_or(self.default_activation.is_enabled())
    }

    /// Whether this is a version that the workspace uses in place of the usual one.
    fn is_pinned_in(&self, workspace: &Path) -> bool {
        self.version_slot.is_some()
            && self.override_in(workspace).is_some_and(|choice| choice != WorkspaceOverride::Inherit)
    }

    fn override_in(&self, workspace: &Path) -> Option<WorkspaceOverride> {
        self.workspace_overrides.get(workspace.to_str()?).copied()
    }
}

fn read(context: &mut Context<'_>) {
    let system = context.environment.system_folder(
        "/etc/qwen-code",
        "/Library/Application Support/QwenCode",
        r"C:\ProgramData\qwen-code",
    );
    let mut settings =
        context.settings::<Settings>([], [system.join("settings.json"), context.config("settings.json")]);
    let asks = settings.iter().find_map(|file| file.content.security.folder_trust.enabled).unwrap_or(false);
    let is_trusted = !asks || is_trusted_folder(context);
    let project = context.set_trusted(is_trusted);
    let cwd = context.cwd_as_project();
    settings.splice(
        ..0,
        context.settings(cwd.filter(|_| is_trusted).map(|it| join(it, ".qwen/settings.json")), []),
    );
    let reads =
        |level: &str| !settings.iter().any(|it| it.content.skills.disabled_levels.contains(&level.into()));

    if reads("project") {
        context.add_project_folders(cwd, AGENT.skill_folders, &project, LAYOUT);
    }
    if reads("user") {
        context.add_folder(context.config("skills"), Owner::User, LAYOUT);
        context.add_folder(context.home(".agents/skills"), Owner::User, LAYOUT);
        for file in settings.iter().rev() {
            for directory in &file.content.skills.directories {
                context.add_named_folder(file, context.cwd, directory, LAYOUT);
            }
        }
    }
    context.add_project_folders(cwd, AGENT.command_folders, &project, Layout::COMMANDS);
    context.add_folder(context.config("commands"), Owner::User, Layout::COMMANDS);
    add_lists(context, &settings);
    if reads("extension") {
        add_extensions(context);
    }
}

fn add_lists(context: &mut Context<'_>, settings: &[SettingsFile<Settings>]) {
    let key = |name: &String| name.trim().to_lowercase();
    let enabled: BTreeSet<_> =
        settings.iter().flat_map(|file| &file.content.skills.enabled).map(key).collect();
    for SettingsFile { path, content, .. } in settings {
        let by_default = content.skills.default_disabled.iter().filter(|name| !enabled.contains(&key(name)));
        context.add_switch(
            Target::in_any_case(content.skills.disabled.iter().chain(by_default)),
            Effect::Off,
            path,
        );
    }
    // Only an extension's skill can be off otherwise, and only its full name turns that on.
    for SettingsFile { path, content, .. } in settings {
        let full_names = content.skills.enabled.iter().filter(|name| name.contains(':'));
        context.add_switch(Target::in_any_case(full_names), Effect::On, path);
    }
}

fn add_extensions(context: &mut Context<'_>) {
    let record = context.config("extension-store/state.json");
    let Some(store) = context.document::<Value>(&record) else { return };
    let rows = store_rows(&store).and_then(|rows| {
        let described = rows.into_iter().map(|row| row.map_err(|(name, cause)| format!("{name}: {cause}")));
        described.collect::<Result<Vec<_>, _>>()
    });
    let rows = rows.unwrap_or_else(|cause| {
        context.report(&record, &cause);
        Vec::new()
    });
    let cwd = context.cwd;
    let installed: Vec<_> = rows.iter().map(|(_, row)| row).filter(|row| !row.declaration_only).collect();
    for row in &installed {
        let is_in_use = match row.version_slot {
            Some(_) => row.is_pinned_in(cwd) || row.is_enabled_in(cwd),
            None => {
                !installed.iter().any(|it| it.is_pinned_in(cwd) && it.name.eq_ignore_ascii_case(&row.name))
            }
        };
        let Some(folder) = row.installed_at(&context.config("")).filter(|_| is_in_use) else { continue };
        let folder = InstallNote::folder(context.plugin_document(&folder.join(INSTALL_NOTE)), folder);
        let install = Install::new(&row.name, folder).chosen(Some((row.is_enabled_in(cwd), &record)), true);
        let plugin = context.add_plugin(install, ManifestRules::QWEN, LAYOUT);
        add_skill_states(context, &plugin, row, &record);
    }
}

/// A workspace's choice about an extension's skill beats the manifest's `skillStates`.
fn add_skill_states(context: &mut Context<'_>, plugin: &Plugin, row: &StoreRow, record: &Path) {
    let Ok(manifest) = &plugin.manifest else { return };
    let chosen = context.cwd.to_str().and_then(|cwd| row.skill_workspace_overrides.get(cwd));
    let manifest_file = plugin.folder.join(&manifest.file);
    for (states, file) in
        chosen.map(|it| (it, record)).into_iter().chain([(&manifest.skill_states, &*manifest_file)])
    {
        for is_on in [false, true] {
            let names = states.iter().filter(|(_, state)| **state == is_on).map(|(name, _)| name);
            let scope = SwitchScope::Below(plugin.folder.clone());
            context.add_switch_in(scope, Target::in_any_case(names), Effect::of(is_on), file);
        }
    }
}
