//! An immutable inverted index of a few hundred skills.

use super::document::{Counts, Document};
use super::terms::Term;

/// A posting numbers its document in one byte. A change costs as much as building one segment.
pub const MAX_DOCUMENTS: usize = 256;
/// Most skills have fewer distinct terms than this.
const TERMS_PER_DOCUMENT: usize = 512;

/// One document's use of one term.
#[derive(Debug, Clone, Copy)]
pub struct Posting {
    /// An index into [`Segment::documents`].
    pub document: u8,
    pub counts: Counts,
}

pub struct Segment {
    pub documents: Vec<Document>,
    /// Sorted.
    terms: Box<[Term]>,
    /// The postings of `terms[n]` run from `bounds[n]` to `bounds[n + 1]`.
    bounds: Box<[u32]>,
    postings: Box<[Posting]>,
}

impl Segment {
    /// Takes at most [`MAX_DOCUMENTS`], each with its distinct terms.
    pub fn new(analyzed: impl Iterator<Item = (Document, Vec<(Term, Counts)>)>) -> Self {
        // The vectors get their room at once, since growing them would leave holes among the segments.
        let mut documents = Vec::new();
        let mut uses = Vec::with_capacity(MAX_DOCUMENTS * TERMS_PER_DOCUMENT);
        for (number, (document, terms)) in (0..=u8::MAX).zip(analyzed) {
            documents.push(document);
            uses.extend(terms.into_iter().map(|(term, counts)| (term, Posting { document: number, counts })));
        }
        uses.sort_unstable_by_key(|(term, posting)| (*term, posting.document));

        let runs = uses.chunk_by(|a, b| a.0 == b.0);
        let count = runs.clone().count();
        let (mut terms, mut bounds) = (Vec::with_capacity(count), Vec::with_capacity(count + 1));
        let mut end = 0;
        bounds.push(end);
        for run in runs {
            end += run.len() as u32;
            terms.push(run[0].0);
            bounds.push(end);
        }
        let postings = uses.iter().map(|(_, posting)| *posting).collect();
        Self { documents, terms: terms.into(), bounds: bounds.into(), postings }
    }

    /// Gives back what [`Self::new`] took, so that a segment is rebuilt without reading its files.
    pub fn unpack(&self) -> impl Iterator<Item = (Document, Vec<(Term, Counts)>)> {
        let mut terms_by_document = vec![Vec::new(); self.documents.len()];
        for (at, &term) in self.terms.iter().enumerate() {
            for posting in self.postings_at(at) {
                terms_by_document[usize::from(posting.document)].push((term, posting.counts));
            }
        }
        self.documents.iter().cloned().zip(terms_by_document)
    }

    /// One posting for each document that has `term`, in order.
    pub fn postings(&self, term: Term) -> &[Posting] {
        self.terms.binary_search(&term).map_or(&[], |at| self.postings_at(at))
    }

    fn postings_at(&self, at: usize) -> &[Posting] {
        &self.postings[self.bounds[at] as usize..self.bounds[at + 1] as usize]
    }
}
