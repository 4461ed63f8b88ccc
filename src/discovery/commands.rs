//! Walks a folder of commands, in which every Markdown file is one.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

use super::skill_file::SkillLocation;
use super::source::{ResolvedPath, SourceReader, is_markdown};
use super::walk::{MAX_GROUPING_FOLDERS, WalkResult, WalkedSkill, is_skipped};
use crate::disk;
use crate::model::problem::{Problem, ProblemCode};

/// Finds the commands at `top`, which is a folder or, in a manifest, one file.
pub(super) fn walk(reader: &SourceReader, rank: usize, top: &Path) -> WalkResult {
    let mut result = WalkResult::default();
    if top.symlink_metadata().is_err_and(|error| disk::is_absent(&error)) {
        return result;
    }
    let command = |folder: &ResolvedPath, name: &OsStr| {
        WalkedSkill::Unread(Box::new(SkillLocation::new(folder, name, false, rank)))
    };
    let is_one_file = is_markdown(top) && !top.is_dir();
    let first = if is_one_file { top.parent().unwrap_or(top) } else { top };
    let mut pending = vec![first.to_owned()];
    let mut entered = HashSet::new();
    while let Some(path) = pending.pop() {
        let folder = match reader.follow(&path) {
            Ok((real, metadata)) if metadata.is_dir() && entered.insert(real.clone()) => {
                ResolvedPath { path, real }
            }
            Ok(_) => continue,
            Err(problem) => {
                result.problems.push(problem);
                continue;
            }
        };
        if entered.len() > MAX_GROUPING_FOLDERS {
            let message = format!("it has over {MAX_GROUPING_FOLDERS} folders; the rest are not searched");
            result.problems.push(Problem::warning(ProblemCode::TooManyFolders, top, message));
            break;
        }
        result.groups.push(folder.real.as_path().into());
        if is_one_file {
            result.skills.extend(top.file_name().map(|name| command(&folder, name)));
            break;
        }
        let mut entries: Vec<_> = match folder.real.read_dir() {
            Ok(entries) => entries.flatten().filter(|entry| !is_skipped(&entry.file_name())).collect(),
            Err(error) => {
                result.problems.push(disk::ReadError::from(error).problem(&folder.path));
                continue;
            }
        };
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            let (name, real) = (entry.file_name(), entry.path());
            let Ok(kind) = entry.file_type() else { continue };
            if kind.is_dir() || (kind.is_symlink() && real.is_dir()) {
                pending.push(folder.path.join(name));
            } else if is_markdown(&real) {
                result.skills.push(command(&folder, &name));
            }
            result.links.extend(kind.is_symlink().then_some(real));
        }
    }
    result
}
