//! The text that an editor shows about a skill. What other people wrote stays plain text in it.

use tower_lsp::ls_types::{MarkupContent, MarkupKind};

use crate::advice;
use crate::catalog::{Catalog, Lookup, Owner, SkillView};
use crate::header::Field;
use crate::model::skill::Caller;
use crate::text::plain;

/// A skill without a header is described by its first line, however long that is.
const MAX_DESCRIPTION_BYTES: usize = 4096;

/// A few paragraphs about a skill, which can be shown as Markdown or as plain text.
pub struct Summary {
    title: Option<String>,
    paragraphs: Vec<String>,
}

impl Summary {
    /// A completion item shows the description alone.
    pub fn brief(skill: SkillView<'_>) -> Self {
        let description = &skill.header.description;
        let shown = &description[..description.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
        let ellipsis = if shown.len() < description.len() { "…" } else { "" };
        Self { title: None, paragraphs: vec![[shown, ellipsis].concat()] }
    }

    /// A hover says what the skill is, where it is from, and whether it can be used.
    pub fn full(catalog: &Catalog, lookup: Lookup<'_>, typed: &str) -> Self {
        let status_text = sentence(&advice::describe(catalog, lookup, Caller::User));
        let Lookup::Skill(skill) = lookup else {
            return Self { title: Some(typed.to_owned()), paragraphs: vec![status_text] };
        };
        let mut paragraphs = Self::brief(skill).paragraphs;
        paragraphs.extend(skill.header.argument_hint.iter().map(|hint| format!("Arguments: {hint}")));
        paragraphs
            .extend([format!("Source: {} · {}", source(skill), skill.file.path.display()), status_text]);
        if skill.refusal(Caller::User).is_none() && skill.refusal(Caller::Model).is_some() {
            paragraphs.push(sentence(&advice::describe(catalog, lookup, Caller::Model)));
        }
        paragraphs
            .extend(shadowed_by(skill).map(|loser| format!("It shadows {}", loser.file.path.display())));
        Self { title: Some(skill.reference()), paragraphs }
    }

    pub fn render(&self, markdown: bool) -> MarkupContent {
        let shown =
            |text: &String| if markdown { plain::for_markdown(text) } else { plain::one_line(text).into() };
        let bold = if markdown { "**" } else { "" };
        let title = self.title.iter().map(|title| [bold, &shown(title), bold].concat());
        markup(title.chain(self.paragraphs.iter().map(shown)).collect::<Vec<_>>().join("\n\n"), markdown)
    }
}

/// A field's help is skillcar's own text, so it is not escaped.
pub fn field(field: &Field, markdown: bool) -> MarkupContent {
    markup(field.doc.to_owned(), markdown)
}

/// Names the source as `project`, `user`, `root Web app` or `extension suite`.
pub fn source(skill: SkillView<'_>) -> String {
    let alias = match &skill.namespace.owner {
        Owner::Root(root) => root.alias.as_ref(),
        Owner::Workspace | Owner::Extension(_) => None,
    };
    let kind = skill.source.label.kind;
    alias.or(skill.namespace.label.as_ref()).map_or_else(|| kind.to_string(), |name| format!("{kind} {name}"))
}

fn markup(value: String, markdown: bool) -> MarkupContent {
    MarkupContent { kind: if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText }, value }
}

fn shadowed_by(winner: SkillView<'_>) -> impl Iterator<Item = SkillView<'_>> {
    let namesakes = winner.catalog.namesakes(winner.namespace, &winner.file.key);
    namesakes.filter(move |skill| skill.shadowed_by() == Some(&winner.file.path))
}

fn sentence(clause: &str) -> String {
    let mut sentence = clause.to_owned();
    sentence.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    sentence
}
