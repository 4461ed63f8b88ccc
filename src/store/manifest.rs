//! The one reader of plugin manifests, each by the rules of its own agent.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::{MarketplaceEntry, pi_package};
use crate::disk::{self, ConfinedDir};
use crate::model::error::{ErrorCode, Result};
use crate::model::name;
use crate::model::problem::line_at;
use crate::settings::parse::json_value;

const MAX_MANIFEST_BYTES: u64 = 4 << 20;
const PI_MANIFEST: &str = "package.json";
const SKILL_FILE: &str = "SKILL.md";
const DEFAULT_SKILLS: &str = "skills";
const DEFAULT_COMMANDS: &str = "commands";

/// How one agent reads a plugin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ManifestRules {
    /// The manifests that it looks for, in order.
    pub files: &'static [&'static str],
    pub skills: SkillsField,
    /// Whether it loads Markdown commands, from `commands/` or from the paths that replace it.
    pub commands: bool,
    /// Whether a `SKILL.md` at the top is the skill of a plugin that has no other.
    pub lone_skill: bool,
}

/// What the paths in a manifest's `skills` do to the default folder, `skills/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SkillsField {
    Adds,
    Replaces,
    Ignored,
}

impl ManifestRules {
    pub const CLAUDE: Self = Self {
        files: &[".claude-plugin/plugin.json"],
        skills: SkillsField::Adds,
        commands: true,
        lone_skill: true,
    };
    pub const CODEX: Self = Self {
        files: &[
            ".codex-plugin/plugin.json",
            ".claude-plugin/plugin.json",
            ".cursor-plugin/plugin.json",
            "plugin.json",
        ],
        skills: SkillsField::Replaces,
        commands: false,
        lone_skill: false,
    };
    pub const GEMINI: Self =
        Self { files: &["gemini-extension.json"], skills: SkillsField::Ignored, ..Self::CODEX };
    pub const QWEN: Self =
        Self { files: &["qwen-extension.json", "plugin.json"], lone_skill: false, ..Self::CLAUDE };
    pub const COPILOT: Self = Self {
        files: &[
            ".plugin/plugin.json",
            "plugin.json",
            ".github/plugin/plugin.json",
            ".claude-plugin/plugin.json",
        ],
        ..Self::CODEX
    };
    pub const CURSOR: Self =
        Self { files: &[".cursor-plugin/plugin.json"], skills: SkillsField::Replaces, ..Self::CLAUDE };
    pub const PI: Self = Self { files: &[PI_MANIFEST], ..Self::CODEX };

    /// The rules of a registered extension, which go by the agent that its manifest was written for.
    fn of_file(file: &str) -> Self {
        match file {
            "qwen-extension.json" => Self::QWEN,
            ".codex-plugin/plugin.json" => Self::CODEX,
            // Gemini has no `skills` field, so one that is there was written for skillcar.
            "gemini-extension.json" => Self { skills: SkillsField::Adds, ..Self::GEMINI },
            ".cursor-plugin/plugin.json" => Self::CURSOR,
            ".github/plugin/plugin.json" | ".plugin/plugin.json" => Self::COPILOT,
            PI_MANIFEST => Self::PI,
            _ => Self::CLAUDE,
        }
    }
}

/// What a plugin is called, and where it keeps its skills.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Manifest {
    /// Relative to the plugin. It is empty for a plugin that has no manifest.
    pub file: String,
    /// The marketplace file whose entry takes part, relative to the plugin, if the plugin lies below it.
    pub marketplace: Option<String>,
    pub name: String,
    pub version: Option<String>,
    /// Relative to the plugin. Each is a skill's folder, a folder of skills or a Markdown file.
    pub skill_paths: Vec<PathBuf>,
    /// Relative to the plugin. Each is a Markdown file or a folder of them.
    pub command_paths: Vec<PathBuf>,
    /// Whether the plugin is active until somebody chooses.
    pub default_enabled: bool,
    /// By [`name::key`].
    pub skill_states: BTreeMap<String, bool>,
    /// The paths that the author wrote, as written, each with the file that holds it.
    pub named_paths: Vec<(PathBuf, String)>,
    /// The absolute paths, present or not, whose change can alter this manifest.
    pub inputs: Vec<PathBuf>,
}

