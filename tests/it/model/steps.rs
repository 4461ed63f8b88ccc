//! The random steps. Each changes the model, and either the disk or says which request to send.

use std::fmt;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::lists::{self, PROFILE, Settings};
use super::reference::{
    EXTENSIONS, Extension, File, LINKED, MAIN, Model, NAMES, PACKAGES, Policy, ROOTS, Root, WORKTREE, Word,
    settings_file,
};
use super::switching::Switch;
use crate::support::{World, state_batch};

pub enum Step {
    /// `expected` is the code of its refusal, if it must be refused.
    Request {
        method: Word,
        params: Value,
        expected: Result<(), Word>,
    },
    /// The model takes in its effect once it is done.
    Switch(Switch),
    /// Every later request must reflect this path.
    Saved(String),
    /// Every later load must reflect this skill file. Lists follow with a notification.
    Edited(String),
    /// Only a watcher can find this skill file.
    Created(String),
    /// Every process must be given the trust and cwd that the model now has for the workspace.
    SessionUpdate,
    Restart,
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request { method, params, .. } => write!(formatter, "{method} {params}"),
            Self::Saved(path) | Self::Edited(path) | Self::Created(path) => {
                write!(formatter, "changed {path}")
            }
            Self::Switch(switch) => write!(formatter, "{switch:?}"),
            Self::SessionUpdate => write!(formatter, "updated the sessions"),
            Self::Restart => write!(formatter, "restarted a process"),
        }
    }
}

pub struct Actor<'a> {
    pub world: &'a World,
    pub model: &'a mut Model,
    pub rng: &'a mut Rng,
    pub workspace: Word,
    /// The number of the step, which makes what it saves unique.
    pub serial: u64,
}

