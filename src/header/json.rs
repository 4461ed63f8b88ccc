//! A header's fields as JSON, for the host.

use serde_json::{Map, Number, Value as Json};

use super::document::Document;
use super::fields::as_typed;
use super::keys::Key;
use super::whitespace;
use super::yaml::{Node, Style, Value};

pub fn fields(document: &Document) -> Map<String, Json> {
    let text = document.text;
    let fields = document.entries.iter().map(|entry| {
        let is_text = matches!(entry.known, Some(Key::Name | Key::Description | Key::ArgumentHint));
        let typed = is_text.then(|| as_typed(text, &entry.value)).flatten();
        (key(text, &entry.key), typed.map_or_else(|| value(text, &entry.value), Json::String))
    });
    fields.collect()
}

fn key(text: &str, node: &Node) -> String {
    node.as_str().map_or_else(|| whitespace::fold(text[node.span.clone()].trim()), str::to_owned)
}

pub fn value(text: &str, node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Text(plain) if node.style == Style::Plain => resolve(plain),
        Value::Text(string) => string.as_ref().into(),
        Value::List(items) => items.iter().map(|item| value(text, item)).collect(),
        Value::Map(pairs) => pairs.iter().map(|(name, item)| (key(text, name), value(text, item))).collect(),
    }
}

/// An unquoted scalar by YAML's core schema. A number that JSON cannot hold stays text.
fn resolve(plain: &str) -> Json {
    match plain {
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => number(plain).map_or_else(|| plain.into(), Json::Number),
    }
}

fn number(plain: &str) -> Option<Number> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = plain.strip_prefix(prefix).filter(|digits| !digits.starts_with('+')) {
            return u64::from_str_radix(digits, radix).ok().map(Number::from);
        }
    }
    if plain.contains(['.', 'e', 'E']) {
        Number::from_f64(plain.parse().ok()?)
    } else {
        Number::from_i128(plain.parse().ok()?)
    }
}
