//! The one place that says whether a file may be served with a skill. It judges real paths only.

use std::path::Path;
use std::sync::Arc;

use super::ignored::is_ignored;
use crate::catalog::{Catalog, Namespace, Owner, SkillView};
use crate::discovery::{SKILL_FILE, SkillFile, is_skipped};
use crate::disk;
use crate::model::skill::{Caller, SourceKind};

/// Why a file is not served. The model may read these words, so they name no command and no settings file.
#[derive(Debug, Clone, Copy, thiserror::Error)]
pub enum Refusal {
    #[error("dot-files and node_modules are not served; give another file")]
    Hidden,
    #[error(
        "it leads outside the skill's folder; give a file of this skill, of one beside it, or of its extension"
    )]
    Elsewhere,
    #[error("it belongs to a skill that is not available")]
    Unavailable,
    #[error("git ignores it, so it is no part of the skill")]
    Ignored,
    #[error(
        "a link in the workspace leads to this skill, whose folder lies outside it, so only its SKILL.md is served; \
         the user can allow its other files by adding the repository that holds it as a root"
    )]
    UnchosenFolder,
}

/// Dot-files hold secrets and version control, not resources.
pub fn is_hidden(relative: &Path) -> bool {
    relative.iter().any(|name| name != "." && name != ".." && is_skipped(name))
}

/// The skill's own real folder, if it has one. A clone's link must not open a folder that the user never chose.
pub fn own_folder(skill: SkillView<'_>) -> Result<Option<&Path>, Refusal> {
    let Some(folder) = skill.file.real_folder.as_deref() else { return Ok(None) };
    let catalog = skill.catalog;
    // A clone could put a `SKILL.md` into a folder such as `.claude`, where the user later keeps secrets.
    let is_dot_folder = folder.file_name().is_some_and(is_skipped) && folder != catalog.origin();
    if is_dot_folder && skill.source.label.kind == SourceKind::Project {
        return Err(Refusal::Hidden);
    }
    let is_chosen = skill.source.label.kind != SourceKind::Project
        || folder.starts_with(catalog.origin())
        || catalog
            .namespaces
            .iter()
            .filter_map(|it| it.owner.folder())
            .any(|chosen| folder.starts_with(chosen))
        || is_users(catalog, folder);
    if is_chosen { Ok(Some(folder)) } else { Err(Refusal::UnchosenFolder) }
}

/// Whether `folder` lies in a user folder, or is where one of the user's own links leads.
fn is_users(catalog: &Catalog, folder: &Path) -> bool {
    catalog.sources().filter(|it| it.label.kind == SourceKind::User).any(|user| {
        let mut chosen = user.source.folders.iter().filter_map(|it| disk::real_path(it).ok());
        user.scan.file_at(folder).is_some() || chosen.any(|chosen| folder.starts_with(chosen))
    })
}

/// The folder beneath which `real` may be read for `skill`: its own, a sibling skill's, or its extension's.
pub fn admit<'a>(skill: SkillView<'a>, caller: Caller, real: &Path) -> Result<&'a Path, Refusal> {
    let own = own_folder(skill)?.filter(|own| real.starts_with(own));
    let extension =
        skill.namespace.owner.folder().filter(|_| matches!(skill.namespace.owner, Owner::Extension(_)));
    let mut folder = own.or(extension.filter(|extension| real.starts_with(extension)));

    // The file may lie in another skill, or in a root, that is nested in this one or stands beside it.
    let is_below_own = |path: &&Path| Some(*path) != own && *path != &*skill.file.real;
    let paths: Vec<_> = real.ancestors().take_while(is_below_own).collect();
    for namespace in &skill.catalog.namespaces {
        let top = skill.catalog.real_folder_of(namespace);
        if top.is_some_and(|top| !real.starts_with(top)) {
            continue;
        }
        if namespace.closed.is_some() && own.is_some() && top.is_some_and(|top| paths.contains(&top)) {
            return Err(Refusal::Unavailable);
        }
        let files =
            paths.iter().flat_map(|path| namespace.sources.iter().filter_map(|it| it.scan.file_at(path)));
        for file in files.filter(|file| file.real != skill.file.real) {
            let other = usable(skill.catalog, namespace, file, caller).ok_or(Refusal::Unavailable)?;
            if std::ptr::eq(namespace, skill.namespace) {
                folder = folder.or(own_folder(other)?.filter(|sibling| real.starts_with(sibling)));
            }
        }
    }
    let folder = folder.ok_or(Refusal::Elsewhere)?;
    if disk::below(real, folder).is_none_or(is_hidden) {
        return Err(Refusal::Hidden);
    }
    if is_users_addition(skill.catalog, folder, real) { Err(Refusal::Ignored) } else { Ok(folder) }
}

/// A clone's link can make a skill of any of its folders, even its top. The files that the user keeps
/// there out of git, such as credentials, are not the skill's.
fn is_users_addition(catalog: &Catalog, folder: &Path, real: &Path) -> bool {
    let origin = catalog.origin();
    let mut projects = catalog.sources().filter(|it| it.label.kind == SourceKind::Project);
    let is_linked_skill =
        |file: &&Arc<SkillFile>| file.base_dir() != folder && !is_ignored(origin, &folder.join(SKILL_FILE));
    folder.starts_with(origin)
        && projects.any(|project| project.scan.file_at(folder).filter(is_linked_skill).is_some())
        && is_ignored(origin, real)
}

/// The skill that `file` is, or of which it is an identical copy, if `caller` may use it.
fn usable<'a>(
    catalog: &'a Catalog,
    namespace: &'a Namespace,
    file: &Arc<SkillFile>,
    caller: Caller,
) -> Option<SkillView<'a>> {
    catalog
        .find_in(namespace, &file.key)
        .usable_by(caller)
        .ok()
        .filter(|skill| skill.file.digest == file.digest)
}
