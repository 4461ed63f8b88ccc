//! Scores skills for a query: BM25 over the header and the body, and more for words that stand together.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::collection::{Collection, IndexedSource, Location};
use super::document::{Counts, Document};
use super::query::{Query, QueryTerm};
use crate::model::name;
use crate::model::skill::split_reference;

/// How many of the best skills are scored again for pairs of words.
const RESCORED: usize = 50;

const HEADER: FieldWeights = FieldWeights { weight: 1.0, k1: 1.2, b: 0.5, pair: 1.0 };
const BODY: FieldWeights = FieldWeights { weight: 0.35, k1: 2.0, b: 1.0, pair: 0.8 };

/// How a field counts. The fields saturate apart, so a long body cannot drown the header.
struct FieldWeights {
    weight: f32,
    /// How slowly further mentions of a term lose their worth.
    k1: f32,
    /// How far a field's length discounts its mentions, from 0 to 1.
    b: f32,
    /// What two neighbours of the query are worth when they are neighbours here too.
    pair: f32,
}

impl FieldWeights {
    /// BM25's term frequency, in a field that is `length` times as long as the average.
    fn saturate(&self, count: u8, length: f32) -> f32 {
        let count = f32::from(count);
        if count == 0.0 {
            return 0.0;
        }
        count * (self.k1 + 1.0) / (count + self.k1 * (1.0 - self.b + self.b * length))
    }
}

/// Finds the best `limit` of the skills that `skill_at` gives. Ties go by source, and then by name.
///
/// A score is the share of the highest that the query allows. A skill that the query names has 1.
pub fn rank<Skill>(
    sources: &[IndexedSource<'_>],
    text: &str,
    limit: usize,
    skill_at: impl Fn(Location) -> Option<Skill>,
) -> (Query, Vec<(Skill, f32)>) {
    let collection = Collection::new(sources);
    let query = Query::new(text, &collection);
    let scorer = Scorer::new(&collection, &query);
    let mut scores = scorer.term_scores();
    for number in named_by(text, &collection) {
        scores[number] = f32::INFINITY;
    }

    // Positive floats are in the same order as their bits.
    let matches =
        scores.iter().zip(&collection.documents).enumerate().filter(|(_, (score, _))| **score > 0.0);
    let mut candidates: BinaryHeap<_> = matches
        .map(|(number, (score, (_, location)))| (score.to_bits(), Reverse(*location), number))
        .collect();
    let highest = scorer.highest_score();
    let mut hits = Vec::new();
    while hits.len() < limit.max(RESCORED)
        && let Some((_, Reverse(location), number)) = candidates.pop()
    {
        if let Some(skill) = skill_at(location) {
            let pairs = if hits.len() < RESCORED { scorer.pair_score(number) } else { 0.0 };
            hits.push((skill, ((scores[number] + pairs) / highest).min(1.0), location));
        }
    }
    hits.sort_by_key(|(_, score, location)| (Reverse(score.to_bits()), *location));
    (query, hits.into_iter().take(limit).map(|(skill, score, _)| (skill, score)).collect())
}

/// The numbers of the documents whose name or reference is all that `text` says.
fn named_by(text: &str, collection: &Collection<'_>) -> Vec<usize> {
    let (namespace, name) = split_reference(text);
    let (namespace, key) = (namespace.map(name::key), name::key(name));
    let is_named = |(document, location): &(&Document, Location)| {
        document.file.key == key
            && (namespace.is_none()
                || namespace == collection.sources[location.source].namespace.map(name::key))
    };
    (0..collection.documents.len()).filter(|&number| is_named(&collection.documents[number])).collect()
}

/// Scores the documents of a collection for one query.
struct Scorer<'a> {
    collection: &'a Collection<'a>,
    query: &'a Query,
    /// The length of each document's header and body, as multiples of the averages.
    lengths: Vec<(f32, f32)>,
}

impl<'a> Scorer<'a> {
    fn new(collection: &'a Collection<'a>, query: &'a Query) -> Self {
        let totals = collection.totals;
        let relative =
            |length: usize, total: usize| length as f32 * totals.documents as f32 / total.max(1) as f32;
        let lengths = (collection.documents.iter()).map(|(it, _)| {
            (relative(it.header.length, totals.header_terms), relative(it.body.length, totals.body_terms))
        });
        Self { collection, query, lengths: lengths.collect() }
    }

    fn term_scores(&self) -> Vec<f32> {
        let mut scores = vec![0.0; self.lengths.len()];
        for term in &self.query.terms {
            let weight = term.weight();
            for &(number, counts) in &term.uses {
                let (header_length, body_length) = self.lengths[number as usize];
                let in_header = HEADER.weight * HEADER.saturate(counts.header, header_length);
                let in_body = BODY.weight * BODY.saturate(counts.body, body_length);
                scores[number as usize] += weight * (in_header + in_body);
            }
        }
        scores
    }

    fn pair_score(&self, number: usize) -> f32 {
        let (document, _) = self.collection.documents[number];
        let (_, body_length) = self.lengths[number];
        let counts: Vec<Counts> = self.query.terms.iter().map(|term| counts_in(term, number)).collect();
        let mut score = 0.0;
        for &[first, second] in &self.query.pairs {
            let (a, b) = (self.query.terms[first].term, self.query.terms[second].term);
            // A filter can be wrong, so it is asked only about two terms that its field has.
            if counts[first].header.min(counts[second].header) > 0 && document.header.pairs.may_contain(a, b)
            {
                score += self.pair_weight([first, second]) * HEADER.pair;
            }
            if counts[first].body.min(counts[second].body) > 0 && document.body.pairs.may_contain(a, b) {
                score += self.pair_weight([first, second]) * BODY.pair * BODY.saturate(1, body_length);
            }
        }
        score
    }

    fn pair_weight(&self, [first, second]: [usize; 2]) -> f32 {
        self.query.terms[first].rarity.midpoint(self.query.terms[second].rarity)
    }

    /// What a skill would score if it repeated the whole query without end. None reaches it.
    fn highest_score(&self) -> f32 {
        let terms: f32 = self.query.terms.iter().map(QueryTerm::weight).sum();
        let pairs: f32 = self.query.pairs.iter().map(|&pair| self.pair_weight(pair)).sum();
        let in_header = terms * HEADER.weight * (HEADER.k1 + 1.0) + pairs * HEADER.pair;
        let in_body = (terms * BODY.weight + pairs * BODY.pair) * (BODY.k1 + 1.0);
        (in_header + in_body).max(f32::MIN_POSITIVE)
    }
}

fn counts_in(term: &QueryTerm, number: usize) -> Counts {
    let found = term.uses.binary_search_by_key(&number, |&(number, _)| number as usize);
    found.map(|at| term.uses[at].1).unwrap_or_default()
}
