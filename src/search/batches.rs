//! Makes new segments from what old ones still hold, and from the files that they lack.

use std::sync::Arc;

use super::document::{Document, read_body};
use super::segment::{MAX_DOCUMENTS, Segment};
use super::terms::Analyzer;
use crate::discovery::{SkillFile, Source};
use crate::disk::{Heartbeat, Job, Watchdog, fault};

/// Each thread holds a segment's unsorted terms, so more of them would raise the peak of memory.
const THREADS: usize = 2;

/// The contents of the segments to build. One batch is filled after another.
#[derive(Default)]
pub struct Batches(Vec<Batch>);

/// What one new segment is made from.
#[derive(Clone, Default)]
struct Batch {
    /// Old segments, each with whether to keep each of its documents.
    old: Vec<(Arc<Segment>, Vec<bool>)>,
    files: Vec<Arc<SkillFile>>,
    size: usize,
}

impl Batches {
    pub fn add_kept(&mut self, segment: &Arc<Segment>, is_kept: Vec<bool>) {
        let count = is_kept.iter().filter(|&&is_kept| is_kept).count();
        self.with_room_for(count).old.push((segment.clone(), is_kept));
    }

    pub fn add_file(&mut self, file: &Arc<SkillFile>) {
        self.with_room_for(1).files.push(file.clone());
    }

    /// Reads the files of `source`. If it stops answering, their skills are indexed without bodies.
    pub fn build(self, source: &Arc<Source>, watchdog: &Watchdog) -> impl Iterator<Item = Segment> {
        let built = watchdog.run_all(self.0.iter().map(|batch| batch.job(source)).collect(), THREADS);
        built.into_iter().zip(self.0).map(|(segment, batch)| segment.unwrap_or_else(|| batch.build(|_| None)))
    }

    /// The batch to which `count` more documents must be added.
    fn with_room_for(&mut self, count: usize) -> &mut Batch {
        let mut batch = self.0.pop_if(|last| last.size + count <= MAX_DOCUMENTS).unwrap_or_default();
        batch.size += count;
        self.0.push_mut(batch)
    }
}

impl Batch {
    fn job(&self, source: &Arc<Source>) -> Job<Segment> {
        let heartbeat = Heartbeat::default();
        let (batch, own_source, own_heartbeat) = (self.clone(), source.clone(), heartbeat.clone());
        let work = move || {
            batch.build(|file| {
                own_heartbeat.beat();
                let _ = fault::point("index_file");
                read_body(file, &own_source)
            })
        };
        Job::new(&source.boundary, work).with_heartbeat(heartbeat)
    }

    fn build(&self, read: impl Fn(&SkillFile) -> Option<String>) -> Segment {
        let mut analyzer = Analyzer::new();
        let old = self.old.iter().flat_map(|(segment, is_kept)| segment.unpack().zip(is_kept));
        let kept = old.filter_map(|(document, is_kept)| is_kept.then_some(document));
        let new = self.files.iter().map(|file| Document::analyze(file, read(file).as_deref(), &mut analyzer));
        Segment::new(kept.chain(new))
    }
}
