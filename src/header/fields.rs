//! Reads fields that hold text or a list of names.

use std::ops::Range;

use super::document::Document;
use super::keys::Key;
use super::yaml::{Node, Style, Value};
use super::{report, whitespace};
use crate::model::problem::{Finding, ProblemCode};

/// A field's text, trimmed and not empty.
pub struct Text {
    pub value: String,
    pub span: Range<usize>,
    pub style: Style,
}

impl Text {
    /// The span less any quotes and padding.
    pub fn inner_span(&self, text: &str) -> Range<usize> {
        let quote = usize::from(self.style == Style::Quoted);
        whitespace::trim(text, self.span.start + quote..self.span.end - quote)
    }
}

/// A value as its author meant it where text is expected: `2048` is no number, and `[file]` no list.
pub fn as_typed(text: &str, node: &Node) -> Option<String> {
    match &node.value {
        Value::Text(value) => Some(value.to_string()),
        _ if node.style == Style::Flow => Some(whitespace::fold(&text[node.span.clone()])),
        _ => None,
    }
}

pub fn text(document: &Document, key: Key, findings: &mut Vec<Finding>) -> Option<Text> {
    let entry = document.get(key, findings).filter(|entry| !matches!(entry.value.value, Value::Null))?;
    let Some(mut value) = as_typed(document.text, &entry.value) else {
        let message = format!(
            "`{}` is a list or a map where text is expected, so it is ignored. Quote it, or put \
             `|` after the colon.",
            key.spelling()
        );
        findings.push(report::warning(ProblemCode::InvalidField, entry.key.span.clone(), message));
        return None;
    };
    value.truncate(value.trim_end().len());
    value.drain(..value.len() - value.trim_start().len());
    (!value.is_empty()).then(|| Text { value, span: entry.value.span.clone(), style: entry.value.style })
}

pub fn arguments(document: &Document, findings: &mut Vec<Finding>) -> Option<Vec<String>> {
    let entry = document.get(Key::Arguments, findings)?;
    let names = match &entry.value.value {
        Value::Null => return None,
        Value::Text(names) => Some(names.split_whitespace().map(str::to_owned).collect()),
        Value::List(items) => items.iter().map(|item| Some(item.as_str()?.trim().to_owned())).collect(),
        Value::Map(_) => None,
    };
    if names.is_none() {
        let message = "`arguments` is not a list of names, so only numbered arguments work. Write it as \
                       `arguments: [file, format]`.";
        findings.push(report::warning(ProblemCode::InvalidField, entry.key.span.clone(), message));
    }
    Some(names.unwrap_or_default())
}

/// The items of a list, or the parts of a text such as `Read, Bash(git add *)`.
pub fn allowed_tools(document: &Document) -> Option<Vec<String>> {
    let entry = document.get(Key::AllowedTools, &mut Vec::new())?;
    let tools = match &entry.value.value {
        Value::Text(text) => split_tools(text),
        Value::List(items) => items.iter().filter_map(Node::as_str).collect(),
        Value::Null | Value::Map(_) => return None,
    };
    Some(tools.into_iter().map(str::trim).filter(|tool| !tool.is_empty()).map(str::to_owned).collect())
}

/// Splits at commas and white space outside parentheses.
fn split_tools(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    text.split(is_separator).collect()
}
