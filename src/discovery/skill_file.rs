//! Reads one skill file. Scans and loads both come here, so they cannot disagree.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::generated::GENERATED_OPENING;
use super::link_text;
use super::policy_file::{self, POLICY_FILE, POLICY_FOLDER};
use super::source::{ResolvedPath, SKILL_FILE, Source, SourceReader, SymlinkPolicy, is_skill_file_name};
use crate::disk::{self, FileFingerprint};
use crate::header::{self, Header, Reading};
use crate::model::name;
use crate::model::problem::{Problem, ProblemCode};

pub const MAX_SKILL_BYTES: u64 = 1 << 20;

/// The facts of one skill file, loadable or not. They hold in every session, so sessions share them.
///
/// Two are equal when nothing that a load reads differs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkillFile {
    /// The [`name::key`] of the skill's name. A broken file holds its folder's name.
    pub key: String,
    /// The key of its folder's name, if that is another.
    pub other_folder_key: Option<Box<str>>,
    /// The first path by which the scan reached the file.
    pub path: Arc<Path>,
    /// Every later path that leads to the same file.
    pub other_paths: Vec<Arc<Path>>,
    pub real: Arc<Path>,
    /// Where its folder really is. A `.md` file directly in a skill folder has no folder of its own.
    pub real_folder: Option<Arc<Path>>,
    /// The position, among the source's folders, of the one that holds `path`.
    pub rank: usize,
    /// This is `None` when the file is broken.
    pub header: Option<Header>,
    pub traits: FileTraits,
    /// A hash of the whole file.
    pub digest: u128,
    pub problems: Vec<Problem>,
    /// The links and policy files on which these facts depend.
    pub(super) dependencies: Vec<PathBuf>,
}

/// The facts by which agents differ in whether they load a file, and whether they tell their model of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FileTraits {
    pub is_command: bool,
    pub declares_name: bool,
    pub declares_description: bool,
    /// Whether the header has `disable-model-invocation: true`, in just that spelling.
    pub header_hides: bool,
    /// Whether `agents/openai.yaml` keeps the skill from the model.
    pub policy_file_hides: bool,
}

/// A skill file with its text, as a load needs it.
pub struct OpenedSkill {
    pub file: SkillFile,
    bytes: Vec<u8>,
    /// Where the body starts in [`Self::text`].
    pub body_start: usize,
    /// This is present if an equal fingerprint proves that `file` still holds.
    pub(super) fingerprint: Option<FileFingerprint>,
}

impl OpenedSkill {
    /// The file's text, which is empty if the file is not text.
    pub fn text(&self) -> Cow<'_, str> {
        disk::decode(&self.bytes).map(|(text, _)| text).unwrap_or_default()
    }
}

/// Whether a Markdown file with no folder of its own is a skill, or may be one whose header is broken.
pub fn may_be_loose_skill(reading: &header::Reading) -> bool {
    reading.declares_name_and_description || (reading.has_header && reading.header.is_none())
}

/// The name of the skill at `path` if its header gives none.
pub fn fallback_name(path: &Path) -> Cow<'_, str> {
    let is_in_own_folder = path.file_name().is_some_and(is_skill_file_name);
    let name = if is_in_own_folder { path.parent().and_then(Path::file_name) } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy()
}

impl SkillFile {
    /// The folder in which the file was found.
    pub fn base_dir(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Whether the file was reached through a link.
    pub fn is_linked(&self) -> bool {
        self.path.as_os_str() != self.real.as_os_str()
    }

    /// Reads the skill afresh, by the path at which it was found. The result is `None` if it is gone.
    pub fn reopen(&self, source: &Source) -> Option<OpenedSkill> {
        let reader = source.open()?;
        let (real, _) = reader.follow(self.base_dir()).ok()?;
        let folder = ResolvedPath { path: self.base_dir().to_owned(), real };
        let has_own_folder = self.real_folder.is_some();
        // A file with the usual name takes over from one in another letter case.
        let usual = folder.real.join(SKILL_FILE);
        let is_usual = has_own_folder && usual.symlink_metadata().is_ok() && disk::has_exact_name(&usual);
        let name = if is_usual { SKILL_FILE.as_ref() } else { self.path.file_name()? };
        let mut opened = SkillLocation::new(&folder, name, has_own_folder, self.rank).open(&reader).ok()?;
        opened.file.other_paths.clone_from(&self.other_paths);
        Some(opened)
    }
}

impl Source {
    /// Reads one `.md` file as if it lay directly in a skill folder.
    ///
    /// The error holds the problems of a file that gives no skill. An ordinary document has none.
    pub fn read_loose(&self, file: &Path) -> Result<SkillFile, Vec<Problem>> {
        let (Some(reader), Some(folder), Some(name)) = (self.open(), file.parent(), file.file_name()) else {
            return Err(Vec::new());
        };
        let (real, _) = reader.follow(folder).map_err(|problem| vec![problem])?;
        let folder = ResolvedPath { path: folder.to_owned(), real };
        Ok(SkillLocation::new(&folder, name, false, 0).open(&reader)?.file)
    }
}

/// Where a skill file may be.
pub(super) struct SkillLocation {
    pub file: ResolvedPath,
    /// This is false for a `.md` file directly in a skill folder, which is a skill only if its header says so.
    pub has_own_folder: bool,
    rank: usize,
}

/// What a file's own text says that it is.
#[derive(PartialEq)]
enum FileKind {
    Skill,
    Document,
    /// The file may be meant as a skill, but cannot be read far enough to tell.
    Unknown,
}

impl SkillLocation {
    pub fn new(folder: &ResolvedPath, name: &OsStr, has_own_folder: bool, rank: usize) -> Self {
        Self { file: folder.join(name), has_own_folder, rank }
    }

