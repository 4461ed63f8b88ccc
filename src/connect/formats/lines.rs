//! Files that are edited a line at a time.

use serde_json::Value;

use crate::connect::entries::{lacking, unmatched};
use crate::settings::edit::splice;

const EMPTY_YAML_LIST: &str = "[]";

pub fn parse(text: &str) -> Value {
    text.lines().collect()
}

pub fn edit(text: &str, target: &Value) -> String {
    let current: Vec<Value> = text.lines().map(Value::from).collect();
    let target = target.as_array().map(Vec::as_slice).unwrap_or_default();
    let lines = text.split_inclusive('\n').zip(unmatched(&current, target));
    let mut edited: String = lines.filter_map(|(line, goes)| (!goes).then_some(line)).collect();
    for line in lacking(&current, target).into_iter().filter_map(Value::as_str) {
        append(&mut edited, line, splice::newline(text));
    }
    edited
}

fn append(text: &mut String, line: &str, newline: &str) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push_str(newline);
    }
    text.extend([line, newline]);
}

/// The lines of a list to which an item can be appended, without the `[]` of an empty one.
pub fn parse_yaml_list(text: &str) -> Result<Value, String> {
    let lines: Vec<_> = text.lines().filter(|line| line.trim_end() != EMPTY_YAML_LIST).collect();
    let mut content = lines.iter().filter(|line| has_yaml_content(line)).peekable();
    let is_item = |line: &str| line == "-" || line.starts_with("- ");
    if content.peek().is_none_or(|line| is_item(line))
        && content.all(|line| is_item(line) || line.starts_with(' '))
    {
        return Ok(lines.into());
    }
    Err("it is not a YAML list whose items each start a line with `- `".into())
}

pub fn edit_yaml_list(text: &str, target: &Value) -> String {
    let mut edited = edit(text, target);
    if !edited.lines().any(has_yaml_content) {
        append(&mut edited, EMPTY_YAML_LIST, splice::newline(text));
    }
    edited
}

fn has_yaml_content(line: &str) -> bool {
    !matches!(line.trim(), "" | "---") && !line.trim_start().starts_with('#')
}
