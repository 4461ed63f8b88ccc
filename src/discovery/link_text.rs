//! Recognises a link that git checked out as a text file, as it does on Windows by default.

use std::path::Path;

use crate::model::problem::{Problem, ProblemCode};

/// No link's target is longer than this.
pub(super) const MAX_LINK_BYTES: u64 = 4096;

/// The problem with the file at `path`, if its `bytes` are nothing but the target of a link.
pub(super) fn problem(path: &Path, bytes: &[u8]) -> Option<Problem> {
    let bytes = Some(bytes).filter(|bytes| bytes.len() as u64 <= MAX_LINK_BYTES)?;
    let target = str::from_utf8(bytes).ok()?.trim_end();
    let is_one_word = !target.contains(char::is_whitespace);
    let is_path = target.starts_with("../")
        || (is_one_word && target.trim_start_matches('/').contains('/') && !target.contains("://"))
        || (is_one_word && target.ends_with(".md") && path.with_file_name(target).exists());
    (is_path && !target.contains('\n')).then(|| {
        let message = "this is a link that git checked out as text, as it does on Windows; \
                       set core.symlinks to true and check it out again, or copy the skill in";
        Problem::error(ProblemCode::LinkAsText, path, message)
    })
}
