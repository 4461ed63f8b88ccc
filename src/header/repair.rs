//! The one repair step for a header that is not YAML: reads values that lack quotes as the text typed.
//!
//! Each such value is masked by a placeholder of its own length, so the parser still judges the
//! whole header and every span stays true.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use super::keys::Key;
use super::report;
use super::whitespace::{self, BLANKS};
use super::yaml::{self, Error, Node, Pair, Style, Value};
use crate::model::lines::{self, Line};
use crate::model::problem::{Finding, ProblemCode};

const PLACEHOLDER: &str = "x";

/// The fields of `text[header]` once repaired, with a warning for each value that needed it.
pub fn parse(text: &str, header: Range<usize>) -> Result<(Vec<Pair<'static>>, Vec<Finding>), Error> {
    let spans = unquoted_values(text, header.clone())?;
    let mut masked = text[..header.end].to_owned();
    for span in &spans {
        masked.replace_range(span.clone(), &(PLACEHOLDER.to_owned() + &" ".repeat(span.len() - 1)));
    }
    let mut restorer = Restorer { text, spans: &spans, restored: vec![false; spans.len()] };
    let pairs = restorer.pairs(yaml::parse(&masked, header)?);
    // A placeholder that did not come back alone became part of some other value.
    if let Some(lost) = restorer.restored.iter().position(|restored| !restored) {
        return Err(Error::new(spans[lost].start, "it is unclear where this value ends"));
    }
    Ok((pairs, spans.into_iter().map(|span| unquoted(text, span)).collect()))
}

/// If `line` holds a restriction, the error for taking it as part of another value.
pub fn swallowed_restriction(line: &Line) -> Option<Error> {
    let key = Key::of_line(line.text).filter(|key| key.restricts())?;
    Some(Error::new(line.start, format!("`{}` would be read as part of the value above it", key.spelling())))
}

fn unquoted(text: &str, span: Range<usize>) -> Finding {
    let fix = report::quoting(span.clone(), &whitespace::fold(&text[span.clone()]));
    let message = "This value is not valid YAML without quotes. It is read as typed, but other tools may \
                   drop the skill. Quote it.";
    Finding { fix: Some(fix), ..report::warning(ProblemCode::UnquotedValue, span, message) }
}

/// The spans, in order, of the values to read as typed.
fn unquoted_values(text: &str, header: Range<usize>) -> Result<Vec<Range<usize>>, Error> {
    let anchors: HashSet<&str> =
        text[header.clone()].split_ascii_whitespace().filter_map(|word| word.strip_prefix('&')).collect();
    let lines: Vec<Line> = lines::within(text, header).collect();
    let mut spans = Vec::new();
    for field in lines.chunk_by(|_, line| key_of(line).is_none()) {
        let Some(key) = key_of(&field[0]) else { continue };
        let last = field.iter().rfind(|line| !whitespace::is_blank_or_comment(line)).unwrap_or(&field[0]);
        let value = whitespace::trim(text, field[0].start + key.len() + 1..last.span().end);
        let Err(error) = yaml::parse(text, field[0].start..last.next) else { continue };
        // This field is parsed alone, so an alias to an anchor in another field fails without being wrong.
        let alias = text[error.at..]
            .strip_prefix('*')
            .and_then(|it| it.split([' ', ',', ']', '}', '\r', '\n']).next());
        if error.is_limit {
            return Err(error);
        } else if value.is_empty() || alias.is_some_and(|name| anchors.contains(name)) {
            continue;
        }
        let starts_below = value.start >= field[0].next;
        match Key::parse(key) {
            Some(Key::Paths) if starts_below => {
                spans.extend(field[1..].iter().filter_map(|line| unquoted_glob(text, line)));
            }
            key if is_prose(text, &value, starts_below, key) => {
                if let Some(error) = field[1..].iter().find_map(swallowed_restriction) {
                    return Err(error);
                }
                spans.push(if key == Some(Key::Paths) { before_comment(text, value) } else { value });
            }
            _ => {}
        }
    }
    Ok(spans)
}

/// The key of a line that starts a top-level field.
fn key_of<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (key, rest) = line.text.split_once(':')?;
    let starts_key =
        key.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '"' | '\'' | '<' | '$'));
    (starts_key && (rest.is_empty() || rest.starts_with(BLANKS))).then_some(key)
}

/// Whether a broken value is plainly one piece of text, and not a structure that went wrong.
fn is_prose(text: &str, value: &Range<usize>, starts_below: bool, key: Option<Key>) -> bool {
    let mut lines = lines::within(text, value.clone());
    let first = lines.next().map_or("", |line| line.text);
    let is_block_scalar = first.strip_prefix(['|', '>']).is_some_and(|rest| {
        let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+- \t".contains(c));
        rest.is_empty() || rest.starts_with('#')
    });
    let may_start_below = matches!(key, Some(Key::Description | Key::WhenToUse));
    !is_block_scalar
        && !first.starts_with('#')
        && (!starts_below || may_start_below && text[..value.start].ends_with(BLANKS))
        && lines.all(|line| line.is_blank() || line.is_indented())
}

/// The glob of a list item such as `- **/*.rs`, which YAML takes for an alias or a map.
fn unquoted_glob(text: &str, line: &Line) -> Option<Range<usize>> {
    let item = line.text.trim_start_matches(BLANKS).strip_prefix("- ")?.trim_start_matches(BLANKS);
    let end = line.span().end;
    let is_glob = item.starts_with(['*', '{', '[', '@']) && !item.contains(": ");
    is_glob.then(|| before_comment(text, end - item.len()..end))
}

fn before_comment(text: &str, span: Range<usize>) -> Range<usize> {
    let length = text[span.clone()].find(" #").unwrap_or(span.len());
    whitespace::trim(text, span.start..span.start + length)
}

/// Copies a tree out of the masked header, with the text typed in place of each placeholder.
struct Restorer<'a> {
    text: &'a str,
    spans: &'a [Range<usize>],
    restored: Vec<bool>,
}

impl Restorer<'_> {
    fn pairs(&mut self, pairs: Vec<Pair>) -> Vec<Pair<'static>> {
        pairs.into_iter().map(|(key, value)| (self.node(key), self.node(value))).collect()
    }

    fn node(&mut self, node: Node) -> Node<'static> {
        if node.as_str() == Some(PLACEHOLDER)
            && let Ok(index) = self.spans.binary_search_by_key(&node.span.start, |span| span.start)
        {
            self.restored[index] = true;
            let span = self.spans[index].clone();
            let typed = whitespace::fold(&self.text[span.clone()]);
            return Node { span, style: Style::Verbatim, value: Value::Text(Cow::Owned(typed)) };
        }
        let value = match node.value {
            Value::Null => Value::Null,
            Value::Text(text) => Value::Text(Cow::Owned(text.into_owned())),
            Value::List(items) => Value::List(items.into_iter().map(|item| self.node(item)).collect()),
            Value::Map(pairs) => Value::Map(self.pairs(pairs)),
        };
        Node { span: node.span, style: node.style, value }
    }
}
