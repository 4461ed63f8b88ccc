//! One skill as the index holds it.

use std::sync::Arc;

use super::pairs::PairFilter;
use super::terms::{self, Analyzer, Term};
use crate::discovery::{SkillFile, Source};

/// How many mentions in a description one in the name is worth.
const NAME_WEIGHT: usize = 2;

/// The words with which a description starts to say what its skill is not for.
const EXCLUSIONS: [&str; 7] =
    ["do not use", "don't use", "never use", "not for ", "do not trigger", "don't trigger", "skip for "];

/// How often a term occurs in each field of a skill. The header is the name, the description and
/// `when_to_use`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub header: u8,
    pub body: u8,
}

/// What ranking needs to know of a skill, apart from its terms.
#[derive(Debug, Clone)]
pub struct Document {
    pub file: Arc<SkillFile>,
    /// False if the body could not be read, so that the next update tries again.
    pub has_body: bool,
    /// Whether the header has text in a script without spaces.
    pub is_unspaced: bool,
    pub header: Field,
    pub body: Field,
}

/// The header or the body of a [`Document`].
#[derive(Debug, Clone)]
pub struct Field {
    /// In terms.
    pub length: usize,
    pub pairs: PairFilter,
}

impl Field {
    fn new(terms: &[Term]) -> Self {
        Self { length: terms.len(), pairs: PairFilter::new(terms) }
    }
}

impl Document {
    /// The document, and each of its terms once.
    pub fn analyze(
        file: &Arc<SkillFile>,
        body: Option<&str>,
        analyzer: &mut Analyzer,
    ) -> (Self, Vec<(Term, Counts)>) {
        let summary = summary(file);
        let (purpose, exclusions) = split_off_exclusions(&summary);
        let name = file.header.as_ref().map_or("", |header| &header.name);
        let header_terms = [analyzer.terms(name).repeat(NAME_WEIGHT), analyzer.terms(&purpose)].concat();
        // What a skill is not for is still near its subject, so it counts as little as the body does.
        let body_terms = [analyzer.terms(&exclusions), analyzer.terms(body.unwrap_or_default())].concat();
        // These let a query of one character find a skill.
        let characters = terms::single_characters(&[name, &purpose].concat());

        let mut counts = foldhash::HashMap::<Term, Counts>::default();
        counts.reserve(header_terms.len() + body_terms.len() / 2);
        for &term in header_terms.iter().chain(&characters) {
            let count = &mut counts.entry(term).or_default().header;
            *count = count.saturating_add(1);
        }
        for &term in &body_terms {
            let count = &mut counts.entry(term).or_default().body;
            *count = count.saturating_add(1);
        }
        let document = Self {
            file: file.clone(),
            has_body: body.is_some(),
            is_unspaced: !characters.is_empty(),
            header: Field::new(&header_terms),
            body: Field::new(&body_terms),
        };
        (document, counts.into_iter().collect())
    }
}

/// The body of `file`. This is `None` if the file no longer holds what was scanned, for it may have
/// gained a restriction as well as new text.
pub fn read_body(file: &SkillFile, source: &Source) -> Option<String> {
    let opened = file.reopen(source).filter(|opened| opened.file.digest == file.digest)?;
    Some(opened.text().get(opened.body_start..)?.to_owned())
}

/// The description and `when_to_use`.
pub fn summary(file: &SkillFile) -> String {
    let Some(header) = &file.header else { return String::new() };
    [&*header.description, header.when_to_use.as_deref().unwrap_or_default()].join(". ")
}

/// Parts a description into what its skill is for, and what it is not for.
fn split_off_exclusions(description: &str) -> (String, String) {
    let (mut purpose, mut exclusions) = (String::new(), String::new());
    for sentence in description.to_ascii_lowercase().split_inclusive(". ") {
        let start = EXCLUSIONS.iter().filter_map(|words| sentence.find(words)).min();
        let (wanted, excluded) = sentence.split_at(start.unwrap_or(sentence.len()));
        purpose.push_str(wanted);
        exclusions.push_str(excluded);
    }
    (purpose, exclusions)
}
