//! Says why a skill matched: which words of the query it has, and where.

use std::collections::HashSet;

use super::document::{read_body, summary};
use super::query::{Query, QueryTerm};
use super::terms::{Analyzer, Term, single_characters};
use crate::catalog::SkillView;
use crate::disk::Watchdog;
use crate::protocol::Matched;
use crate::text::plain;

const MAX_SNIPPET_CHARS: usize = 160;

/// Gives each word once, heaviest first, under the first of name, description and body that has it.
pub fn explain(query: &Query, skill: SkillView<'_>, watchdog: &Watchdog) -> Matched {
    let mut analyzer = Analyzer::new();
    let mut unplaced: Vec<&QueryTerm> = query.terms.iter().collect();
    unplaced.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
    let mut take_from = |terms: Vec<Term>| {
        let terms: HashSet<Term> = terms.into_iter().collect();
        unplaced.extract_if(.., |it| terms.contains(&it.term)).collect::<Vec<_>>()
    };
    let mut header_terms = |text: &str| [analyzer.terms(text), single_characters(text)].concat();

    let name = take_from(header_terms(&skill.reference()));
    let description = take_from(header_terms(&summary(skill.file)));
    let (file, source) = (skill.file.clone(), skill.source.source.clone());
    let text = watchdog.run(&skill.source.source.boundary, move || read_body(&file, &source));
    let text = text.flatten().unwrap_or_default();
    let body = take_from(analyzer.terms(&text));
    let words = |terms: &[&QueryTerm]| terms.iter().map(|it| it.word.clone()).collect();
    Matched {
        name: words(&name),
        description: words(&description),
        body: words(&body),
        snippet: snippet(&text, &body, &mut analyzer),
    }
}

/// The first passage of `body` that has the greatest weight of `wanted`, if any has some.
fn snippet(body: &str, wanted: &[&QueryTerm], analyzer: &mut Analyzer) -> Option<String> {
    let (mut best, mut best_weight) = (None, 0.0);
    for passage in body.lines().flat_map(passages) {
        let terms = analyzer.terms(passage);
        let weight: f32 = wanted.iter().filter(|it| terms.contains(&it.term)).map(|it| it.weight()).sum();
        if weight > best_weight {
            (best, best_weight) = (Some(passage), weight);
        }
    }
    best.map(|passage| plain::one_line(passage).into_owned())
}

/// Cuts a line into pieces that are short enough to show, at spaces where it has them.
fn passages(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match line.char_indices().nth(MAX_SNIPPET_CHARS) {
            Some((limit, _)) => line[..limit].rfind(' ').map_or(limit, |space| space + 1),
            None => line.len(),
        };
        let passage;
        (passage, line) = line.split_at(end);
        (!passage.is_empty()).then_some(passage)
    })
}
