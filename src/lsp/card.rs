//! The text that an editor shows about a skill. What other people wrote stays plain text in it.

use tower_lsp::ls_types::{MarkupContent, MarkupKind};

use crate::catalog::{Catalog, Owner};
use crate::model::skill::{Skill, SourceKind, split_reference};
use crate::text::plain;

/// Paragraphs of plain text.
pub struct Card(Vec<String>);

impl Card {
    pub fn description(skill: &Skill) -> Self {
        Self(vec![skill.description.to_string()])
    }

    pub fn render(&self, markdown: bool) -> MarkupContent {
        let render =
            |text: &String| if markdown { plain::for_markdown(text) } else { plain::one_line(text).into() };
        MarkupContent {
            kind: if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText },
            value: self.0.iter().map(render).collect::<Vec<_>>().join("\n\n"),
        }
    }
}

/// `project`, `user`, `root Web app` or `extension suite`.
pub fn source(catalog: &Catalog, skill: &Skill) -> String {
    let label = split_reference(&skill.reference).0;
    let alias = match catalog.namespace(label).map(|namespace| namespace.owner()) {
        Some(Owner::Root(root)) if skill.source.kind == SourceKind::Root => root.alias.as_deref(),
        _ => None,
    };
    let kind = skill.source.kind;
    alias.or(label).map_or_else(|| kind.to_string(), |name| format!("{kind} {name}"))
}
