//! Whether git ignores a file. What a repository ignores is often what its user added after cloning it.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Whether the rules of the repository at `top` ignore the file at `real`, which lies in it.
pub fn is_ignored(top: &Path, real: &Path) -> bool {
    let folders = real.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    let files = folders
        .map(|folder| (folder, folder.join(".gitignore")))
        .chain([(top, top.join(".git/info/exclude"))]);
    // As in git, the nearest file that mentions the path decides, and one that is a link is not read.
    let rules = files.filter(|(_, file)| file.symlink_metadata().is_ok_and(|it| it.is_file()));
    let mut verdicts = rules.map(|(folder, file)| {
        let mut builder = GitignoreBuilder::new(folder);
        builder.add(file);
        let rules = builder.build().unwrap_or_else(|_| Gitignore::empty());
        rules.matched_path_or_any_parents(real, false).map(|_| ())
    });
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}
