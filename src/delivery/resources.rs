//! The files beside a skill: which of them may be served, and listing and reading those.

use std::collections::VecDeque;
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::access::{self, Refusal, is_hidden};
use crate::catalog::SkillView;
use crate::disk::{self, ConfinedDir, ReadError};
use crate::model::skill::Caller;

const MAX_RESOURCE_BYTES: u64 = 16 << 20;
/// This bounds the walk of a skill that holds a vast tree of empty folders.
const MAX_FOLDERS: usize = 500;

/// Reads a file that `caller` may have with `skill`. `path` is absolute, or relative to the skill's folder.
pub fn read_resource(skill: SkillView<'_>, caller: Caller, path: &Path) -> Result<Vec<u8>, ReadError> {
    let refuse = |refusal: Refusal| ReadError::Io(io::Error::other(refusal));
    let start = access::own_folder(skill).map_err(refuse)?.or(skill.file.real.parent()).unwrap_or(path);
    let relative = path.strip_prefix(skill.file.base_dir()).unwrap_or(path);
    if relative.is_relative() && is_hidden(relative) {
        return Err(refuse(Refusal::Hidden));
    }
    // The path need not exist to be judged, so a refusal tells nothing of files elsewhere.
    let real = disk::link_target(&start.join(relative));
    let folder = access::admit(skill, caller, &real).map_err(refuse)?;
    Ok(ConfinedDir::open(folder)?.read(&real, MAX_RESOURCE_BYTES)?.0)
}

/// The files in a skill's own folder that may be served, as relative `/`-separated paths, shallow ones first.
pub struct Resources<'a> {
    skill: SkillView<'a>,
    caller: Caller,
    /// The skill's real folder, or `None` if it has none that may be served.
    top: Option<&'a Path>,
    folders: VecDeque<PathBuf>,
    files: VecDeque<PathBuf>,
    folders_listed: usize,
}

impl<'a> Resources<'a> {
    pub fn of(skill: SkillView<'a>, caller: Caller) -> Self {
        let top = access::own_folder(skill).ok().flatten();
        Self {
            skill,
            caller,
            top,
            folders: [PathBuf::new()].into(),
            files: VecDeque::new(),
            folders_listed: 0,
        }
    }

    fn list(&mut self, top: &Path, relative: &Path) {
        let mut entries: Vec<_> = top.join(relative).read_dir().into_iter().flatten().flatten().collect();
        entries.sort_by_cached_key(std::fs::DirEntry::file_name);
        for entry in entries {
            let path = relative.join(entry.file_name());
            if is_hidden(&path) || Some(path.as_os_str()) == self.skill.file.path.file_name() {
                continue;
            }
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder { &mut self.folders } else { &mut self.files }.push_back(path);
        }
    }

    fn is_served(&self, path: &Path) -> bool {
        let real =
            if path.is_symlink() { disk::real_path(path).unwrap_or_default() } else { path.to_owned() };
        access::admit(self.skill, self.caller, &real).is_ok() && real.is_file()
    }
}

impl Iterator for Resources<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let top = self.top?;
        loop {
            while let Some(file) = self.files.pop_front() {
                if let Some(path) = file.to_str().filter(|_| self.is_served(&top.join(&file))) {
                    return Some(path.replace(MAIN_SEPARATOR, "/"));
                }
            }
            let folder = self.folders.pop_front().filter(|_| self.folders_listed < MAX_FOLDERS)?;
            self.folders_listed += 1;
            self.list(top, &folder);
        }
    }
}