    /// The real file that is read for this location, if the source may read it.
    pub fn resolve(&self, reader: &SourceReader) -> Result<PathBuf, Problem> {
        if !reader.may_read(&self.file.real) {
            Err(reader.escape(&self.file.path))
        } else if self.file.real.is_symlink() {
            reader.follow_to_skill_file(&self.file.path)
        } else {
            Ok(self.file.real.clone())
        }
    }

    /// Reads the skill. The error holds the problems of a file that gives none, not even a broken one.
    pub fn open(&self, reader: &SourceReader) -> Result<OpenedSkill, Vec<Problem>> {
        let real = match self.resolve(reader) {
            Ok(real) => real,
            Err(problem) => return self.interpret(reader, &self.file.real, Err(problem)),
        };
        match reader.read(&real, MAX_SKILL_BYTES) {
            Err(error) if error.is_absent() => Err(Vec::new()),
            read => self.interpret(reader, &real, read.map_err(|error| error.problem(&self.file.path))),
        }
    }

    /// Makes a skill of what was read at `real`. The whole file is read, so that a skill that is
    /// offered can be loaded, and so that a save that changes nothing is told from one that does.
    pub fn interpret(
        &self,
        reader: &SourceReader,
        real: &Path,
        read: Result<(Vec<u8>, Metadata), Problem>,
    ) -> Result<OpenedSkill, Vec<Problem>> {
        let is_link = real.as_os_str() != self.file.real.as_os_str();
        let command_name = reader.source.command_name(self.rank, &self.file.path);
        let mut opened = self.unread(real);
        opened.file.traits.is_command = command_name.is_some();
        if is_link || (read.is_err() && real.is_symlink()) {
            opened.file.dependencies.push(self.file.real.clone());
        }
        let kind = match read {
            Ok((bytes, metadata)) => {
                if bytes.starts_with(GENERATED_OPENING.as_bytes()) {
                    return Err(Vec::new());
                }
                if let Some(problem) = link_text::problem(&self.file.path, &bytes) {
                    return Err(vec![problem]);
                }
                opened.fingerprint = FileFingerprint::of(&metadata).filter(|_| !is_link);
                (opened.file.digest, opened.bytes) = (xxh3_128(&bytes), bytes);
                opened.read_header(reader.source, command_name)
            }
            Err(problem) => opened.refuse(problem),
        };
        if is_link {
            opened.apply_policy_of_target(reader);
        }
        if self.has_own_folder {
            self.read_own_folder(reader, &mut opened);
        } else if kind == FileKind::Document {
            return Err(Vec::new());
        } else if opened.file.header.is_none() {
            return Err(opened.file.problems);
        }
        opened.file.set_keys();
        Ok(opened)
    }

    fn unread(&self, real: &Path) -> OpenedSkill {
        let path: Arc<Path> = self.file.path.as_path().into();
        let file = SkillFile {
            key: String::new(),
            other_folder_key: None,
            real: if real.as_os_str() == path.as_os_str() { path.clone() } else { real.into() },
            path,
            other_paths: Vec::new(),
            real_folder: None,
            rank: self.rank,
            header: None,
            traits: FileTraits::default(),
            digest: 0,
            problems: Vec::new(),
            dependencies: Vec::new(),
        };
        OpenedSkill { file, bytes: Vec::new(), body_start: 0, fingerprint: None }
    }

