//! Claude Code.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::agent::{Agent, Candidate};
use super::context::{Context, Install, SettingsFile};
use super::environment::join;
use super::setup::{Layout, Owner};
use super::switch::{Effect, SwitchScope, Target};
use crate::disk;
use crate::model::agent::AgentId;
use crate::store::{ManifestRules, Marketplace, PluginSource};

const CONFIG_DIR: &str = "CLAUDE_CONFIG_DIR";
const PLUGINS_DIR: &str = "CLAUDE_CODE_PLUGIN_CACHE_DIR";
const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";
const LAYOUT: Layout = Layout { dot_folders: true, ..Layout::ONE_LEVEL };

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Claude,
    name: "Claude Code",
    variables: &[CONFIG_DIR, PLUGINS_DIR],
    skill_folders: &[".claude/skills"],
    command_folders: &[".claude/commands"],
    is_connected_in_subfolders: true,
    obeys_main_checkout: true,
    config_dir: |environment| environment.folder_or(CONFIG_DIR, ".claude"),
    read,
    name_of,
    tells_model: |skill| match skill.plugin {
        Some(_) => !skill.traits.header_hides && skill.traits.declares_description,
        None => !skill.traits.header_hides && (skill.header.paths.is_empty() || skill.command_path.is_some()),
    },
    keeps_namesakes: false,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    /// A value is a boolean, or a list of the versions that are allowed.
    enabled_plugins: BTreeMap<String, Value>,
    skill_overrides: BTreeMap<String, String>,
}

/// `installed_plugins.json`, which has a row for each scope in which a plugin was installed.
#[derive(Deserialize)]
struct Record {
    version: Value,
    #[serde(default)]
    plugins: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    install_path: PathBuf,
    project_path: Option<PathBuf>,
}

/// A row of `known_marketplaces.json`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KnownMarketplace {
    source: Value,
    install_location: PathBuf,
}

/// A skill is named after its folder, whatever its header says.
fn name_of<'a>(skill: &Candidate<'a>) -> Option<Cow<'a, str>> {
    let is_whole_plugin = skill.plugin.is_some_and(|it| it.folder.ends_with(skill.folder_name.as_ref()));
    let name = match skill.command_name() {
        Some(command) => command,
        None if is_whole_plugin => skill.header.name.as_str().into(),
        None if skill.plugin.is_some() && skill.folder_name.contains('.') => {
            skill.folder_name.replace('.', "-").into()
        }
        None => skill.folder_name.clone(),
    };
    Some(skill.qualified(name))
}

fn read(context: &mut Context<'_>) {
    let managed = context.environment.system_folder(
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        r"C:\Program Files\ClaudeCode",
    );
    let projects = context.up_to_origin();
    context.add_folder(join(&managed, ".claude/skills"), Owner::User, LAYOUT);
    context.add_folder(context.config("skills"), Owner::User, LAYOUT);
    context.add_project_folders(projects.clone(), AGENT.skill_folders, &Owner::Project, LAYOUT);
    context.add_folder(context.config("commands"), Owner::User, Layout::COMMANDS);
    context.add_project_folders(projects.clone(), AGENT.command_folders, &Owner::Project, Layout::COMMANDS);

    // The local file at the top applies in subfolders too. The shared one applies only where Claude starts.
    let mut project_files: Vec<_> = (projects.last().into_iter().chain(projects.first()))
        .map(|folder| join(folder, ".claude/settings.local.json"))
        .chain(context.cwd_as_project().map(|cwd| join(cwd, ".claude/settings.json")))
        .collect();
    project_files.dedup();
    let mut settings = context.settings::<Settings>([], [managed.join("managed-settings.json")]);
    settings.extend(context.settings(project_files, [context.config("settings.json")]));

    for file in &settings {
        add_overrides(context, file);
    }
    add_plugins(context, &settings);
}

fn add_overrides(context: &mut Context<'_>, file: &SettingsFile<Settings>) {
    let states = [
        ("off", Effect::Off),
        ("user-invocable-only", Effect::UserOnly),
        ("on", Effect::On),
        ("name-only", Effect::On),
    ];
    for (state, effect) in states {
        let names = file.content.skill_overrides.iter().filter(|(_, it)| *it == state);
        let target = Target::NamesOrHeaders(names.map(|(name, _)| name.clone()).collect());
        context.add_switch_in(SwitchScope::OutsidePlugins, target, effect, &file.path);
    }
}

