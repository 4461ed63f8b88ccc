//! Qwen Code's `extension-store/state.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::rows::{Outcome, Row, read_json, workspace_key};
use crate::disk;
use crate::model::extension::Activation;
use crate::model::name;
use crate::store::qwen_store::{
    INSTALL_NOTE, InstallNote, PathRule, StoreRow, WorkspaceOverride, store_rows,
};
use crate::store::{Manifest, State};

pub(super) fn merge(state: &mut State, json: &Value, file: &Path) -> Result<Vec<Row>, String> {
    let qwen_home = file.ancestors().nth(2).unwrap_or(file);
    let mut report = Vec::new();
    for read in store_rows(json)? {
        let merged = read.map_err(|(name, cause)| (name.to_owned(), cause)).and_then(|(id, row)| {
            merge_row(state, id, &row, qwen_home, &mut report).map_err(|cause| (row.name, cause))
        });
        if let Err((name, cause)) = merged {
            report.push(Row::new(None, &name, Err(cause)));
        }
    }
    Ok(report)
}

fn merge_row(
    state: &mut State,
    id: &str,
    row: &StoreRow,
    qwen_home: &Path,
    report: &mut Vec<Row>,
) -> Result<(), String> {
    if row.declaration_only {
        return Err("Qwen Code has choices about it, but has not installed it".into());
    }
    let (id, outcome) = match state.extension_mut(&row.name) {
        Ok(known) => {
            (known.id.clone(), (Outcome::Kept, format!("it is already registered from {}", known.path)))
        }
        Err(_) => (id.to_owned(), (Outcome::Imported, register(state, id, row, qwen_home)?)),
    };
    report.push(Row::new(None, &row.name, Ok(outcome)));

    for (workspace, activation) in workspace_choices(row, qwen_home) {
        let result = workspace_key(&workspace).map(|origin| {
            let slot = &mut state.choices_mut(&origin, &id).activation;
            (outcome_for(slot.is_some()), slot.get_or_insert(activation).to_string())
        });
        report.push(Row::new(Some(&workspace), &row.name, result));
    }
    for (workspace, skills) in &row.skill_workspace_overrides {
        for (skill, enabled) in skills {
            let result = workspace_key(workspace).map(|origin| {
                let (stored, key) =
                    (&mut state.choices_mut(&origin, &id).skills, name::key(skill).into_owned());
                let outcome = outcome_for(stored.contains_key(&key));
                (outcome, if *stored.entry(key).or_insert(*enabled) { "enabled" } else { "disabled" }.into())
            });
            report.push(Row::new(Some(workspace), &format!("{}:{skill}", row.name), result));
        }
    }
    Ok(())
}

fn outcome_for(already_chosen: bool) -> Outcome {
    if already_chosen { Outcome::Kept } else { Outcome::Imported }
}

fn activation(is_enabled: bool) -> Activation {
    if is_enabled { Activation::Enabled } else { Activation::Disabled }
}

/// The path rule that leaves the extension off in folders that are not known yet, if there is one.
///
/// skillcar keeps a default and a choice for each workspace, but no rule for a tree of folders. So an
/// extension that is off in such a tree is off by default: an import never turns on what Qwen has off.
fn rule_for_many_workspaces(row: &StoreRow) -> Option<&PathRule> {
    let holds_workspaces = |folder: &Path| !folder.join(".git").exists() && folder.is_dir();
    row.legacy_path_rules.iter().find(|rule| {
        let is_last_word = PathRule::decide(&row.legacy_path_rules, &rule.folder.join("any")) == Some(false);
        rule.covers_subfolders && is_last_word && holds_workspaces(&rule.folder)
    })
}

/// Qwen's commands keep a choice for the user as a rule for the folder that holds `qwen_home`.
fn default_activation(row: &StoreRow, qwen_home: &Path) -> Activation {
    let at_home = PathRule::decide(&row.legacy_path_rules, qwen_home);
    activation(
        at_home.unwrap_or(row.default_activation.is_enabled()) && rule_for_many_workspaces(row).is_none(),
    )
}

/// What Qwen decides in each folder that the row names, where that is a choice and not the default.
fn workspace_choices(row: &StoreRow, qwen_home: &Path) -> BTreeMap<String, Activation> {
    let by_rules = row.legacy_path_rules.iter().map(|rule| rule.folder.display().to_string());
    let default = default_activation(row, qwen_home);
    let choice = |folder: String| {
        let is_explicit =
            row.workspace_overrides.get(&folder).is_some_and(|it| *it != WorkspaceOverride::Inherit);
        let decided = activation(row.is_enabled_in(Path::new(&folder)));
        (is_explicit || decided != default).then_some((folder, decided))
    };
    by_rules.chain(row.workspace_overrides.keys().cloned()).filter_map(choice).collect()
}

fn register(state: &mut State, id: &str, row: &StoreRow, qwen_home: &Path) -> Result<String, String> {
    let installed = row.installed_at(qwen_home).filter(|_| name::is_valid(&row.name));
    let folder = follow_note(installed.ok_or("its name cannot be a namespace")?)?;
    let folder = disk::real_path(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let manifest = Manifest::find(&folder).map_err(|error| error.message)?;
    if name::key(&manifest.name) != name::key(&row.name) {
        return Err(format!("the manifest in {} calls it \"{}\"", folder.display(), manifest.name));
    }
    let path = folder.display().to_string();
    let added = state.add_extension(id.to_owned(), &path, &manifest).map_err(|error| error.message)?;
    added.default_activation = default_activation(row, qwen_home);
    Ok(match rule_for_many_workspaces(row) {
        Some(rule) => {
            format!("from {path}; off by default, since Qwen Code has it off below {}", rule.folder.display())
        }
        None => format!("from {path}"),
    })
}

fn follow_note(installed: PathBuf) -> Result<PathBuf, String> {
    let file = installed.join(INSTALL_NOTE);
    let read = || InstallNote::deserialize(read_json(&file)?).map_err(|error| error.to_string());
    let note =
        file.exists().then(read).transpose().map_err(|cause| format!("{}: {cause}", file.display()))?;
    Ok(InstallNote::folder(note, installed))
}
