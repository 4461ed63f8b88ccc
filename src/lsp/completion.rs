//! Completion of references, and of the keys and values in a skill's header.

use tower_lsp::ls_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, CompletionList, Documentation, Position,
    TextEdit,
};

use super::analysis::document_kind::DocumentKind;
use super::analysis::fields::{FieldCompletion, FieldLine};
use super::analysis::url_paths;
use super::document::Document;
use super::summary::{self, Summary};
use crate::catalog::{Catalog, SkillView};
use crate::engine::DEFAULT_COMPLETIONS;
use crate::model::name;
use crate::text::{mentions, plain};

/// Without `-`, Neovim and Helix close the menu at a hyphen. Chinese and Japanese input methods type
/// the last four in place of `/` and `:`.
pub const TRIGGERS: [&str; 7] = ["/", ":", "-", "／", "：", "、", "・"];

pub fn complete(
    document: &Document,
    catalog: &Catalog,
    position: Position,
    markdown: bool,
) -> CompletionList {
    let offset = document.text.offset(position);
    let items = references(document, catalog, offset, markdown)
        .or_else(|| fields(document, catalog, offset, markdown));
    // An incomplete list makes the editor ask again. Otherwise Helix and Emacs filter by the last word alone.
    items.map(|items| CompletionList { is_incomplete: true, items }).unwrap_or_default()
}

fn references(
    document: &Document,
    catalog: &Catalog,
    offset: usize,
    markdown: bool,
) -> Option<Vec<CompletionItem>> {
    let text = document.text.as_str();
    let mut offer = catalog.complete(text, offset, DEFAULT_COMPLETIONS)?;
    let token = mentions::typed_at(text, offset)?;
    if token.namespace.is_none() {
        offer.skills.retain(bare_name_filter(&text[..token.span.start], token.name));
    }
    let (typed, range) = (&text[offer.span.start..offset], document.text.range(&offer.span));
    let item = |(rank, &skill): (usize, &SkillView<'_>)| {
        let (reference, source) = (skill.reference(), summary::source(skill));
        let hint = skill.header.argument_hint.as_deref().map(plain::one_line);
        CompletionItem {
            label: reference.clone(),
            kind: Some(CompletionItemKind::FUNCTION),
            detail: Some(hint.as_ref().map_or_else(|| source.clone(), |hint| format!("{hint} · {source}"))),
            label_details: Some(CompletionItemLabelDetails {
                detail: hint.map(|hint| format!(" {hint}")),
                description: Some(source),
            }),
            documentation: Some(Documentation::MarkupContent(Summary::brief(skill).render(markdown))),
            sort_text: Some(sort_text(rank)),
            filter_text: Some(filter_text(typed, &reference)),
            text_edit: Some(TextEdit::new(range, skill.insert_text()).into()),
            ..CompletionItem::default()
        }
    };
    Some(offer.skills.iter().enumerate().map(item).collect())
}

/// Chooses what to offer for `/name` after the text `before`.
///
/// In many editors Enter accepts the first item, and a line may well end with `/tmp` or `GET /users`.
/// So the name must begin a skill's name or namespace, and what looks like a path must match exactly.
fn bare_name_filter(before: &str, name: &str) -> impl Fn(&SkillView<'_>) -> bool + use<> {
    let needs_exact = url_paths::expects_url(before) || url_paths::is_system_folder(before, name);
    let key = name::key(name).into_owned();
    move |skill| match needs_exact {
        true => skill.file.key == key,
        false => skill.namespace.label_key.iter().chain([&skill.file.key]).any(|it| it.starts_with(&key)),
    }
}

fn fields(
    document: &Document,
    catalog: &Catalog,
    offset: usize,
    markdown: bool,
) -> Option<Vec<CompletionItem>> {
    let line = FieldLine::at(DocumentKind::of(document, catalog), document.text.as_str(), offset)?;
    let item = |(rank, completion): (usize, FieldCompletion)| CompletionItem {
        label: completion.label,
        kind: Some(if completion.is_key { CompletionItemKind::PROPERTY } else { CompletionItemKind::VALUE }),
        documentation: Some(Documentation::MarkupContent(summary::field(completion.field, markdown))),
        sort_text: Some(sort_text(rank)),
        text_edit: Some(TextEdit::new(document.text.range(&completion.span), completion.replacement).into()),
        ..CompletionItem::default()
    };
    Some(line.completions(offset).into_iter().enumerate().map(item).collect())
}

fn sort_text(rank: usize) -> String {
    format!("{rank:03}")
}

/// The filter text begins with what was typed, so that a client's own filter keeps fuzzy matches and their order.
fn filter_text(typed: &str, reference: &str) -> String {
    if reference.starts_with(typed) { reference.to_owned() } else { [typed, reference].concat() }
}
