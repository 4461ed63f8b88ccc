//! The index of one source, and how it follows that source's scans.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::batches::Batches;
use super::document::Document;
use super::segment::{MAX_DOCUMENTS, Segment};
use crate::discovery::{Scan, Source};
use crate::disk::{Watchdog, fault};

/// Keeps a source's latest index. It is empty, and costs nothing, until the first search.
#[derive(Default)]
pub struct IndexCache {
    latest: Mutex<Arc<Index>>,
}

impl IndexCache {
    /// The index of `scan`. Only files that the last index lacked are read, and only other searches
    /// of this source wait for that.
    pub fn index(&self, source: &Arc<Source>, scan: &Arc<Scan>, watchdog: &Watchdog) -> Arc<Index> {
        let mut latest = self.latest.lock();
        if !(Arc::ptr_eq(&latest.scan, scan) && latest.has_every_body) {
            let _ = fault::point("index");
            *latest = Arc::new(latest.updated(source, scan, watchdog));
        }
        latest.clone()
    }
}

/// An immutable index of the skills of one scan, whether they are on or off.
#[derive(Default)]
pub struct Index {
    scan: Arc<Scan>,
    pub segments: Vec<Arc<Segment>>,
    /// For each document of each segment in turn, its position in the scan.
    pub positions: Vec<usize>,
    pub totals: Totals,
    has_every_body: bool,
}

/// The sums from which ranking takes its averages.
#[derive(Debug, Clone, Copy, Default)]
pub struct Totals {
    pub documents: usize,
    /// Documents with a header in a script without spaces.
    pub unspaced: usize,
    pub header_terms: usize,
    pub body_terms: usize,
}

impl Totals {
    fn of(document: &Document) -> Self {
        Self {
            documents: 1,
            unspaced: document.is_unspaced.into(),
            header_terms: document.header.length,
            body_terms: document.body.length,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            documents: self.documents + other.documents,
            unspaced: self.unspaced + other.unspaced,
            header_terms: self.header_terms + other.header_terms,
            body_terms: self.body_terms + other.body_terms,
        }
    }
}

impl Index {
    /// Shares each segment that `scan` leaves as it is, and builds the others again.
    fn updated(&self, source: &Arc<Source>, scan: &Arc<Scan>, watchdog: &Watchdog) -> Self {
        // An unchanged file keeps its allocation from scan to scan, so its address identifies it.
        let loadable = scan.skills.iter().enumerate().filter(|(_, file)| file.header.is_some());
        let positions: HashMap<_, _> = loadable.map(|(at, file)| (Arc::as_ptr(file).addr(), at)).collect();
        let position = |document: &Document| positions.get(&Arc::as_ptr(&document.file).addr()).copied();

        let mut is_indexed = vec![false; scan.skills.len()];
        let mut segments = Vec::new();
        let mut batches = Batches::default();
        for segment in &self.segments {
            let kept: Vec<_> =
                segment.documents.iter().map(|it| position(it).filter(|_| it.has_body)).collect();
            kept.iter().flatten().for_each(|&at| is_indexed[at] = true);
            let count = kept.iter().flatten().count();
            // Small segments are merged, so that their number stays in proportion to the skills.
            if count == kept.len() && count > MAX_DOCUMENTS / 2 {
                segments.push(segment.clone());
            } else if count > 0 {
                batches.add_kept(segment, kept.iter().map(Option::is_some).collect());
            }
        }
        for (file, is_indexed) in scan.skills.iter().zip(is_indexed) {
            if !is_indexed && file.header.is_some() {
                batches.add_file(file);
            }
        }
        segments.extend(batches.build(source, watchdog).map(Arc::new));

        let documents = || segments.iter().flat_map(|segment| &segment.documents);
        Self {
            scan: scan.clone(),
            positions: documents().filter_map(position).collect(),
            totals: documents().map(Totals::of).fold(Totals::default(), Totals::plus),
            has_every_body: documents().all(|document| document.has_body),
            segments,
        }
    }
}
