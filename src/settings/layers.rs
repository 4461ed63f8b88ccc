//! What the files that apply to a session say together.

use std::path::{Path, PathBuf};

use super::{Layer, WatchMode};
use crate::disk::{AppDirs, ConfigReader};
use crate::model::decision::Scope;
use crate::model::entries::Entry;
use crate::model::rules::{Effect, List, Matcher, Origin, Rule};
use crate::model::skill::Reason;

const DEFAULT_FOLDERS: [&str; 9] = [
    ".dsh/skills",
    ".agents/skills",
    ".claude/skills",
    ".qwen/skills",
    ".codex/skills",
    ".gemini/skills",
    ".github/skills",
    ".cursor/skills",
    ".opencode/skills",
];

/// The settings files that apply to a session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    /// The layers stand in [`Scope`] order, which is also the order in which single values win.
    pub layers: Vec<Layer>,
}

impl Settings {
    /// Reads every scope. A workspace's own file counts only if the workspace is trusted.
    pub fn read(reader: &ConfigReader, dirs: &AppDirs, origin: &Path, is_trusted: bool) -> Self {
        let shared = [Scope::System, Scope::User, Scope::SystemDefaults];
        let scopes = shared.into_iter().chain(is_trusted.then_some(Scope::Workspace));
        let read = |scope| Layer::read(reader, scope, &dirs.settings_file(scope, origin));
        Self { layers: scopes.map(read).collect() }
    }

    /// The rules that the files make, from the strongest down.
    pub fn rules(&self) -> Vec<Rule> {
        if let Some(layer) = self.layers.iter().find(|layer| layer.lists.is_none()) {
            return vec![Rule::all_off(Reason::SettingsUnreadable, Origin::UnreadableSettings(layer.scope))];
        }
        let ranks = [
            (List::Disabled, Effect::Off(Reason::Hard)),
            (List::Enabled, Effect::On),
            (List::DefaultDisabled, Effect::Off(Reason::Default)),
        ];
        let mut rules = Vec::new();
        for (list, effect) in ranks {
            for layer in &self.layers {
                rules.extend(layer.lists.iter().map(|lists| Rule {
                    matcher: Matcher::Listed(lists.get(list).clone()),
                    effect,
                    origin: Origin::Settings(layer.scope, list),
                }));
            }
        }
        rules
    }

    pub fn layer(&self, scope: Scope) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.scope == scope)
    }

    /// The first file that switches all roots off.
    pub fn roots_switched_off_by(&self) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.switches_roots_off())
    }

    pub fn additional_roots(&self) -> bool {
        self.roots_switched_off_by().is_none()
    }

    pub fn folders(&self) -> Vec<&str> {
        match self.layers.iter().find_map(|layer| layer.folders.as_ref()) {
            Some(folders) => folders.iter().map(String::as_str).collect(),
            None => DEFAULT_FOLDERS.into(),
        }
    }

    /// The skill folders of a project, a root or the home folder.
    pub fn skill_folders(&self, folder: &Path) -> Vec<PathBuf> {
        self.folders().into_iter().map(|skills| folder.join(skills).components().collect()).collect()
    }

    pub fn directories(&self) -> &[String] {
        self.layers.iter().find_map(|layer| layer.directories.as_deref()).unwrap_or_default()
    }

    pub fn watch(&self) -> WatchMode {
        self.layers.iter().find_map(|layer| layer.watch).unwrap_or_default()
    }

    /// The first restriction whose entry `is_wanted`, described for a refusal. A file that cannot be
    /// read may hold one, so it counts too.
    pub fn restriction(&self, is_wanted: impl Fn(&Entry) -> bool) -> Option<String> {
        self.layers.iter().find_map(|layer| {
            let Some(lists) = &layer.lists else { return layer.fault() };
            [List::Disabled, List::DefaultDisabled].into_iter().find_map(|list| {
                let entry = lists.get(list).iter().filter(|it| is_wanted(it)).map(|it| &it.text).min()?;
                Some(format!("\"{entry}\" in skills.{list} of {}", layer.path.display()))
            })
        })
    }
}
