//! Reads one skill: its file, and the policy file beside it. Scans and loads both come here.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::Source;
use super::source::{Place, SourceReader};
use crate::disk::{self, FileFingerprint};
use crate::header::{self, Header};
use crate::model::name;
use crate::model::problem::{Problem, ProblemCode};

pub const MAX_SKILL_BYTES: u64 = 1 << 20;
pub const SKILL_FILE: &str = "SKILL.md";
pub(super) const POLICY_FOLDER: &str = "agents";
const POLICY_FILE: &str = "agents/openai.yaml";

/// A skill file, loadable or not. Two are equal when nothing that a load reads differs.
#[derive(Debug, PartialEq, Eq)]
pub struct SkillFile {
    /// The [`name::key`] that it holds. A broken file holds its folder's.
    pub key: String,
    /// As it was found.
    pub path: Arc<Path>,
    pub real: Arc<Path>,
    /// Where its folder really is. A `.md` file directly in a skill folder has none of its own.
    pub real_folder: Option<Arc<Path>>,
    /// Which of the source's folders holds it.
    pub rank: usize,
    /// `None` when the file is broken.
    pub header: Option<Header>,
    pub digest: u128,
    pub problems: Vec<Problem>,
    /// Links and policy files on which it depends.
    pub(super) dependencies: Vec<PathBuf>,
}

/// A skill with its text, as a load needs it.
pub struct OpenedSkill {
    pub found: SkillFile,
    pub bytes: Vec<u8>,
    /// An offset into [`Self::text`].
    pub body_start: usize,
    /// Present if an equal stamp proves that `found` still holds.
    pub(super) stamp: Option<FileFingerprint>,
}

impl OpenedSkill {
    /// Empty for a file that is not text.
    pub fn text(&self) -> Cow<'_, str> {
        disk::decode(&self.bytes).map(|(text, _)| text).unwrap_or_default()
    }
}

pub fn is_skill_file_name(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(SKILL_FILE)
}

/// The name of the skill at `path` if its header gives none.
pub fn fallback_name(path: &Path) -> Cow<'_, str> {
    let is_in_own_folder = path.file_name().is_some_and(is_skill_file_name);
    let name = if is_in_own_folder { path.parent().and_then(Path::file_name) } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy()
}

