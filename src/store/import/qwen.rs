//! Qwen Code's `extension-store/state.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{Outcome, Row, read_json, workspace_key};
use crate::disk;
use crate::model::extension::Activation;
use crate::model::name;
use crate::store::{Manifest, State};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    name: String,
    default_activation: Activation,
    #[serde(default)]
    workspace_overrides: BTreeMap<String, Override>,
    #[serde(default)]
    skill_workspace_overrides: BTreeMap<String, BTreeMap<String, bool>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Override {
    Enabled,
    Disabled,
    Inherit,
}

pub(super) fn merge(state: &mut State, json: &Value, file: &Path) -> Result<Vec<Row>, String> {
    let records = (json["extensions"].as_object().filter(|_| json["version"] == 2))
        .ok_or("it is not a Qwen Code extension store of version 2")?;
    let installed = file.ancestors().nth(2).unwrap_or(file).join("extensions");
    let mut report = Vec::new();
    for (id, record) in records {
        if let Err(cause) = merge_record(state, id, record, &installed, &mut report) {
            report.push(Row::new(None, record["name"].as_str().unwrap_or(id), Err(cause)));
        }
    }
    Ok(report)
}

fn merge_record(
    state: &mut State,
    id: &str,
    record: &Value,
    installed: &Path,
    report: &mut Vec<Row>,
) -> Result<(), String> {
    let record: Record = serde_path_to_error::deserialize(record).map_err(|error| error.to_string())?;
    let (id, outcome) = match state.extension_mut(&record.name) {
        Ok(known) => (known.id.clone(), (Outcome::Kept, "it is already installed".into())),
        Err(_) => (id.to_owned(), (Outcome::Imported, install(state, id, &record, installed)?)),
    };
    report.push(Row::new(None, &record.name, Ok(outcome)));

    for (workspace, choice) in &record.workspace_overrides {
        let activation = match choice {
            Override::Enabled => Activation::Enabled,
            Override::Disabled => Activation::Disabled,
            Override::Inherit => continue,
        };
        let result = workspace_key(workspace).map(|origin| {
            let slot = &mut state.choices_mut(&origin, &id).activation;
            (outcome_for(slot.is_some()), slot.get_or_insert(activation).to_string())
        });
        report.push(Row::new(Some(workspace), &record.name, result));
    }
    for (workspace, skills) in &record.skill_workspace_overrides {
        for (skill, enabled) in skills {
            let result = workspace_key(workspace).map(|origin| {
                let (stored, key) =
                    (&mut state.choices_mut(&origin, &id).skills, name::key(skill).into_owned());
                let outcome = outcome_for(stored.contains_key(&key));
                (outcome, if *stored.entry(key).or_insert(*enabled) { "enabled" } else { "disabled" }.into())
            });
            report.push(Row::new(Some(workspace), &format!("{}:{skill}", record.name), result));
        }
    }
    Ok(())
}

fn outcome_for(already_chosen: bool) -> Outcome {
    if already_chosen { Outcome::Kept } else { Outcome::Imported }
}

fn install(state: &mut State, id: &str, record: &Record, installed: &Path) -> Result<String, String> {
    if !name::is_valid(&record.name) {
        return Err("its name cannot be a namespace".into());
    }
    let folder = folder_of(installed.join(&record.name))?;
    let folder = disk::real_path(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let manifest = Manifest::find(&folder).map_err(|error| error.message)?;
    if name::key(&manifest.name) != name::key(&record.name) {
        return Err(format!("the manifest in {} calls it \"{}\"", folder.display(), manifest.name));
    }
    let path = folder.display().to_string();
    let added = state.add_extension(id.to_owned(), &path, &manifest).map_err(|error| error.message)?;
    added.default_activation = record.default_activation;
    Ok(format!("from {path}"))
}

/// A linked extension leaves only a note of where it is.
fn folder_of(installed: PathBuf) -> Result<PathBuf, String> {
    let note = installed.join(".qwen-extension-install.json");
    if !note.exists() {
        return Ok(installed);
    }
    let note = read_json(&note).map_err(|cause| format!("{}: {cause}", note.display()))?;
    Ok(match note["source"].as_str() {
        Some(source) if note["type"] == "link" => installed.join(source),
        _ => installed,
    })
}
