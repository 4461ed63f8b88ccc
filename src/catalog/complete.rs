//! What to offer for a reference that is being typed.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::{Catalog, Namespace, SkillView};
use crate::model::name;
use crate::model::skill::Caller;
use crate::text::fuzzy::{FuzzyQuery, Letters};
use crate::text::mentions;

/// The skills that complete a reference.
pub struct Offer<'a> {
    /// The bytes that an accepted skill replaces.
    pub span: Range<usize>,
    pub skills: Vec<SkillView<'a>>,
    /// Whether more skills match than were asked for.
    pub more: bool,
}

impl SkillView<'_> {
    pub fn insert_text(self) -> String {
        self.reference() + " "
    }
}

impl Catalog {
    /// Offers exact names first, then prefixes, then fuzzy matches. The result is `None` outside a reference.
    pub fn complete(&self, text: &str, offset: usize, limit: usize) -> Option<Offer<'_>> {
        let typed = mentions::typed_at(text, offset)?;
        let namespaces: Vec<&Namespace> = match typed.namespace {
            Some(label) => self.namespace(Some(label)).into_iter().collect(),
            None => self.namespaces.iter().collect(),
        };
        let (query, is_qualified) = (&*name::key(typed.name), typed.namespace.is_some());
        let starts_label = |it: &&&Namespace| {
            !is_qualified && it.label_key.as_ref().is_some_and(|key| key.starts_with(query))
        };

        let exact = namespaces.iter().flat_map(|namespace| self.namesakes(namespace, query));
        let by_name = namespaces.iter().flat_map(|namespace| {
            self.skills_from(namespace, query).take_while(|skill| skill.file.key.starts_with(query))
        });
        let by_label = namespaces.iter().filter(starts_label).flat_map(|namespace| self.skills_in(namespace));
        let fuzzy = std::iter::once_with(|| self.fuzzy_matches(&namespaces, query, is_qualified)).flatten();

        let mut offered = HashSet::new();
        let mut skills: Vec<_> = (exact.chain(by_name).chain(by_label).chain(fuzzy))
            .filter(|skill| skill.refusal(Caller::User).is_none())
            .filter(|skill| offered.insert((std::ptr::from_ref(skill.namespace), Arc::as_ptr(skill.file))))
            .take(limit.saturating_add(1))
            .collect();
        let more = skills.len() > limit;
        skills.truncate(limit);
        Some(Offer { span: typed.span, skills, more })
    }

    /// The skills, on or off, whose references hold the characters of the lower-case `query` in order.
    /// The best come first. With `names_only`, the namespace is no part of the match.
    pub fn fuzzy_matches<'a>(
        &'a self,
        namespaces: &[&'a Namespace],
        query: &str,
        names_only: bool,
    ) -> impl Iterator<Item = SkillView<'a>> + use<'a> {
        let (mut matcher, mut text) = (FuzzyQuery::new(query), String::new());
        let (mut matches, mut ranks) = (Vec::new(), Vec::new());
        for &namespace in namespaces {
            text.clear();
            if !names_only {
                text.push('/');
                text.extend(namespace.label.iter().flat_map(|label| [label, ":"]));
            }
            let (prefix_length, needed) =
                (text.len(), Letters::of(query).without(Letters::of(&name::key(&text))));
            for (file, name) in namespace.sources.iter().flat_map(|source| source.scan.files_with(needed, 0))
            {
                text.truncate(prefix_length);
                text.push_str(name);
                if let Some(score) = matcher.score(&text) {
                    ranks.push((score, Reverse(text.len()), Reverse(matches.len())));
                    matches.push((namespace, file));
                }
            }
        }
        // A heap orders only as many matches as are taken.
        let mut ranks = BinaryHeap::from(ranks);
        std::iter::from_fn(move || ranks.pop()).filter_map(move |(.., Reverse(position))| {
            let (namespace, file) = matches[position];
            self.namesakes(namespace, &file.key).find(|skill| Arc::ptr_eq(skill.file, file))
        })
    }
}
