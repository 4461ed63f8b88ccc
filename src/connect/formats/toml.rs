//! TOML.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use toml_edit::{ArrayOfTables, Decor, DocumentMut, Item, Table, TableLike};

use crate::connect::entries::{lacking, unmatched};
use crate::settings::edit::splice;

pub fn parse(text: &str) -> Result<Value, String> {
    ::toml::from_str(text).map_err(|error| format!("it is not valid TOML: {}", error.message()))
}

pub fn edit(text: &str, target: &Value, earlier: &str) -> Result<String, String> {
    let (Value::Object(current), Value::Object(target)) = (&parse(text)?, target) else {
        return Err("it must hold a table".into());
    };
    if current == target {
        return Ok(text.to_owned());
    }
    let mut document: DocumentMut = text.parse().map_err(|error| format!("it is not valid TOML: {error}"))?;
    let mut editor = Editor::default();
    editor.change_table(document.as_table_mut(), current, target);
    let earlier: DocumentMut = earlier.parse().unwrap_or_default();
    for (name, spelt) in earlier.iter().filter_map(|(name, item)| Some((name, item.as_value()?))) {
        let is_restored = current.get(name) != target.get(name)
            && target.get(name).is_some_and(|it| it.is_string() && it.as_str() == spelt.as_str());
        if let Some(value) = document.get_mut(name).and_then(Item::as_value_mut).filter(|_| is_restored) {
            replace(value, spelt.clone());
        }
    }
    put_back(&mut document, editor.loose_comments);
    Ok(document.to_string().replace("\r\n", "\n").replace('\n', splice::newline(text)))
}

#[derive(Default)]
struct Editor {
    /// The comments that stood beside removed entries, by the position of the table that held them.
    loose_comments: BTreeMap<Option<isize>, String>,
    /// The position of the table that is being changed. The top of the file has none.
    position: Option<isize>,
}

impl Editor {
    fn change_table(
        &mut self,
        table: &mut dyn TableLike,
        current: &Map<String, Value>,
        target: &Map<String, Value>,
    ) {
        for name in current.keys().filter(|&name| !target.contains_key(name)) {
            self.keep_comments_of_member(table, name);
            table.remove(name);
        }
        for (name, wanted) in target.iter().filter(|&(name, wanted)| current.get(name) != Some(wanted)) {
            match (current.get(name).and_then(|now| Some((now, table.get_mut(name)?))), wanted) {
                (Some((Value::Object(now), item)), Value::Object(wanted)) if item.is_table_like() => {
                    let outer = self.position;
                    self.position = item.as_table().and_then(Table::position).or(outer);
                    self.change_table(item.as_table_like_mut().expect("it is table-like"), now, wanted);
                    self.position = outer;
                }
                (Some((Value::Array(now), item)), Value::Array(wanted)) => {
                    self.change_list(item, now, wanted)
                }
                (Some((_, Item::Value(value))), _) => replace(value, new_value(wanted)),
                _ => drop(table.insert(name, new_item(wanted))),
            }
        }
    }

    fn change_list(&mut self, list: &mut Item, current: &[Value], target: &[Value]) {
        let mut goes = unmatched(current, target).into_iter();
        let missing = lacking(current, target).into_iter();
        match list {
            Item::ArrayOfTables(tables) => {
                tables.retain(|table| {
                    let goes = goes.next() == Some(true);
                    if goes {
                        self.keep_comments_of_table(table);
                    }
                    !goes
                });
                tables.extend(missing.filter_map(Value::as_object).map(new_table));
            }
            Item::Value(toml_edit::Value::Array(values)) => {
                values.retain(|value| {
                    let goes = goes.next() == Some(true);
                    if goes {
                        self.keep_comments(value.decor());
                    }
                    !goes
                });
                missing.for_each(|item| values.push(new_value(item)));
            }
            _ => {}
        }
    }

    fn keep_comments_of_member(&mut self, table: &dyn TableLike, name: &str) {
        let Some((key, item)) = table.get_key_value(name) else { return };
        self.keep_comments(key.leaf_decor());
        match item {
            Item::Value(value) => self.keep_comments(value.decor()),
            Item::Table(table) => self.keep_comments_of_table(table),
            Item::ArrayOfTables(tables) => tables.iter().for_each(|table| self.keep_comments_of_table(table)),
            Item::None => {}
        }
    }

    fn keep_comments_of_table(&mut self, table: &Table) {
        let outer = self.position;
        self.position = table.position().or(outer);
        self.keep_comments(table.decor());
        table.iter().for_each(|(name, _)| self.keep_comments_of_member(table, name));
        self.position = outer;
    }

    fn keep_comments(&mut self, decor: &Decor) {
        let texts = [decor.prefix(), decor.suffix()].into_iter().flatten().filter_map(|raw| raw.as_str());
        for comment in texts.flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty()) {
            self.loose_comments.entry(self.position).or_default().extend([comment, "\n"]);
        }
    }
}

/// Puts each comment before the first table after the one that held it, or else at the end of the file.
fn put_back(document: &mut DocumentMut, loose_comments: BTreeMap<Option<isize>, String>) {
    for (position, comments) in loose_comments.into_iter().rev() {
        let mut next = None;
        for_each_heading(document.as_table_mut(), &mut |table| {
            let later = table.position().filter(|&it| Some(it) > position);
            next = next.into_iter().chain(later).min();
        });
        if next.is_none() {
            document.set_trailing(comments.clone() + document.trailing().as_str().unwrap_or_default());
        }
        for_each_heading(document.as_table_mut(), &mut |table| {
            if next.is_some() && table.position() == next {
                let above = table.decor().prefix().and_then(|it| it.as_str()).unwrap_or_default();
                let above = comments.clone() + above;
                table.decor_mut().set_prefix(above);
            }
        });
    }
}

/// Visits each table below `table` that has a `[heading]` in the file.
fn for_each_heading(table: &mut Table, visit: &mut impl FnMut(&mut Table)) {
    for (_, item) in table.iter_mut() {
        let inner: Vec<_> = match item {
            Item::Table(inner) => vec![inner],
            Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
            Item::Value(_) | Item::None => continue,
        };
        for inner in inner {
            if !inner.is_implicit() && !inner.is_dotted() {
                visit(inner);
            }
            for_each_heading(inner, visit);
        }
    }
}

/// Replaces a value, and keeps the blanks and the comment around it.
fn replace(value: &mut toml_edit::Value, mut new: toml_edit::Value) {
    *new.decor_mut() = value.decor().clone();
    *value = new;
}

fn new_item(value: &Value) -> Item {
    match value {
        Value::Object(members) => Item::Table(new_table(members)),
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => {
            Item::ArrayOfTables(ArrayOfTables::from_iter(
                items.iter().filter_map(Value::as_object).map(new_table),
            ))
        }
        _ => Item::Value(new_value(value)),
    }
}

fn new_table(members: &Map<String, Value>) -> Table {
    let mut table: Table = members.iter().map(|(name, value)| (name, new_item(value))).collect();
    table.set_implicit(!members.is_empty());
    table
}

fn new_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Object(members) => members.iter().map(|(name, value)| (name, new_value(value))).collect(),
        Value::Array(items) => items.iter().map(new_value).collect(),
        // A string is written on one line, as in JSON, so that the file's line endings cannot change it.
        _ => value.to_string().parse().unwrap_or_else(|_| value.as_str().unwrap_or_default().into()),
    }
}
