//! What every process should answer, worked out from the manual's rules with none of the crate's code.

use std::collections::{BTreeMap, BTreeSet};

use super::lists::{self, List, Settings};

/// A folder, a skill's name, or another word from the small vocabulary below.
pub type Word = &'static str;

pub const MAIN: Word = "app";
/// A git worktree of [`MAIN`].
pub const WORKTREE: Word = "web";
pub const WORKSPACES: [Word; 2] = [MAIN, WORKTREE];
pub const ROOTS: [Word; 2] = ["b", "c"];
pub const EXTENSIONS: [Word; 2] = ["kit", "suite"];
/// The folder inside each workspace to which a session's cwd may move.
pub const PACKAGES: [Word; 2] = ["app/package", "web/package"];
/// Places whose skills only a link reaches: one inside each workspace, and one outside both.
pub const LINKED: [Word; 3] = ["app/vendor", "web/vendor", "elsewhere"];
pub const NAMES: [Word; 3] = ["lint", "pdf", "ship"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    Anyone,
    UserOnly,
    ModelOnly,
    Broken,
}

#[derive(Debug, Clone, Copy)]
pub struct File {
    /// Both its description and its body. No two saves have the same.
    pub version: u64,
    pub policy: Policy,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    /// The step that added it. A folder that is added twice gets two ids.
    pub serial: u64,
    pub place: Word,
    pub alias_id: String,
    pub access: Word,
    pub is_on: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Extension {
    pub inactive_by_default: bool,
    /// By workspace.
    pub activation: BTreeMap<Word, bool>,
    /// By workspace and name.
    pub overrides: BTreeMap<(Word, Word), bool>,
}

#[derive(Debug, Clone, Default)]
pub struct Model {
    /// By place and name.
    pub files: BTreeMap<(Word, Word), File>,
    /// Roots whose folder has been moved away.
    pub missing: BTreeSet<Word>,
    /// Each manifest's `skillStates`, by extension and name.
    pub declared: BTreeMap<(Word, Word), bool>,
    /// By workspace.
    pub roots: BTreeMap<Word, Vec<Root>>,
    pub installed: BTreeMap<Word, Extension>,
    /// By `system`, `user` or a workspace.
    pub settings: BTreeMap<Word, Settings>,
    /// By workspace.
    pub personal: BTreeMap<Word, Settings>,
    /// Whether the worktree has no choices of its own. It then has a copy of the main checkout's here.
    pub is_following: bool,
    /// The workspaces whose sessions are not trusted.
    pub untrusted: BTreeSet<Word>,
    /// The cwd of each workspace's sessions, if it was ever moved.
    pub cwds: BTreeMap<Word, Word>,
    /// The place that each link in `.claude/skills` leads to, by workspace and name.
    pub links: BTreeMap<(Word, Word), Word>,
}

/// The management list, and the files that it reports as broken.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct View {
    /// The reference, why it is off, and whether it is shadowed, by version.
    pub rows: BTreeMap<u64, (String, Option<String>, bool)>,
    pub broken_files: usize,
}

/// A reference that may or may not have a skill.
pub struct Slot {
    pub reference: String,
    name: Word,
    /// Why its whole root gives nothing.
    closed: Option<Word>,
    extension: Option<Word>,
    /// Each file with its place, the winner first.
    files: Vec<(Word, File)>,
}

impl Model {
    pub fn roots(&self, workspace: Word) -> &[Root] {
        self.roots.get(workspace).map_or(&[], Vec::as_slice)
    }

    /// In the order in which their definitions of a profile win.
    pub fn scopes(&self, workspace: Word) -> impl Iterator<Item = &Settings> {
        let own = self.is_trusted(workspace).then_some(workspace);
        let file = |scope| self.settings.get(scope);
        [file("system"), self.personal.get(workspace), own.and_then(file), file("user")].into_iter().flatten()
    }

    pub fn profile_entries(&self, workspace: Word) -> Option<&List> {
        self.scopes(workspace).find_map(|scope| scope.profile_entries.as_ref())
    }

    fn uses_profile(&self, workspace: Word) -> bool {
        let personal = self.personal.get(workspace).and_then(|it| it.chooses_profile);
        personal.unwrap_or_else(|| self.scopes(workspace).any(|it| it.chooses_profile == Some(true)))
    }

    pub fn is_user_only(&self, workspace: Word, reference: &str) -> bool {
        self.scopes(workspace).any(|scope| lists::holds(&scope.user_only, reference))
    }

    pub fn is_trusted(&self, workspace: Word) -> bool {
        !self.untrusted.contains(workspace)
    }

    /// Whether the files of `place` are off for want of trust. They neither shadow nor are shadowed.
    fn distrusts(&self, workspace: Word, place: Word) -> bool {
        !self.is_trusted(workspace) && place.starts_with(workspace)
    }

    pub fn cwd(&self, workspace: Word) -> Word {
        self.cwds.get(workspace).unwrap_or(&workspace)
    }

