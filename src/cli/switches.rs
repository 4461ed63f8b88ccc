//! `enable`, `disable` and `reset`: from the names that people type to entries in the settings.

use std::collections::{BTreeSet, HashSet};

use super::args::Names;
use super::console::on_off;
use super::failure::{Failure, Outcome, success_if};
use super::workspace::{Extent, Workspace};
use crate::catalog::{Catalog, Lookup};
use crate::model::decision::Scope;
use crate::model::error::ErrorCode;
use crate::model::name;
use crate::model::skill::{Caller, split_reference};
use crate::protocol::{SetSkillsParams, SkillSwitch, WritableScope};
use crate::settings::Switch;

pub fn run(workspace: &Workspace, Names { names, user }: Names, state: Switch) -> Outcome {
    let (scope, writable, extent) = match user {
        true => (Scope::User, WritableScope::User, Extent::Everywhere),
        false => (Scope::Workspace, WritableScope::Workspace, Extent::Here),
    };
    let (catalog, console) = (workspace.catalog()?, workspace.console);
    if let Some(fault) = catalog.inputs.settings.layer(scope).and_then(|layer| layer.fault()) {
        return Err(ErrorCode::SettingsUnreadable.because(format!("{fault}; mend the file first")).into());
    }
    let (mut skills, mut seen) = (Vec::new(), HashSet::new());
    for typed in &names {
        let entry = match state {
            Switch::Default => entry_to_remove(&catalog, scope, typed)?,
            Switch::Enabled | Switch::Disabled => exact_reference(&catalog, typed)?,
        };
        if seen.insert(name::key(&entry).into_owned()) {
            skills.push(SkillSwitch { name: entry, state });
        }
    }

    let set =
        workspace.engine.set_skills(SetSkillsParams { session: None, skills, scope: Some(writable) })?;
    let matches = || set.skills.iter().flat_map(|outcome| &outcome.matches);
    console.show(&set, || {
        matches()
            .for_each(|skill| console.line(format!("{} is {}.", skill.reference, on_off(skill.enabled))));
        workspace.report(&set.change, extent);
    });
    let still_off: Vec<_> = matches().filter(|skill| !skill.enabled && state != Switch::Disabled).collect();
    for skill in &still_off {
        console.note(workspace.describe(&skill.reference)?);
    }
    // A reset asks only for the entry to go.
    success_if(still_off.is_empty() || state == Switch::Default)
}

/// `why` quotes entries as they are written, and an entry may outlive its skill.
fn entry_to_remove(catalog: &Catalog, scope: Scope, typed: &str) -> Result<String, Failure> {
    let lists = catalog.inputs.settings.layer(scope).and_then(|layer| layer.lists.as_ref());
    let is_entry = |entry: &str| {
        let key = name::key(entry);
        lists.is_some_and(|lists| lists.disabled.iter().chain(lists.enabled.iter()).any(|it| it.text == key))
    };
    if is_entry(typed) {
        return Ok(typed.to_owned());
    }
    let with_slash = format!("/{typed}");
    if namesakes(catalog, typed).is_empty() && is_entry(&with_slash) {
        return Ok(with_slash);
    }
    exact_reference(catalog, typed)
}

/// The reference of the one skill that `typed` can mean.
fn exact_reference(catalog: &Catalog, typed: &str) -> Result<String, Failure> {
    match &Vec::from_iter(namesakes(catalog, typed))[..] {
        [reference] => Ok(reference.to_owned()),
        [] => Err(ErrorCode::UnknownSkill.because(absence(catalog, typed)).into()),
        choices => Err(Failure::Refused(format!(
            "{typed} is the name of several skills; give one of {}",
            choices.join(", ")
        ))),
    }
}

/// A plain name is looked for in every namespace; a reference or an id only in its own.
fn namesakes(catalog: &Catalog, typed: &str) -> BTreeSet<String> {
    let elsewhere = catalog.namespaces.iter().filter(|_| name::is_valid(typed.trim()));
    let lookups = elsewhere.map(|namespace| catalog.find_in(namespace, typed)).chain([catalog.find(typed)]);
    lookups.filter_map(Lookup::skill).map(|skill| skill.reference()).collect()
}

fn absence(catalog: &Catalog, typed: &str) -> String {
    let (label, name) = split_reference(typed);
    match (catalog.find(typed), catalog.suggestions(label, name, Caller::User)) {
        (Lookup::NotFound(_), near) if !near.is_empty() => {
            format!("{typed}: there is no such skill; did you mean {}?", near.join(" or "))
        }
        (lookup, _) => format!("{typed}: {}", catalog.describe(lookup, Caller::User)),
    }
}
