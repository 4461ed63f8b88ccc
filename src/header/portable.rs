//! A skill file for a reader that repairs nothing and insists on a name and a description.

use std::collections::HashSet;

use serde_json::{Map, Value as Json};

use super::identity::STANDARD_DESCRIPTION_CHARS;
use super::layout::Layout;
use super::{frontmatter, json, report, yaml};

/// A skill file that every tool can read.
pub struct Portable {
    pub text: String,
    /// What any YAML 1.2 parser reads in the header of `text`.
    pub fields: Map<String, Json>,
}

/// `text` itself if it has a sound header with this name. Otherwise its body under a header written
/// anew from what skillcar reads, with `name` and `description` in place of the declared ones.
pub fn portable(text: &str, name: &str, description: &str) -> Portable {
    let layout = Layout::of(text);
    let is_sound = |fields: &Map<String, Json>| {
        let field = |key| fields.get(key).and_then(Json::as_str);
        field("name") == Some(name)
            && field("description").is_some_and(|it| standard_description(it) == it && !it.trim().is_empty())
    };
    if let Some(fields) = unrepaired(text, &layout).filter(is_sound) {
        return Portable { text: text.into(), fields };
    }
    let mut fields = frontmatter(text);
    fields.shift_insert(0, "name".to_owned(), name.into());
    fields.shift_insert(1, "description".to_owned(), standard_description(description).into());
    let lines: String =
        fields.iter().map(|(key, value)| format!("{}: {}\n", written_key(key), written(value))).collect();
    Portable { text: format!("---\n{lines}---\n{}", &text[layout.body_start..]), fields }
}

/// As much of a description as Agent Skills allows.
pub fn standard_description(description: &str) -> &str {
    let end = description.char_indices().nth(STANDARD_DESCRIPTION_CHARS);
    end.map_or(description, |(end, _)| &description[..end])
}

/// The fields of a header that opens the file, between exact `---` lines, and is valid as it stands.
fn unrepaired(text: &str, layout: &Layout) -> Option<Map<String, Json>> {
    let span = layout.header.clone()?;
    let is_exact = |line: &str| matches!(line, "---\n" | "---\r\n");
    if !is_exact(&text[..span.start]) || !is_exact(&text[span.end..layout.body_start]) {
        return None;
    }
    let pairs = yaml::parse(text, span).ok()?;
    let fields = pairs.iter().map(|(key, value)| Some((key.as_str()?.to_owned(), json::value(text, value))));
    let fields: Map<_, _> = fields.collect::<Option<_>>()?;
    let is_unambiguous = fields.len() == pairs.len() && !pairs.iter().any(|(_, it)| repeats_a_key(it));
    is_unambiguous.then_some(fields)
}

fn repeats_a_key(node: &yaml::Node) -> bool {
    match &node.value {
        yaml::Value::Null | yaml::Value::Text(_) => false,
        yaml::Value::List(items) => items.iter().any(repeats_a_key),
        yaml::Value::Map(pairs) => {
            let mut seen = HashSet::new();
            pairs.iter().any(|(key, value)| !seen.insert(key.as_str()) || repeats_a_key(value))
        }
    }
}

/// Bare where that is safe, for readers that look for `name:` without a YAML parser.
fn written_key(key: &str) -> String {
    let is_word = key.starts_with(|c: char| c.is_ascii_lowercase())
        && key.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'-' | b'_'))
        && !matches!(key, "true" | "false" | "null");
    if is_word { key.to_owned() } else { report::quote(key) }
}

/// On one line, in flow style.
fn written(value: &Json) -> String {
    match value {
        Json::String(text) => report::quote(text),
        Json::Array(items) => format!("[{}]", items.iter().map(written).collect::<Vec<_>>().join(", ")),
        Json::Object(fields) => {
            let pairs = fields.iter().map(|(key, value)| format!("{}: {}", written_key(key), written(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => value.to_string(),
    }
}
