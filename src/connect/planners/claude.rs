//! Claude Code: `skillOverrides`, and a marketplace of generated plugins that it reads in place.
//!
//! Claude Code cannot switch one skill of a plugin. Such a plugin is turned off in this workspace,
//! and a copy takes its place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::site::{BARE_PLUGIN, Site, hook_entry, skill_copy, tool_hook_entry};
use crate::connect::difference::{Difference, NativeSkill, Plugin, Restricted, Restriction, Skill};
use crate::connect::entries::Entry;
use crate::connect::formats::Format;
use crate::connect::plan::{Content, FolderCopy, Plan, Source, Trace};
use crate::connect::render::{Form, Text};
use crate::protocol::Gap;

const SETTINGS: &str = ".claude/settings.local.json";

pub fn plan(difference: &Difference, site: &Site) -> Plan {
    let mut planner = Planner {
        difference,
        site,
        plan: Plan { reload: Some("/reload-plugins"), ..Plan::default() },
        listed: Vec::new(),
        inherited: inherited_plugins(site),
    };
    let mut overrides = Vec::new();
    let mut by_plugin: BTreeMap<&Plugin, Vec<&Restricted>> = BTreeMap::new();
    for restricted in &difference.restricted {
        match (&restricted.native.plugin, restricted.to) {
            (Some(plugin), _) => by_plugin.entry(plugin).or_default().push(restricted),
            (None, Restriction::Off) => overrides.push((&restricted.native.name, "off")),
            (None, Restriction::UserOnly) => overrides.push((&restricted.native.name, "user-invocable-only")),
        }
    }
    planner.set(Entry::members(&["skillOverrides"], overrides));
    for (plugin, restricted) in by_plugin {
        planner.restrict_plugin(plugin, &restricted);
    }
    planner.add_missing();
    planner.add_marketplace();
    planner.set(hook_entry("SessionStart", site.direct_hook("start")));
    planner.set(tool_hook_entry("PreToolUse", "Skill", site.direct_hook("tool")));
    planner.set(hook_entry("UserPromptExpansion", site.direct_hook("command")));
    if let Some(main) = site.main_checkout.filter(|_| planner.inherited.is_some()) {
        planner.plan.gaps.push(Gap::imposed(format!(
            "Claude Code lets the settings of the main checkout, {}, win in its worktrees. Skills that are off \
             there are off here, and plugins and roots that skillcar wrote there are taken from there.",
            main.display()
        )));
    }
    planner.plan
}

/// The names of the generated plugins that a connected main checkout imposes on this worktree.
fn inherited_plugins(site: &Site) -> Option<BTreeSet<String>> {
    let settings = site.files.document(&site.main_checkout?.join(SETTINGS), Format::Json);
    let keys = settings["enabledPlugins"].as_object().into_iter().flat_map(Map::keys);
    let names: BTreeSet<_> =
        keys.filter_map(|key| Some(key.split_once("@skillcar-")?.0.to_owned())).collect();
    (!names.is_empty() || settings.get("skillOverrides").is_some()).then_some(names)
}

struct Planner<'a> {
    difference: &'a Difference,
    site: &'a Site<'a>,
    plan: Plan,
    /// The entries of the generated marketplace.
    listed: Vec<Value>,
    inherited: Option<BTreeSet<String>>,
}

