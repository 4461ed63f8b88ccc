//! Finds the links and paths in a text that lead to, or into, a file or folder that is about to move.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::disk;
use crate::model::name;

/// A longer word is not looked at as a path.
const MAX_PATH_BYTES: usize = 4096;

/// The search for the paths that pass through one file or folder.
pub(super) struct MovedPaths<'a> {
    /// The real path that moves.
    pub moved: &'a Path,
    pub home: &'a Path,
}

impl MovedPaths<'_> {
    /// The span of the moved name in each such path. A relative path may start from any of `bases`.
    pub fn find(&self, text: &str, bases: &[PathBuf]) -> Vec<Range<usize>> {
        let name = self.moved.file_name().unwrap_or_default().to_string_lossy();
        let (mut spans, mut verdicts) = (Vec::new(), HashMap::new());
        for word in text.split(is_delimiter).filter(|word| word.len() <= MAX_PATH_BYTES) {
            let path = word.trim_end_matches(['.', '!']);
            // A name alone is a path only if it is a file's, such as `review.md`.
            if !path.contains('/') && !path.contains('.') {
                continue;
            }
            for segment in path.split('/').filter(|it| percent_decode_str(it).decode_utf8_lossy() == name) {
                let (parent, start) = (&path[..offset_in(path, segment)], offset_in(text, segment));
                // Without a parent, as in `review/audit`, it may be plain words unless the whole path exists.
                let whole = if parent.is_empty() { path } else { "" };
                let leads_there = || self.leads_there(parent, whole, bases);
                if *verdicts.entry((parent, whole)).or_insert_with(leads_there) {
                    spans.push(start..start + segment.len());
                }
            }
        }
        spans
    }

    /// Whether `parent` is the folder of what moves, and `whole` exists in it.
    fn leads_there(&self, parent: &str, whole: &str, bases: &[PathBuf]) -> bool {
        let [parent, whole] = [parent, whole].map(|it| percent_decode_str(it).decode_utf8_lossy());
        // In Chinese or Japanese text, no space stands before a path.
        let spellings = [&*parent, parent.trim_start_matches(|c: char| !c.is_ascii())];
        let mut folders = spellings.into_iter().flat_map(|parent| self.readings(parent, bases));
        folders.any(|folder| {
            disk::real_path(&folder).is_ok_and(|real| Some(&*real) == self.moved.parent())
                && folder.join(&*whole).exists()
        })
    }

    /// Each folder that the written `folder` may stand for.
    fn readings(&self, folder: &str, bases: &[PathBuf]) -> Vec<PathBuf> {
        let (first, rest) = folder.split_once('/').unwrap_or((".", folder));
        let from_bases = |relative: &str| bases.iter().map(|base| base.join(relative)).collect::<Vec<_>>();
        match first {
            "~" | "$HOME" | "${HOME}" => vec![self.home.join(rest)],
            // A link may start from the top of the repository.
            "" => [from_bases(rest), vec![folder.into()]].concat(),
            // A placeholder stands for the skill's or the project's folder.
            _ if first.starts_with(['$', '{']) => from_bases(rest),
            _ => from_bases(folder),
        }
    }
}

fn is_delimiter(c: char) -> bool {
    c.is_whitespace() || "()[]<>\"'`,;:=|*#?@".contains(c) || (!c.is_ascii() && !name::is_name_char(c))
}

/// Where `part`, which is a slice of `text`, starts in it.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
