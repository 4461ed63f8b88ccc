//! pi. Its packages are its plugins, and its switches go by path.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::agent::Agent;
use super::context::{Context, Install, SettingsFile};
use super::environment::join;
use super::setup::{Layout, Owner};
use super::switch::{Effect, Pattern, SwitchScope, Target};
use crate::disk;
use crate::model::agent::AgentId;
use crate::store::{ManifestRules, inner_path};

const AGENT_DIR: &str = "PI_CODING_AGENT_DIR";
const LAYOUT: Layout = Layout { loose_files: true, ..Layout::GROUPS };

pub(super) const AGENT: Agent = Agent {
    id: AgentId::Pi,
    name: "pi",
    variables: &[AGENT_DIR],
    skill_folders: &[".pi/skills"],
    command_folders: &[],
    is_connected_in_subfolders: true,
    obeys_main_checkout: false,
    config_dir: |environment| environment.folder_or(AGENT_DIR, ".pi/agent"),
    read,
    name_of: |skill| skill.described_name(),
    tells_model: |skill| !skill.traits.header_hides,
    keeps_namesakes: false,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    /// Paths that add skills, and filters: `!glob`, `+path` and `-path`.
    skills: Vec<String>,
    packages: Vec<Package>,
    default_project_trust: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Package {
    Whole(String),
    Filtered { source: String, skills: Option<Vec<String>> },
}

fn read(context: &mut Context<'_>) {
    let user = context.settings::<Settings>([], [context.config("settings.json")]).pop();
    let answers: BTreeMap<PathBuf, Option<bool>> =
        context.document(&context.config("trust.json")).unwrap_or_default();
    let trusts_all =
        user.as_ref().is_some_and(|it| it.content.default_project_trust.as_deref() == Some("always"));
    let is_trusted = context.cwd.ancestors().find_map(|folder| *answers.get(folder)?).unwrap_or(trusts_all);
    let owner = context.set_trusted(is_trusted);
    let own = context.cwd_as_project().filter(|_| is_trusted).map(|cwd| join(cwd, ".pi/settings.json"));
    let project = context.settings::<Settings>(own, []).pop();

    let shared = context.up_to_origin().into_iter().map(|folder| folder.join(".agents")).collect();
    add_scope(context, project.as_ref(), context.cwd_as_project().map(|cwd| cwd.join(".pi")), shared, &owner);
    add_scope(context, user.as_ref(), Some(context.config("")), vec![context.home(".agents")], &Owner::User);

    // A project's packages are its own files, so they need skillcar's trust as well as pi's.
    let mut seen = HashSet::new();
    for file in project.filter(|_| context.is_session_trusted()).iter().chain(&user) {
        for package in &file.content.packages {
            add_package(context, file, package, &mut seen);
        }
    }
}

/// Adds the project's or the user's skills: those that `settings` names, those in pi's `own` folder,
/// and those in the `shared` folders. A file's filters reach only the skills of its own scope.
fn add_scope(
    context: &mut Context<'_>,
    settings: Option<&SettingsFile<Settings>>,
    own: Option<PathBuf>,
    shared: Vec<PathBuf>,
    owner: &Owner,
) {
    if let (Some(file), Some(base)) = (settings, &own) {
        for entry in
            file.content.skills.iter().filter(|entry| !is_filter(entry) && !entry.contains(['*', '?']))
        {
            context.add_named_folder(file, base, entry, LAYOUT);
            let named = context.environment.resolve(base, entry);
            add_filters(context, &file.content.skills, base, &named, &file.path);
        }
    }
    let own = own.map(|base| (base, LAYOUT));
    for (base, layout) in own.into_iter().chain(shared.into_iter().map(|base| (base, Layout::GROUPS))) {
        context.add_folder(base.join("skills"), owner.clone(), layout);
        if let Some(file) = settings {
            add_filters(context, &file.content.skills, &base, &base.join("skills"), &file.path);
        }
    }
}

fn is_filter(entry: &str) -> bool {
    entry.starts_with(['!', '+', '-'])
}

/// Adds the filters among `entries` for the skills below `folder`. `-path` beats `+path`, which beats `!glob`.
fn add_filters(context: &mut Context<'_>, entries: &[String], base: &Path, folder: &Path, file: &Path) {
    let marked = |mark: char| entries.iter().filter_map(move |entry| entry.strip_prefix(mark));
    let paths =
        |mark| Target::Paths(marked(mark).map(|path| context.environment.resolve(base, path)).collect());
    let exact = [(paths('-'), Effect::Off), (paths('+'), Effect::On)];
    for (target, effect) in exact.into_iter().chain(globs(marked('!'), base).map(|glob| (glob, Effect::Off)))
    {
        context.add_switch_in(SwitchScope::Below(folder.to_owned()), target, effect, file);
    }
}

fn globs<'a>(globs: impl Iterator<Item = &'a str>, base: &Path) -> impl Iterator<Item = Target> {
    let patterns = globs.filter_map(|glob| Pattern::new(glob.trim_start_matches("./")));
    patterns.map(|pattern| Target::PathPattern { pattern, base: base.to_owned() })
}