fn add_plugins(context: &mut Context<'_>, settings: &[SettingsFile<Settings>]) {
    let unreadable = context.unreadable_file();
    let folder = context.environment.folder(PLUGINS_DIR).unwrap_or_else(|| context.config("plugins"));
    let Some(mut installed) = read_record(context, &folder.join("installed_plugins.json")) else { return };
    // A plugin in a marketplace on this machine needs no row: it is enough that it is on.
    for key in settings.iter().flat_map(|file| file.content.enabled_plugins.keys()) {
        installed.entry(key.clone()).or_default();
    }
    installed.retain(|key, _| !is_generated(key));
    if installed.is_empty() {
        return;
    }
    let known: BTreeMap<String, KnownMarketplace> =
        context.document(&folder.join("known_marketplaces.json")).unwrap_or_default();
    let mut marketplaces = BTreeMap::new();
    for (key, rows) in &installed {
        let (name, market) = key.rsplit_once('@').unwrap_or((key, ""));
        let choice = match &unreadable {
            Some(file) => Some((false, file.as_path())),
            None => context.first_choice(settings, |it| it.enabled_plugins.get(key).map(|on| *on != false)),
        };
        let is_enabled = choice.is_some_and(|(enabled, _)| enabled);
        let row = current_row(rows, context.cwd).or(rows.first().filter(|_| is_enabled));
        if row.is_none() && !is_enabled {
            continue;
        }
        let known = known.get(market);
        let marketplace = marketplaces.entry(market).or_insert_with(|| read_marketplace(context, known));
        let Ok(marketplace) = marketplace else { continue };
        let entry = marketplace.as_ref().and_then(|it| it.entry(name)).cloned();
        let in_place = match (known, entry.as_ref().map(|entry| &entry.source)) {
            (Some(known), Some(PluginSource::Local(path))) if known.source["source"] == "directory" => {
                Some(known.install_location.join(path))
            }
            _ => None,
        };
        let Some(folder) = in_place.or_else(|| row.map(|row| row.install_path.clone())) else { continue };
        let install = Install { entry, ..Install::new(key, folder) }.chosen(choice, false);
        context.add_plugin(install, ManifestRules::CLAUDE, LAYOUT);
    }
}

/// The result is `None` if the record is there but cannot be understood.
fn read_record(context: &mut Context<'_>, path: &Path) -> Option<BTreeMap<String, Vec<Row>>> {
    let Some(Record { version, plugins }) = context.document(path) else {
        return Some(BTreeMap::new());
    };
    let rows = match version.as_u64() {
        Some(1) => BTreeMap::<String, Row>::deserialize(&plugins)
            .map(|rows| rows.into_iter().map(|(key, row)| (key, vec![row])).collect()),
        Some(2) => BTreeMap::deserialize(&plugins),
        _ => {
            context.report(path, "its version is not 1 or 2, which are those that skillcar knows");
            return None;
        }
    };
    rows.map_err(|_| context.report(path, "`plugins` must give each plugin an `installPath`")).ok()
}

/// The row that was installed for this project, or else the one for all projects.
fn current_row<'a>(rows: &'a [Row], cwd: &Path) -> Option<&'a Row> {
    let applies = |row: &&Row| row.project_path.as_ref().is_none_or(|project| cwd.starts_with(project));
    rows.iter().filter(applies).max_by_key(|row| &row.project_path)
}

/// A marketplace that is gone leaves its plugins in use. One that cannot be read is the error.
fn read_marketplace(
    context: &mut Context<'_>,
    known: Option<&KnownMarketplace>,
) -> Result<Option<Marketplace>, ()> {
    let Some(known) = known else { return Ok(None) };
    let file = join(&known.install_location, MARKETPLACE_FILE);
    context.watch(&file);
    if !context.answers(&known.install_location) {
        return Err(());
    }
    let Some(folder) = disk::real_path(&known.install_location).ok().filter(|_| file.exists()) else {
        return Ok(None);
    };
    Marketplace::read(&folder, MARKETPLACE_FILE).map(Some).map_err(|error| {
        let named = format!("{}: ", folder.join(MARKETPLACE_FILE).display());
        context.report(&file, error.strip_prefix(&named).unwrap_or(&error));
    })
}

/// Whether the plugin is in a marketplace that `skillcar connect` made.
fn is_generated(key: &str) -> bool {
    key.rsplit_once("@skillcar-")
        .is_some_and(|(_, hash)| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
