//! What the model makes of `switch/set`, of a new aliasId and of the worktree.
//!
//! The model does not predict which entries `switch/set` writes. It reads them back, and judges their
//! effect by its own rules.

use std::collections::BTreeMap;

use serde_json::Value;

use super::lists;
use super::reference::{EXTENSIONS, MAIN, Model, NAMES, WORKTREE, Word, settings_file};
use crate::support::World;

/// One item of `switch/set`.
#[derive(Debug, Clone)]
pub struct Switch {
    /// A reference or a pattern.
    pub skill: String,
    pub state: Word,
    pub scope: Word,
}

/// Whether a skill is on, and whether the lists hide it from the model.
type Standing = (bool, bool);

impl Model {
    /// The standing of each skill that holds its name, by reference.
    pub fn standings(&self, workspace: Word) -> BTreeMap<String, Standing> {
        let rows = self.view(workspace).rows.into_values().filter(|(.., is_shadowed)| !is_shadowed);
        let standing = |(reference, why_off, _): (String, Option<String>, _)| {
            let is_hidden = self.is_user_only(workspace, &reference);
            (reference, (why_off.is_none(), is_hidden))
        };
        rows.map(standing).collect()
    }

    /// Takes in what `switch` wrote, and checks that it did what it was asked and nothing else.
    pub fn check_switch(&mut self, world: &World, workspace: Word, switch: &Switch, result: &Value) {
        let before = self.standings(workspace);
        self.read_switches(world, workspace);
        for (name, skill) in EXTENSIONS.into_iter().flat_map(|name| NAMES.map(|skill| (name, skill))) {
            let reference = format!("/{name}:{skill}");
            if switch.state == "default"
                && before.contains_key(&reference)
                && lists::matches(&switch.skill, &reference)
            {
                self.installed.get_mut(name).unwrap().overrides.remove(&(workspace, skill));
            }
        }
        for (reference, now) in self.standings(workspace) {
            let row = result["skills"].as_array().unwrap().iter().find(|row| row["reference"] == reference);
            assert_eq!(row.is_some(), lists::matches(&switch.skill, &reference), "{reference} in {result}");
            let is_right = match (row.map(|row| row["detail"].is_string()), switch.state) {
                (None, _) => now == before[&reference],
                (Some(true), _) | (_, "default") => true,
                (_, "on") => now == (true, false),
                (_, "userOnly") => now == (true, true),
                _ => !now.0,
            };
            assert!(
                is_right && row.is_none_or(|row| row["enabled"] == now.0),
                "{reference} is {now:?}: {result}"
            );
        }
    }

    fn read_switches(&mut self, world: &World, workspace: Word) {
        let stored = &world.stored_state()["workspaces"];
        let choices = stored.get(world.shown(workspace)).unwrap_or(&stored[world.shown(MAIN)]);
        self.personal.entry(workspace).or_default().take_switches(&choices["skills"]);
        for scope in ["user", workspace] {
            let text = std::fs::read_to_string(world.path(&settings_file(scope))).unwrap_or_default();
            if let Ok(file) = serde_json::from_str::<Value>(&text) {
                self.settings.entry(scope).or_default().take_switches(&file["skills"]);
            }
        }
    }

    /// Whether a restriction that skillcar cannot write, or cannot read, may cover `old` and not `new`.
    pub fn pins_alias_id(&self, workspace: Word, old: &str, new: &str) -> bool {
        let system = self.settings.get("system").into_iter();
        let mut restrictions =
            system.flat_map(|it| [&it.disabled, &it.default_disabled, &it.user_only]).flatten();
        self.scopes(workspace).any(|scope| scope.is_broken)
            || restrictions.any(|entry| !entry.starts_with('!') && lists::carried(entry, old, new).is_some())
    }

    /// Call this while the root still has its old aliasId.
    pub fn keep_shared_restrictions(&mut self, workspace: Word, old: &str, new: &str) {
        let (skills, shared) =
            (self.standings(workspace), self.settings.get(workspace).cloned().unwrap_or_default());
        let personal = self.personal.entry(workspace).or_default();
        for (from, to) in [
            (shared.disabled, &mut personal.disabled),
            (shared.default_disabled, &mut personal.default_disabled),
            (shared.user_only, &mut personal.user_only),
        ] {
            for name in NAMES {
                let [before, after] = [old, new].map(|alias_id| format!("/{alias_id}:{name}"));
                let is_known =
                    skills.contains_key(&before) || from.iter().any(|it| lists::split(it).1 == name);
                if is_known && lists::holds(&from, &before) && !lists::holds(&from, &after) {
                    to.insert(after);
                }
            }
        }
    }

    /// Call this once the root has its new aliasId.
    pub fn carry_entries(&mut self, workspace: Word, old: &str, new: &str) {
        // A worktree that still follows its main checkout has the new aliasId too.
        let mut others =
            self.roots.iter().filter(|(it, _)| !(workspace == MAIN && **it == WORKTREE && self.is_following));
        let is_old_in_use = others.any(|(_, roots)| roots.iter().any(|root| root.alias_id == old));
        let files = self.settings.iter_mut().filter(|(scope, _)| ["user", workspace].contains(scope));
        let files = files.map(|(scope, settings)| (settings, *scope == workspace || is_old_in_use));
        for (settings, keeps_old) in files.chain(self.personal.get_mut(workspace).map(|it| (it, false))) {
            for list in settings.lists_mut() {
                let carried: Vec<_> =
                    list.iter().filter_map(|entry| lists::carried(entry, old, new)).collect();
                list.extend(carried);
                list.retain(|entry| keeps_old || lists::split(entry).0 != Some(old));
            }
        }
    }

    /// After a step in `workspace`, the worktree either has choices of its own or has the main checkout's.
    pub fn settle_worktree(&mut self, workspace: Word) {
        if !self.is_following {
            return;
        }
        let mut mirrored = self.clone();
        mirrored.roots.insert(WORKTREE, self.roots(MAIN).to_vec());
        mirrored.personal.insert(WORKTREE, self.personal.get(MAIN).cloned().unwrap_or_default());
        for extension in mirrored.installed.values_mut() {
            extension.activation.remove(WORKTREE);
            extension
                .activation
                .extend(extension.activation.get(MAIN).map(|&is_active| (WORKTREE, is_active)));
            extension.overrides.retain(|(owner, _), _| *owner == MAIN);
            let copies: Vec<_> =
                extension.overrides.iter().map(|(&(_, name), &on)| ((WORKTREE, name), on)).collect();
            extension.overrides.extend(copies);
        }
        let is_same = mirrored.roots(WORKTREE) == self.roots(WORKTREE)
            && mirrored.personal[WORKTREE] == self.personal.get(WORKTREE).cloned().unwrap_or_default()
            && mirrored.installed == self.installed;
        if workspace == MAIN || is_same {
            *self = mirrored;
        } else {
            self.is_following = false;
        }
    }
}
