//! A skill with `paths` is hidden from the model until the host reports a touched file that matches.

use std::collections::{HashMap, HashSet};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::namespace::ScannedSource;
use crate::header::PathGlobs;

/// The lists of globs that a touched path has matched, by the folder to which they are relative.
pub(super) type OpenGates = HashMap<PathBuf, HashSet<Vec<String>>>;

/// The files that a session's agent has worked on. Each is tested against each list of globs once.
#[derive(Default)]
pub struct TouchedPaths {
    in_order: Vec<PathBuf>,
    known: HashSet<PathBuf>,
    gates: HashMap<(PathBuf, Vec<String>), Gate>,
}

/// One list of globs, and how far it has been tested.
struct Gate {
    globs: Option<PathGlobs>,
    paths_tested: usize,
    is_open: bool,
}

impl TouchedPaths {
    /// Adds the paths, unless that would make more than `limit`. Returns whether it did.
    pub fn extend_within(&mut self, mut paths: HashSet<PathBuf>, limit: usize) -> bool {
        paths.retain(|path| !self.known.contains(path));
        let fits = self.known.len() + paths.len() <= limit;
        if fits {
            self.in_order.extend(paths.iter().cloned());
            self.known.extend(paths);
        }
        fits
    }

    pub(super) fn open_gates<'a>(&mut self, sources: impl Iterator<Item = &'a ScannedSource>) -> OpenGates {
        let mut open = OpenGates::new();
        for source in sources.take_while(|_| !self.in_order.is_empty()) {
            let headers = source.scan.skills.iter().filter_map(|file| file.header.as_ref());
            for globs in headers.map(|header| &header.paths).filter(|globs| !globs.is_empty()) {
                let new = || Gate { globs: PathGlobs::new(globs).ok(), paths_tested: 0, is_open: false };
                let gate = self.gates.entry((source.glob_base.clone(), globs.clone())).or_insert_with(new);
                if gate.test(&source.glob_base, &self.in_order) {
                    open.entry(source.glob_base.clone()).or_default().insert(globs.clone());
                }
            }
        }
        open
    }
}

impl Gate {
    fn test(&mut self, base: &Path, touched: &[PathBuf]) -> bool {
        let untested = &touched[std::mem::replace(&mut self.paths_tested, touched.len())..];
        let mut relative = untested.iter().filter_map(|path| path.strip_prefix(base).ok());
        let opens = |globs: &PathGlobs| {
            relative.any(|path| globs.matches(&path.to_string_lossy().replace(MAIN_SEPARATOR, "/")))
        };
        self.is_open = self.is_open || self.globs.as_ref().is_some_and(opens);
        self.is_open
    }
}
