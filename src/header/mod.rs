//! The text of a `SKILL.md` to its metadata and located problems. Pure, and the only user of YAML.
//!
//! The text comes decoded and without a BOM; lines may end in LF, CRLF or CR. Every span is a range
//! of its bytes. What restricts a skill fails closed: it is obeyed, or the skill is withheld.

mod document;
mod fields;
mod identity;
mod json;
mod keys;
mod layout;
mod misspelt;
mod paths;
mod policy;
mod portable;
mod repair;
mod report;
mod stray_policy;
#[cfg(test)]
mod tests;
mod whitespace;
mod yaml;

use std::ops::Range;

use self::document::Document;
pub use self::identity::STANDARD_NAME_CHARS;
use self::keys::Key;
pub use self::keys::{FIELDS, Field};
use self::layout::Layout;
pub use self::paths::PathGlobs;
pub use self::policy::allows_implicit_invocation;
pub use self::portable::{Portable, portable, standard_description};
use crate::model::problem::{Finding, Fix, Severity};

/// The fields that skillcar acts on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    pub name: String,
    /// Trimmed, and never empty.
    pub description: std::sync::Arc<str>,
    pub when_to_use: Option<String>,
    pub argument_hint: Option<String>,
    /// The names that the header gives its arguments.
    pub arguments: Option<Vec<String>>,
    pub paths: Vec<String>,
    pub user_invocable: bool,
    pub model_invocable: bool,
}

impl Header {
    /// The header of a file of which only the name is known.
    pub fn named(name: String) -> Self {
        Self {
            description: name.as_str().into(),
            name,
            when_to_use: None,
            argument_hint: None,
            arguments: None,
            paths: Vec::new(),
            user_invocable: true,
            model_invocable: true,
        }
    }
}

/// All that one text says about its skill.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    /// `None` when the skill is not loaded; `findings` then holds an error.
    pub header: Option<Header>,
    /// In the order of the text.
    pub findings: Vec<Finding>,
    /// Whether the file opens with a `---` header, readable or not.
    pub has_header: bool,
    pub declares_name_and_description: bool,
    pub body_start: usize,
    /// The declared name, without its quotes.
    pub name_span: Option<Range<usize>>,
}

/// Reads the skill file `text`, which lies in a folder called `folder_name`.
pub fn read(text: &str, folder_name: &str) -> Reading {
    let layout = Layout::of(text);
    let mut reading =
        Reading { has_header: layout.header.is_some(), body_start: layout.body_start, ..Reading::default() };
    let findings = &mut reading.findings;
    let document = match Document::read(text, &layout, findings) {
        Ok(document) => document,
        Err(refusal) => return Reading { findings: vec![refusal], ..reading },
    };

    let name = fields::text(&document, Key::Name, findings);
    let description = fields::text(&document, Key::Description, findings);
    reading.declares_name_and_description = name.is_some() && description.is_some();
    reading.name_span = name.as_ref().map(|name| name.inner_span(text));

    let paths = paths::declared(&document, findings);
    let hides_paths = misspelt::check(&document, findings);
    let policy = stray_policy::apply(&document, policy::declared(&document, findings), findings);
    let header = Header {
        name: identity::name(&document, name, folder_name, findings),
        description: identity::description(&document, description, findings).into(),
        when_to_use: fields::text(&document, Key::WhenToUse, findings).map(|text| text.value),
        argument_hint: fields::text(&document, Key::ArgumentHint, findings).map(|text| text.value),
        arguments: fields::arguments(&document, findings),
        user_invocable: policy.user_invocable,
        model_invocable: policy.model_invocable && paths.is_some() && !hides_paths,
        paths: paths.unwrap_or_default(),
    };
    if !reading.has_header {
        findings.push(identity::no_header(&document, &header.name, &header.description));
    }

    findings.sort_by_key(|finding| finding.span.start);
    if findings.iter().any(|finding| finding.severity == Severity::Error) {
        // An automatic fix must keep what is read, and of this file nothing is read.
        findings.iter_mut().filter_map(|finding| finding.fix.as_mut()).for_each(|fix| fix.automatic = false);
    } else {
        reading.header = Some(header);
    }
    reading
}

/// Every field under its key as typed, with YAML's meaning after repair. `name`, `description` and
/// `argument-hint` are the text typed. Empty when there is no readable header.
pub fn frontmatter(text: &str) -> serde_json::Map<String, serde_json::Value> {
    Document::read(text, &Layout::of(text), &mut Vec::new())
        .map(|document| json::fields(&document))
        .unwrap_or_default()
}

/// The entries of `allowed-tools`, if `text` has that field.
pub fn allowed_tools(text: &str) -> Option<Vec<String>> {
    let layout = Layout::of(text);
    fields::allowed_tools(&Document::read(text, &layout, &mut Vec::new()).ok()?)
}

/// The text with every automatic fix applied, or `None` if it has none.
///
/// These fixes keep what skillcar reads, and every other byte. The one exception quotes a
/// description that ` #` cut short.
pub fn fixed(text: &str, folder_name: &str) -> Option<String> {
    let findings = read(text, folder_name).findings;
    let mut fixes: Vec<Fix> =
        findings.into_iter().filter_map(|finding| finding.fix).filter(|fix| fix.automatic).collect();
    fixes.sort_by_key(|fix| fix.span.start);
    let mut result = String::new();
    let mut copied = 0;
    for fix in &fixes {
        result.push_str(text.get(copied..fix.span.start)?);
        result.push_str(&fix.replacement);
        copied = fix.span.end;
    }
    result.push_str(&text[copied..]);
    // Quotes can push a header over its size limit.
    (!fixes.is_empty() && read(&result, folder_name).header.is_some()).then_some(result)
}

/// The bytes between the `---` lines (to the end if unclosed), if the text opens with a header.
pub fn span(text: &str) -> Option<Range<usize>> {
    Layout::of(text).header
}