/// `seen` holds the packages so far, because a project's entry for a package replaces the user's.
fn add_package(
    context: &mut Context<'_>,
    file: &SettingsFile<Settings>,
    package: &Package,
    seen: &mut HashSet<PathBuf>,
) {
    let (source, filter) = match package {
        Package::Whole(source) => (source, None),
        Package::Filtered { source, skills } => (source, skills.as_ref()),
    };
    let base = file.path.parent().unwrap_or(&file.path);
    let identity = managed_path(source).unwrap_or_else(|| context.environment.resolve(base, source));
    let folder = base.join(&identity);
    context.watch(&folder);
    if !context.answers(&folder) {
        return;
    }
    let Some(real) = disk::real_path(&folder).ok().filter(|real| real.is_dir()) else { return };
    if (file.is_project && !real.starts_with(context.origin)) || !seen.insert(identity) {
        return;
    }
    let name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let choice = (filter.is_none_or(|filter| !filter.is_empty()), file.path.as_path());
    let install = Install { name, ..Install::new(source, folder) }.chosen(Some(choice), true);
    context.add_plugin(install, ManifestRules::PI, LAYOUT);

    let Some(filter) = filter else { return };
    add_filters(context, filter, &real, &real, &file.path);
    // An entry without a mark picks skills, and leaves out all others.
    let picked: Vec<_> =
        globs(filter.iter().filter(|it| !is_filter(it)).map(String::as_str), &real).collect();
    let others = (!picked.is_empty()).then_some((Target::Every, Effect::Off));
    for (target, effect) in picked.into_iter().map(|glob| (glob, Effect::On)).chain(others) {
        context.add_switch_in(SwitchScope::Below(real.clone()), target, effect, &file.path);
    }
}

/// Where pi puts a package from npm or git, relative to the settings file that names it.
fn managed_path(source: &str) -> Option<PathBuf> {
    if let Some(spec) = source.strip_prefix("npm:").map(str::trim) {
        let name =
            spec.rsplit_once('@').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(spec);
        return inner_path(&format!("npm/node_modules/{name}"));
    }
    let address = match source.split_once("://") {
        Some((_, address)) => address,
        None => source.strip_prefix("git:")?.trim(),
    };
    let address = address.strip_prefix("git@").unwrap_or(address);
    let (host, repository) = address.split_once([':', '/'])?;
    let repository = repository.split(['@', '#']).next()?.trim_end_matches('/').trim_end_matches(".git");
    inner_path(&format!("git/{host}/{repository}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_found_however_its_source_is_written() {
        let cases = [
            ("npm:kit", Some("npm/node_modules/kit")),
            ("npm:@team/kit", Some("npm/node_modules/@team/kit")),
            ("npm:@team/kit@1.2.0", Some("npm/node_modules/@team/kit")),
            ("git:example.com/team/kit@v1", Some("git/example.com/team/kit")),
            ("git:git@example.com:team/kit.git", Some("git/example.com/team/kit")),
            ("https://example.com/team/kit", Some("git/example.com/team/kit")),
            ("ssh://git@example.com/team/kit#main", Some("git/example.com/team/kit")),
            ("../kit", None),
        ];
        for (source, expected) in cases {
            assert_eq!(managed_path(source), expected.map(PathBuf::from), "{source}");
        }
    }
}