impl Manifest {
    /// Every agent's manifest, in the order in which they are looked for.
    pub const FILES: [&str; 9] = [
        "qwen-extension.json",
        ".claude-plugin/plugin.json",
        ".codex-plugin/plugin.json",
        "gemini-extension.json",
        "plugin.json",
        ".cursor-plugin/plugin.json",
        ".github/plugin/plugin.json",
        ".plugin/plugin.json",
        PI_MANIFEST,
    ];

    /// The first manifest that the canonical `folder` has. A `package.json` counts only if it is pi's.
    pub fn file_in(folder: &Path) -> Option<&'static str> {
        Self::FILES
            .into_iter()
            .find(|file| exists(&folder.join(file)) && (*file != PI_MANIFEST || is_pi_package(folder)))
    }

    /// Reads the first manifest in the canonical `folder`.
    pub fn find(folder: &Path) -> Result<Self> {
        let manifest = match Self::file_in(folder) {
            Some(file) => Self::read(folder, file),
            None => Err(format!(
                "{} has no manifest, such as .claude-plugin/plugin.json; `skillcar add` takes a folder without one",
                folder.display()
            )),
        };
        manifest.map_err(|cause| ErrorCode::InvalidManifest.because(cause))
    }

    /// The same, but a folder that is laid out as a plugin needs no manifest, and is named after itself.
    pub fn find_or_infer(folder: &Path) -> Result<Self> {
        let is_laid_out =
            [DEFAULT_SKILLS, DEFAULT_COMMANDS, SKILL_FILE].iter().any(|it| exists(&folder.join(it)));
        if Self::file_in(folder).is_some() || !is_laid_out {
            return Self::find(folder);
        }
        let name = folder.file_name().and_then(|name| name.to_str());
        Self::read_listed(folder, "", name, None).map_err(|_| {
            let message = "has no manifest, and its own name cannot be an extension's; use `skillcar add`";
            ErrorCode::InvalidManifest.because(format!("{} {message}", folder.display()))
        })
    }

    /// Reads the manifest `file` of the canonical `folder`. The error names the file and the cause.
    pub fn read(folder: &Path, file: &str) -> Result<Self, String> {
        Self::read_listed(folder, file, None, None)
    }

    /// Reads a plugin that a marketplace may list. `file` is empty if it has no manifest, and `name`
    /// serves where nothing else names it.
    pub fn read_listed(
        folder: &Path,
        file: &str,
        name: Option<&str>,
        entry: Option<&MarketplaceEntry>,
    ) -> Result<Self, String> {
        Plugin { folder, file, rules: &ManifestRules::of_file(file), entry }.read(name)
    }

    /// Reads a plugin as the agent with these `rules` does. It need not have a manifest.
    pub fn of_plugin(
        folder: &Path,
        rules: &ManifestRules,
        fallback_name: &str,
        entry: Option<&MarketplaceEntry>,
    ) -> Result<Self, String> {
        let position = rules.files.iter().position(|file| exists(&folder.join(file)));
        let (absent, rest) = rules.files.split_at(position.unwrap_or(rules.files.len()));
        let file = rest.first().copied().unwrap_or_default();
        let mut manifest = Plugin { folder, file, rules, entry }.read(Some(fallback_name))?;
        manifest.inputs.extend(absent.iter().map(|file| folder.join(file)));
        Ok(manifest)
    }

    /// An extension's name is fixed, because settings and references depend on it.
    pub fn named(self, name: &str) -> Result<Self, String> {
        if self.name == name {
            return Ok(self);
        }
        Err(format!(
            "{} now calls \"{name}\" \"{}\"; restore the name, or remove and add it",
            self.file, self.name
        ))
    }
}

/// A plugin that is about to be read, with everything that defines it.
struct Plugin<'a> {
    folder: &'a Path,
    file: &'a str,
    rules: &'a ManifestRules,
    entry: Option<&'a MarketplaceEntry>,
}

