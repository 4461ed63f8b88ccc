//! The owner of all scans in a process. Each source has one scan, whichever sessions use it, and at
//! most one thread updates it at a time.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::cached_scan::CachedScan;
use super::source::Source;
use crate::disk::{self, Heartbeat, Job, Watchdog};

/// A rescan may wait for a save to finish, so more of them run at once than there are cores.
const RESCAN_THREADS: usize = 16;

/// The latest scan of one source. It is dropped with the last session that holds it.
pub struct SharedScan {
    pub source: Arc<Source>,
    /// This is held for the length of a scan. Readers never take it.
    scanning: Mutex<()>,
    /// This is `None` until the first scan has finished.
    latest: Mutex<Option<Arc<CachedScan>>>,
    heartbeat: Heartbeat,
}

impl SharedScan {
    pub fn latest(&self) -> Arc<CachedScan> {
        self.latest.lock().clone().unwrap_or_default()
    }

    fn is_scanned(&self) -> bool {
        self.latest.lock().is_some()
    }

    fn scan_once(&self) {
        let _scanning = self.scanning.lock();
        if !self.is_scanned() {
            self.store(CachedScan::default().rescan(&self.source, None, &self.heartbeat));
        }
    }

    fn update(&self, touched: Option<&[PathBuf]>) {
        let _scanning = self.scanning.lock();
        let before = self.latest();
        let read = || {
            let reread = touched.and_then(|touched| before.reread_skills(&self.source, touched));
            reread.unwrap_or_else(|| before.rescan(&self.source, touched, &self.heartbeat))
        };
        // Waiting for a save to finish makes it one change, and never a removal and an addition.
        self.store(disk::retry_while_saving(read, |now| now.lost_a_skill_of(&before)));
    }

    fn store(&self, scan: CachedScan) {
        // The old scan is dropped after the lock is released.
        let _old = self.latest.lock().replace(Arc::new(scan));
    }
}

/// A request to bring one source's scan up to date.
pub struct Rescan {
    pub source: Arc<Source>,
    /// The real paths that changed, or `None` when anything may have.
    pub touched: Option<Vec<PathBuf>>,
}

impl Rescan {
    pub fn whole(source: &Arc<Source>) -> Self {
        Self { source: source.clone(), touched: None }
    }
}

/// Every scan that is in use, by its source.
pub struct Scans {
    by_source: Mutex<HashMap<Arc<Source>, Weak<SharedScan>>>,
    watchdog: Watchdog,
}

impl Scans {
    pub fn new(watchdog: Watchdog) -> Self {
        Self { by_source: Mutex::default(), watchdog }
    }

    /// The scan of each source. This waits only for sources that have never been scanned.
    pub fn of<'a>(&self, sources: impl Iterator<Item = &'a Arc<Source>>) -> Vec<Arc<SharedScan>> {
        let scans: Vec<_> = sources.map(|source| self.find_or_add(source)).collect();
        let unscanned: Vec<_> =
            scans.iter().filter(|scan| !scan.is_scanned()).map(|it| (it.clone(), ())).collect();
        if !unscanned.is_empty() {
            self.by_source.lock().retain(|_, scan| scan.strong_count() > 0);
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            self.run(unscanned, cores, |scan, ()| scan.scan_once());
        }
        scans
    }

    /// Updates the scans that are still in use.
    pub fn rescan(&self, rescans: Vec<Rescan>) {
        let in_use = rescans.into_iter().filter_map(|it| Some((self.find(&it.source)?, it.touched)));
        self.run(in_use.collect(), RESCAN_THREADS, |scan, touched| scan.update(touched.as_deref()));
    }

    pub fn find(&self, source: &Source) -> Option<Arc<SharedScan>> {
        self.by_source.lock().get(source)?.upgrade()
    }

    fn find_or_add(&self, source: &Arc<Source>) -> Arc<SharedScan> {
        let mut by_source = self.by_source.lock();
        let known = by_source.entry(source.clone()).or_default();
        known.upgrade().unwrap_or_else(|| {
            let scan = Arc::new(SharedScan {
                source: source.clone(),
                scanning: Mutex::default(),
                latest: Mutex::default(),
                heartbeat: Heartbeat::default(),
            });
            *known = Arc::downgrade(&scan);
            scan
        })
    }

    /// Does `work` on each scan. A source that stops answering gets a scan that holds only that problem.
    fn run<T: Send + 'static>(
        &self,
        tasks: Vec<(Arc<SharedScan>, T)>,
        threads: usize,
        work: fn(&SharedScan, T),
    ) {
        let scans: Vec<_> = tasks.iter().map(|(scan, _)| scan.clone()).collect();
        let jobs = tasks.into_iter().map(|(scan, input)| {
            let (folder, heartbeat) = (scan.source.boundary.clone(), scan.heartbeat.clone());
            Job::new(&folder, move || work(&scan, input)).with_heartbeat(heartbeat)
        });
        for (scan, outcome) in scans.iter().zip(self.watchdog.run_all(jobs.collect(), threads)) {
            if outcome.is_none() && !scan.latest().is_unresponsive {
                scan.store(CachedScan::unresponsive(&scan.source));
            }
        }
    }
}
