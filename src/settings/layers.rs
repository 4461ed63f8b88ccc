//! What the files that apply to a session say together.

use std::env;
use std::path::Path;

use super::{Layer, WatchMode};
use crate::disk::{self, AppDirs, ConfigReader};
use crate::model::decision::Scope;
use crate::model::entries::Entry;
use crate::model::rules::{Effect, List, Matcher, Origin, Rule};
use crate::model::skill::Reason;

/// The settings files that apply to a session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    /// The layers stand in [`Scope`] order, which is also the order in which single values win.
    pub layers: Vec<Layer>,
    /// The profile that the session or the environment chooses. It comes before any scope's choice.
    pub session_profile: Option<String>,
}

impl Settings {
    /// Reads every scope. A workspace's own file counts only if the workspace is trusted.
    pub fn read(
        reader: &ConfigReader,
        dirs: &AppDirs,
        origin: &Path,
        is_trusted: bool,
        personal: Layer,
    ) -> Self {
        let read = |scope| Layer::read(reader, scope, &dirs.settings_file(scope, origin));
        let mut layers = Vec::from([Scope::System, Scope::User, Scope::SystemDefaults].map(read));
        layers.push(personal);
        layers.extend(is_trusted.then(|| read(Scope::Workspace)));
        Self {
            layers,
            session_profile: env::var("SKILLCAR_PROFILE").ok().filter(|name| !name.trim().is_empty()),
        }
    }

    /// The rules that the scopes make, from the strongest down.
    pub fn rules(&self) -> Vec<Rule> {
        if let Some(layer) = self.layers.iter().find(|layer| layer.lists.is_none()) {
            return vec![Rule::all_off(Reason::SettingsUnreadable, Origin::UnreadableSettings(layer.scope))];
        }
        let profile = self.profile_choice().map(|choice| self.profile(choice.name));
        let mut rules = self.rules_of(List::Disabled, Effect::Off(Reason::Hard));
        if matches!(profile, Some(None)) {
            rules.push(Rule::all_off(Reason::Profile, Origin::UnknownProfile));
        }
        rules.extend(self.rules_of(List::Enabled, Effect::On));
        rules.extend(self.rules_of(List::DefaultDisabled, Effect::Off(Reason::Default)));
        if let Some((_, profile)) = profile.flatten() {
            let matcher = Matcher::Unlisted(profile.entries.clone());
            rules.push(Rule { matcher, effect: Effect::Off(Reason::Profile), origin: Origin::Profile });
        }
        rules.extend(self.rules_of(List::UserOnly, Effect::UserOnly));
        rules
    }

    fn rules_of(&self, list: List, effect: Effect) -> Vec<Rule> {
        let rule = |layer: &Layer| {
            let matcher = Matcher::Listed(layer.lists.as_ref()?.get(list).clone());
            Some(Rule { matcher, effect, origin: Origin::Settings(layer.scope, list) })
        };
        self.layers.iter().filter_map(rule).collect()
    }

    pub fn layer(&self, scope: Scope) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.scope == scope)
    }

    /// The scope of the settings file at `path`: one of these layers, or the file of any workspace.
    pub fn scope_of(&self, path: &Path) -> Option<Scope> {
        let real = disk::link_target(path);
        let mut files = self.layers.iter().filter(|layer| layer.scope != Scope::Personal);
        let applied = files.find(|layer| disk::link_target(&layer.path) == real).map(|it| it.scope);
        applied.or(path.ends_with(disk::WORKSPACE_SETTINGS).then_some(Scope::Workspace))
    }

    /// The first file that switches all roots off.
    pub fn roots_switched_off_by(&self) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.switches_roots_off())
    }

    pub fn additional_roots(&self) -> bool {
        self.roots_switched_off_by().is_none()
    }

    /// The skill folders that replace those of the agents, if a scope chooses any.
    pub fn folders(&self) -> Option<&[String]> {
        self.layers.iter().find_map(|layer| layer.folders.as_deref())
    }

    /// Whether the plugins that agents have installed are extensions. Any scope can say no.
    pub fn installed_plugins(&self) -> bool {
        self.layers.iter().all(|layer| layer.installed_plugins != Some(false))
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
        self.layers.iter().find_map(|layer| layer.restriction(&is_wanted))
    }
}
