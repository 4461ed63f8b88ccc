//! The text that an editor shows about a skill. What other people wrote stays plain text in it.

use tower_lsp::ls_types::{MarkupContent, MarkupKind};

use crate::catalog::{Catalog, Lookup, Namespace, Owner, Row};
use crate::header::Field;
use crate::model::skill::{Caller, Skill, SourceKind, split_reference};
use crate::text::plain;

/// A skill without a header is described by its first line, however long that is.
const MAX_DESCRIPTION_BYTES: usize = 4096;

pub struct Card {
    title: Option<String>,
    paragraphs: Vec<String>,
}

impl Card {
    /// For a completion item.
    pub fn brief(skill: &Skill) -> Self {
        let shown = &skill.description[..skill.description.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
        let ellipsis = if shown.len() < skill.description.len() { "…" } else { "" };
        Self { title: None, paragraphs: vec![[shown, ellipsis].concat()] }
    }

    /// For a hover: what it is, where it is from, and whether it can be used.
    pub fn full(catalog: &Catalog, lookup: Lookup<'_>, typed: &str) -> Self {
        let standing = sentence(&catalog.describe(lookup, Caller::User));
        let Lookup::Skill(namespace, row) = lookup else {
            return Self { title: Some(typed.to_owned()), paragraphs: vec![standing] };
        };
        let skill = &row.skill;
        let mut paragraphs = Self::brief(skill).paragraphs;
        paragraphs.extend(skill.argument_hint.iter().map(|hint| format!("Arguments: {hint}")));
        paragraphs.extend([format!("Source: {} · {}", source(catalog, skill), skill.path), standing]);
        if skill.refusal(Caller::User).is_none() && skill.refusal(Caller::Model).is_some() {
            paragraphs.push(sentence(&catalog.describe(lookup, Caller::Model)));
        }
        paragraphs.extend(shadowed_by(namespace, row).map(|loser| format!("It shadows {}", loser.path)));
        Self { title: Some(skill.reference.clone()), paragraphs }
    }

    pub fn render(&self, markdown: bool) -> MarkupContent {
        let shown =
            |text: &String| if markdown { plain::for_markdown(text) } else { plain::one_line(text).into() };
        let bold = if markdown { "**" } else { "" };
        let title = self.title.iter().map(|title| [bold, &shown(title), bold].concat());
        markup(title.chain(self.paragraphs.iter().map(shown)).collect::<Vec<_>>().join("\n\n"), markdown)
    }
}

/// Our own words, which read well either way.
pub fn field(field: &Field, markdown: bool) -> MarkupContent {
    markup(field.doc.to_owned(), markdown)
}

/// `project`, `user`, `root Web app` or `extension suite`.
pub fn source(catalog: &Catalog, skill: &Skill) -> String {
    let label = split_reference(&skill.reference).0;
    let alias = match catalog.namespace(label).map(Namespace::owner) {
        Some(Owner::Root(root)) if skill.source.kind == SourceKind::Root => root.alias.as_deref(),
        _ => None,
    };
    let kind = skill.source.kind;
    alias.or(label).map_or_else(|| kind.to_string(), |name| format!("{kind} {name}"))
}

fn markup(value: String, markdown: bool) -> MarkupContent {
    MarkupContent { kind: if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText }, value }
}

fn shadowed_by<'a>(namespace: &'a Namespace, winner: &'a Row) -> impl Iterator<Item = &'a Skill> {
    let namesakes = namespace.namesakes(&winner.found.key).iter().map(|row| row.skill.as_ref());
    namesakes.filter(|skill| skill.shadowed_by.as_ref() == Some(&winner.skill.path))
}

fn sentence(clause: &str) -> String {
    let mut sentence = clause.to_owned();
    sentence.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    sentence
}
