//! What one agent has: the files in its folders, under its own precedence and switches.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::agent::{Agent, Candidate};
use super::setup::{Depth, Folder, Owner, Plugin, Setup};
use super::switch::{Effect, SwitchInputs};
use crate::discovery::{FileTraits, SKILL_FILE, Scan, SkillFile, fallback_name};
use crate::disk;
use crate::header::Header;
use crate::model::name;

/// One skill that an agent finds, whether or not it then offers the skill.
#[derive(Debug, Clone)]
pub struct Offer {
    pub file: Arc<SkillFile>,
    /// The path by which the agent reaches the file.
    pub path: Arc<Path>,
    /// What the agent calls the skill, such as `kit:pdf`.
    pub name: String,
    pub plugin: Option<Arc<Plugin>>,
    pub is_project: bool,
    pub state: OfferState,
    /// Whether the agent tells its model of the skill while the skill is on.
    pub model_invocable: bool,
    /// The position of its folder among the agent's.
    rank: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OfferState {
    On,
    /// A switch in this file of the agent's turns it off.
    SwitchedOff(PathBuf),
    PluginOff,
    /// The agent reads this project only once the user trusts it.
    Untrusted,
    /// The agent runs the file at this path for the name.
    Shadowed(Arc<Path>),
}

impl Offer {
    pub fn is_on(&self) -> bool {
        self.state == OfferState::On
    }

    /// Whether this is the catalog's skill `file`, which `plugin_name` holds if it is an extension's.
    /// An identical copy counts, and so does the same skill in the agent's own copy of a plugin.
    pub fn stands_for(&self, file: &SkillFile, plugin_name: Option<&str>) -> bool {
        let is_same = match (&self.plugin, plugin_name) {
            (Some(plugin), Some(other)) => name::key(&plugin.name) == name::key(other),
            (None, None) => self.file.digest == file.digest,
            _ => false,
        };
        self.file.key == file.key && (is_same || self.file.real.as_os_str() == file.real.as_os_str())
    }

    pub(super) fn switch_inputs(&self) -> SwitchInputs<'_> {
        SwitchInputs {
            name: &self.name,
            header_name: self.file.header.as_ref().map_or(&self.name, |header| &header.name),
            path: &self.path,
            real: &self.file.real,
            is_in_plugin: self.plugin.is_some(),
        }
    }
}

/// Every skill that one agent finds.
#[derive(Debug, Default)]
pub struct View {
    /// The offers stand by the keys of their files, and then in the agent's order of precedence.
    pub offers: Vec<Offer>,
    /// The files that skillcar cannot read as skills. The agent may be more lenient.
    pub broken: Vec<Offer>,
}

impl View {
    /// `scan_of` gives the scan that covers one of the agent's folders, if any does.
    pub(super) fn build(setup: &Setup, mut scan_of: impl FnMut(&Folder) -> Option<Arc<Scan>>) -> Self {
        let agent = Agent::of(setup.id);
        let mut offers = Vec::new();
        for (rank, folder) in setup.folders.iter().enumerate() {
            let Some(scan) = scan_of(folder) else { continue };
            for file in &scan.skills {
                let mut paths = [&file.path].into_iter().chain(&file.other_paths);
                offers.extend(paths.find_map(|path| find(agent, folder, rank, file, path)));
            }
        }
        let mut real_files = HashSet::with_capacity(offers.len());
        offers.retain(|offer| offer.state != OfferState::On || real_files.insert(offer.file.real.clone()));
        offers.iter_mut().filter(|offer| offer.is_on()).for_each(|offer| apply_switches(setup, offer));
        let broken = offers.extract_if(.., |offer| offer.file.header.is_none()).collect();
        if !agent.keeps_namesakes {
            shadow_namesakes(&mut offers);
        }
        offers.sort_by(|a, b| (&a.file.key, a.rank).cmp(&(&b.file.key, b.rank)));
        Self { offers, broken }
    }

    /// The offers whose files have this key.
    pub fn with_key(&self, key: &str) -> &[Offer] {
        let rest = &self.offers[self.offers.partition_point(|offer| offer.file.key.as_str() < key)..];
        &rest[..rest.iter().take_while(|offer| offer.file.key == key).count()]
    }