impl Plugin<'_> {
    fn read(&self, fallback_name: Option<&str>) -> Result<Manifest, String> {
        let own = if self.file.is_empty() { Value::Null } else { read_json(self.folder, self.file)? };
        let own_path = self.folder.join(self.file);
        let mut manifest = (self.identify(&own, fallback_name))
            .map_err(|cause| format!("{}: {cause}", own_path.display()))?;

        let mut definitions = Vec::new();
        if !self.file.is_empty() {
            manifest.inputs.push(own_path.clone());
            if self.entry.is_none_or(MarketplaceEntry::is_strict) {
                definitions.push((own_path, if self.file == PI_MANIFEST { &own["pi"] } else { &own }));
            }
        }
        if let Some(entry) = self.entry {
            manifest.inputs.push(entry.path());
            definitions.push((entry.path(), &entry.json));
        }
        for (path, json) in &definitions {
            (self.add_named_paths(&mut manifest, path, json))
                .map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        let declares = |field: &str| definitions.iter().any(|(_, json)| !json[field].is_null());
        if self.rules.commands && !declares("commands") {
            manifest.command_paths.push(DEFAULT_COMMANDS.into());
        }
        // A package with a `pi` object has only what that lists.
        let is_declared = declares("skills") || (self.file == PI_MANIFEST && own["pi"].is_object());
        self.add_default_skills(&mut manifest, is_declared);

        if manifest.inputs.is_empty() {
            manifest.inputs.push(self.folder.to_owned());
        }
        let mut seen = HashSet::new();
        manifest.skill_paths.retain(|path| seen.insert(path.clone()));
        Ok(manifest)
    }

    /// Reads everything but the paths.
    fn identify(&self, own: &Value, fallback_name: Option<&str>) -> Result<Manifest, String> {
        let entry = self.entry.map_or(&Value::Null, |entry| &entry.json);
        let own_name = match own["name"].as_str() {
            Some(package) if self.file == PI_MANIFEST => package.rsplit('/').next(),
            name => name,
        };
        // Entries that share the top of a marketplace would otherwise all take its manifest's name.
        let is_shared = self.entry.is_some_and(|entry| entry.is_at_top() && entry.defines_plugin());
        let name = (own_name.filter(|_| !is_shared).or(entry["name"].as_str()).or(fallback_name))
            .filter(|name| name.is_ascii() && name::is_valid(name))
            .ok_or("\"name\" must be ASCII letters and digits, with -, _ or . between them")?;
        Ok(Manifest {
            file: self.file.to_owned(),
            marketplace: self.entry.and_then(|entry| entry.path_from(self.folder)),
            name: name.to_owned(),
            version: own["version"].as_str().or(entry["version"].as_str()).map(str::to_owned),
            skill_paths: Vec::new(),
            command_paths: Vec::new(),
            default_enabled: (entry["defaultEnabled"].as_bool().or(own["defaultEnabled"].as_bool()))
                .unwrap_or(true),
            skill_states: own.get("skillStates").map(skill_states).transpose()?.unwrap_or_default(),
            named_paths: Vec::new(),
            inputs: Vec::new(),
        })
    }

    fn add_named_paths(&self, manifest: &mut Manifest, file: &Path, json: &Value) -> Result<(), String> {
        if self.rules.commands {
            for typed in command_entries(&json["commands"]) {
                manifest.command_paths.extend(inner_path(typed));
                manifest.named_paths.push((file.to_owned(), typed.to_owned()));
            }
        }
        if self.rules.skills == SkillsField::Ignored {
            return Ok(());
        }
        let entries: Option<Vec<_>> = one_or_many(&json["skills"]).iter().map(Value::as_str).collect();
        let entries = entries.ok_or("\"skills\" must be a path or a list of paths")?;
        if self.file == PI_MANIFEST && entries.iter().any(|entry| pi_package::is_pattern(entry)) {
            let selected = pi_package::select_skills(self.folder, &entries)?;
            manifest.skill_paths.extend(selected.into_iter().map(skill_folder));
            return Ok(());
        }
        for typed in entries {
            let path = inner_path(typed).ok_or_else(|| {
                format!("the skills path \"{typed}\" must be relative, and stay inside the extension")
            })?;
            manifest.skill_paths.push(skill_folder(path));
            manifest.named_paths.push((file.to_owned(), typed.to_owned()));
        }
        Ok(())
    }

    fn add_default_skills(&self, manifest: &mut Manifest, is_declared: bool) {
        let shares_folder = self.entry.is_some_and(|it| it.is_at_top() && !it.json["skills"].is_null());
        if shares_folder || (is_declared && self.rules.skills == SkillsField::Replaces) {
            return;
        }
        manifest.skill_paths.insert(0, DEFAULT_SKILLS.into());
        let (default, lone) = (self.folder.join(DEFAULT_SKILLS), self.folder.join(SKILL_FILE));
        if self.rules.lone_skill && !is_declared && !exists(&default) {
            if exists(&lone) {
                manifest.skill_paths.push(PathBuf::new());
            }
            manifest.inputs.extend([default, lone]);
        }
    }
}

