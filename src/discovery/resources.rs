//! The other files in a skill's own folder.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::{SkillFile, is_skipped};
use crate::disk::{self, ConfinedDir, ReadError};

const MAX_RESOURCE_BYTES: u64 = 16 << 20;
/// Bounds the walk of a skill that holds a vast tree of empty folders.
const MAX_FOLDERS: usize = 500;

/// Relative `/`-separated paths, shallow ones first. None leaves the skill's folder.
pub struct Resources<'a> {
    found: &'a SkillFile,
    folders: VecDeque<PathBuf>,
    files: VecDeque<String>,
    folders_listed: usize,
}

impl<'a> Resources<'a> {
    pub fn of(found: &'a SkillFile) -> Self {
        Self { found, folders: [PathBuf::new()].into(), files: VecDeque::new(), folders_listed: 0 }
    }

    fn list(&mut self, top: &Path, relative: &Path) {
        let mut entries: Vec<_> = top.join(relative).read_dir().into_iter().flatten().flatten().collect();
        entries.sort_by_cached_key(std::fs::DirEntry::file_name);
        for entry in entries {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let path = relative.join(&name);
            if is_hidden(&path) || Some(path.as_os_str()) == self.found.path.file_name() {
                continue;
            }
            let is_inner_file = |real: PathBuf| real.starts_with(top) && real.is_file();
            if kind.is_dir() {
                self.folders.push_back(path);
            } else if kind.is_file() || disk::real_path(&entry.path()).is_ok_and(is_inner_file) {
                self.files.extend(path.to_str().map(|path| path.replace(std::path::MAIN_SEPARATOR, "/")));
            }
        }
    }
}

impl Iterator for Resources<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let top = self.found.real_folder.as_deref()?;
        while self.files.is_empty() && self.folders_listed < MAX_FOLDERS {
            let relative = self.folders.pop_front()?;
            self.folders_listed += 1;
            self.list(top, &relative);
        }
        self.files.pop_front()
    }
}

/// Dot-files hold secrets and version control, not resources.
fn is_hidden(relative: &Path) -> bool {
    relative.iter().any(|name| name != "." && is_skipped(name))
}

/// Reads a file that lies, links followed, in the skill's own folder.
pub fn read_resource(found: &SkillFile, relative: &Path) -> Result<Vec<u8>, ReadError> {
    let refuse = |cause| ReadError::Io(std::io::Error::other(cause));
    let top = found.real_folder.as_deref().ok_or_else(|| refuse("this skill has no folder of its own"))?;
    if !relative.is_relative() || is_hidden(relative) {
        return Err(refuse("give a path inside the skill's folder, without `..` or dot-files"));
    }
    ConfinedDir::open(top)?.read_inside(relative, MAX_RESOURCE_BYTES)
}
