//! Plans the renaming of a skill, or says why it must keep its name. Nothing is written here.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{references, role, symbol};
use crate::catalog::{Catalog, Lookup, Namespace, Owner, SkillView};
use crate::discovery::{SkillFile, fallback_name};
use crate::disk;
use crate::lsp::document::Document;
use crate::lsp::files::Files;
use crate::model::decision::Scope;
use crate::model::entries::SkillKey;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::name;
use crate::model::root::Access;
use crate::model::skill::{self, Caller};
use crate::settings::{Layer, Settings};

/// Replacements in one document, in the order of its text.
pub type Edits = Vec<(Range<usize>, String)>;

#[derive(Default)]
pub struct Plan {
    pub edits: Vec<(Arc<Document>, Edits)>,
    /// The skill's folder, or its file if it has none, and the new path. It moves after the edits.
    pub relocation: Option<(PathBuf, PathBuf)>,
    /// What the plan leaves undone, for the user to hear.
    pub caveats: Vec<String>,
}

/// A skill that may be renamed.
pub struct Renaming<'a> {
    catalog: &'a Catalog,
    namespace: &'a Namespace,
    found: &'a SkillFile,
    name: &'a str,
}

impl<'a> Renaming<'a> {
    /// Makes the checks that do not depend on the new name.
    pub fn begin(catalog: &'a Catalog, lookup: Lookup<'a>) -> Result<Self> {
        let Lookup::Skill(skill) = lookup else {
            return Err(refusal(format!(
                "it cannot be renamed now: {}",
                catalog.describe(lookup, Caller::User)
            )));
        };
        if !catalog.inputs.options.trusted {
            let message = "renaming needs a trusted workspace; open a folder and trust it";
            return Err(ErrorCode::UntrustedWorkspace.because(message));
        }
        let found = skill.file.as_ref();
        for skill in symbol::skills_of_file(catalog, &found.key, &found.real) {
            check_owner(skill)?;
            check_restrictions(&catalog.inputs.settings, skill.own_name().inputs.key)?;
        }
        let mut places = [&found.real].into_iter().chain(&found.real_folder);
        if let Some(root) = places.find_map(|place| read_only_root(catalog, place)) {
            return Err(refusal(format!(
                "the skill lies in the root {root}, which is read-only; change its access first"
            )));
        }
        Ok(Self { catalog, namespace: skill.namespace, found, name: &skill.header.name })
    }

    /// `typed` is the new name, alone or as a whole reference. Not every editor `can_move` files.
    pub fn plan(&self, typed: &str, files: &Files, asked_in: &Document, can_move: bool) -> Result<Plan> {
        let name = self.new_name(typed)?;
        let mut plan = Plan::default();
        if name == self.name {
            return Ok(plan);
        }
        self.check_free(name)?;
        self.relocate(name, can_move, &mut plan)?;
        let own = files
            .read(&self.found.real)
            .map_err(|error| refusal(format!("{}: {error}", self.found.path.display())))?;
        let mut own_edits =
            Edits::from_iter(self.declaration(own.text.as_str(), name, plan.relocation.is_some())?);

        let search = references::search(self.catalog, files, self.found, asked_in);
        for (document, references) in search.found {
            let edits: Edits =
                references.into_iter().map(|it| respell(&document, it.name_span, name)).collect();
            match document.real_path() {
                Some(path) if *path == *self.found.real => own_edits.extend(edits),
                Some(path) if read_only_root(self.catalog, path).is_some() => {
                    plan.caveats
                        .push(format!("{} keeps the old name: its root is read-only", path.display()));
                }
                _ => plan.edits.push((document, edits)),
            }
        }
        let unread =
            search.unread.iter().map(|(path, error)| format!("{} was not searched: {error}", path.display()));
        plan.caveats.extend(unread);
        own_edits.sort_by_key(|(span, _)| span.start);
        plan.edits.extend((!own_edits.is_empty()).then_some((own, own_edits)));
        Ok(plan)
    }

