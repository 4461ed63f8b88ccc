//! Everything that a catalog depends on besides the skill files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::agents::{Plugin, Setups};
use crate::discovery::Source;
use crate::model::agent::AgentId;
use crate::model::entries::EntryList;
use crate::model::extension::Extension;
use crate::model::problem::Problem;
use crate::model::root::Root;
use crate::model::rules::{Effect, Matcher, Origin, Rule, Rules};
use crate::model::skill::{Reason, SourceKind};
use crate::settings::Settings;
use crate::store::StoredRoot;

/// What a client has said about its session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SessionOptions {
    /// The canonical folder of the workspace.
    pub origin: Arc<Path>,
    pub cwd: PathBuf,
    pub trusted: bool,
    /// The agent whose share the session serves.
    pub agent: Option<AgentId>,
    /// The bare names that the host keeps for its own commands, in the form of `name::key`.
    pub reserved_names: Arc<BTreeSet<String>>,
    /// A client that cannot report touched paths could never open a `paths` skill, so none is hidden from it.
    pub reports_touched_paths: bool,
    /// An editor without a folder has an origin that does not exist.
    pub has_workspace: bool,
    pub scans: SourceFilter,
    /// Whether to find out if the folder of a root that is off is still there.
    pub checks_disabled_roots: bool,
    /// The profile that the host chose.
    pub profile: Option<String>,
    /// The host's own skill folders.
    pub directories: Vec<PathBuf>,
    /// The roots and the `disabled` entries that this session alone has.
    pub roots: Vec<StoredRoot>,
    pub disabled: Arc<EntryList>,
}

/// Which sources a session scans. A command that needs only some leaves the others empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceFilter {
    All,
    Roots,
    Extensions,
    None,
}

/// A session's options, what the configuration files say, and the sources that follow from both.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inputs {
    pub options: SessionOptions,
    pub settings: Settings,
    /// Why the state file cannot be used.
    pub state_problem: Option<Problem>,
    /// The workspace's folder has gone, and with it any restrictions that it held.
    pub is_workspace_missing: bool,
    /// Each folder from the cwd up to the origin that gives project skills, nearest first.
    pub projects: Vec<ProjectInput>,
    pub user: Arc<Source>,
    /// The sources of the host's own skill folders, in order.
    pub directories: Vec<(SourceKind, Arc<Source>)>,
    pub roots: Vec<RootInput>,
    pub extensions: Vec<Arc<ExtensionInput>>,
    pub agents: Arc<Setups>,
    /// The agents' own copies of plugins, where the extension is made from another copy.
    pub plugin_copies: Vec<Arc<Source>>,
    /// The roots and extensions whose folders did not answer.
    pub unresponsive: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectInput {
    pub folder: PathBuf,
    pub source: Arc<Source>,
    /// The roots whose skills get no bare name, even where a link in this folder leads to them.
    pub withheld: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RootInput {
    pub root: Root,
    /// Where the root's path leads now, if anywhere.
    pub real: Option<PathBuf>,
    /// This is present when the root is available and switched on.
    pub source: Option<Arc<Source>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExtensionInput {
    pub extension: Extension,
    /// The paths whose change can alter the manifest.
    pub manifest_paths: Vec<PathBuf>,
    /// The manifest's `skillStates`, by `name::key`.
    pub declared: BTreeMap<String, bool>,
    /// This workspace's overrides, by `name::key`.
    pub overrides: BTreeMap<String, bool>,
    /// This is present when the extension is available, active or not.
    pub source: Option<Arc<Source>>,
    pub installed: Option<InstalledPlugin>,
}

/// What is particular to an extension that agents have installed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InstalledPlugin {
    /// The copy whose files are served.
    pub plugin: Arc<Plugin>,
    /// Whether the user activated it in skillcar, which gives it to every agent.
    pub is_activated: bool,
}

impl Inputs {
    /// The sources that the session scans.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        let wants = |filter| [SourceFilter::All, filter].contains(&self.options.scans);
        let [bare, roots, extensions] =
            [SourceFilter::All, SourceFilter::Roots, SourceFilter::Extensions].map(wants);
        let projects = self.projects.iter().map(|project| &project.source);
        (projects
            .chain([&self.user])
            .chain(self.directories.iter().map(|(_, source)| source))
            .filter(move |_| bare))
        .chain(self.roots.iter().filter(move |_| roots).filter_map(|it| it.source.as_ref()))
        .chain(self.extensions.iter().filter(move |_| extensions).filter_map(|it| it.source.as_ref()))
        .chain(self.plugin_copies.iter().filter(move |_| bare))
    }

    /// The rules that hold in every namespace, from the strongest down.
    pub fn rules(&self) -> Rules {
        let mut rules = Vec::new();
        if self.is_workspace_missing {
            rules.push(Rule::all_off(Reason::WorkspaceMissing, Origin::MissingWorkspace));
        }
        if !self.options.trusted {
            let effect = Effect::Off(Reason::Untrusted);
            rules.push(Rule { matcher: Matcher::Untrusted, effect, origin: Origin::UntrustedWorkspace });
        }
        let matcher = Matcher::Listed(self.options.disabled.clone());
        rules.push(Rule { matcher, effect: Effect::Off(Reason::Hard), origin: Origin::Session });
        rules.extend(self.settings.rules());
        Rules(rules)
    }
}

impl ExtensionInput {
    /// The rules for this extension's skills. Nothing beats its activation, and the session's `shared`
    /// rules beat its overrides and its manifest.
    pub fn rules(&self, shared: &Rules) -> Rules {
        let inactive = Rule::all_off(Reason::InactiveExtension, Origin::InactiveExtension);
        let mut rules = Vec::from_iter((!self.extension.active).then_some(inactive));
        rules.extend_from_slice(&shared.0);
        for (states, origin) in [(&self.overrides, Origin::Override), (&self.declared, Origin::Manifest)] {
            for (is_on, effect) in [(false, Effect::Off(Reason::Default)), (true, Effect::On)] {
                let names = states.iter().filter(|(_, state)| **state == is_on).map(|(name, _)| name);
                rules.push(Rule {
                    matcher: Matcher::Listed(Arc::new(names.collect())),
                    effect,
                    origin: origin.clone(),
                });
            }
        }
        Rules(rules)
    }
}
