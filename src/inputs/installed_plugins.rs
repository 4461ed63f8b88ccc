//! Makes extensions of the plugins that agents have installed.

use std::collections::HashSet;
use std::sync::Arc;

use crate::agents::{Plugin, Setups};
use crate::catalog::{ExtensionInput, InstalledPlugin};
use crate::discovery::Source;
use crate::model::extension::{Activation, Extension};
use crate::model::name;
use crate::model::root::Availability;
use crate::store::State;

/// Adds one extension for each plugin's name to the `registered` ones, which win while they are available.
///
/// Returns the sources of the other copies that agents have on.
pub fn add(
    extensions: &mut Vec<Arc<ExtensionInput>>,
    setups: &Setups,
    state: &State,
    workspace: &str,
) -> Vec<Arc<Source>> {
    for copies in setups.plugins_by_name() {
        let key = name::key(&copies[0].name).into_owned();
        let registered = extensions.iter().position(|it| name::key(&it.extension.name) == key);
        let installed = || Arc::new(extension_of(copies, state, workspace));
        match registered.map(|position| (position, &extensions[position].extension)) {
            None => extensions.push(installed()),
            Some((position, it)) if state.is_for_other_workspaces(workspace, &it.id) => {
                extensions[position] = installed();
            }
            // The first holds the name. The other stays, to tell the user what is wrong with it.
            Some((position, it)) if it.state != Availability::Available => {
                extensions.insert(position, installed())
            }
            Some(_) => {}
        }
    }
    let served: HashSet<_> = extensions.iter().filter_map(|extension| extension.source.as_ref()).collect();
    setups.plugin_sources().filter(|source| !served.contains(source)).cloned().collect()
}

fn extension_of(copies: Vec<Arc<Plugin>>, state: &State, workspace: &str) -> ExtensionInput {
    let served = &copies[0];
    let id = served.extension_id();
    let choices = state.choices(workspace, &id);
    let workspace_activation = choices.and_then(|choices| choices.activation);
    let chosen_default = state.plugin_defaults.get(&id).copied();
    let by_agents = if served.enabled { Activation::Enabled } else { Activation::Disabled };
    let default_activation = chosen_default.unwrap_or(by_agents);
    let mut installed_by: Vec<_> = copies.iter().map(|plugin| plugin.agent).collect();
    installed_by.sort();
    installed_by.dedup();
    let manifest = served.manifest.as_ref().ok();
    let state = match manifest {
        Some(_) => Availability::Available,
        None if served.folder.is_dir() => Availability::Invalid,
        None => Availability::Missing,
    };
    ExtensionInput {
        extension: Extension {
            id,
            name: served.name.clone(),
            version: manifest.and_then(|manifest| manifest.version.clone()),
            path: served.folder.display().to_string(),
            state,
            detail: served.manifest.as_ref().err().cloned(),
            artifact_generation: served.artifact_generation(),
            default_activation,
            workspace_activation,
            active: manifest.is_some() && workspace_activation.unwrap_or(default_activation).is_enabled(),
            installed_by: Some(installed_by),
        },
        manifest_paths: manifest
            .map_or_else(|| vec![served.folder.clone()], |manifest| manifest.inputs.clone()),
        declared: manifest.map(|manifest| manifest.skill_states.clone()).unwrap_or_default(),
        overrides: choices.map(|choices| choices.skills.clone()).unwrap_or_default(),
        source: served.source.clone(),
        installed: Some(InstalledPlugin {
            is_activated: workspace_activation.or(chosen_default).is_some_and(Activation::is_enabled),
            plugin: served.clone(),
        }),
    }
}
