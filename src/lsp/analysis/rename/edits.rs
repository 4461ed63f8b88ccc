//! The edits that rename a skill: its header, its folder, its references and the paths into its folder.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::moved_paths::MovedPaths;
use super::refusals::{self, refusal};
use crate::catalog::{Catalog, SkillView};
use crate::discovery::{SKILL_FILE, fallback_name};
use crate::disk;
use crate::engine::Engine;
use crate::lsp::analysis::references::{self, Search};
use crate::lsp::analysis::{document_kind, file_types, url_paths};
use crate::lsp::client_support::ClientSupport;
use crate::lsp::document::Document;
use crate::model::error::Result;
use crate::model::name;

/// One replacement in a document.
pub struct Edit {
    pub span: Range<usize>,
    pub new_text: String,
    /// Whether the user must confirm it, because the text may mean something else than the skill.
    pub needs_confirmation: bool,
}

/// All that a rename changes, and what it does not.
#[derive(Default)]
pub struct RenameEdits {
    /// Each document's edits stand in the order of its text.
    pub by_document: Vec<(Arc<Document>, Vec<Edit>)>,
    /// The skill's folder, or its file if it has none, and the new path. It moves after the edits.
    pub moved: Option<(PathBuf, PathBuf)>,
    /// What is left undone, for the user to read.
    pub left_undone: Vec<String>,
}

/// Works out the rename of `skill` to what was `typed`.
pub fn work_out(
    engine: &Engine,
    search: &Search<'_>,
    skill: SkillView<'_>,
    typed: &str,
    client: ClientSupport,
) -> Result<RenameEdits> {
    let new_name = refusals::parse_new_name(skill, typed)?;
    let mut result = RenameEdits::default();
    if new_name == skill.header.name {
        return Ok(result);
    }
    refusals::check_new_name(search, skill, new_name, &engine.known_workspaces())?;
    move_folder(skill, new_name, client, &mut result)?;

    let own = (search.snapshot.files.read(&skill.file.real))
        .map_err(|error| refusal(format!("{}: {error}", skill.file.path.display())))?;
    let declaration = edit_declaration(skill, own.text.as_str(), new_name, result.moved.is_some())?;
    let skill_folders = search.catalogs().flat_map(|it| it.inputs.sources()).flat_map(|it| &it.folders);
    let finder = EditFinder {
        search,
        new_name,
        declaration,
        moved: result.moved.clone(),
        skill_folders: skill_folders.filter_map(|folder| disk::real_path(folder).ok()).collect(),
        home: &engine.dirs().home,
    };
    let matches = search.run(|path| finder.wants(path), |document| finder.edits_in(document));

    for (document, edits) in matches.by_document {
        result.add(search, document, edits, client);
    }
    for (path, error) in matches.unread {
        result.left_undone.push(format!("{} was not searched: {error}", path.display()));
    }
    if search.is_user_skill() {
        result.left_undone.push("the files of workspaces that are not open keep the old name".into());
    }
    Ok(result)
}

impl RenameEdits {
    /// Takes those of a document's edits that may be made, and notes the others.
    fn add(
        &mut self,
        search: &Search<'_>,
        document: Arc<Document>,
        mut edits: Vec<Edit>,
        client: ClientSupport,
    ) {
        let shown = document.real_path().map_or(document.uri.as_str().into(), Path::to_string_lossy);
        let is_read_only = |path| search.catalogs().any(|it| refusals::read_only_root(it, path).is_some());
        if document.real_path().is_some_and(is_read_only) {
            return self.left_undone.push(format!("{shown} keeps the old name: its root is read-only"));
        }
        if !client.confirms_edits
            && let Some(first) = edits.iter().find(|edit| edit.needs_confirmation)
        {
            let line = document.text.range(&first.span).start.line + 1;
            self.left_undone
                .push(format!("{shown}:{line} keeps the old name, which may not mean the skill there"));
            edits.retain(|edit| !edit.needs_confirmation);
        }
        if !edits.is_empty() {
            self.by_document.push((document, edits));
        }
    }
}

/// Finds the edits that one rename makes in any document.
struct EditFinder<'a> {
    search: &'a Search<'a>,
    new_name: &'a str,
    /// The span and the new text of the `name` in the skill's own header.
    declaration: Option<(Range<usize>, String)>,
    moved: Option<(PathBuf, PathBuf)>,
    /// The real paths of the folders in which skills are looked for.
    skill_folders: Vec<PathBuf>,
    home: &'a Path,
}

