//! Tells a lone edit, which is acted on at once, from a burst, whose changes are gathered.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::inbox::PendingEvents;

/// Changes in more folders than this, within [`WINDOW`], are a burst.
const CALM_FOLDERS: usize = 4;
const WINDOW: Duration = Duration::from_millis(150);
/// A burst is over after a lull that grows with its size, between these bounds.
const SHORTEST_LULL: Duration = Duration::from_millis(10);
const LONGEST_LULL: Duration = Duration::from_millis(100);
/// This is the longest that a burst holds back a generation.
const PATIENCE: Duration = Duration::from_secs(1);
/// This many paths of a batch are enough to tell a burst.
const SAMPLE: usize = 100;

/// Holds back the events of a burst, such as a `git checkout`, so that they make one generation.
#[derive(Default)]
pub struct Debouncer {
    /// When each folder last changed.
    recent: HashMap<PathBuf, Instant>,
}

impl Debouncer {
    /// In a burst, adds to `events` until it lets up. `more` waits for events until a deadline.
    pub fn gather(&mut self, events: &mut PendingEvents, mut more: impl FnMut(Instant) -> PendingEvents) {
        let started = Instant::now();
        self.recent.retain(|_, changed| started - *changed <= WINDOW);
        self.remember(events);
        if events.touched.is_empty() || self.recent.len() <= CALM_FOLDERS {
            return;
        }
        while started.elapsed() < PATIENCE {
            let size = self.recent.len().max(events.touched.len());
            let lull = (SHORTEST_LULL + Duration::from_millis(size as u64)).min(LONGEST_LULL);
            let next = more(Instant::now() + lull);
            if next.is_empty() {
                break;
            }
            events.absorb(next);
        }
        self.remember(events);
    }

    fn remember(&mut self, events: &PendingEvents) {
        let now = Instant::now();
        self.recent.extend(events.touched.iter().take(SAMPLE).map(|path| (folder(path).to_owned(), now)));
    }
}

/// Guesses a path's folder by its name alone, because the path may be gone.
fn folder(path: &Path) -> &Path {
    path.parent().filter(|_| path.extension().is_some()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(paths: impl IntoIterator<Item = String>) -> PendingEvents {
        PendingEvents { touched: paths.into_iter().map(PathBuf::from).collect(), ..PendingEvents::default() }
    }

    #[test]
    fn a_lone_edit_does_not_wait_however_often_it_is_saved() {
        let mut debouncer = Debouncer::default();
        for save in 0..20 {
            let mut edit = events(["/skills/pdf/SKILL.md".into(), format!("/skills/pdf/{save}.tmp")]);
            debouncer.gather(&mut edit, |_| panic!("it waited"));
        }
    }

    #[test]
    fn a_burst_gathers_until_it_lets_up() {
        let mut later = vec![PendingEvents::default(), events(["/skills/last".into()])];
        let mut gathered = events((0..10).map(|number| format!("/skills/{number}/SKILL.md")));
        Debouncer::default().gather(&mut gathered, |_| later.pop().unwrap());
        assert_eq!(gathered.touched.len(), 11);
    }
}
