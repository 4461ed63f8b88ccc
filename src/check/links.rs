//! Finds the Markdown links in a skill's body that lead to no file.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, LinkType, Parser, Tag};
use url::Url;

use crate::discovery::{MAX_SKILL_BYTES, SkillFile, fallback_name};
use crate::model::problem::{Problem, ProblemCode, line_at};
use crate::{disk, header};

/// Finding a line costs a pass over the text, so one file cannot have a warning for every link.
const MAX_PER_FILE: usize = 100;
/// A load replaces these with the skill's folder.
const OWN_FOLDER: [&str; 2] = ["${SKILL_DIR}/", "${CLAUDE_SKILL_DIR}/"];

/// One warning for each dead link in the file as it is on disk now.
pub(super) fn problems_of(file: &SkillFile) -> Vec<Problem> {
    let Ok((bytes, _)) = disk::read_unconfined(&file.real, MAX_SKILL_BYTES) else { return Vec::new() };
    let Ok((text, _)) = disk::decode(&bytes) else { return Vec::new() };
    let start = header::read(&text, &fallback_name(&file.path)).body_start;
    let problem = |(span, message): (Range<usize>, String)| Problem {
        line: Some(line_at(&text, start + span.start)),
        ..Problem::warning(ProblemCode::DeadLink, &file.path, message)
    };
    dead_links(&text[start..], file.real.parent().unwrap_or(&file.real))
        .take(MAX_PER_FILE)
        .map(problem)
        .collect()
}

/// The span of each dead link, in order, with its message. `folder` is where the skill lies.
pub fn dead_links(body: &str, folder: &Path) -> impl Iterator<Item = (Range<usize>, String)> {
    let mut verdicts = HashMap::new();
    Parser::new(body).into_offset_iter().filter_map(move |(event, link)| {
        let Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) =
            event
        else {
            return None;
        };
        let relative = relative_path(&dest_url).filter(|_| link_type != LinkType::Email)?;
        if *verdicts.entry(relative.to_owned()).or_insert_with(|| exists(folder, relative)) {
            return None;
        }
        let message = format!("there is nothing at {dest_url}; links start from the skill's own folder");
        let typed = body[link.clone()].rfind(&*dest_url).map(|at| link.start + at);
        Some((typed.map_or(link, |start| start..start + dest_url.len()), message))
    })
}

/// The result is `None` for an address, an anchor, an absolute path, and a placeholder such as `url` or `{file}.md`.
fn relative_path(target: &str) -> Option<&str> {
    let path = OWN_FOLDER.iter().find_map(|prefix| target.strip_prefix(prefix)).unwrap_or(target);
    let is_placeholder =
        !path.contains(['.', '/']) || path.contains(['$', '{', '<', '*']) || path.contains("...");
    let is_elsewhere = path.starts_with(['/', '\\', '#', '~']) || Url::parse(path).is_ok();
    (!is_placeholder && !is_elsewhere).then_some(path)
}

/// A link is alive if it works as a renderer reads it, without its fragment and escapes, or verbatim.
fn exists(folder: &Path, relative: &str) -> bool {
    let rendered = || Url::from_directory_path(folder).ok()?.join(relative).ok()?.to_file_path().ok();
    folder.join(relative).exists() || rendered().is_some_and(|path| path.exists())
}