impl EditFinder<'_> {
    fn wants(&self, path: &Path) -> bool {
        file_types::is_prose(path)
            || (self.moved.is_some() && file_types::is_script(path) && self.is_for_agents(path))
    }

    fn is_for_agents(&self, path: &Path) -> bool {
        file_types::is_for_agents(path, self.skill_folders.iter().map(PathBuf::as_path))
    }

    fn edits_in(&self, document: &Document) -> Vec<Edit> {
        let (text, path) = (document.text.as_str(), document.real_path());
        let is_own = path == Some(&self.search.file.real);
        let is_edited_freely = is_own
            || document.uri == self.search.snapshot.asked_in.uri
            || path.is_some_and(|path| self.is_for_agents(path));

        let mut edits = Vec::new();
        if let Some((span, new_text)) = self.declaration.clone().filter(|_| is_own) {
            edits.push(Edit { span, new_text, needs_confirmation: false });
        }
        if !path.is_some_and(file_types::is_script) {
            for reference in self.search.references_in(document) {
                let may_be_url =
                    !reference.has_namespace && url_paths::expects_url(&text[..reference.span.start]);
                let new_text = self.name_before(&text[reference.name_span.end..]);
                let needs_confirmation = !is_edited_freely || may_be_url;
                edits.push(Edit { span: reference.name_span, new_text, needs_confirmation });
            }
        }
        if let (Some(path), Some((from, to))) = (path, &self.moved) {
            let new_text = to.file_name().unwrap_or_default().to_string_lossy();
            for span in (MovedPaths { moved: from, home: self.home }).find(text, &self.bases(path)) {
                edits.push(Edit {
                    span,
                    new_text: new_text.to_string(),
                    needs_confirmation: !is_edited_freely,
                });
            }
        }
        // One word may be both a reference and a path.
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        edits
    }

    /// Only an ASCII name may run into the text after it, as in `/pdf处理`. Another needs a space.
    fn name_before(&self, following: &str) -> String {
        let runs_on = !self.new_name.is_ascii() && following.starts_with(name::is_edge_char);
        [self.new_name, if runs_on { " " } else { "" }].concat()
    }

    /// The folders from which a relative path in `file` may start: its own, its skill's and its repository's.
    fn bases(&self, file: &Path) -> Vec<PathBuf> {
        let own_skill = file.ancestors().skip(1).find(|folder| folder.join(SKILL_FILE).is_file());
        let repositories = self.search.catalogs().filter_map(|catalog| repository_around(catalog, file));
        file.parent().into_iter().chain(own_skill).chain(repositories).map(Path::to_owned).collect()
    }
}

/// The root or the origin that holds `file`.
fn repository_around<'a>(catalog: &'a Catalog, file: &Path) -> Option<&'a Path> {
    let root = references::root_around(catalog, file).and_then(|(namespace, _)| namespace.owner.folder());
    root.or(Some(catalog.origin()).filter(|origin| file.starts_with(origin)))
}

/// Adds the move of the skill's folder to `result`, or the reason why the folder stays.
fn move_folder(
    skill: SkillView<'_>,
    name: &str,
    client: ClientSupport,
    result: &mut RenameEdits,
) -> Result<()> {
    let file = skill.file;
    let (entry, from, to) = match file.real_folder.as_deref() {
        Some(folder) => (file.base_dir(), folder, folder.with_file_name(name)),
        None => (&*file.path, &*file.real, file.real.with_file_name(format!("{name}.md"))),
    };
    if from == to {
        return Ok(());
    }
    let obstacle = match link_to(skill, entry, from) {
        Some(link) => Some(format!("the link {} leads to it", link.display())),
        None => (!client.moves_files).then(|| "this editor cannot move files".to_owned()),
    };
    if let Some(obstacle) = obstacle {
        result.left_undone.push(format!("rename {} yourself: {obstacle}", from.display()));
        return Ok(());
    }
    // Where the file system ignores case, a change of case alone finds the skill itself there.
    if to.is_symlink() || disk::real_path(&to).is_ok_and(|real| real != from) {
        return Err(refusal(format!("{} already exists; choose another name", to.display())));
    }
    result.moved = Some((from.to_owned(), to));
    Ok(())
}

/// A link that would dangle if `target` moved. People link one skill into each agent's folder.
fn link_to(skill: SkillView<'_>, entry: &Path, target: &Path) -> Option<PathBuf> {
    let (name, file_name) = (target.file_name()?, skill.file.path.file_name()?);
    let folders = skill.catalog.inputs.sources().flat_map(|source| &source.folders);
    let namesakes = folders.flat_map(|folder| [folder.join(name), folder.join(name).join(file_name)]);
    let other_paths =
        skill.file.other_paths.iter().flat_map(|path| path.ancestors().take(2)).map(Path::to_owned);
    let candidates = [entry.to_owned()].into_iter().chain(namesakes).chain(other_paths);
    let mut links = candidates.filter(|path| path.is_symlink());
    links.find(|link| disk::real_path(link).is_ok_and(|real| real.starts_with(target)))
}

/// The edit to the header's `name`. A skill that is named by its folder needs none if the folder moves.
fn edit_declaration(
    skill: SkillView<'_>,
    text: &str,
    name: &str,
    is_moved: bool,
) -> Result<Option<(Range<usize>, String)>> {
    let folder = fallback_name(&skill.file.path);
    let unfit = |advice: &str| refusal(format!("the header of {} {advice} first", skill.file.path.display()));
    let reading = document_kind::read_header(text, &folder);
    let span = match (reading.header, reading.name_span) {
        (None, _) => return Err(unfit("cannot be read; mend it")),
        (_, None) if is_moved || folder == name => return Ok(None),
        (_, None) => return Err(unfit("has no name; add one")),
        (_, Some(span)) => span,
    };
    // With no folder's name to fall back on, a header loads only if it really declares the name.
    let declares_name = |value: &String| {
        let edited = [&text[..span.start], value, &text[span.end..]].concat();
        document_kind::read_header(&edited, "").header.is_some_and(|header| header.name == name)
    };
    let value = [name.to_owned(), format!("\"{name}\"")].into_iter().find(declares_name);
    Ok(Some((span.clone(), value.ok_or_else(|| unfit("should have its name on one line; put it so"))?)))
}