    /// The places that may hold the bare skill `name`, the winner first. A file counts once.
    fn bare_places(&self, workspace: Word, name: Word) -> Vec<Word> {
        let linked = self.links.get(&(workspace, name)).copied();
        let followed = linked.filter(|place| self.is_trusted(workspace) || place.starts_with(workspace));
        let mut places = vec![self.cwd(workspace), workspace];
        places.extend(followed);
        places.push("home");
        places.dedup();
        places.sort_by_key(|place| self.distrusts(workspace, place));
        places
    }

    pub fn slots(&self, workspace: Word) -> Vec<Slot> {
        let mut slots = Vec::new();
        for name in NAMES {
            let slot = |reference: String, places: &[Word]| {
                let file_at = |&place: &Word| Some((place, *self.files.get(&(place, name))?));
                let files = places.iter().filter_map(file_at).collect();
                Slot { reference, name, closed: None, extension: None, files }
            };
            slots.push(slot(format!("/{name}"), &self.bare_places(workspace, name)));
            for root in self.roots(workspace) {
                let closed = first_that_applies([
                    (self.scopes(workspace).any(|scope| scope.roots_off), "roots_off"),
                    (!root.is_on, "root_off"),
                    (self.missing.contains(root.place), "root_unavailable"),
                ]);
                slots.push(Slot { closed, ..slot(format!("/{}:{name}", root.alias_id), &[root.place]) });
            }
            for &extension in self.installed.keys() {
                slots.push(Slot {
                    extension: Some(extension),
                    ..slot(format!("/{extension}:{name}"), &[extension])
                });
            }
        }
        slots
    }

    /// The version that `caller` gets for each reference, or the reason why it gets none.
    pub fn outcomes(&self, workspace: Word, caller: Word) -> BTreeMap<String, Result<u64, Word>> {
        let outcome = |slot: &Slot| {
            slot.closed.map_or(Ok(()), Err)?;
            let &(place, file) = slot.files.first().ok_or("not_found")?;
            match (file.policy, self.why_off(workspace, slot, place), caller) {
                (Policy::Broken, ..) => Err("invalid_skill"),
                (_, Some(reason), _) => Err(reason),
                (Policy::ModelOnly, _, "user") => Err("not_user_invocable"),
                (Policy::UserOnly, _, "model") => Err("not_model_invocable"),
                (_, _, "model") if self.is_user_only(workspace, &slot.reference) => {
                    Err("not_model_invocable")
                }
                _ => Ok(file.version),
            }
        };
        self.slots(workspace).iter().map(|slot| (slot.reference.clone(), outcome(slot))).collect()
    }

    pub fn view(&self, workspace: Word) -> View {
        let mut view = View::default();
        for slot in self.slots(workspace).iter().filter(|slot| slot.closed.is_none()) {
            for (rank, &(place, file)) in slot.files.iter().enumerate() {
                let why_off = self.why_off(workspace, slot, place).map(str::to_owned);
                if file.policy == Policy::Broken {
                    view.broken_files += 1;
                } else {
                    let is_shadowed = rank > 0 && !self.distrusts(workspace, place);
                    view.rows.insert(file.version, (slot.reference.clone(), why_off, is_shadowed));
                }
            }
        }
        view
    }

    fn why_off(&self, workspace: Word, slot: &Slot, place: Word) -> Option<Word> {
        let is_in = |list: fn(&Settings) -> &List| {
            self.scopes(workspace).any(|it| lists::holds(list(it), &slot.reference))
        };
        let is_enabled = is_in(|it| &it.enabled);
        let profile = self.uses_profile(workspace).then(|| self.profile_entries(workspace));
        let (is_active, is_chosen) = slot.extension.map_or((true, true), |name| {
            let extension = &self.installed[name];
            let state =
                extension.overrides.get(&(workspace, slot.name)).or(self.declared.get(&(name, slot.name)));
            let activation = extension.activation.get(workspace).copied();
            (activation.unwrap_or(!extension.inactive_by_default), state != Some(&false))
        });
        first_that_applies([
            (!is_active, "inactive_extension"),
            (self.distrusts(workspace, place), "untrusted"),
            (self.scopes(workspace).any(|scope| scope.is_broken), "settings_unreadable"),
            (is_in(|it| &it.disabled), "hard"),
            (profile == Some(None), "profile"),
            (!is_enabled && is_in(|it| &it.default_disabled), "default"),
            (
                !is_enabled && profile.flatten().is_some_and(|it| !lists::holds(it, &slot.reference)),
                "profile",
            ),
            (!is_enabled && !is_chosen, "default"),
        ])
    }
}

/// The file of `system`, `user` or a workspace.
pub fn settings_file(scope: Word) -> String {
    match scope {
        "system" => "system/settings.json".to_owned(),
        "user" => "own/settings.json".to_owned(),
        workspace => format!("{workspace}/.skillcar/settings.json"),
    }
}

fn first_that_applies<const N: usize>(reasons: [(bool, Word); N]) -> Option<Word> {
    reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}
