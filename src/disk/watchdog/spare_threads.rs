//! Threads that wait a while for more work, since starting one takes longer than most jobs do.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// A thread ends when it has had no work for this long.
const IDLE_LIMIT: Duration = Duration::from_secs(10);

type Work = Box<dyn FnOnce() + Send>;

/// A pool with no limit on its size, so that work never waits behind a thread that is blocked.
#[derive(Default)]
pub struct SpareThreads {
    queue: Mutex<Queue>,
    filled: Condvar,
}

/// The queue never holds more work than there are idle threads.
#[derive(Default)]
struct Queue {
    work: Vec<Work>,
    idle_threads: usize,
}

impl SpareThreads {
    /// Starts `work` at once, on an idle thread or else on a new one.
    pub fn spawn(self: &Arc<Self>, work: impl FnOnce() + Send + 'static) {
        let mut queue = self.queue.lock();
        if queue.work.len() < queue.idle_threads {
            queue.work.push(Box::new(work));
            self.filled.notify_one();
            return;
        }
        drop(queue);
        let pool = self.clone();
        thread::spawn(move || {
            work();
            while let Some(work) = pool.wait_for_work() {
                work();
            }
        });
    }

    fn wait_for_work(&self) -> Option<Work> {
        let mut queue = self.queue.lock();
        queue.idle_threads += 1;
        self.filled.wait_while_for(&mut queue, |queue| queue.work.is_empty(), IDLE_LIMIT);
        queue.idle_threads -= 1;
        queue.work.pop()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn work_never_waits_behind_blocked_threads() {
        let pool = Arc::new(SpareThreads::default());
        for jobs in [1, 4, 2, 8] {
            let all_running = Arc::new(Barrier::new(jobs + 1));
            for barrier in vec![all_running.clone(); jobs] {
                pool.spawn(move || _ = barrier.wait());
            }
            all_running.wait();
        }
    }
}
