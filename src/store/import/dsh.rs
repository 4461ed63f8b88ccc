//! The multi-root plugin's `multi_root_workspace.json`.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Map, Value};

use super::{Outcome, Row, workspace_key};
use crate::model::alias;
use crate::model::root::Access;
use crate::store::roots::check_free;
use crate::store::{State, StoredRoot};

const GRANTS: [(&str, Access); 3] = [
    ("recordedPath", Access::Inherit),
    ("readOnlyRecordedPath", Access::ReadOnly),
    ("readWriteRecordedPath", Access::ReadWrite),
];

/// A row on its way in. Its aliasId is empty until it is given one.
enum Arrival {
    New(StoredRoot),
    Known,
    Malformed(String),
}

pub(super) fn merge(state: &mut State, json: &Value) -> Result<Vec<Row>, String> {
    if json["unit"]["name"] != "multi_root_workspace" || json["unit"]["version"] != 1 {
        return Err("it is not a multi_root_workspace file of version 1".into());
    }
    let workspaces = json["tables"]["roots"].as_object().ok_or("tables.roots must be an object")?;
    let mut report = Vec::new();
    for (workspace, record) in workspaces {
        match (workspace_key(workspace), record["roots"].as_array()) {
            (Ok(origin), Some(rows)) => report.extend(merge_workspace(state, &origin, rows)),
            (Err(cause), _) => report.push(Row::new(Some(workspace), "roots", Err(cause))),
            (_, None) => report.push(Row::new(Some(workspace), "roots", Err("roots must be a list".into()))),
        }
    }
    Ok(report)
}

fn merge_workspace(state: &mut State, origin: &str, rows: &[Value]) -> Vec<Row> {
    let existing = state.roots(origin);
    let mut ids: HashSet<_> = existing.iter().map(|row| row.id().to_owned()).collect();
    let mut paths: HashSet<_> = existing.iter().filter_map(|row| row.path().map(str::to_owned)).collect();
    let mut arrivals: Vec<_> = (rows.iter().map(read_row))
        .map(|row| match row {
            Ok(root) if ids.contains(&root.id) || paths.contains(&root.path) => Arrival::Known,
            Ok(root) => {
                ids.insert(root.id.clone());
                paths.insert(root.path.clone());
                Arrival::New(root)
            }
            Err(cause) => Arrival::Malformed(cause),
        })
        .collect();
    assign_alias_ids(&mut arrivals, state.namespaces(origin));

    let report = |(row, arrival): (&Value, Arrival)| {
        let result = match arrival {
            Arrival::New(root) => (root.check(origin))
                .and_then(|()| state.push_root(origin, &root).map_err(|error| error.message))
                .map(|()| (Outcome::Imported, format!("as /{}:", root.alias_id))),
            Arrival::Known => Ok((Outcome::Kept, "it is already registered".into())),
            Arrival::Malformed(cause) => Err(cause),
        };
        Row::new(Some(origin), row["path"].as_str().unwrap_or("a row without a path"), result)
    };
    rows.iter().zip(arrivals).map(report).collect()
}

/// Stored aliasIds come first, then the missing ones in the order of the ids, so that the order of
/// the rows decides nothing.
fn assign_alias_ids(arrivals: &mut [Arrival], mut taken: HashSet<String>) {
    let mut queue: Vec<_> = arrivals.iter_mut().collect();
    queue.sort_by_cached_key(|arrival| match arrival {
        Arrival::New(root) if root.alias_id.is_empty() => Some(root.id.clone()),
        _ => None,
    });
    for arrival in queue {
        let Arrival::New(root) = arrival else { continue };
        let alias_id = if root.alias_id.is_empty() {
            alias::generate_alias_id(&root.id, Path::new(&root.path), root.alias.as_deref(), |it| {
                taken.contains(it)
            })
        } else {
            check_free(&root.alias_id, &taken)
        };
        match alias_id {
            Ok(alias_id) => {
                taken.insert(alias_id.clone());
                root.alias_id = alias_id;
            }
            Err(error) => *arrival = Arrival::Malformed(error.message),
        }
    }
}

fn read_row(row: &Value) -> Result<StoredRoot, String> {
    let optional =
        |field| row.get(field).map(|it| it.as_str().ok_or(format!("{field} must be text"))).transpose();
    let required = |field| optional(field)?.ok_or(format!("{field} is missing"));
    let grants: Vec<_> = GRANTS.into_iter().filter(|(field, _)| row.get(field).is_some()).collect();
    let [(grant, access)] = grants[..] else {
        return Err(format!("it has {} grants, and needs exactly one", grants.len()));
    };
    required("path")?;
    let alias_id = optional("aliasId")?;
    alias_id.map(alias::check_alias_id).transpose().map_err(|error| error.message)?;
    let skills_enabled =
        row.get("skillsEnabled").map(|it| it.as_bool().ok_or("skillsEnabled must be a boolean"));
    Ok(StoredRoot {
        folders: Vec::new(),
        id: required("id")?.to_owned(),
        // The approved path is never resolved again: a link swapped since then must show as redirected.
        path: required(grant)?.to_owned(),
        alias: alias::display_alias(optional("alias")?.unwrap_or_default()).map_err(|error| error.message)?,
        alias_id: alias_id.unwrap_or_default().to_owned(),
        access,
        skills_enabled: skills_enabled.transpose()?.unwrap_or(access.enables_skills()),
        unknown: Map::new(),
    })
}