impl SkillFile {
    pub fn base_dir(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Reads the skill afresh by the path at which it was found. `None` if it is gone.
    pub fn reopen(&self, source: &Source) -> Option<OpenedSkill> {
        let reader = source.enter()?;
        let (real, _) = reader.follow(self.base_dir()).ok()?;
        let folder = Place { path: self.base_dir().to_owned(), real };
        match self.real_folder {
            Some(_) => open_in_folder(&reader, &folder, SKILL_FILE.as_ref(), self.rank)
                .or_else(|| open_in_folder(&reader, &folder, self.path.file_name()?, self.rank)),
            None => open_loose(&reader, &folder.join(self.path.file_name()?), self.rank).ok()?,
        }
    }
}

impl Source {
    /// Reads one `.md` file as if it lay directly in a skill folder. `None` if it is no skill.
    pub fn read_loose(&self, file: &Path) -> Result<Option<SkillFile>, Vec<Problem>> {
        let (Some(reader), Some(folder), Some(name)) = (self.enter(), file.parent(), file.file_name()) else {
            return Ok(None);
        };
        let (real, _) = reader.follow(folder).map_err(|problem| vec![problem])?;
        let file = Place { path: folder.to_owned(), real }.join(name);
        Ok(open_loose(&reader, &file, 0)?.map(|opened| opened.found))
    }
}

/// The skill that `file_name` makes of `folder`. `None` if there is no such file.
pub(super) fn open_in_folder(
    reader: &SourceReader,
    folder: &Place,
    file_name: &OsStr,
    rank: usize,
) -> Option<OpenedSkill> {
    let (mut opened, _) = open(reader, &folder.join(file_name), rank)?;
    let found = &mut opened.found;
    found.real_folder = Some(folder.real.as_path().into());
    if file_name != SKILL_FILE {
        let message = "other agents look for exactly SKILL.md; rename the file";
        found.problems.push(Problem::warning(ProblemCode::FileNameCase, &found.path, message));
    }
    if folder.real.join(POLICY_FOLDER).symlink_metadata().is_ok() {
        apply_policy_file(reader, folder, found);
        opened.stamp = None;
    }
    Some(opened)
}

/// A `.md` file directly in a skill folder is a skill only if its header says so.
pub(super) fn open_loose(
    reader: &SourceReader,
    file: &Place,
    rank: usize,
) -> Result<Option<OpenedSkill>, Vec<Problem>> {
    match open(reader, file, rank) {
        Some((opened, Claim::Skill)) if opened.found.header.is_some() => Ok(Some(opened)),
        Some((opened, Claim::Skill | Claim::Unknown)) => Err(opened.found.problems),
        Some((_, Claim::Document)) | None => Ok(None),
    }
}

/// What a file's own header says it is.
enum Claim {
    Skill,
    Document,
    Unknown,
}

fn open(reader: &SourceReader, file: &Place, rank: usize) -> Option<(OpenedSkill, Claim)> {
    let path: Arc<Path> = file.path.as_path().into();
    let real =
        if file.real.as_os_str() == path.as_os_str() { path.clone() } else { file.real.as_path().into() };
    let found = SkillFile {
        key: String::new(),
        path,
        real,
        real_folder: None,
        rank,
        header: None,
        digest: 0,
        problems: Vec::new(),
        dependencies: Vec::new(),
    };
    let mut opened = OpenedSkill { found, bytes: Vec::new(), body_start: 0, stamp: None };
    let claim =
        read_bytes(reader, &mut opened)?.and_then(|()| interpret(&mut opened)).unwrap_or_else(|problem| {
            // The start of a file that is not text still tells whether it was meant as a skill.
            let is_document = matches!(problem.code, ProblemCode::NotText | ProblemCode::NotAFile)
                && !opened.bytes.starts_with(b"---");
            opened.found.problems.push(problem);
            if is_document { Claim::Document } else { Claim::Unknown }
        });
    let found = &mut opened.found;
    if found.real.as_os_str() != file.real.as_os_str() {
        apply_policy_of_target(reader, found);
    }
    let held = found.header.as_ref().map_or_else(|| fallback_name(&file.path), |it| it.name.as_str().into());
    found.key = name::key(&held).into_owned();
    Some((opened, claim))
}

/// `None` if there is no such file.
fn read_bytes(
    reader: &SourceReader,
    OpenedSkill { found, bytes, stamp, .. }: &mut OpenedSkill,
) -> Option<Result<(), Problem>> {
    if !reader.admits(&found.real, false) {
        return found.real.symlink_metadata().is_ok().then(|| Err(reader.escape(&found.path)));
    }
    let read = match reader.read(&found.real, MAX_SKILL_BYTES) {
        Err(error) if error.is_absent() => return None,
        Err(_) if found.real.is_symlink() => {
            found.dependencies.push(found.real.to_path_buf());
            match reader.follow(&found.path) {
                Ok((real, _)) => found.real = real.into(),
                Err(problem) => return Some(Err(problem)),
            }
            reader.read(&found.real, MAX_SKILL_BYTES)
        }
        read => read.inspect(|(_, metadata)| *stamp = FileFingerprint::of(metadata)),
    };
    // The whole file is read, so that a skill that is offered can be loaded, and a save that changes
    // nothing is told from one that does.
    let keep = |(read, _): (Vec<u8>, _)| (found.digest, *bytes) = (xxh3_128(&read), read);
    Some(read.map(keep).map_err(|error| error.problem(&found.path)))
}

fn interpret(OpenedSkill { found, bytes, body_start, .. }: &mut OpenedSkill) -> Result<Claim, Problem> {
    let (text, _) = disk::decode(bytes).map_err(|error| error.problem(&found.path))?;
    let reading = header::read(&text, &fallback_name(&found.path));
    if !reading.has_header && !found.real.file_name().is_some_and(is_skill_file_name) {
        // Otherwise a link in a cloned repository could serve any private file as a skill.
        let message = "it leads to a file that has no header and is not named SKILL.md, so it is not served";
        found.problems.push(Problem::error(ProblemCode::NoHeader, &found.path, message));
        return Ok(Claim::Document);
    }
    found.problems.extend(reading.findings.iter().map(|finding| finding.in_file(&found.path, &text)));
    found.header = reading.header;
    *body_start = reading.body_start;
    Ok(match (&found.header, reading.has_header) {
        (None, true) => Claim::Unknown,
        _ if reading.declares_name_and_description => Claim::Skill,
        _ => Claim::Document,
    })
}

/// A link to another skill's file must not shed the policy that lies beside that file.
fn apply_policy_of_target(reader: &SourceReader, found: &mut SkillFile) {
    let is_skill_file = found.real.file_name().is_some_and(is_skill_file_name);
    let Some(folder) = found.real.parent().filter(|_| is_skill_file) else { return };
    let folder = Place { path: folder.to_owned(), real: folder.to_owned() };
    let policy_folder = folder.real.join(POLICY_FOLDER);
    if policy_folder.symlink_metadata().is_ok() {
        apply_policy_file(reader, &folder, found);
    } else {
        found.dependencies.push(policy_folder);
    }
}

fn apply_policy_file(reader: &SourceReader, folder: &Place, found: &mut SkillFile) {
    let file = folder.join(POLICY_FILE);
    found.dependencies.push(file.real.clone());
    let is_absent = |path: &Path| path.symlink_metadata().is_err_and(|error| disk::is_absent(&error));
    if is_absent(&file.real) && folder.real.join(POLICY_FOLDER).exists() {
        return;
    }
    let allows = || {
        let real = disk::real_path(&file.real).map_err(|error| error.to_string())?;
        if !real.starts_with(&folder.real) && !reader.admits(&real, false) {
            return Err("it leads outside the skill's source".to_owned());
        }
        let (bytes, _) = reader.read(&real, MAX_SKILL_BYTES).map_err(|error| error.to_string())?;
        header::allows_implicit_invocation(&disk::decode(&bytes).map_err(|error| error.to_string())?.0)
    };
    let allows = allows().unwrap_or_else(|cause| {
        let message = format!("the model may not use this skill until its policy can be read: {cause}");
        found.problems.push(Problem::warning(ProblemCode::InvalidAgentPolicy, &file.path, message));
        false
    });
    if let Some(header) = &mut found.header {
        header.model_invocable &= allows;
    }
}
