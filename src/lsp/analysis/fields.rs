//! The field of a skill's header that the cursor is in, and what may be typed there.

use std::ops::Range;

use super::role::{self, Role};
use crate::discovery::fallback_name;
use crate::header::{self, FIELDS, Field};
use crate::model::name;

/// A header line, which may be half typed.
pub struct FieldLine<'a> {
    text: &'a str,
    header: Range<usize>,
    line: Range<usize>,
    /// To the colon, or to the end of the line if it has none yet.
    pub key: Range<usize>,
    folder_name: String,
}

pub struct Proposal {
    pub label: String,
    pub field: &'static Field,
    pub is_key: bool,
    pub span: Range<usize>,
    pub replacement: String,
}

impl<'a> FieldLine<'a> {
    /// `None` outside the header, and on a line that is indented or holds no key.
    pub fn at(role: Role<'_>, text: &'a str, offset: usize) -> Option<Self> {
        let (Role::Skill(place) | Role::Loose(place)) = role else { return None };
        let (bom, unmarked) = role::split_bom(text);
        let header = role::shift(&header::span(unmarked)?, bom);
        let start = header.start + text.get(header.start..offset)?.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let end = text.get(offset..header.end)?.find(['\n', '\r']).map_or(text.len(), |at| offset + at);
        let key = text[start..end].split(':').next()?;
        let is_key =
            key.is_empty() || (key.starts_with(char::is_alphabetic) && key.chars().all(name::is_name_char));
        // The closing `---` starts where the header ends.
        (is_key && !key.starts_with('-')).then(|| Self {
            text,
            header,
            line: start..end,
            key: start..start + key.len(),
            folder_name: fallback_name(&place.given).into_owned(),
        })
    }

    pub fn field(&self) -> Option<&'static Field> {
        Field::named(&self.text[self.key.clone()])
    }

    pub fn proposals(&self, offset: usize) -> Vec<Proposal> {
        if offset <= self.key.end { self.keys(offset) } else { self.values(offset) }
    }

    /// Those that no other line has.
    fn keys(&self, offset: usize) -> Vec<Proposal> {
        let others = [self.header.start..self.line.start, self.line.end..self.header.end];
        let lines = others.into_iter().flat_map(|part| self.text[part].split(['\n', '\r']));
        let present: Vec<_> = lines.filter_map(|line| Field::named(line.split_once(':')?.0)).collect();
        let typed = name::key(&self.text[self.key.start..offset]);
        let colon = if self.key.end == self.line.end { ": " } else { "" };
        let wanted = FIELDS.iter().filter(|field| field.key.starts_with(&*typed) && !present.contains(field));
        let propose = |field: &'static Field| Proposal {
            label: field.key.to_owned(),
            field,
            is_key: true,
            span: self.key.clone(),
            replacement: [field.key, colon].concat(),
        };
        wanted.map(propose).collect()
    }

    fn values(&self, offset: usize) -> Vec<Proposal> {
        let Some(field) = self.field() else { return Vec::new() };
        let typed = self.text[self.key.end + 1..offset].trim_start();
        let start = offset - typed.len();
        let end =
            self.line.end - self.text[offset..self.line.end].trim_start_matches(name::is_name_char).len();
        let space = if start == self.key.end + 1 { " " } else { "" };
        let folder = Some(self.folder_name.as_str()).filter(|it| field.key == "name" && name::is_valid(it));
        let propose = |value: &str| Proposal {
            label: value.to_owned(),
            field,
            is_key: false,
            span: start..end,
            replacement: [space, value].concat(),
        };
        field
            .values
            .iter()
            .copied()
            .chain(folder)
            .filter(|value| value.starts_with(typed))
            .map(propose)
            .collect()
    }
}