    fn new_name<'t>(&self, typed: &'t str) -> Result<&'t str> {
        let invalid = |cause: String| Err(ErrorCode::InvalidParams.because(format!("newName: {cause}")));
        match skill::split_reference(typed) {
            (Some(label), _) if self.namespace.label_key.as_deref() != Some(&name::key(label)) => {
                invalid(format!("a rename cannot move the skill to {label}; give only the name"))
            }
            (_, name) if name::is_valid(name) => Ok(name),
            _ => invalid(format!("use {}", name::RULE)),
        }
    }

    fn check_free(&self, name: &str) -> Result<()> {
        for SkillView { namespace, .. } in
            symbol::skills_of_file(self.catalog, &self.found.key, &self.found.real)
        {
            let holder =
                self.catalog.find_in(namespace, name).file().filter(|_| name::key(name) != self.found.key);
            if let Some((holder, _)) = holder {
                return Err(refusal(format!(
                    "{} already has that name; choose another",
                    holder.path.display()
                )));
            }
            if namespace.label.is_none()
                && self.catalog.inputs.options.reserved_names.contains(&*name::key(name))
            {
                return Err(refusal(format!(
                    "the host keeps /{name} for a command of its own; choose another name"
                )));
            }
        }
        Ok(())
    }

    fn relocate(&self, name: &str, can_move: bool, plan: &mut Plan) -> Result<()> {
        let (entry, from, to) = match self.found.real_folder.as_deref() {
            Some(folder) => (self.found.base_dir(), folder, folder.with_file_name(name)),
            None => {
                (&*self.found.path, &*self.found.real, self.found.real.with_file_name(format!("{name}.md")))
            }
        };
        if from == to {
            return Ok(());
        }
        let obstacle = match self.link_to(entry, from) {
            Some(link) => Some(format!("the link {} leads to it", link.display())),
            None => (!can_move).then(|| "this editor cannot move files".to_owned()),
        };
        if let Some(obstacle) = obstacle {
            plan.caveats.push(format!("rename {} yourself: {obstacle}", from.display()));
            return Ok(());
        }
        // Where the file system ignores case, a change of case alone finds the skill itself there.
        if to.is_symlink() || disk::real_path(&to).is_ok_and(|real| real != from) {
            return Err(refusal(format!("{} already exists; choose another name", to.display())));
        }
        plan.relocation = Some((from.to_owned(), to));
        Ok(())
    }

    /// A link that would dangle if `target` moved. People link one skill into each agent's folder.
    fn link_to(&self, entry: &Path, target: &Path) -> Option<PathBuf> {
        let name = target.file_name()?;
        let folders = self.catalog.inputs.sources().flat_map(|source| &source.folders);
        let file_name = self.found.path.file_name()?;
        let namesakes = folders.flat_map(|folder| [folder.join(name), folder.join(name).join(file_name)]);
        let mut links = [entry.to_owned()].into_iter().chain(namesakes).filter(|path| path.is_symlink());
        links.find(|link| disk::real_path(link).is_ok_and(|real| real.starts_with(target)))
    }

    /// The edit to the header's `name`, which a skill that is named by its folder can do without.
    fn declaration(&self, text: &str, name: &str, is_moved: bool) -> Result<Option<(Range<usize>, String)>> {
        let folder = fallback_name(&self.found.path);
        let unfit = |cure: &str| refusal(format!("the header of {} {cure} first", self.found.path.display()));
        let reading = role::read_header(text, &folder);
        let span = match (reading.header, reading.name_span) {
            (None, _) => return Err(unfit("cannot be read; mend it")),
            (_, None) if is_moved || folder == name => return Ok(None),
            (_, None) => return Err(unfit("has no name; add one")),
            (_, Some(span)) => span,
        };
        // With no folder's name to fall back on, a header loads only if it really declares the name.
        let declares_name = |value: &String| {
            let edited = [&text[..span.start], value, &text[span.end..]].concat();
            role::read_header(&edited, "").header.is_some_and(|header| header.name == name)
        };
        let value = [name.to_owned(), format!("\"{name}\"")].into_iter().find(declares_name);
        Ok(Some((span.clone(), value.ok_or_else(|| unfit("should have its name on one line; put it so"))?)))
    }
}

/// Only an ASCII name may run into the text after it, as in `/pdf处理`. Another needs a space.
fn respell(document: &Document, span: Range<usize>, name: &str) -> (Range<usize>, String) {
    let runs_on = !name.is_ascii() && document.text.as_str()[span.end..].starts_with(name::is_edge_char);
    (span, [name, if runs_on { " " } else { "" }].concat())
}

fn refusal(message: String) -> Error {
    ErrorCode::RenameRefused.because(message)
}

fn check_owner(skill: SkillView<'_>) -> Result<()> {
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
            check_restrictions(
                &Settings { layers, session_profile: None },
                SkillKey { namespace: None, name: &skill.file.key },
            )
        }
    }
}

fn check_restrictions(settings: &Settings, skill: SkillKey<'_>) -> Result<()> {
    match settings.restriction(|entry| entry.matches(skill)) {
        Some(it) => Err(refusal(format!("a new name could lift a restriction: {it}; change that first"))),
        None => Ok(()),
    }
}

fn read_only_root<'a>(catalog: &'a Catalog, path: &Path) -> Option<&'a str> {
    references::root_around(catalog, path)
        .filter(|(_, root)| root.access == Some(Access::ReadOnly))?
        .0
        .label
        .as_deref()
}
