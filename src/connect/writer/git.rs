//! Keeps what skillcar writes out of `git status`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::discovery::GENERATED_PREFIX;
use crate::disk;

/// The file of ignore patterns that is never committed. All worktrees of a repository share it.
pub fn exclude_file(workspace: &Path) -> Option<PathBuf> {
    let own = disk::git::git_folder(workspace)?;
    let worktrees =
        own.parent().filter(|parent| parent.ends_with("worktrees") && own.join("commondir").is_file());
    Some(worktrees.and_then(Path::parent).unwrap_or(&own).join("info").join("exclude"))
}

/// The pattern that ignores `path`, if that is inside the workspace.
pub fn ignore_pattern(path: &Path, workspace: &Path) -> Option<String> {
    let mut pattern = String::new();
    for name in disk::below(path, workspace)?.iter().map(|name| name.to_string_lossy()) {
        pattern.push('/');
        if name.starts_with(GENERATED_PREFIX) {
            return Some(pattern + GENERATED_PREFIX + "*");
        }
        for c in name.chars() {
            match c {
                '\\' | '*' | '?' | '[' | ' ' => pattern.extend(['\\', c]),
                '\n' | '\r' => pattern.push('?'),
                _ => pattern.push(c),
            }
        }
    }
    Some(pattern)
}

/// Whether git tracks the file at the real path `file`, or the submodule that holds it.
///
/// Git is asked because only it reads every form of its index. Nothing else in skillcar runs it.
pub fn is_tracked(file: &Path, workspace: &Path) -> Result<bool, String> {
    let has_index =
        |folder: &&Path| disk::git::git_folder(folder).is_some_and(|git| git.join("index").exists());
    let mut inside = file.ancestors().take_while(|folder| folder.starts_with(workspace));
    let Some(checkout) = inside.find(has_index) else { return Ok(false) };
    let listed = Command::new("git")
        // The repository's config could otherwise name a program for git to start.
        .args(["-c", "core.fsmonitor=false", "--literal-pathspecs", "-C"])
        .arg(checkout)
        .args(["ls-files", "--"])
        .arg(file.strip_prefix(checkout).unwrap_or(file))
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::null())
        .output();
    match listed {
        Ok(output) if output.status.success() => Ok(!output.stdout.is_empty()),
        _ if !file.exists() => Ok(false),
        _ => {
            Err("git cannot be run to tell whether it is tracked; connect with --tracked to change it anyway"
                .into())
        }
    }
}