impl Planner<'_> {
    fn set(&mut self, entry: Entry) {
        self.plan.edit(self.site.in_workspace(SETTINGS), Format::Json, [entry]);
    }

    fn is_inherited(&self, plugin: &str) -> bool {
        self.inherited.as_ref().is_some_and(|names| names.contains(plugin))
    }

    fn plugins_folder(&self) -> PathBuf {
        let moved = self.site.launcher.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR");
        moved.map_or_else(|| self.site.config_folder.join("plugins"), PathBuf::from)
    }

    fn restrict_plugin(&mut self, plugin: &Plugin, restricted: &[&Restricted]) {
        if self.is_inherited(&plugin.name) {
            let detail = "Its plugin comes from the main checkout, so Claude Code's model is told of it \
                          unless it is off there too.";
            return self.plan.gaps.extend(restricted.iter().map(|it| it.skill.gap(detail)));
        }
        let relative = |native: &NativeSkill| Some(native.path.strip_prefix(&plugin.folder).ok()?.to_owned());
        let kept = self.difference.kept.iter().filter(|native| native.plugin.as_deref() == Some(plugin));
        let source =
            Source::Plugin { folder: plugin.folder.clone(), offered: kept.filter_map(relative).collect() };
        let rewritten = restricted.iter().map(|it| match it.to {
            Restriction::Off => Some((relative(&it.native)?, Text::switched_off())),
            Restriction::UserOnly => {
                Some((relative(&it.native)?, Text::Derived(it.skill.clone(), Form::InPlugin)))
            }
        });
        match (self.obstacle_to_copy(plugin, &source), rewritten.collect()) {
            (None, Some(rewritten)) => {
                self.replace_plugin(plugin, FolderCopy { source: Some(source), rewritten })
            }
            (obstacle, _) => self.deny(restricted, obstacle.unwrap_or("the skill lies outside its folder")),
        }
    }

    /// Why a copy could not do all that the plugin does.
    fn obstacle_to_copy(&self, plugin: &Plugin, source: &Source) -> Option<&'static str> {
        let definitions = self.definitions(plugin);
        let options = definitions.iter().filter_map(|it| it["userConfig"].as_object()).flat_map(Map::values);
        let is_tied = |other: &Plugin| {
            let definitions = self.definitions(other);
            let mut needed = definitions.iter().filter_map(|it| it["dependencies"].as_array()).flatten();
            needed.any(|it| {
                let name = it.as_str().or(it["name"].as_str()).and_then(|name| name.split('@').next());
                other == plugin || name == Some(&plugin.name)
            })
        };
        if options.into_iter().any(|option| option["sensitive"] == true) {
            Some("it has a secret option, which a copy would not get")
        } else if self.difference.plugins.iter().any(|other| is_tied(other)) {
            Some("a dependency ties it to another plugin")
        } else if self.listed.iter().any(|entry| entry["name"] == *plugin.name) {
            Some("another plugin has the same name")
        } else if !self.site.files.can_copy(source) {
            Some("it is too large to copy, or cannot be read")
        } else {
            None
        }
    }

    /// The plugin's manifest and its entry in its marketplace. Either may define any part of it.
    fn definitions(&self, plugin: &Plugin) -> [Value; 2] {
        let read = |path: PathBuf| self.site.files.document(&path, Format::Json);
        let known = read(self.plugins_folder().join("known_marketplaces.json"));
        let entry = || {
            let (name, marketplace) = plugin.key.rsplit_once('@')?;
            let location = Path::new(known[marketplace]["installLocation"].as_str()?);
            let is_file = location.extension().is_some_and(|extension| extension == "json");
            let listing = read(if is_file {
                location.into()
            } else {
                location.join(".claude-plugin/marketplace.json")
            });
            listing["plugins"].as_array()?.iter().find(|entry| entry["name"] == name).cloned()
        };
        [read(plugin.folder.join(".claude-plugin/plugin.json")), entry().unwrap_or_default()]
    }

    fn replace_plugin(&mut self, plugin: &Plugin, copy: FolderCopy) {
        let key = format!("{}@{}", plugin.name, self.site.connection_name);
        self.plan.require(self.site.own_folder().join(&plugin.name), Content::Copy(copy));
        self.set(Entry::members(&["enabledPlugins"], [(&plugin.key, false)]));
        let [_, entry] = self.definitions(plugin);
        self.list(&plugin.name, entry);

        // Claude Code finds a plugin's data and options by its key, and the copy has another.
        let data_folder = |key: &str| {
            let name = key.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
            self.plugins_folder().join("data").join(name)
        };
        let (link, original) = (data_folder(&key), data_folder(&plugin.key));
        self.plan.generate(link, Content::Link(original));
        let user_settings = self.site.config_folder.join("settings.json");
        let options =
            self.site.files.document(&user_settings, Format::Json)["pluginConfigs"].get(&plugin.key).cloned();
        self.plan.edit(
            user_settings,
            Format::Json,
            [Entry::members(&["pluginConfigs"], options.map(|it| (key, it)))],
        );
    }

    fn deny(&mut self, restricted: &[&Restricted], obstacle: &str) {
        let rules = restricted
            .iter()
            .flat_map(|it| ["", " *"].map(|rest| format!("Skill({}{rest})", it.native.name)));
        self.set(Entry::items(&["permissions", "deny"], rules));
        let detail = format!(
            "It cannot be loaded, but Claude Code's model is still told of it. Its plugin cannot be replaced \
             by a copy, because {obstacle}."
        );
        self.plan.gaps.extend(restricted.iter().map(|it| it.skill.gap(&detail)));
    }

    fn add_missing(&mut self) {
        let mut by_plugin: BTreeMap<&str, Vec<&Skill>> = BTreeMap::new();
        for skill in &self.difference.missing {
            by_plugin.entry(skill.namespace.as_deref().unwrap_or(BARE_PLUGIN)).or_default().push(skill);
        }
        by_plugin.retain(|name, _| !self.is_inherited(name));
        for (name, skills) in by_plugin {
            if self.difference.plugins.iter().any(|plugin| plugin.name == name) {
                let detail =
                    format!("Claude Code has a plugin \"{name}\" of its own, which lacks this skill.");
                self.plan.gaps.extend(skills.iter().map(|skill| skill.gap(&detail)));
                continue;
            }
            let folder = self.site.own_folder().join(name).join("skills");
            for skill in skills {
                self.plan
                    .generate(folder.join(&skill.name), Content::Copy(skill_copy(skill, skill.name.clone())));
            }
            self.list(name, json!({"description": "Skills that skillcar adds to this workspace."}));
        }
    }

    /// Adds the plugin in the folder `name` to the generated marketplace, and turns it on.
    fn list(&mut self, name: &str, mut entry: Value) {
        entry["name"] = name.into();
        entry["source"] = format!("./{name}").into();
        self.listed.push(entry);
        let key = format!("{name}@{}", self.site.connection_name);
        self.set(Entry::members(&["enabledPlugins"], [(&key, true)]));
        let path = self.plugins_folder().join("installed_plugins.json");
        self.plan.traces.insert(Trace { path, keys: vec!["plugins".into()], name: key });
    }

    fn add_marketplace(&mut self) {
        if self.listed.is_empty() {
            return;
        }
        let (name, folder) = (self.site.connection_name, self.site.own_folder());
        let listing = json!({"name": name, "owner": {"name": "skillcar"}, "plugins": self.listed});
        self.plan.require(
            folder.join(".claude-plugin").join("marketplace.json"),
            Content::File(Text::json(&listing)),
        );
        let source = json!({"source": {"source": "directory", "path": folder.to_string_lossy()}});
        self.set(Entry::members(&["extraKnownMarketplaces"], [(name, source)]));
        let path = self.plugins_folder().join("known_marketplaces.json");
        self.plan.traces.insert(Trace { path, keys: Vec::new(), name: name.into() });
    }
}