/// Reads the JSON object in a file of the canonical `folder`. The error names the file and the cause.
pub(super) fn read_json(folder: &Path, file: &str) -> Result<Value, String> {
    let json = read_bytes(folder, file).and_then(|bytes| json_object(&bytes));
    json.map_err(|cause| format!("{}: {cause}", folder.join(file).display()))
}

fn read_bytes(folder: &Path, file: &str) -> Result<Vec<u8>, String> {
    let confined = ConfinedDir::open(folder).map_err(|error| error.to_string())?;
    confined.read_inside(Path::new(file), MAX_MANIFEST_BYTES).map_err(|error| error.to_string())
}

/// A `package.json` that does not parse counts if it has pi's key, so that its fault is reported.
fn is_pi_package(folder: &Path) -> bool {
    read_bytes(folder, PI_MANIFEST).is_ok_and(|bytes| match json_object(&bytes) {
        Ok(json) => json["pi"].is_object(),
        Err(_) => disk::decode(&bytes).is_ok_and(|(text, _)| text.contains("\"pi\":")),
    })
}

/// The JSON object in another tool's file, however it was saved.
pub(super) fn json_object(bytes: &[u8]) -> Result<Value, String> {
    let (text, _) = disk::decode(bytes).map_err(|error| error.to_string())?;
    let value = json_value(&text).map_err(|error| {
        format!("line {}: not valid JSON: {}", line_at(&text, error.offset), error.message)
    })?;
    value.filter(Value::is_object).ok_or_else(|| "it must hold a JSON object".to_owned())
}

/// Tidies a path that a manifest names. `None` unless it is relative and stays inside its folder.
pub fn inner_path(typed: &str) -> Option<PathBuf> {
    let parts = Path::new(typed).components().filter(|part| *part != Component::CurDir);
    parts.map(|part| matches!(part, Component::Normal(_)).then_some(part)).collect()
}

/// A path to a `SKILL.md` stands for its folder, so that the skill keeps the files beside it.
fn skill_folder(mut path: PathBuf) -> PathBuf {
    if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE)) {
        path.pop();
    }
    path
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        value => std::slice::from_ref(value),
    }
}

/// `commands` is a path, a list of paths, or an object whose values each have a `source`.
fn command_entries(declared: &Value) -> Vec<&str> {
    match declared {
        Value::Object(commands) => commands.values().filter_map(|it| it["source"].as_str()).collect(),
        paths => one_or_many(paths).iter().filter_map(Value::as_str).collect(),
    }
}

fn skill_states(declared: &Value) -> Result<BTreeMap<String, bool>, String> {
    let mut states = BTreeMap::new();
    for (skill, state) in declared.as_object().ok_or("\"skillStates\" must be an object of booleans")? {
        let state =
            state.as_bool().ok_or_else(|| format!("\"skillStates\" must give \"{skill}\" true or false"))?;
        // Where two spellings of a name disagree, off wins.
        *states.entry(name::key(skill).into_owned()).or_insert(true) &= state;
    }
    Ok(states)
}
