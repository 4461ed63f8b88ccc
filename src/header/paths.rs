//! The `paths` field: its globs, and the files that they match.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use super::document::Document;
use super::keys::Key;
use super::report;
use super::yaml::{Node, Value};
use crate::model::problem::{Finding, ProblemCode};

/// Far above any real glob, and small enough to compile quickly.
const MAX_GLOB_BYTES: usize = 1024;

/// A header's `paths`, ready to match.
#[derive(Debug, Clone)]
pub struct PathGlobs(GlobSet);

impl PathGlobs {
    /// # Errors
    /// The cause, if one of `paths` is not a glob.
    pub fn new(paths: &[String]) -> Result<Self, String> {
        let mut set = GlobSetBuilder::new();
        for path in paths {
            set.add(glob(path)?);
        }
        set.build().map(Self).map_err(|error| error.to_string())
    }

    /// Whether a glob matches the `/`-separated `relative`, or a folder that holds it. A glob
    /// without `/` matches at any depth.
    pub fn matches(&self, relative: &str) -> bool {
        let folders = relative.match_indices('/').map(|(end, _)| &relative[..end]);
        folders.chain([relative]).any(|path| self.0.is_match(path))
    }
}

fn glob(path: &str) -> Result<Glob, String> {
    let refuse = |cause: &str| format!("one of its globs is not usable ({cause})");
    if path.len() > MAX_GLOB_BYTES {
        return Err(refuse(&format!("it is over {MAX_GLOB_BYTES} bytes long")));
    } else if path.starts_with('!') {
        return Err(refuse("`!` cannot exclude files"));
    }
    let pattern = match path.trim_end_matches('/') {
        "" | "." => "**".to_owned(),
        path if path.contains('/') => path.trim_start_matches("./").trim_start_matches('/').to_owned(),
        name => format!("**/{name}"),
    };
    let mut builder = GlobBuilder::new(&pattern);
    builder.literal_separator(true).backslash_escape(true).empty_alternates(true);
    builder.build().map_err(|error| refuse(&error.kind().to_string()))
}

/// The header's globs. `None`, with a warning, if they cannot be read: the skill is then user-only.
pub fn declared(document: &Document, findings: &mut Vec<Finding>) -> Option<Vec<String>> {
    let mut paths: Option<Vec<String>> = None;
    for entry in document.all(Key::Paths) {
        let cause = match globs_of(&entry.value) {
            Ok(globs) if *paths.get_or_insert_with(|| globs.clone()) == globs => continue,
            Ok(_) => "it is set twice, to different globs".to_owned(),
            Err(cause) => cause,
        };
        let message = format!(
            "`paths` cannot be read, so the model is never offered this skill: {cause}. Write one \
             list of quoted globs, such as `paths: [\"src/**/*.rs\"]`."
        );
        findings.push(report::warning(ProblemCode::InvalidPaths, entry.key.span.clone(), message));
        return None;
    }
    Some(paths.unwrap_or_default())
}

fn globs_of(node: &Node) -> Result<Vec<String>, String> {
    let globs = match &node.value {
        Value::Null => Some(Vec::new()),
        // `[*.go]` is a list whose items lack quotes. As a glob it would be a set of characters.
        Value::Text(text) if text.starts_with('[') && text.ends_with(']') => None,
        Value::Text(text) => Some(split(text)),
        Value::List(items) => items.iter().map(Node::as_str).collect(),
        Value::Map(_) => None,
    };
    let globs = globs.ok_or("it is neither a list of strings nor globs separated by commas")?;
    let globs = globs.into_iter().map(str::trim).filter(|path| !path.is_empty());
    globs.map(|path| glob(path).map(|_| path.to_owned())).collect()
}

/// Splits at line breaks, and at commas outside `{a,b}` and `[a,b]`.
fn split(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let mut is_escaped = false;
    let is_separator = |c| {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            ',' | '\n' => return depth == 0,
            _ => {}
        }
        false
    };
    text.split(is_separator).collect()
}
