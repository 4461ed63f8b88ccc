//! Completion of references, and of the keys and values in a skill's header.

use tower_lsp::ls_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, CompletionList, Documentation, Position,
    TextEdit,
};

use super::analysis::fields::{FieldLine, Proposal};
use super::analysis::role::Role;
use super::card::{self, Card};
use super::document::Document;
use crate::catalog::{Catalog, SkillView};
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
    let offset = document.text.offset(position);
    let items = references(document, catalog, offset, markdown)
        .or_else(|| fields(document, catalog, offset, markdown));
    // Always incomplete: Helix and Emacs would narrow the list by the last word alone.
    items.map(|items| CompletionList { is_incomplete: true, items }).unwrap_or_default()
}

fn references(
    document: &Document,
    catalog: &Catalog,
    offset: usize,
    markdown: bool,
) -> Option<Vec<CompletionItem>> {
    let text = document.text.as_str();
    let offer = catalog.complete(text, offset, DEFAULT_COMPLETIONS)?;
    let (typed, range) = (&text[offer.span.start..offset], document.text.range(&offer.span));
    let item = |(rank, &skill): (usize, &SkillView<'_>)| {
        let (reference, source) = (skill.reference(), card::source(skill));
        let hint = skill.header.argument_hint.as_deref().map(plain::one_line);
        CompletionItem {
            label: reference.clone(),
            kind: Some(CompletionItemKind::FUNCTION),
            detail: Some(hint.as_ref().map_or_else(|| source.clone(), |hint| format!("{hint} · {source}"))),
            label_details: Some(CompletionItemLabelDetails {
                detail: hint.map(|hint| format!(" {hint}")),
                description: Some(source),
            }),
            documentation: Some(Documentation::MarkupContent(Card::brief(skill).render(markdown))),
            sort_text: Some(sort_text(rank)),
            filter_text: Some(filter_text(typed, &reference)),
            text_edit: Some(TextEdit::new(range, skill.insert_text()).into()),
            ..CompletionItem::default()
        }
    };
    Some(offer.skills.iter().enumerate().map(item).collect())
}

fn fields(
    document: &Document,
    catalog: &Catalog,
    offset: usize,
    markdown: bool,
) -> Option<Vec<CompletionItem>> {
    let line = FieldLine::at(Role::of(document, catalog), document.text.as_str(), offset)?;
    let item = |(rank, proposal): (usize, Proposal)| CompletionItem {
        label: proposal.label,
        kind: Some(if proposal.is_key { CompletionItemKind::PROPERTY } else { CompletionItemKind::VALUE }),
        documentation: Some(Documentation::MarkupContent(card::field(proposal.field, markdown))),
        sort_text: Some(sort_text(rank)),
        text_edit: Some(TextEdit::new(document.text.range(&proposal.span), proposal.replacement).into()),
        ..CompletionItem::default()
    };
    Some(line.proposals(offset).into_iter().enumerate().map(item).collect())
}

fn sort_text(rank: usize) -> String {
    format!("{rank:03}")
}

/// Begins with what was typed, so that a client's own filter keeps fuzzy matches and their order.
fn filter_text(typed: &str, reference: &str) -> String {
    if reference.starts_with(typed) { reference.to_owned() } else { [typed, reference].concat() }
}
