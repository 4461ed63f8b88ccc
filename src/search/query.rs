//! A query's terms, each with the weight that the searched skills give it.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::collection::Collection;
use super::document::Counts;
use super::index::Totals;
use super::terms::{self, Analyzer, Term};

/// Only this much of a pasted text is searched for, which bounds the cost of a query.
const MAX_QUERY_BYTES: usize = 16 * 1024;

/// Words that fill people's requests, whatever they ask for. Skills use them too seldom for their
/// rarity to show that they say little.
const FILLER_WORDS: &str = "able actually already always anyone anything around back best better come \
    currently each else even every everything few get give going good got help keep know let like look lot \
    make many maybe much need new off one out over really right same see several since something still \
    sure take tell thanks thing think three through try two up use want way well without yet";
static FILLERS: LazyLock<Vec<Term>> = LazyLock::new(|| Analyzer::new().terms(FILLER_WORDS));

/// What a filler word or a number is worth, beside another word that is as rare.
const FILLER_WEIGHT: f32 = 0.3;
/// The share of a term's weight that comes from its rarity in headers alone.
const HEADER_RARITY_SHARE: f32 = 0.3;
/// BM25's k3: a term that a query repeats for ever is worth this many more mentions.
const REPEAT_LIMIT: f32 = 3.0;
/// A catalog counts as having this many more skills in unspaced scripts, or its only one could not stand out.
const EXTRA_UNSPACED_SKILLS: usize = 20;

pub struct Query {
    /// Distinct, in the order of their first use.
    pub terms: Vec<QueryTerm>,
    /// The distinct pairs of neighbours, as indices into `terms`.
    pub pairs: Vec<[usize; 2]>,
}

pub struct QueryTerm {
    pub term: Term,
    /// As the query first spelt it, in lower case.
    pub word: String,
    /// How much one mention in the query is worth.
    pub rarity: f32,
    /// The number of each document that has it, in order.
    pub uses: Vec<(u32, Counts)>,
    mentions: f32,
}

impl QueryTerm {
    pub fn weight(&self) -> f32 {
        self.rarity * self.mentions * (REPEAT_LIMIT + 1.0) / (self.mentions + REPEAT_LIMIT)
    }
}

impl Query {
    pub fn new(text: &str, collection: &Collection<'_>) -> Self {
        let (mut terms, mut sequence, mut seen) = (Vec::new(), Vec::new(), HashMap::new());
        Analyzer::new().each_term(&text[..text.floor_char_boundary(MAX_QUERY_BYTES)], |term, word| {
            let at = *seen.entry(term).or_insert_with(|| {
                let uses = collection.uses(term);
                let rarity = rarity(term, word, &uses, collection.totals);
                terms.push(QueryTerm { term, word: word.to_owned(), rarity, uses, mentions: 0.0 });
                terms.len() - 1
            });
            terms[at].mentions += 1.0;
            sequence.push(at);
        });
        let mut pairs: Vec<[usize; 2]> = sequence.array_windows().copied().collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self { terms, pairs }
    }
}

/// The inverse document frequency of `term`, lowered for words that say little.
fn rarity(term: Term, word: &str, uses: &[(u32, Counts)], totals: Totals) -> f32 {
    let (in_any_field, in_header) = (uses.len(), uses.iter().filter(|(_, counts)| counts.header > 0).count());
    // Among English skills every Chinese word is rare, so it is compared with Chinese skills alone.
    let population = if word.starts_with(terms::is_unspaced) {
        (totals.unspaced + EXTRA_UNSPACED_SKILLS).min(totals.documents)
    } else {
        totals.documents
    };
    // `f32::ln` differs between systems, and would make every start load the system's maths library.
    let idf = |count: usize| libm::logf((population.max(in_any_field) as f32 + 1.0) / (count as f32 + 0.5));
    let rarity = (1.0 - HEADER_RARITY_SHARE) * idf(in_any_field) + HEADER_RARITY_SHARE * idf(in_header);
    let is_filler = FILLERS.contains(&term) || word.bytes().all(|byte| byte.is_ascii_digit());
    if is_filler { rarity * FILLER_WEIGHT } else { rarity }
}
