//! What to offer for a reference that is being typed.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use nucleo_matcher::{Config, Matcher, Utf32Str};
use parking_lot::Mutex;

use super::{Catalog, Namespace, Row};
use crate::model::name;
use crate::model::skill::Caller;
use crate::text::mentions;

/// A matcher owns a large scratch area, which is too costly to set up on each keystroke.
static MATCHER: Mutex<Option<Matcher>> = Mutex::new(None);

pub struct Offer<'a> {
    /// The bytes that an accepted row replaces.
    pub span: Range<usize>,
    pub rows: Vec<&'a Row>,
    pub more: bool,
}

impl Row {
    pub fn insert_text(&self) -> String {
        format!("{} ", self.skill.reference)
    }
}

/// The set of characters in `text`, folded onto 64 bits. A match needs the query's to be a subset.
pub(super) fn letters(text: &str) -> u64 {
    name::key(text).chars().fold(0, |set, c| {
        set | 1
            << match c {
                'a'..='z' => c as u32 - 'a' as u32,
                '0'..='9' => c as u32 - '0' as u32 + 26,
                _ => c as u32 % 28 + 36,
            }
    })
}

impl Catalog {
    /// Exact names first, then prefixes, then fuzzy matches. `None` outside a reference.
    pub fn complete(&self, text: &str, offset: usize, limit: usize) -> Option<Offer<'_>> {
        let typed = mentions::typed_at(text, offset)?;
        let namespaces: Vec<&Namespace> = match typed.namespace {
            Some(label) => self.namespace(Some(label)).into_iter().collect(),
            None => self.namespaces.iter().map(AsRef::as_ref).collect(),
        };
        let (query, is_qualified) = (name::key(typed.name), typed.namespace.is_some());
        let starts_label = |it: &&&Namespace| {
            !is_qualified && it.label().is_some_and(|it| name::key(it).starts_with(&*query))
        };

        let wanted = limit.saturating_add(1);
        let mut offered = HashSet::new();
        let exact = namespaces.iter().flat_map(|namespace| namespace.namesakes(&query));
        let by_name = namespaces.iter().flat_map(|namespace| namespace.rows_with_prefix(&query));
        let by_label = namespaces.iter().filter(starts_label).flat_map(|namespace| &namespace.rows);
        let mut rows: Vec<_> = (exact.chain(by_name).chain(by_label))
            .filter(|row| is_offered(row) && offered.insert(std::ptr::from_ref(*row)))
            .take(wanted)
            .collect();
        if rows.len() < wanted && !query.is_empty() {
            let best = fuzzy(&namespaces, &query, is_qualified, wanted.saturating_add(rows.len()));
            rows.extend(best.filter(|row| !offered.contains(&std::ptr::from_ref(*row))));
        }
        let more = rows.len() > limit;
        rows.truncate(limit);
        Some(Offer { span: typed.span, rows, more })
    }
}

fn is_offered(row: &Row) -> bool {
    row.skill.refusal(Caller::User).is_none()
}

/// The `count` best rows that hold the characters of `query` in order.
fn fuzzy<'a>(
    namespaces: &[&'a Namespace],
    query: &str,
    is_qualified: bool,
    count: usize,
) -> impl Iterator<Item = &'a Row> {
    let mut matcher = MATCHER.lock();
    let matcher = matcher.get_or_insert_with(|| {
        let mut config = Config::DEFAULT;
        config.normalize = false;
        Matcher::new(config)
    });
    let (mut query_chars, mut row_chars) = (Vec::new(), Vec::new());
    let needle = Utf32Str::new(query, &mut query_chars);
    let needed = letters(query);

    let rows =
        namespaces.iter().flat_map(|namespace| &namespace.rows).filter(|row| needed & !row.letters == 0);
    let mut scored: Vec<_> = (rows.enumerate())
        .filter_map(|(position, row)| {
            let text = if is_qualified { &row.skill.name } else { &row.skill.reference };
            let score = matcher.fuzzy_match_greedy(Utf32Str::new(text, &mut row_chars), needle)?;
            is_offered(row).then_some(((Reverse(score), text.len(), position), row))
        })
        .collect();
    if scored.len() > count {
        scored.select_nth_unstable_by_key(count, |(rank, _)| *rank);
        scored.truncate(count);
    }
    scored.sort_unstable_by_key(|(rank, _)| *rank);
    scored.into_iter().map(|(_, row)| row)
}
