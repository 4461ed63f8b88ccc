//! Runs work on folders that may never answer, such as those on a hung network mount.
//!
//! A blocked system call cannot be interrupted. So the work runs on another thread, which the caller
//! leaves behind if it makes no progress. The folder then gets no more work until that thread returns.

mod spare_threads;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{mem, thread};

use parking_lot::{Condvar, Mutex};

use self::spare_threads::SpareThreads;

const TICK: Duration = Duration::from_millis(100);
/// Time is counted in ticks, so that a process that was suspended blames no folder.
const MAX_IDLE_TICKS: u32 = 30;

/// The words for a folder whose job was left behind.
pub fn unresponsive(folder: &Path) -> String {
    let seconds = (TICK * MAX_IDLE_TICKS).as_secs();
    format!("{} has not answered for {seconds} s, and is left out until it does", folder.display())
}

/// A counter by which a long job shows that it is still making progress.
#[derive(Clone, Default)]
pub struct Heartbeat(Arc<AtomicU64>);

impl Heartbeat {
    pub fn beat(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// How many calls of [`computing`] are under way.
static COMPUTING: AtomicU64 = AtomicU64::new(0);

/// Runs `work`, which touches no file. No folder is blamed for the time that it takes on a busy machine.
pub fn computing<T>(work: impl FnOnce() -> T) -> T {
    COMPUTING.fetch_add(1, Ordering::Relaxed);
    let result = catch_unwind(AssertUnwindSafe(work));
    COMPUTING.fetch_sub(1, Ordering::Relaxed);
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Work that reads one folder.
pub struct Job<T> {
    folder: PathBuf,
    heartbeat: Heartbeat,
    stage: Stage<T>,
}

enum Stage<T> {
    Waiting(Box<dyn FnOnce() -> T + Send>),
    Running { beats_seen: u64, idle_ticks: u32 },
    Finished(thread::Result<T>),
    Abandoned,
}

impl<T> Job<T> {
    pub fn new(folder: &Path, work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self {
            folder: folder.to_owned(),
            heartbeat: Heartbeat::default(),
            stage: Stage::Waiting(Box::new(work)),
        }
    }

    /// The job may take any length of time, as long as `heartbeat` beats.
    pub fn with_heartbeat(self, heartbeat: Heartbeat) -> Self {
        Self { heartbeat, ..self }
    }

    fn is_waiting(&self) -> bool {
        matches!(self.stage, Stage::Waiting(_))
    }

    fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Finished(_) | Stage::Abandoned)
    }
}

/// Remembers the folders that have a job left behind. Clones share that memory.
#[derive(Clone, Default)]
pub struct Watchdog {
    stuck: Arc<Mutex<Vec<PathBuf>>>,
    threads: Arc<SpareThreads>,
}

/// The jobs of one call, shared between the caller and its threads.
struct Batch<T> {
    jobs: Mutex<Vec<Job<T>>>,
    finished: Condvar,
}

impl Watchdog {
    /// The result of `work`, or `None` if `folder` does not answer.
    pub fn run<T: Send + 'static>(
        &self,
        folder: &Path,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        self.run_all(vec![Job::new(folder, work)], 1).pop().flatten()
    }

    /// Runs the jobs on `threads` threads, or on more if some block. A panic passes to the caller.
    pub fn run_all<T: Send + 'static>(&self, mut jobs: Vec<Job<T>>, threads: usize) -> Vec<Option<T>> {
        let stuck = self.stuck.lock().clone();
        jobs.iter_mut()
            .filter(|job| stuck.contains(&job.folder))
            .for_each(|job| job.stage = Stage::Abandoned);

        let batch = Arc::new(Batch { jobs: Mutex::new(jobs), finished: Condvar::new() });
        let mut new_threads = threads;
        loop {
            let waiting = batch.jobs.lock().iter().filter(|job| job.is_waiting()).count();
            for _ in 0..new_threads.min(waiting) {
                let (watchdog, batch) = (self.clone(), batch.clone());
                self.threads.spawn(move || watchdog.work_through(&batch));
            }
            let mut jobs = batch.jobs.lock();
            batch.finished.wait_while_for(&mut jobs, |jobs| !jobs.iter().all(Job::is_over), TICK);
            if jobs.iter().all(Job::is_over) {
                return jobs.iter_mut().map(take_result).collect();
            }
            new_threads = jobs.iter_mut().map(|job| usize::from(self.note_if_idle(job))).sum();
        }
    }

    /// Returns whether `job` made no progress in the last tick, and abandons it after too many.
    fn note_if_idle<T>(&self, job: &mut Job<T>) -> bool {
        let Stage::Running { beats_seen, idle_ticks } = &mut job.stage else { return false };
        let beats = job.heartbeat.0.load(Ordering::Relaxed);
        let is_idle = mem::replace(beats_seen, beats) == beats;
        let is_blocked = COMPUTING.load(Ordering::Relaxed) == 0;
        *idle_ticks = if is_idle { *idle_ticks + u32::from(is_blocked) } else { 0 };
        if *idle_ticks == MAX_IDLE_TICKS {
            job.stage = Stage::Abandoned;
            self.stuck.lock().push(job.folder.clone());
        }
        is_idle
    }

    fn work_through<T>(&self, batch: &Batch<T>) {
        let mut jobs = batch.jobs.lock();
        for position in 0..jobs.len() {
            if !jobs[position].is_waiting() {
                continue;
            }
            let running = Stage::Running { beats_seen: 0, idle_ticks: 0 };
            let Stage::Waiting(work) = mem::replace(&mut jobs[position].stage, running) else { continue };
            let result =
                parking_lot::MutexGuard::unlocked(&mut jobs, || catch_unwind(AssertUnwindSafe(work)));
            let job = &mut jobs[position];
            if job.is_over() {
                self.stuck.lock().retain(|folder| *folder != job.folder);
            } else {
                job.stage = Stage::Finished(result);
            }
        }
        drop(jobs);
        batch.finished.notify_one();
    }
}

fn take_result<T>(job: &mut Job<T>) -> Option<T> {
    match mem::replace(&mut job.stage, Stage::Abandoned) {
        Stage::Finished(result) => Some(result.unwrap_or_else(|panic| resume_unwind(panic))),
        _ => None,
    }
}
