//! What a checkout's git folder says about it. Git itself is never run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::{ConfinedDir, read_if_present, real_path};

/// The file in a git folder by which skillcar knows the checkout again after a move.
const MARK_FILE: &str = "skillcar-id";
const MAX_LINE_BYTES: u64 = 8 << 10;

/// The git folder of the checkout whose top is `checkout`: `.git`, or the folder that this file names.
pub fn git_folder(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    if dot_git.is_dir() {
        return Some(dot_git);
    }
    let named = checkout.join(read_line(&dot_git)?.strip_prefix("gitdir:")?.trim_start());
    real_path(&named).ok().filter(|folder| folder.join("HEAD").is_file())
}

/// The main checkout, if `checkout` is a linked worktree of one.
pub fn main_checkout(checkout: &Path) -> Option<PathBuf> {
    let own = git_folder(checkout)?;
    let common = own.parent().filter(|parent| parent.ends_with("worktrees"))?.parent()?;
    let main = common.parent()?;
    // The folder that holds a bare repository is no checkout, unless its own `.git` leads there.
    (git_folder(main)? == common).then(|| main.to_owned())
}

/// The file that git holds while it rewrites the files of `checkout`.
pub fn index_lock(checkout: &Path) -> Option<PathBuf> {
    Some(git_folder(checkout)?.join("index.lock"))
}

pub fn read_mark(checkout: &Path) -> Option<String> {
    read_line(&git_folder(checkout)?.join(MARK_FILE))
}

/// Gives the checkout a new mark, and returns it. The mark ends with the inode number of the git folder.
pub fn write_mark(checkout: &Path) -> io::Result<String> {
    let folder = git_folder(checkout).ok_or(io::ErrorKind::NotFound)?;
    let (mark, path) = (Uuid::new_v4().to_string() + &mark_ending(&folder)?, folder.join(MARK_FILE));
    // Removing first means that a link under this name is never written through.
    let _ = fs::remove_file(&path);
    writeln!(File::create_new(path)?, "{mark}")?;
    Ok(mark)
}

/// Whether `mark` was written to this very checkout, and did not come to it in a copy.
pub fn has_original_mark(checkout: &Path, mark: &str) -> bool {
    let ending = git_folder(checkout).and_then(|folder| mark_ending(&folder).ok());
    ending.is_some_and(|ending| mark.ends_with(&ending))
}

fn mark_ending(git_folder: &Path) -> io::Result<String> {
    Ok(format!(".{}", ConfinedDir::open(&real_path(git_folder)?)?.identity()?.inode))
}

fn read_line(path: &Path) -> Option<String> {
    let bytes = read_if_present(path, MAX_LINE_BYTES).ok()??;
    Some(str::from_utf8(&bytes).ok()?.trim().to_owned()).filter(|line| !line.is_empty())
}