    /// How the agent sees one of the catalog's skills. See [`Offer::stands_for`].
    pub fn offer_of(&self, file: &SkillFile, plugin_name: Option<&str>) -> Option<&Offer> {
        let offers = self.with_key(&file.key).iter().filter(|offer| offer.stands_for(file, plugin_name));
        offers.min_by_key(|offer| !offer.is_on())
    }
}

/// What the agent makes of `file`, which a scan reached by `path`, when it reads `folder`.
fn find(
    agent: &Agent,
    folder: &Folder,
    rank: usize,
    file: &Arc<SkillFile>,
    path: &Arc<Path>,
) -> Option<Offer> {
    let is_inside =
        path.as_os_str().as_encoded_bytes().starts_with(folder.path.as_os_str().as_encoded_bytes());
    let relative = is_inside.then(|| disk::below(path, &folder.path))??;
    let plugin = if let Owner::Plugin(plugin) = &folder.owner { Some(plugin) } else { None };
    let is_command = folder.layout.depth == Depth::Commands;
    if !is_command && (file.traits.is_command || !takes(folder, relative)) {
        return None;
    }
    // A manifest may name one command's file in place of a folder.
    let command_path = if relative.as_os_str().is_empty() { path.file_name()?.as_ref() } else { relative };
    let stand_in = file.header.is_none().then(|| Header::named(fallback_name(path).into_owned()));
    let assumed = FileTraits { declares_name: true, declares_description: true, ..file.traits };
    let candidate = Candidate {
        header: file.header.as_ref().or(stand_in.as_ref())?,
        folder_name: fallback_name(path),
        command_path: is_command.then_some(command_path),
        plugin: plugin.map(Arc::as_ref),
        traits: if stand_in.is_some() { assumed } else { file.traits },
    };
    let state = match &folder.owner {
        Owner::Plugin(plugin) if !plugin.enabled => OfferState::PluginOff,
        Owner::UntrustedProject => OfferState::Untrusted,
        Owner::Plugin(_) | Owner::Project | Owner::User => OfferState::On,
    };
    Some(Offer {
        name: (agent.name_of)(&candidate)?.into_owned(),
        model_invocable: (agent.tells_model)(&candidate),
        file: file.clone(),
        path: path.clone(),
        plugin: plugin.cloned(),
        is_project: matches!(folder.owner, Owner::Project | Owner::UntrustedProject),
        state,
        rank,
    })
}

/// Whether the agent takes the file at `relative`, below one of its folders, for a skill.
fn takes(Folder { layout, owner, .. }: &Folder, relative: &Path) -> bool {
    let levels = relative.iter().count().saturating_sub(1);
    if !relative.ends_with(SKILL_FILE) {
        let is_named_by_manifest = relative.as_os_str().is_empty();
        return levels == 0 && (layout.loose_files || is_named_by_manifest);
    }
    match layout.depth {
        Depth::OneLevel => levels == 1 || (levels == 0 && matches!(owner, Owner::Plugin(_))),
        Depth::Groups | Depth::Unlimited | Depth::Commands => true,
    }
}

fn apply_switches(setup: &Setup, offer: &mut Offer) {
    let Some(switch) = setup.switch_for(offer.switch_inputs()) else { return };
    match switch.effect {
        Effect::On => {}
        Effect::Off => offer.state = OfferState::SwitchedOff(switch.file.clone()),
        Effect::UserOnly => offer.model_invocable = false,
    }
}

/// `offers` stand in the agent's order of precedence, so the first that is on keeps its name.
fn shadow_namesakes(offers: &mut [Offer]) {
    let mut winners: HashMap<&str, &Arc<Path>> = HashMap::with_capacity(offers.len());
    for Offer { name, path, state, .. } in offers.iter_mut().filter(|offer| offer.is_on()) {
        match winners.entry(name) {
            Entry::Occupied(winner) => *state = OfferState::Shadowed(Arc::clone(winner.get())),
            Entry::Vacant(place) => drop(place.insert(path)),
        }
    }
}
