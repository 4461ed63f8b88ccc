//! The reasons why a skill must keep its name, or cannot have a certain new one.

use std::path::Path;
use std::sync::Arc;

use crate::advice;
use crate::catalog::{Catalog, Inputs, Lookup, Owner, SkillView};
use crate::disk;
use crate::lsp::analysis::references::{self, Search};
use crate::lsp::analysis::symbol;
use crate::model::decision::Scope;
use crate::model::entries::{Entry, SkillKey};
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::name;
use crate::model::root::Access;
use crate::model::skill::{self, Caller};
use crate::settings::{Layer, Settings};

pub(super) fn refusal(message: String) -> Error {
    ErrorCode::RenameRefused.because(message)
}

/// Makes the quick checks that do not depend on the new name, and returns the skill.
pub fn check_skill<'a>(catalog: &'a Catalog, lookup: Lookup<'a>) -> Result<SkillView<'a>> {
    let Lookup::Skill(skill) = lookup else {
        return Err(refusal(format!(
            "it cannot be renamed now: {}",
            advice::describe(catalog, lookup, Caller::User)
        )));
    };
    if !catalog.inputs.options.trusted {
        let message = "renaming needs a trusted workspace; open a folder and trust it";
        return Err(ErrorCode::UntrustedWorkspace.because(message));
    }
    check_in(catalog, skill, None)?;
    Ok(skill)
}

/// Reads the new name from what was `typed`, which is the name alone or a whole reference.
pub(super) fn parse_new_name<'t>(skill: SkillView<'_>, typed: &'t str) -> Result<&'t str> {
    let invalid = |cause: String| Err(ErrorCode::InvalidParams.because(format!("newName: {cause}")));
    match skill::split_reference(typed) {
        (Some(label), _) if skill.namespace.label_key.as_deref() != Some(&name::key(label)) => {
            invalid(format!("a rename cannot move the skill to {label}; give only the name"))
        }
        (_, name) if name::is_valid(name) => Ok(name),
        _ => invalid(format!("use {}", name::RULE)),
    }
}

/// Checks the new name in each of the editor's workspaces, and against the switches of the `others`.
pub(super) fn check_new_name(
    search: &Search<'_>,
    skill: SkillView<'_>,
    name: &str,
    others: &[Arc<Inputs>],
) -> Result<()> {
    let new_key = &*name::key(name);
    for catalog in search.catalogs() {
        check_in(catalog, skill, Some(new_key))?;
        for namesake in symbol::skills_of_file(catalog, &skill.file.key, &skill.file.real) {
            check_free(namesake, name)?;
        }
    }
    for inputs in others {
        let (origin, real) = (&inputs.options.origin, &skill.file.real);
        let is_bare = search.is_user_skill() || real.starts_with(origin);
        let roots = inputs.roots.iter().filter(|it| it.real.as_ref().is_some_and(|it| real.starts_with(it)));
        let aliases = roots.filter_map(|input| input.root.alias_id.as_deref());
        for namespace in aliases.map(Some).chain(is_bare.then_some(None)) {
            let old = SkillKey { namespace, name: &skill.file.key };
            check_restrictions(&inputs.settings, old, Some(new_key))
                .map_err(|error| refusal(format!("in {}, {}", origin.display(), error.message)))?;
        }
    }
    Ok(())
}

/// Checks the skill's file under each name that it has in `catalog`.
fn check_in(catalog: &Catalog, skill: SkillView<'_>, new_key: Option<&str>) -> Result<()> {
    let file = skill.file;
    for skill in symbol::skills_of_file(catalog, &file.key, &file.real) {
        check_owner(skill, new_key)?;
        check_restrictions(&catalog.inputs.settings, skill.own_name().inputs.key, new_key)?;
    }
    let mut paths = [&file.real].into_iter().chain(&file.real_folder);
    match paths.find_map(|path| read_only_root(catalog, path)) {
        Some(root) => Err(refusal(format!(
            "the skill lies in the root {root}, which is read-only; change its access first"
        ))),
        None => Ok(()),
    }
}

fn check_owner(skill: SkillView<'_>, new_key: Option<&str>) -> Result<()> {
    match &skill.namespace.owner {
        Owner::Workspace => Ok(()),
        Owner::Extension(input) => Err(refusal(format!(
            "{} belongs to the extension {}, whose switches know it by name; only its author can rename it",
            skill.reference(),
            input.extension.name
        ))),
        // The root is a workspace too, where the skill has a bare name and other settings apply.
        Owner::Root(_) => {
            let path = skill.source.source.boundary.join(disk::WORKSPACE_SETTINGS);
            let layers = vec![Layer::read(&disk::ConfigFiles::default().reader(), Scope::Workspace, &path)];
            let bare = SkillKey { namespace: None, name: &skill.file.key };
            check_restrictions(&Settings { layers, session_profile: None }, bare, new_key)
        }
    }
}

/// Refuses if an entry restricts the `old` name and would not restrict the new one.
///
/// While the new name is not known, a pattern may yet match both.
fn check_restrictions(settings: &Settings, old: SkillKey<'_>, new_key: Option<&str>) -> Result<()> {
    let may_still_match =
        |entry: &Entry| new_key.map_or(entry.is_pattern(), |name| entry.matches(SkillKey { name, ..old }));
    match settings.restriction(|entry| entry.matches(old) && !may_still_match(entry)) {
        Some(it) => Err(refusal(format!("a new name could lift a restriction: {it}; change that first"))),
        None => Ok(()),
    }
}

fn check_free(skill: SkillView<'_>, name: &str) -> Result<()> {
    let key = &*name::key(name);
    if let Some((holder, _)) = skill.catalog.find_in(skill.namespace, name).file()
        && key != skill.file.key
    {
        return Err(refusal(format!("{} already has that name; choose another", holder.path.display())));
    }
    if skill.namespace.label.is_none() && skill.catalog.inputs.options.reserved_names.contains(key) {
        return Err(refusal(format!("the host keeps /{name} for a command of its own; choose another name")));
    }
    Ok(())
}

/// The aliasId of the root that holds `path`, if that root is read-only.
pub(super) fn read_only_root<'a>(catalog: &'a Catalog, path: &Path) -> Option<&'a str> {
    let (namespace, root) = references::root_around(catalog, path)?;
    namespace.label.as_deref().filter(|_| root.access == Some(Access::ReadOnly))
}
