//! The two views of every agent, worked out on demand from a session's scans.
//!
//! What an agent *has* is what it would offer if it were started now. Its *share* is the catalog, less
//! what its own settings turn off, and less the commands and plugins of other agents.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::setup::{Depth, Folder, Setup};
use super::setups::Setups;
use super::switch::{Effect, SwitchInputs};
use super::view::{OfferState, View};
use crate::discovery::{CachedScan, Scan, SkillFile, Source};
use crate::model::agent::AgentId;

/// One session's setups with the scans of their folders. A view is built when it is first asked for.
pub struct Views {
    setups: Arc<Setups>,
    /// Every source that the session scans.
    scans: Vec<(Arc<Source>, Arc<Scan>)>,
    views: [OnceLock<Arc<View>>; AgentId::ALL.len()],
}

/// What decides whether one of the catalog's skills is in an agent's share.
#[derive(Clone, Copy)]
pub struct ShareInputs<'a> {
    pub file: &'a SkillFile,
    /// What stands before the colon in its reference.
    pub namespace: Option<&'a str>,
    pub is_extension: bool,
    /// Whether it is in an installed plugin that the user has not activated in skillcar.
    pub is_agents_plugin: bool,
}

/// Why a skill is not, or not wholly, in an agent's share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exclusion<'a> {
    /// This file of the agent's turns it off.
    SwitchedOff(&'a Path),
    /// This file of the agent's keeps it from the model.
    UserOnly(&'a Path),
    /// The agent has the plugin, but has it off.
    PluginOff,
    /// It is a command or a plugin of other agents.
    Foreign,
}

impl Views {
    pub fn new(setups: Arc<Setups>, scans: Vec<(Arc<Source>, Arc<Scan>)>) -> Self {
        Self { setups, scans, views: Default::default() }
    }

    /// Takes over each view that `earlier` has built, unless its agent reads something that has changed.
    pub fn keep_views_of(&self, earlier: &Self) {
        let sources = |views: &Self| views.scans.iter().map(|(source, _)| source.clone()).collect::<Vec<_>>();
        if self.setups != earlier.setups || sources(self) != sources(earlier) {
            return;
        }
        let changed: Vec<_> = self.changed_scans(earlier).map(|(source, _)| source).collect();
        for &agent in AgentId::ALL {
            if let Some(view) = earlier.views[agent as usize].get()
                && !changed.iter().any(|source| self.setup(agent).reads(source))
            {
                self.views[agent as usize].get_or_init(|| view.clone());
            }
        }
    }

    /// Whether a source that both scan holds other files now.
    pub fn has_other_files_than(&self, earlier: &Self) -> bool {
        self.changed_scans(earlier).any(|(_, [now, before])| now != before)
    }

    /// Each source that both scan but whose scan is another now, with the new scan and the old.
    fn changed_scans<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (&'a Source, [&'a Scan; 2])> {
        let before: HashMap<_, _> = earlier.scans.iter().map(|(source, scan)| (source, scan)).collect();
        self.scans.iter().filter_map(move |(source, now)| {
            let old = before.get(source).filter(|old| !Arc::ptr_eq(old, now))?;
            Some((&**source, [&**now, &***old]))
        })
    }

    /// The keys of the skills that an agent may see otherwise than in `earlier`, if the setups are the same.
    pub fn keys_changed_since<'a>(&'a self, earlier: &'a Self) -> Vec<&'a str> {
        let is_read = |source: &Source| self.setups.in_use().any(|setup| setup.reads(source));
        let compared = self.changed_scans(earlier).filter(|(source, _)| is_read(source));
        let files = compared.flat_map(|(_, [now, before])| now.changes_since(before)).flatten();
        files
            .flat_map(|file| file.other_folder_key.as_deref().into_iter().chain([file.key.as_str()]))
            .collect()
    }

    pub fn setup(&self, agent: AgentId) -> &Setup {
        self.setups.of(agent)
    }

    /// What the agent has among the files that the catalog scans.
    pub fn view(&self, agent: AgentId) -> &View {
        self.views[agent as usize].get_or_init(|| {
            View::build(self.setup(agent), |folder| Some(self.scan_of(folder)?.1.clone())).into()
        })
    }

    /// All that each agent has. This reads the disk, since agents also look where the catalog does not:
    /// inside skills, in dot-folders, and in folders that the settings leave out.
    pub fn scan_views(&self, agents: &[AgentId]) -> Vec<View> {
        let mut scans: HashMap<Source, Arc<Scan>> = HashMap::default();
        let mut scan_of = |folder: &Folder| {
            let (enters_skills, enters_dot_folders) =
                (folder.layout.depth == Depth::Unlimited, folder.layout.dot_folders);
            if let Some((_, scan)) = self.scan_of(folder).filter(|_| !enters_skills && !enters_dot_folders) {
                return Some(scan.clone());
            }
            let mut source = self.setups.source_of(folder);
            (source.enters_skills, source.enters_dot_folders) = (enters_skills, enters_dot_folders);
            Some(scans.entry(source).or_insert_with_key(|source| CachedScan::new(source).scan).clone())
        };
        agents.iter().map(|&agent| View::build(self.setup(agent), &mut scan_of)).collect()
    }

    fn scan_of(&self, folder: &Folder) -> Option<&(Arc<Source>, Arc<Scan>)> {
        self.scans.iter().find(|(source, _)| folder.is_scanned_by(source))
    }

    /// What keeps a skill that is on in the catalog out of the agent's share, if anything does.
    pub fn exclusion(&self, agent: AgentId, skill: ShareInputs<'_>) -> Option<Exclusion<'_>> {
        let plugin_name = skill.namespace.filter(|_| skill.is_extension);
        let offer = self.view(agent).offer_of(skill.file, plugin_name);
        let belongs_to_agents = match skill.namespace {
            Some(_) => skill.is_agents_plugin,
            None => skill.file.traits.is_command,
        };
        match offer.map(|offer| &offer.state) {
            None if belongs_to_agents => return Some(Exclusion::Foreign),
            Some(OfferState::PluginOff) if belongs_to_agents => return Some(Exclusion::PluginOff),
            _ => {}
        }
        let setup = self.setup(agent);
        let switch = match offer {
            Some(offer) => setup.switch_for(offer.switch_inputs()),
            None => {
                let header_name = &skill.file.header.as_ref()?.name;
                let name =
                    skill.namespace.map_or_else(|| header_name.clone(), |it| format!("{it}:{header_name}"));
                let (path, real, is_in_plugin) =
                    (&*skill.file.path, &*skill.file.real, skill.namespace.is_some());
                setup.switch_for(SwitchInputs { name: &name, header_name, path, real, is_in_plugin })
            }
        }?;
        match switch.effect {
            Effect::On => None,
            Effect::Off => Some(Exclusion::SwitchedOff(&switch.file)),
            Effect::UserOnly => Some(Exclusion::UserOnly(&switch.file)),
        }
    }
}
