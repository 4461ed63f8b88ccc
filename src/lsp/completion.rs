//! `textDocument/completion`.

use tower_lsp::ls_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, CompletionList, Documentation, Position,
    TextEdit,
};

use super::card::{self, Card};
use super::document::Document;
use crate::catalog::{Catalog, Row};
use crate::engine::DEFAULT_COMPLETIONS;
use crate::text::plain;

/// Without `-`, Neovim and Helix close the menu at a hyphen.
pub const TRIGGERS: [&str; 3] = ["/", ":", "-"];

pub fn complete(
    document: &Document,
    catalog: &Catalog,
    position: Position,
    markdown: bool,
) -> CompletionList {
    let (text, offset) = (document.text.as_str(), document.text.offset(position));
    let Some(offer) = catalog.complete(text, offset, DEFAULT_COMPLETIONS) else {
        return CompletionList::default();
    };
    let (typed, range) = (&text[offer.span.start..offset], document.text.range(&offer.span));
    let item = |(rank, row): (usize, &&Row)| {
        let (skill, source) = (&row.skill, card::source(catalog, &row.skill));
        let hint = skill.argument_hint.as_deref().map(plain::one_line);
        CompletionItem {
            label: skill.reference.clone(),
            kind: Some(CompletionItemKind::FUNCTION),
            detail: Some(hint.as_ref().map_or_else(|| source.clone(), |hint| format!("{hint} · {source}"))),
            label_details: Some(CompletionItemLabelDetails {
                detail: hint.map(|hint| format!(" {hint}")),
                description: Some(source),
            }),
            documentation: Some(Documentation::MarkupContent(Card::description(skill).render(markdown))),
            sort_text: Some(format!("{rank:03}")),
            filter_text: Some(filter_text(typed, &skill.reference)),
            text_edit: Some(TextEdit::new(range, row.insert_text()).into()),
            ..CompletionItem::default()
        }
    };
    // Always incomplete: Helix and Emacs would narrow the list by the last word alone.
    CompletionList { is_incomplete: true, items: offer.rows.iter().enumerate().map(item).collect() }
}

/// Begins with what was typed, so that a client's own filter keeps fuzzy matches and their order.
fn filter_text(typed: &str, reference: &str) -> String {
    if reference.starts_with(typed) { reference.to_owned() } else { [typed, reference].concat() }
}
