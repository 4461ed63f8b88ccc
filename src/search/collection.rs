//! The indexes of several sources, read as one.

use super::document::{Counts, Document};
use super::index::{Index, Totals};
use super::segment::Segment;
use super::terms::{Analyzer, Term};

/// One source, as a session knows it.
#[derive(Clone, Copy)]
pub struct IndexedSource<'a> {
    pub index: &'a Index,
    /// Sessions may give one source different namespaces, so the index does not hold it.
    pub namespace: Option<&'a str>,
}

/// Where a skill is: which of the searched sources has it, and at which position of that source's scan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub source: usize,
    pub position: usize,
}

/// Numbers the documents of all sources from zero, so that a query can keep a score for each.
pub struct Collection<'a> {
    pub sources: &'a [IndexedSource<'a>],
    pub totals: Totals,
    /// By number.
    pub documents: Vec<(&'a Document, Location)>,
    /// Each with the number of its first document.
    segments: Vec<(usize, &'a Segment)>,
    /// The terms of each source's namespace.
    namespaces: Vec<Vec<Term>>,
}

impl<'a> Collection<'a> {
    pub fn new(sources: &'a [IndexedSource<'a>]) -> Self {
        let totals = sources.iter().map(|source| source.index.totals).fold(Totals::default(), Totals::plus);
        let (mut documents, mut segments) = (Vec::with_capacity(totals.documents), Vec::new());
        for (source, IndexedSource { index, .. }) in sources.iter().enumerate() {
            let mut locations = index.positions.iter().map(|&position| Location { source, position });
            for segment in &index.segments {
                segments.push((documents.len(), &**segment));
                documents.extend(segment.documents.iter().zip(&mut locations));
            }
        }
        let mut analyzer = Analyzer::new();
        let namespaces = sources.iter().map(|it| analyzer.terms(it.namespace.unwrap_or_default())).collect();
        Self { sources, totals, documents, segments, namespaces }
    }

    /// The number of each document that has `term`, in order. A word of a namespace
    /// counts as a word in the header of each of its skills.
    pub fn uses(&self, term: Term) -> Vec<(u32, Counts)> {
        let mut uses = Vec::new();
        for &(first, segment) in &self.segments {
            let postings = segment.postings(term).iter().map(|it| (usize::from(it.document), it.counts));
            if self.namespaces[self.documents[first].1.source].contains(&term) {
                let mut all = vec![Counts { header: 1, body: 0 }; segment.documents.len()];
                for (at, counts) in postings {
                    all[at] = Counts { header: counts.header.saturating_add(1), ..counts };
                }
                uses.extend((first as u32..).zip(all));
            } else {
                uses.extend(postings.map(|(at, counts)| ((first + at) as u32, counts)));
            }
        }
        uses
    }
}
