//! JSON with comments.

use std::collections::HashMap;
use std::iter;

use jsonc_parser::ast::{self, Array, Object};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Map, Value};

use crate::connect::entries::{lacking, unmatched};
use crate::settings::edit::splice;
use crate::settings::parse::syntax_tree;

pub fn parse(text: &str) -> Result<Value, String> {
    Ok(root(text)?.map_or_else(|| Map::new().into(), |root| ast::Value::Object(root).into()))
}

fn root(text: &str) -> Result<Option<Object<'_>>, String> {
    match syntax_tree(text).map_err(|error| format!("it is not valid JSON: {error}"))? {
        Some(ast::Value::Object(object)) => Ok(Some(object)),
        Some(_) => Err("it does not hold a JSON object".into()),
        None => Ok(None),
    }
}

pub fn edit(text: &str, target: &Value) -> Result<String, String> {
    let target = target.as_object().ok_or("it must hold a JSON object")?;
    let mut text = text.to_owned();
    // Each round changes one object or list, and the next finds the positions again.
    loop {
        text = match root(&text)? {
            None if target.is_empty() => return Ok(text),
            None => splice::add_root(&text, "{}"),
            Some(root) => {
                let is_one_line = splice::is_one_line(&text, &root);
                let editor = Editor { text: &text, is_one_line, indent: splice::indent_unit(&text) };
                match editor.change_object(&root, target) {
                    Some(changed) => changed,
                    None => return Ok(text),
                }
            }
        };
    }
}

fn has_comment(text: &str) -> bool {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    iter::from_fn(|| scanner.scan().ok()?)
        .any(|token| matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)))
}

/// Makes the next change to `text`. Each method gives `None` if its part needs none.
struct Editor<'a> {
    text: &'a str,
    is_one_line: bool,
    indent: &'a str,
}

impl Editor<'_> {
    fn change_object(&self, object: &Object, target: &Map<String, Value>) -> Option<String> {
        // Of two members with one name, the last counts.
        let members: HashMap<_, _> =
            object.properties.iter().map(|it| (it.name.as_str(), &it.value)).collect();

        // Adding comes first, so that new members copy the layout of those about to go.
        let missing = target.iter().filter(|(name, _)| !members.contains_key(name.as_str()));
        let missing: Vec<_> = missing
            .map(|(name, value)| format!("{}: {}", Value::from(name.as_str()), self.pretty(value)))
            .collect();
        if !missing.is_empty() {
            return Some(splice::add_properties(self.text, object, &missing, self.is_one_line));
        }

        // An object or list with a comment in it is emptied, not removed.
        let goes = |member: &ast::ObjectProp| {
            !target.contains_key(member.name.as_str()) && !has_comment(member.value.text(self.text))
        };
        if object.properties.iter().any(goes) {
            let members: Vec<_> =
                object.properties.iter().map(|member| (member.range(), goes(member))).collect();
            return Some(splice::remove_items(self.text, &members));
        }

        let mut replacements = Vec::new();
        for (name, value) in members {
            let changed = match (value, target.get(name)) {
                (ast::Value::Object(object), Some(Value::Object(target))) => {
                    self.change_object(object, target)
                }
                (ast::Value::Object(object), None) => self.change_object(object, &Map::new()),
                (ast::Value::Array(list), Some(Value::Array(target))) => self.change_list(list, target),
                (ast::Value::Array(list), None) => self.change_list(list, &[]),
                (_, Some(target)) if Value::from(value.clone()) != *target => {
                    replacements.push((value.range(), target));
                    None
                }
                _ => None,
            };
            if changed.is_some() {
                return changed;
            }
        }
        replacements.sort_by_key(|(range, _)| range.start);
        let (mut text, mut copied) = (String::new(), 0);
        for (range, value) in &replacements {
            text.extend([&self.text[copied..range.start], &value.to_string()]);
            copied = range.end;
        }
        (!replacements.is_empty()).then(|| text + &self.text[copied..])
    }

    fn change_list(&self, list: &Array, target: &[Value]) -> Option<String> {
        let current: Vec<Value> = list.elements.iter().cloned().map(Value::from).collect();
        let missing: Vec<_> = lacking(&current, target).into_iter().map(|item| self.pretty(item)).collect();
        if !missing.is_empty() {
            return Some(splice::append(
                self.text,
                list.range,
                list.elements.last().map(Ranged::range),
                &missing,
            ));
        }
        let goes = unmatched(&current, target);
        let items: Vec<_> = list.elements.iter().map(Ranged::range).zip(goes).collect();
        items.iter().any(|&(_, goes)| goes).then(|| splice::remove_items(self.text, &items))
    }

    fn pretty(&self, value: &Value) -> String {
        let formatter = PrettyFormatter::with_indent(self.indent.as_bytes());
        let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
        value.serialize(&mut serializer).expect("a JSON value can be written to memory");
        String::from_utf8_lossy(&serializer.into_inner()).into_owned()
    }
}