impl Actor<'_> {
    pub fn act(&mut self) -> Step {
        let before = self.model.clone();
        match self.take_any_step() {
            Step::Request { method, params, .. } if !before.is_trusted(self.workspace) => {
                *self.model = before;
                request(method, params, Err("untrusted_workspace"))
            }
            step => step,
        }
    }

    fn take_any_step(&mut self) -> Step {
        match self.rng.u8(..160) {
            0..22 => self.change_skill_file(),
            22..30 => self.add_root(),
            30..42 => self.update_root(),
            42..44 => self.remove_root(),
            44..46 => self.move_root_folder(),
            46..51 => self.add_or_remove_extension(),
            51..57 => self.set_activation(),
            57..69 => self.set_state(),
            69..71 => self.clear_state(),
            71..75 => self.save_manifest(),
            75..85 => self.set_skills(),
            85..88 => self.set_additional_roots(),
            88..99 => self.save_settings(),
            99..104 => self.change_trust(),
            104..109 => self.change_cwd(),
            #[cfg(unix)]
            109..116 => self.change_link(),
            124 => Step::Restart,
            125..147 => self.switch(),
            147..152 => self.use_profile(),
            152..155 => self.save_profile(),
            155..160 => self.forget_worktree(),
            _ => self.change_skill_file(),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: u8) -> bool {
        self.rng.u8(..odds) == 0
    }

    fn change_trust(&mut self) -> Step {
        if !self.model.untrusted.remove(self.workspace) && self.one_in(3) {
            self.model.untrusted.insert(self.workspace);
        }
        Step::SessionUpdate
    }

    fn change_cwd(&mut self) -> Step {
        let inside = PACKAGES.into_iter().filter(|package| package.starts_with(self.workspace));
        let cwd = self.pick(&inside.chain([self.workspace]).collect::<Vec<_>>());
        self.model.cwds.insert(self.workspace, cwd);
        Step::SessionUpdate
    }

    /// Makes or removes a link to a skill's folder, which need not exist.
    #[cfg(unix)]
    fn change_link(&mut self) -> Step {
        let (workspace, name) = (self.workspace, self.pick(&NAMES));
        let link = format!("{workspace}/.claude/skills/{name}");
        if self.model.links.remove(&(workspace, name)).is_some() {
            self.world.remove(&link);
            return Step::Edited(link);
        }
        let place = self.pick(&[workspace, LINKED[0], LINKED[1], LINKED[2]]);
        self.world.link(&link, format!("../../../{place}/.agents/skills/{name}"));
        self.model.links.insert((workspace, name), place);
        Step::Created(link)
    }

    fn change_skill_file(&mut self) -> Step {
        let places = [["app", "web", "home"].as_slice(), &PACKAGES, &LINKED, &ROOTS, &EXTENSIONS].concat();
        let places: Vec<_> = places.into_iter().filter(|place| !self.model.missing.contains(place)).collect();
        let (place, name) = (self.pick(&places), self.pick(&NAMES));
        let skills = if EXTENSIONS.contains(&place) { "skills" } else { ".agents/skills" };
        let folder = format!("{place}/{skills}/{name}");
        let existed = self.model.files.remove(&(place, name)).is_some();
        if existed && self.one_in(12) {
            self.world.remove(&folder);
            return Step::Edited(folder);
        }
        let (policy, line) = match self.rng.u8(..20) {
            0 => (Policy::Broken, "user-invocable: sometimes"),
            1..4 => (Policy::UserOnly, "disable-model-invocation: true"),
            4..7 => (Policy::ModelOnly, "user-invocable: false"),
            _ => (Policy::Anyone, "license: MIT"),
        };
        let version = self.serial;
        let text = format!("---\nname: {name}\ndescription: \"{version}\"\n{line}\n---\n{version}\n");
        self.world.write(&format!("{folder}/SKILL.md"), text);
        self.model.files.insert((place, name), File { version, policy });
        if existed { Step::Edited(folder) } else { Step::Created(folder) }
    }

    fn roots(&mut self) -> &mut Vec<Root> {
        self.model.roots.entry(self.workspace).or_default()
    }

    fn pick_access(&mut self) -> Option<Word> {
        self.pick(&[None, None, None, Some("inherit"), Some("read-write"), Some("read-only")])
    }

    /// A word for the `root` param, and the position of the root that has it.
    fn pick_root(&mut self) -> (String, Result<usize, Word>) {
        let place = self.pick(&ROOTS);
        match self.roots().iter().position(|root| root.place == place) {
            Some(position) => (self.roots()[position].alias_id.clone(), Ok(position)),
            None => (place.into(), Err("unknown_root")),
        }
    }

    fn add_root(&mut self) -> Step {
        let (place, access, serial) = (self.pick(&ROOTS), self.pick_access(), self.serial);
        let expected = require(!self.model.missing.contains(place), "root_missing").map(|()| {
            let roots = self.roots();
            let position = roots.iter().position(|root| root.place == place).unwrap_or_else(|| {
                roots.push(Root { serial, place, alias_id: place.into(), access: "inherit", is_on: true });
                roots.len() - 1
            });
            grant(&mut roots[position], access);
        });
        request("root/add", json!({"path": self.world.path(place), "access": access}), expected)
    }

    fn update_root(&mut self) -> Step {
        let (old, position) = self.pick_root();
        let (access, is_on) = (self.pick_access(), self.pick(&[None, Some(true), Some(true), Some(false)]));
        let new = self.one_in(4).then(|| old.strip_suffix("-2").map_or(format!("{old}-2"), str::to_owned));
        let is_pinned = new.as_ref().is_some_and(|new| self.model.pins_alias_id(self.workspace, &old, new));
        let expected = position.and_then(|position| {
            require(!is_pinned, "alias_id_in_use")?;
            if let Some(new) = &new {
                self.model.keep_shared_restrictions(self.workspace, &old, new);
            }
            let root = &mut self.roots()[position];
            grant(root, access);
            root.is_on = is_on.unwrap_or(root.is_on);
            if let Some(new) = &new {
                root.alias_id.clone_from(new);
                self.model.carry_entries(self.workspace, &old, new);
            }
            Ok(())
        });
        let params = json!({"root": old, "access": access, "skillsEnabled": is_on, "aliasId": new});
        request("root/update", params, expected)
    }

    fn remove_root(&mut self) -> Step {
        let (root, position) = self.pick_root();
        request("root/remove", json!({"root": root}), position.map(|it| drop(self.roots().remove(it))))
    }

    fn move_root_folder(&mut self) -> Step {
        if let Some(place) = self.model.missing.pop_first() {
            self.world.rename("away", place);
            return Step::Saved(place.into());
        }
        let place = self.pick(&ROOTS);
        self.model.missing.insert(place);
        self.world.rename(place, "away");
        Step::Saved(place.into())
    }

    fn extension(&mut self, name: Word) -> Result<&mut Extension, Word> {
        self.model.installed.get_mut(name).ok_or("unknown_extension")
    }

    fn add_or_remove_extension(&mut self) -> Step {
        let name = self.pick(&EXTENSIONS);
        if self.one_in(5) {
            let expected = require(self.model.installed.remove(name).is_some(), "unknown_extension");
            return request("extension/remove", json!({"extension": name}), expected);
        }
        let expected = require(!self.model.installed.contains_key(name), "extension_exists");
        self.model.installed.entry(name).or_default();
        request("extension/add", json!({"path": self.world.path(name)}), expected)
    }

    fn set_activation(&mut self) -> Step {
        let (name, workspace) = (self.pick(&EXTENSIONS), self.workspace);
        let state = self.pick(&["enabled", "enabled", "disabled", "inherit"]);
        let scope = if state != "inherit" && self.one_in(2) { "default" } else { "workspace" };
        let expected = self.extension(name).map(|extension| match (scope, state) {
            ("default", _) => extension.inactive_by_default = state == "disabled",
            (_, "inherit") => drop(extension.activation.remove(workspace)),
            _ => drop(extension.activation.insert(workspace, state == "enabled")),
        });
        request(
            "extension/setActivation",
            json!({"extension": name, "state": state, "scope": scope}),
            expected,
        )
    }

    fn set_state(&mut self) -> Step {
        let (name, workspace, count) = (self.pick(&EXTENSIONS), self.workspace, self.rng.usize(1..=2));
        let skills = self.rng.choose_multiple(NAMES, count);
        let states: Vec<_> = skills.iter().map(|&it| (it, self.pick(&["enabled", "disabled"]))).collect();
        let is_held =
            |skill| self.model.files.get(&(name, skill)).is_some_and(|it| it.policy != Policy::Broken);
        let all_held = skills.into_iter().all(is_held);
        let expected = self.extension(name).and_then(|extension| {
            require(all_held, "unknown_skill")?;
            extension
                .overrides
                .extend(states.iter().map(|&(skill, it)| ((workspace, skill), it == "enabled")));
            Ok(())
        });
        request("extension/setState", state_batch(name, &states), expected)
    }

    fn clear_state(&mut self) -> Step {
        let (name, workspace) = (self.pick(&EXTENSIONS), self.workspace);
        let expected =
            self.extension(name).map(|it| it.overrides.retain(|(owner, _), _| *owner != workspace));
        request("extension/clearState", json!({"extension": name}), expected)
    }

    fn save_manifest(&mut self) -> Step {
        let name = self.pick(&EXTENSIONS);
        let mut states = Map::new();
        self.model.declared.retain(|(extension, _), _| *extension != name);
        for skill in NAMES {
            if let Some(state) = self.pick(&[None, Some(true), Some(false)]) {
                self.model.declared.insert((name, skill), state);
                states.insert(skill.into(), state.into());
            }
        }
        self.world.extension(name, &[], json!({"skillStates": states}));
        Step::Saved(format!("the manifest of {name}"))
    }

    fn pick_entry(&mut self) -> String {
        let prefix = self.pick(&["", "/", "b:", "/b-2:", "/c:", "c-2:", "kit:", "/suite:"]);
        [prefix, self.pick(&NAMES)].concat()
    }

    fn pick_pattern(&mut self) -> &'static str {
        self.pick(&["*", "/*", "*i*", "b:*", "b*:*", "/c:p*", "*:pdf", "suite:*"])
    }

    fn pick_any_entry(&mut self) -> String {
        let entry = if self.one_in(3) { self.pick_pattern().to_owned() } else { self.pick_entry() };
        if self.one_in(8) { format!("!{entry}") } else { entry }
    }

    /// Switches skills that are there, while every file can be read and written.
    fn switch(&mut self) -> Step {
        let references: Vec<_> = self.model.standings(self.workspace).into_keys().collect();
        let skill = match self.rng.choice(&references) {
            Some(reference) if !self.one_in(3) => reference.clone(),
            _ => self.pick_pattern().to_owned(),
        };
        if !references.iter().any(|reference| lists::matches(&skill, reference))
            || !self.model.is_trusted(self.workspace)
            || self.model.scopes(self.workspace).any(|scope| scope.is_broken)
        {
            return self.change_skill_file();
        }
        let state = self.pick(&["on", "on", "off", "userOnly", "default"]);
        Step::Switch(Switch {
            skill,
            state,
            scope: self.pick(&["personal", "personal", "workspace", "user"]),
        })
    }

    fn personal(&mut self) -> &mut Settings {
        self.model.personal.entry(self.workspace).or_default()
    }

    fn use_profile(&mut self) -> Step {
        let (is_chosen, workspace) = (self.one_in(2), self.workspace);
        let is_broken = self.model.scopes(workspace).any(|scope| scope.is_broken);
        let refusal = if is_broken { "settings_unreadable" } else { "unknown_profile" };
        let expected =
            require(!is_chosen || self.model.profile_entries(workspace).is_some(), refusal).map(|()| {
                self.personal().chooses_profile = None;
                let is_named_by_a_file =
                    self.model.scopes(workspace).any(|scope| scope.chooses_profile.is_some());
                self.personal().chooses_profile = (is_chosen || is_named_by_a_file).then_some(is_chosen);
            });
        request("profile/use", json!({"profile": is_chosen.then_some(PROFILE)}), expected)
    }

    fn save_profile(&mut self) -> Step {
        let is_readable = self.model.scopes(self.workspace).all(|scope| !scope.is_broken);
        let expected = require(is_readable, "settings_unreadable").map(|()| {
            let on = self.model.standings(self.workspace).into_iter().filter(|(_, (is_on, _))| *is_on);
            self.personal().profile_entries = Some(on.map(|(reference, _)| reference).collect());
        });
        request("profile/save", json!({"profile": PROFILE}), expected)
    }

    /// Drops the worktree's own choices from the command line.
    fn forget_worktree(&mut self) -> Step {
        self.world.exits(i32::from(self.model.is_following), &format!("workspace forget ../{WORKTREE}"));
        self.model.is_following = true;
        self.model.settle_worktree(MAIN);
        Step::Saved(format!("the choices of {WORKTREE}"))
    }

    fn writable_settings(&mut self, scope: Word) -> Result<&mut Settings, Word> {
        Some(self.model.settings.entry(scope).or_default())
            .filter(|it| !it.is_broken)
            .ok_or("settings_unreadable")
    }

    fn set_skills(&mut self) -> Step {
        let (entry, state) = (self.pick_entry(), self.pick(&["enabled", "disabled", "default"]));
        let (scope, owner) = self.pick(&[("user", "user"), ("workspace", self.workspace)]);
        let expected = self.writable_settings(owner).map(|settings| {
            for (list, holds) in [(&mut settings.enabled, "enabled"), (&mut settings.disabled, "disabled")] {
                list.remove(&entry);
                list.extend((state == holds).then(|| entry.clone()));
            }
        });
        let params = json!({"skills": [{"name": entry, "state": state}], "scope": scope});
        request("settings/setSkills", params, expected)
    }

    fn set_additional_roots(&mut self) -> Step {
        let enabled = !self.one_in(3);
        let expected = self.writable_settings("user").map(|settings| settings.roots_off = !enabled);
        request("settings/setAdditionalRoots", json!({"enabled": enabled}), expected)
    }

    fn save_settings(&mut self) -> Step {
        let scope = self.pick(&["system", "user", self.workspace]);
        let file = settings_file(scope);
        let mut settings = Settings { is_broken: self.one_in(25), ..Settings::default() };
        if settings.is_broken {
            self.world.write(&file, "{");
        } else {
            settings.roots_off = self.one_in(20);
            settings.profile_entries = self.one_in(2).then(Default::default);
            settings.chooses_profile = self.one_in(8).then_some(true);
            for list in settings.lists_mut() {
                let length = self.pick(&[0, 0, 0, 1, 1, 2]);
                list.extend((0..length).map(|_| self.pick_any_entry()));
            }
            self.world.write(&file, json!({"skills": settings.to_json()}).to_string());
        }
        self.model.settings.insert(scope, settings);
        Step::Saved(file)
    }
}

fn grant(root: &mut Root, access: Option<Word>) {
    if let Some(access) = access.filter(|access| *access != root.access) {
        (root.access, root.is_on) = (access, access != "read-only");
    }
}

fn require(condition: bool, refusal: Word) -> Result<(), Word> {
    if condition { Ok(()) } else { Err(refusal) }
}

fn request(method: Word, params: Value, expected: Result<(), Word>) -> Step {
    Step::Request { method, params, expected }
}
