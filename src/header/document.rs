//! A header as parsed fields: real YAML first, the repair step only if that fails.

use std::ops::Range;

use super::keys::Key;
use super::layout::Layout;
use super::yaml::{self, Node, Pair};
use super::{repair, report, whitespace};
use crate::model::lines;
use crate::model::problem::{Finding, Fix, ProblemCode};

/// A skill file with its header parsed.
pub struct Document<'a> {
    pub text: &'a str,
    pub layout: &'a Layout,
    pub entries: Vec<Entry<'a>>,
}

/// A top-level field.
pub struct Entry<'a> {
    /// `None` for a field that only the host may use.
    pub known: Option<Key>,
    pub key: Node<'a>,
    pub value: Node<'a>,
}

impl Entry<'_> {
    /// Where to point at the value: at the key, when no value is written.
    pub fn span(&self) -> Range<usize> {
        if self.value.span.is_empty() { &self.key } else { &self.value }.span.clone()
    }
}

impl<'a> Document<'a> {
    /// A file without a header has no entries. Each repair adds a warning to `findings`.
    pub fn read(text: &'a str, layout: &'a Layout, findings: &mut Vec<Finding>) -> Result<Self, Finding> {
        layout.check(text)?;
        findings.extend(layout.doubled_delimiter());
        let pairs = match &layout.header {
            Some(header) => parse(text, header, findings).map_err(|error| invalid(text, header, &error))?,
            None => Vec::new(),
        };
        let entry = |(key, value): Pair<'a>| Entry { known: key.as_str().and_then(Key::parse), key, value };
        Ok(Self { text, layout, entries: pairs.into_iter().map(entry).collect() })
    }

    /// Every entry for `key`, however it is spelled.
    pub fn all(&self, key: Key) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.iter().filter(move |entry| entry.known == Some(key))
    }

    /// The entry that counts for `key`: the last, with the usual spelling before any other.
    pub fn get(&self, key: Key, findings: &mut Vec<Finding>) -> Option<&Entry<'a>> {
        let chosen = self.all(key).max_by_key(|entry| entry.key.as_str() == Some(key.spelling()))?;
        for ignored in self.all(key).filter(|entry| !std::ptr::eq(*entry, chosen)) {
            let message =
                format!("`{}` is set more than once, and this one is ignored. Keep one.", key.spelling());
            findings.push(report::warning(ProblemCode::DuplicateKey, ignored.key.span.clone(), message));
        }
        Some(chosen)
    }

    /// The fix that adds `line` as the header's first field. `None` unless the fields start their lines.
    pub fn new_field(&self, title: &str, line: &str) -> Option<Fix> {
        let start = self.layout.header.as_ref()?.start;
        let starts_line = |entry: &Entry| self.text[..entry.key.span.start].ends_with(['\n', '\r']);
        let line = [line, lines::ending(self.text)].concat();
        self.entries.iter().all(starts_line).then(|| report::suggestion(title, start..start, line))
    }
}

fn parse<'a>(
    text: &'a str,
    header: &Range<usize>,
    findings: &mut Vec<Finding>,
) -> Result<Vec<Pair<'a>>, yaml::Error> {
    let pairs = match yaml::parse(text, header.clone()) {
        Ok(pairs) => pairs,
        Err(error) if error.is_limit => return Err(error),
        Err(_) => {
            let (pairs, warnings) = repair::parse(text, header.clone())?;
            findings.extend(warnings);
            pairs
        }
    };
    check_restrictions_are_fields(text, header, &pairs)?;
    Ok(pairs)
}

/// Like most parsers, this one lets a stray quote or bracket run on over unindented lines, which
/// YAML forbids. No restriction may vanish that way.
fn check_restrictions_are_fields(
    text: &str,
    header: &Range<usize>,
    pairs: &[Pair],
) -> Result<(), yaml::Error> {
    let mut key_starts: Vec<_> = pairs.iter().map(|(key, _)| key.span.start).collect();
    key_starts.sort_unstable();
    lines::within(text, header.clone())
        .filter(|line| key_starts.binary_search(&line.start).is_err())
        .filter(|line| !line.is_indented() && !line.text.starts_with('-'))
        .find_map(|line| repair::swallowed_restriction(&line))
        .map_or(Ok(()), Err)
}

fn invalid(text: &str, header: &Range<usize>, error: &yaml::Error) -> Finding {
    // An error found at the end belongs to the last line, not to the closing `---`.
    let content = whitespace::trim(text, header.clone());
    let at = text.floor_char_boundary(error.at.min(content.end.saturating_sub(1)));
    let span = lines::rest_of_line(text, at);
    let advice = if error.is_limit {
        "Write the header more simply."
    } else if text[span.clone()].contains(['\u{a0}', '\u{3000}']) {
        "This line has a no-break or full-width space, which YAML does not count as one. Type a plain space."
    } else {
        "Check the indentation, quotes and brackets here."
    };
    let message = format!(
        "The header cannot be read as YAML: {}. {advice}",
        error.cause.replace(char::is_control, "\u{fffd}")
    );
    report::error(ProblemCode::InvalidYaml, span, message)
}
