//! Tells a lone edit, which is acted on at once, from a storm, whose changes gather.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Dirt;

/// Changes in more folders than this, within [`WINDOW`], are a storm.
const CALM_FOLDERS: usize = 4;
const WINDOW: Duration = Duration::from_millis(150);
/// A storm is over after a lull that grows with its size, between these bounds.
const SHORTEST_LULL: Duration = Duration::from_millis(10);
const LONGEST_LULL: Duration = Duration::from_millis(100);
/// The longest that a storm holds back a generation.
const PATIENCE: Duration = Duration::from_secs(1);
/// Enough of a batch to tell a storm by.
const SAMPLE: usize = 100;

#[derive(Default)]
pub struct Storm {
    /// When each folder last changed.
    recent: HashMap<PathBuf, Instant>,
}

impl Storm {
    /// In a storm, adds to `dirt` until it lets up. `more` waits for dirt until a deadline.
    pub fn outlast(&mut self, dirt: &mut Dirt, mut more: impl FnMut(Instant) -> Dirt) {
        let started = Instant::now();
        self.recent.retain(|_, changed| started - *changed <= WINDOW);
        self.remember(dirt);
        if dirt.touched.is_empty() || self.recent.len() <= CALM_FOLDERS {
            return;
        }
        while started.elapsed() < PATIENCE {
            let size = self.recent.len().max(dirt.touched.len());
            let lull = (SHORTEST_LULL + Duration::from_millis(size as u64)).min(LONGEST_LULL);
            let next = more(Instant::now() + lull);
            if next.is_empty() {
                break;
            }
            dirt.absorb(next);
        }
        self.remember(dirt);
    }

    fn remember(&mut self, dirt: &Dirt) {
        let now = Instant::now();
        self.recent.extend(dirt.touched.iter().take(SAMPLE).map(|path| (folder(path).to_owned(), now)));
    }
}

/// A guess by the name alone: the path may be gone.
fn folder(path: &Path) -> &Path {
    path.parent().filter(|_| path.extension().is_some()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dirt(paths: impl IntoIterator<Item = String>) -> Dirt {
        Dirt { touched: paths.into_iter().map(PathBuf::from).collect(), ..Dirt::default() }
    }

    #[test]
    fn a_lone_edit_does_not_wait_however_often_it_is_saved() {
        let mut storm = Storm::default();
        for save in 0..20 {
            let mut edit = dirt(["/skills/pdf/SKILL.md".into(), format!("/skills/pdf/{save}.tmp")]);
            storm.outlast(&mut edit, |_| panic!("it waited"));
        }
    }

    #[test]
    fn a_storm_gathers_until_it_lets_up() {
        let mut later = vec![Dirt::default(), dirt(["/skills/last".into()])];
        let mut gathered = dirt((0..10).map(|number| format!("/skills/{number}/SKILL.md")));
        Storm::default().outlast(&mut gathered, |_| later.pop().unwrap());
        assert_eq!(gathered.touched.len(), 11);
    }
}
