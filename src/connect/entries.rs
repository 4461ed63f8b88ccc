//! Adds skillcar's entries to a parsed file, and takes them out again. Pure.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Something to add to the object, list or string to which `keys` lead.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    keys: Vec<String>,
    #[serde(flatten)]
    addition: Addition,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Addition {
    Members(Map<String, Value>),
    Items(Vec<Value>),
    Text(String),
}

/// An entry as it was added, with what is needed to take it out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnEntry {
    #[serde(flatten)]
    entry: Entry,
    /// The user's values of the members that it replaced.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    replaced: Map<String, Value>,
    /// How many of the keys, from the first, the file already had.
    existing_keys: usize,
}

impl Entry {
    pub fn members<K: Into<String>, V: Into<Value>>(
        keys: &[&str],
        members: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let members = members.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self::new(keys, Addition::Members(members.collect()))
    }

    pub fn items<V: Into<Value>>(keys: &[&str], items: impl IntoIterator<Item = V>) -> Self {
        Self::new(keys, Addition::Items(items.into_iter().map(Into::into).collect()))
    }

    pub fn text(keys: &[&str], text: String) -> Self {
        Self::new(keys, Addition::Text(text))
    }

    fn new(keys: &[&str], addition: Addition) -> Self {
        Self { keys: keys.iter().map(|&key| key.to_owned()).collect(), addition }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many members, items or bytes of text it adds.
    fn len(&self) -> usize {
        match &self.addition {
            Addition::Members(members) => members.len(),
            Addition::Items(items) => items.len(),
            Addition::Text(text) => text.len(),
        }
    }

    /// Adds this to `document`. A member that already has the wanted value stays the user's.
    fn add_to(&self, document: &mut Value) -> Result<OwnEntry, String> {
        let wrong_type = |depth: usize| format!("`{}` has an unexpected type", self.keys[..depth].join("."));
        let mut existing_keys = 0;
        let mut place = document;
        for (depth, key) in self.keys.iter().enumerate() {
            let parent = place.as_object_mut().ok_or_else(|| wrong_type(depth))?;
            existing_keys += usize::from(parent.contains_key(key));
            place = parent.entry(key).or_insert_with(|| match &self.addition {
                Addition::Items(_) if depth + 1 == self.keys.len() => Value::Array(Vec::new()),
                Addition::Text(_) if depth + 1 == self.keys.len() => Value::from(""),
                _ => Value::Object(Map::new()),
            });
        }
        let mut own = OwnEntry { entry: self.clone(), replaced: Map::new(), existing_keys };
        match (&mut own.entry.addition, place) {
            (Addition::Members(members), Value::Object(object)) => {
                members.retain(|name, value| object.get(name) != Some(value));
                for (name, value) in members {
                    if let Some(earlier) = object.insert(name.clone(), value.clone()) {
                        own.replaced.insert(name.clone(), earlier);
                    }
                }
            }
            (Addition::Items(items), Value::Array(list)) => list.extend_from_slice(items),
            (Addition::Text(text), Value::String(string)) => string.push_str(text),
            _ => return Err(wrong_type(self.keys.len())),
        }
        Ok(own)
    }
}

impl OwnEntry {
    /// Takes out what is still as it was added, and counts it. What the user changed is theirs.
    fn take_from(&self, document: &mut Value) -> usize {
        let keys = &self.entry.keys;
        let found = match (&self.entry.addition, descend(document, keys)) {
            (Addition::Members(members), Some(Value::Object(object))) => {
                let mut found = 0;
                object.retain(|name, value| {
                    if members.get(name) != Some(value) {
                        return true;
                    }
                    found += 1;
                    self.replaced.get(name).map(|earlier| value.clone_from(earlier)).is_some()
                });
                found
            }
            (Addition::Items(items), Some(Value::Array(list))) => {
                // The last of equal items goes, because skillcar's were added at the end.
                let (before, changed) = (list.len(), lacking(list, items));
                list.reverse();
                let mut is_unmatched = unmatched(list, items).into_iter();
                list.retain(|_| is_unmatched.next() == Some(true));
                list.reverse();
                changed.into_iter().for_each(|group| take_from_groups(list, group));
                before - list.len()
            }
            (Addition::Text(text), Some(Value::String(string))) => {
                let range = string.rfind(text).map_or(0..0, |start| start..start + text.len());
                string.drain(range).as_str().len()
            }
            _ => 0,
        };
        for depth in (self.existing_keys..keys.len()).rev() {
            if let Some(Value::Object(parent)) = descend(document, &keys[..depth])
                && parent.get(&keys[depth]).is_some_and(is_empty)
            {
                parent.shift_remove(&keys[depth]);
            }
        }
        found
    }
}

/// The user may add a hook of their own to skillcar's `group`. That group stays, without skillcar's hooks.
fn take_from_groups(groups: &mut [Value], group: &Value) {
    let Some(own) = group["hooks"].as_array() else { return };
    for hooks in groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut()) {
        hooks.retain(|hook| !own.contains(hook));
    }
}

/// Adds `entries` to `document`. The error names a key whose value has the wrong type.
pub fn add(document: &mut Value, entries: &[Entry]) -> Result<Vec<OwnEntry>, String> {
    let mut own = entries.iter().map(|entry| entry.add_to(document)).collect::<Result<Vec<_>, _>>()?;
    own.retain(|own| !own.entry.is_empty());
    Ok(own)
}

/// Takes `own` out of `document`. The result is how much of it was there, less how much was not.
pub fn take_out(document: &mut Value, own: &[OwnEntry]) -> isize {
    own.iter().rev().map(|own| 2 * own.take_from(document) as isize - own.entry.len() as isize).sum()
}

pub fn descend<'a>(document: &'a mut Value, keys: &[String]) -> Option<&'a mut Value> {
    keys.iter().try_fold(document, |parent, key| parent.get_mut(key))
}

pub fn is_empty(value: &Value) -> bool {
    match value {
        Value::Object(object) => object.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::String(string) => string.is_empty(),
        _ => false,
    }
}

/// For each of `items`, whether `others` has no equal item left. Each of `others` matches once.
pub fn unmatched(items: &[Value], others: &[Value]) -> Vec<bool> {
    let mut counts: HashMap<&Value, usize> = HashMap::new();
    for other in others {
        *counts.entry(other).or_default() += 1;
    }
    let is_unmatched = |item| match counts.get_mut(item) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    items.iter().map(is_unmatched).collect()
}

/// The items of `target` that `current` lacks.
pub fn lacking<'a>(current: &[Value], target: &'a [Value]) -> Vec<&'a Value> {
    let pairs = target.iter().zip(unmatched(target, current));
    pairs.filter_map(|(item, is_lacking)| is_lacking.then_some(item)).collect()
}
