//! Qwen Code. The reader of its extension store is `store::qwen_store`, which the import shares.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::agent::Agent;
use super::context::{Context, Install, SettingsFile};
use super::gemini::{Settings, add_extension_folders, is_trusted_folder, read_settings};
use super::setup::{Layout, Owner, Plugin};
use super::switch::{Effect, SwitchScope, Target};
use crate::model::agent::AgentId;
use crate::store::ManifestRules;
use crate::store::qwen_store::{INSTALL_NOTE, InstallNote, StoreRow, store_rows};

const HOME: &str = "QWEN_HOME";
const LAYOUT: Layout = Layout { dot_folders: true, ..Layout::ONE_LEVEL };

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Qwen,
    name: "Qwen Code",
    variables: &[HOME],
    skill_folders: &[".qwen/skills", ".agents/skills"],
    command_folders: &[".qwen/commands"],
    is_connected_in_subfolders: false,
    obeys_main_checkout: false,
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
#[serde(default, rename_all = "camelCase")]
struct Skills {
    disabled: Vec<String>,
    default_disabled: Vec<String>,
    enabled: Vec<String>,
    disabled_levels: Vec<String>,
    directories: Vec<String>,
}

fn read(context: &mut Context<'_>) {
    let system = context.environment.system_folder(
        "/etc/qwen-code",
        "/Library/Application Support/QwenCode",
        r"C:\ProgramData\qwen-code",
    );
    let (settings, project) = read_settings::<Skills>(context, &system, ".qwen", |context, asks| {
        asks != Some(true) || is_trusted_folder(context)
    });
    let cwd = context.cwd_as_project();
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

fn add_lists(context: &mut Context<'_>, settings: &[SettingsFile<Settings<Skills>>]) {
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
    let store = context.document::<Value>(&record);
    let rows = store.as_ref().map_or(Ok(Vec::new()), store_rows).and_then(|rows| {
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
        if let Some(plugin) = context.add_plugin(install, ManifestRules::QWEN, LAYOUT) {
            add_skill_states(context, &plugin, row, &record);
        }
    }
    if !context.is_unreadable(&record) {
        // An extension from before the store, or one that was copied into place, has no row yet.
        let recorded: Vec<_> =
            installed.iter().filter_map(|row| row.installed_at(&context.config(""))).collect();
        add_extension_folders(context, ManifestRules::QWEN, LAYOUT, INSTALL_NOTE, &recorded);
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