    fn read_own_folder(&self, reader: &SourceReader, opened: &mut OpenedSkill) {
        let (Some(path), Some(real)) = (self.file.path.parent(), self.file.real.parent()) else { return };
        opened.file.real_folder = Some(real.into());
        if !self.file.path.ends_with(SKILL_FILE) {
            let message = "other agents look for exactly SKILL.md; rename the file";
            opened.file.problems.push(Problem::warning(ProblemCode::FileNameCase, &self.file.path, message));
        }
        if policy_file::may_exist(real) {
            opened.apply_policy(reader, &ResolvedPath { path: path.to_owned(), real: real.to_owned() });
        }
    }
}

/// A command is named after its file, and needs neither a header nor a description.
fn name_after_file(reading: &mut Reading, name: String) {
    use ProblemCode::{
        InvalidName, MissingDescription, MissingName, NameMismatch, NoHeader, NonstandardName,
    };

    let for_skills_alone =
        [InvalidName, MissingDescription, MissingName, NameMismatch, NoHeader, NonstandardName];
    if let Some(header) = reading.header.as_mut().filter(|_| name::is_valid(&name)) {
        header.name = name;
        reading.findings.retain(|finding| !for_skills_alone.contains(&finding.code));
    }
}

impl FileTraits {
    fn read(&mut self, reading: &Reading, text: &str) {
        let lacks_description = reading.findings.iter().any(|it| it.code == ProblemCode::MissingDescription);
        self.declares_name = reading.name_span.is_some();
        self.declares_description = reading.has_header && !lacks_description;
        self.header_hides = reading.header.as_ref().is_some_and(|header| !header.model_invocable)
            && header::frontmatter(text)
                .get("disable-model-invocation")
                .is_some_and(|it| it == true || it == "true");
    }
}

impl SkillFile {
    /// Whether the file's real name or place says that it is a skill or a command.
    fn may_lack_a_header(&self, source: &Source) -> bool {
        let is_among_commands = || {
            let below_boundary = disk::below(&self.real, &source.boundary).unwrap_or(&self.real);
            source.symlinks == SymlinkPolicy::Anywhere
                || !self.is_linked()
                || below_boundary.iter().any(|it| it == "commands")
        };
        self.real.file_name().is_some_and(is_skill_file_name)
            || (self.traits.is_command && is_among_commands())
    }

    fn set_keys(&mut self) {
        let folder_name = fallback_name(&self.path);
        let folder_key = name::key(&folder_name);
        self.key = self.header.as_ref().map_or(folder_key.clone(), |it| name::key(&it.name)).into_owned();
        self.other_folder_key = (folder_key != self.key).then(|| folder_key.into());
    }
}

impl OpenedSkill {
    fn read_header(&mut self, source: &Source, command_name: Option<String>) -> FileKind {
        let file = &mut self.file;
        let text = match disk::decode(&self.bytes) {
            Ok((text, _)) => text,
            Err(error) => return self.refuse(error.problem(&self.file.path)),
        };
        let folder_name = fallback_name(&file.path);
        let name = command_name.as_deref().unwrap_or(&folder_name);
        let mut reading = disk::computing(|| header::read(&text, name));
        if !reading.has_header && !file.may_lack_a_header(source) {
            // Otherwise a link in a cloned repository could serve any private note as a skill.
            let message =
                "it leads to a file that has no header and is not named SKILL.md, so it is not served";
            file.problems.push(Problem::error(ProblemCode::NoHeader, &file.path, message));
            return FileKind::Document;
        }
        file.traits.read(&reading, &text);
        if let Some(name) = command_name {
            name_after_file(&mut reading, name);
        }
        file.problems.extend(reading.findings.iter().map(|finding| finding.in_file(&file.path, &text)));
        let may_be_skill = may_be_loose_skill(&reading);
        file.header = reading.header;
        self.body_start = reading.body_start;
        match file.header {
            None if reading.has_header => FileKind::Unknown,
            _ if may_be_skill || file.traits.is_command => FileKind::Skill,
            _ => FileKind::Document,
        }
    }

    /// Records why the file cannot be read. Its first bytes may still tell that it is no skill.
    fn refuse(&mut self, problem: Problem) -> FileKind {
        let is_document = matches!(problem.code, ProblemCode::NotText | ProblemCode::NotAFile)
            && !self.bytes.starts_with(b"---");
        self.file.problems.push(problem);
        if is_document { FileKind::Document } else { FileKind::Unknown }
    }

    /// A link to another skill's file must not shed the policy that lies beside that file.
    fn apply_policy_of_target(&mut self, reader: &SourceReader) {
        let real = self.file.real.clone();
        let is_skill_file = real.file_name().is_some_and(is_skill_file_name);
        let Some(folder) = real.parent().filter(|_| is_skill_file) else { return };
        if policy_file::may_exist(folder) {
            self.apply_policy(reader, &ResolvedPath { path: folder.to_owned(), real: folder.to_owned() });
        } else {
            self.file.dependencies.push(folder.join(POLICY_FOLDER));
        }
    }

    fn apply_policy(&mut self, reader: &SourceReader, folder: &ResolvedPath) {
        self.fingerprint = None;
        self.file.dependencies.push(folder.real.join(POLICY_FILE));
        let allows_model = policy_file::allows_model(reader, folder);
        if let Some(header) = &mut self.file.header {
            header.model_invocable &= allows_model == Ok(true);
        }
        self.file.traits.policy_file_hides |= allows_model == Ok(false);
        self.file.problems.extend(allows_model.err());
    }
}
