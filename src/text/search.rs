//! Ranked lexical search (BM25) over skills' names and descriptions.

use std::collections::HashSet;

use bm25::{Embedder, EmbedderBuilder, Scorer, TokenEmbedder, Tokenizer};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::terms::Analyzer;
use crate::model::name;

/// How many mentions in a description one in the name is worth.
const NAME_WEIGHT: usize = 4;
/// Scoring costs terms times matches, so a pasted page is searched by its first distinct terms.
const MAX_QUERY_TERMS: usize = 128;
/// Documents that one thread analyses with one cache of stems.
const BATCH: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Document<'a> {
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    pub description: &'a str,
    pub when_to_use: Option<&'a str>,
}

pub struct Index {
    embedder: Embedder<TermHash, SpaceSeparated>,
    scorer: Scorer<usize, u64>,
    /// `name` or `namespace:name` of each document, in the form in which names compare.
    keys: Vec<String>,
}

impl Index {
    pub fn new(documents: &[Document<'_>]) -> Self {
        let analyse = |batch: &[Document<'_>]| {
            let mut analyzer = Analyzer::new();
            batch.iter().map(|document| document.terms(&mut analyzer)).collect::<Vec<_>>()
        };
        let terms: Vec<String> = documents.par_chunks(BATCH).flat_map_iter(analyse).collect();
        let term_count: usize = terms.iter().map(|terms| terms.matches(' ').count()).sum();
        let embedder = EmbedderBuilder::with_avgdl(term_count as f32 / documents.len().max(1) as f32).build();
        let embeddings: Vec<_> = terms.into_par_iter().map(|terms| embedder.embed(&terms)).collect();
        let mut scorer = Scorer::new();
        for (index, embedding) in embeddings.into_iter().enumerate() {
            scorer.upsert(&index, embedding);
        }
        Index { embedder, scorer, keys: documents.iter().map(Document::key).collect() }
    }

    /// Indices of the documents that match: those that `query` names, then by score, then by index.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let terms = Analyzer::new().query(query);
        let mut seen = HashSet::new();
        let distinct: Vec<_> =
            terms.split(' ').filter(|term| seen.insert(*term)).take(MAX_QUERY_TERMS).collect();
        let mut scored = self.scorer.matches(&self.embedder.embed(&distinct.join(" ")));
        scored.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));

        let wanted = name::key(query.trim().trim_start_matches('/'));
        let is_named = |&index: &usize| {
            let key = &self.keys[index];
            *key == wanted || key.split_once(':').is_some_and(|(_, name)| name == wanted)
        };
        let others = scored.into_iter().map(|document| document.id).filter(|index| !is_named(index));
        (0..self.keys.len()).filter(is_named).chain(others).collect()
    }
}

impl Document<'_> {
    fn terms(&self, analyzer: &mut Analyzer) -> String {
        let mut terms = analyzer.document(self.name).repeat(NAME_WEIGHT);
        let others = [self.namespace, Some(self.description), self.when_to_use];
        terms.extend(others.into_iter().flatten().map(|text| analyzer.document(text)));
        terms
    }

    fn key(&self) -> String {
        match self.namespace {
            Some(namespace) => format!("{}:{}", name::key(namespace), name::key(self.name)),
            None => name::key(self.name).into_owned(),
        }
    }
}

/// Hands the library terms that are already analysed, so that no text is stemmed twice.
#[derive(Default)]
struct SpaceSeparated;

impl Tokenizer for SpaceSeparated {
    fn tokenize(&self, terms: &str) -> Vec<String> {
        terms.split_ascii_whitespace().map(str::to_owned).collect()
    }
}

/// The library's default of 32 bits would collide in a large catalog, giving false matches.
struct TermHash;

impl TokenEmbedder for TermHash {
    type EmbeddingSpace = u64;

    fn embed(term: &str) -> u64 {
        xxh3_64(term.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, text_of};

    fn document<'a>(name: &'a str, description: &'a str) -> Document<'a> {
        Document { namespace: None, name, description, when_to_use: None }
    }

    #[test]
    fn queries_find_real_matches_best_first() {
        let index = Index::new(&[
            document("pdf-forms", "Fill PDF forms in a PDF"),
            document("PDF", "Read and split documents of many kinds"),
            document("notes", "Review the résumé"),
            document("code_review", "Check a change"),
            Document {
                namespace: Some("api"),
                when_to_use: Some("Before releasing"),
                ..document("deploy", "")
            },
            document("sheets", "处理Excel表格，生成图表"),
            document("do", "문서를 번역"),
        ]);
        let cases: &[(&str, &[usize])] = &[
            ("pdf", &[1, 0]),
            (" /API:deploy ", &[4]),
            ("reviewing", &[3, 2]),
            ("how do I release", &[4]),
            ("resume", &[2]),
            ("帮我处理表格", &[5]),
            ("ｅｘｃｅｌ", &[5]),
            ("图", &[5]),
            ("문서", &[6]),
            ("do", &[6]),
            ("表演", &[]),
            ("the zebra", &[]),
            ("", &[]),
        ];
        for (query, expected) in cases {
            assert_eq!(index.search(query), *expected, "{query:?}");
        }
    }

    #[test]
    fn ties_keep_their_order_across_batches() {
        let documents = vec![document("same", "equal words"); BATCH + 2];
        assert_eq!(Index::new(&documents).search("equal"), Vec::from_iter(0..documents.len()));
        assert_eq!(Index::new(&[]).search("equal"), [0; 0]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn exactly_the_documents_with_the_word_match(
            descriptions in prop::collection::vec(text_of(&["fox ", "dog-", "the ", "好", "owl.", "😀"]), 0..8),
        ) {
            let documents: Vec<_> = descriptions.iter().map(|description| document("x", description)).collect();
            let mut found = Index::new(&documents).search("Foxes");
            found.sort_unstable();
            let expected: Vec<_> = (0..documents.len()).filter(|&at| descriptions[at].contains("fox")).collect();
            prop_assert_eq!(found, expected);
        }
    }
}
