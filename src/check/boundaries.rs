//! Which files a check may quote and fix. A link in a cloned repository must bring no private line
//! into a log, and must let `--fix` change nothing outside the clone.

use std::path::{Path, PathBuf};

use crate::catalog::Catalog;
use crate::disk;

/// The folders that the links in them may not lead a check out of.
pub struct Boundaries {
    origin: PathBuf,
    home: PathBuf,
    /// The user's own links, such as those to a dotfiles repository, may lead anywhere.
    user_folders: Vec<PathBuf>,
    checked_folders: Vec<PathBuf>,
}

impl Boundaries {
    /// `checked` are the absolute paths that the check was given.
    pub fn new(session: &Catalog, home: &Path, checked: &[PathBuf]) -> Self {
        Self {
            origin: session.inputs.options.origin.to_path_buf(),
            home: home.to_owned(),
            user_folders: session.inputs.user.folders.clone(),
            checked_folders: (checked.iter().filter(|path| path.is_dir()))
                .flat_map(|folder| [Some(folder.clone()), disk::real_path(folder).ok()])
                .flatten()
                .collect(),
        }
    }

    /// The file at `path`, unless a link on the way leaves the workspace or repository that holds it.
    pub(super) fn admit(&self, path: &Path) -> Option<PathBuf> {
        let real = disk::real_path(path).ok()?;
        let is_markdown = real.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        for folder in self.around(path) {
            let below = real.strip_prefix(disk::real_path(folder).ok()?).ok()?;
            // A workspace has private files of its own, so a link may lead only to Markdown.
            if !is_markdown && folder.join(below) != path {
                return None;
            }
        }
        Some(real)
    }

    /// The workspace and the repositories that `path` lies in as it is written. If there are none, the
    /// checked folders stand in for them.
    fn around<'a>(&self, path: &'a Path) -> Vec<&'a Path> {
        if self.user_folders.iter().any(|folder| path.starts_with(folder)) {
            return Vec::new();
        }
        let is_repository = |folder: &Path| folder != self.home && folder.join(".git").exists();
        let workspaces: Vec<_> =
            path.ancestors().filter(|folder| *folder == self.origin || is_repository(folder)).collect();
        if !workspaces.is_empty() {
            return workspaces;
        }
        path.ancestors()
            .filter(|folder| self.checked_folders.iter().any(|checked| checked == folder))
            .collect()
    }
}
