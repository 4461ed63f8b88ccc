//! The field of a skill's header that the cursor is in, and what may be typed there.

use std::ops::Range;

use super::document_kind::{self, DocumentKind};
use crate::discovery::fallback_name;
use crate::header::{self, FIELDS, Field};
use crate::model::{lines, name};

/// A header line, which may be half typed.
pub struct FieldLine<'a> {
    text: &'a str,
    header: Range<usize>,
    line: Range<usize>,
    /// The key runs to the colon, or to the end of the line if it has none yet.
    pub key: Range<usize>,
    folder_name: String,
}

/// A key or a value that may be typed at the cursor.
pub struct FieldCompletion {
    pub label: String,
    pub field: &'static Field,
    pub is_key: bool,
    pub span: Range<usize>,
    pub replacement: String,
}

impl<'a> FieldLine<'a> {
    /// The result is `None` outside the header, and on a line that is indented or holds no key.
    pub fn at(kind: DocumentKind<'_>, text: &'a str, offset: usize) -> Option<Self> {
        let (DocumentKind::Skill(path) | DocumentKind::LooseFile(path)) = kind else { return None };
        let (bom, unmarked) = document_kind::split_bom(text);
        let header = document_kind::shift(&header::span(unmarked)?, bom);
        let start = lines::starts(text, header.start..offset).last().unwrap_or(header.start);
        let end = lines::rest_of_line(text, start).end;
        if !(header.start..=header.end).contains(&offset) || offset > end {
            return None;
        }
        let key = text[start..end].split(':').next()?;
        let is_key =
            key.is_empty() || (key.starts_with(char::is_alphabetic) && key.chars().all(name::is_name_char));
        // The closing `---` starts where the header ends.
        (is_key && !key.starts_with('-')).then(|| Self {
            text,
            header,
            line: start..end,
            key: start..start + key.len(),
            folder_name: fallback_name(&path.given).into_owned(),
        })
    }

    pub fn field(&self) -> Option<&'static Field> {
        Field::named(&self.text[self.key.clone()])
    }

    pub fn completions(&self, offset: usize) -> Vec<FieldCompletion> {
        if offset <= self.key.end { self.keys(offset) } else { self.values(offset) }
    }

    /// Offers the keys that no other line has.
    fn keys(&self, offset: usize) -> Vec<FieldCompletion> {
        let others = [self.header.start..self.line.start, self.line.end..self.header.end];
        let lines = others.into_iter().flat_map(|part| lines::within(self.text, part));
        let present: Vec<_> = lines.filter_map(|line| Field::named(line.text.split_once(':')?.0)).collect();
        let typed = name::key(&self.text[self.key.start..offset]);
        let colon = if self.key.end == self.line.end { ": " } else { "" };
        let wanted = FIELDS.iter().filter(|field| field.key.starts_with(&*typed) && !present.contains(field));
        let complete = |field: &'static Field| FieldCompletion {
            label: field.key.to_owned(),
            field,
            is_key: true,
            span: self.key.clone(),
            replacement: [field.key, colon].concat(),
        };
        wanted.map(complete).collect()
    }

    fn values(&self, offset: usize) -> Vec<FieldCompletion> {
        let Some(field) = self.field() else { return Vec::new() };
        let typed = self.text[self.key.end + 1..offset].trim_start();
        let start = offset - typed.len();
        let end =
            self.line.end - self.text[offset..self.line.end].trim_start_matches(name::is_name_char).len();
        let space = if start == self.key.end + 1 { " " } else { "" };
        let folder = Some(self.folder_name.as_str()).filter(|it| field.key == "name" && name::is_valid(it));
        let complete = |value: &str| FieldCompletion {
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
            .map(complete)
            .collect()
    }
}
