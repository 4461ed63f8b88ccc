//! How the operating systems differ in what a watch sees, costs and blocks.

use std::env;
use std::path::{Path, PathBuf};

use crate::disk;

/// What one watch is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WatchKind {
    /// A watch sees one folder's entries, and is cheap. This is Linux.
    Folder,
    /// A watch sees a whole tree, whether or not that is wanted, and there can be only `limit`. This is macOS.
    Stream { limit: usize },
    /// A watch sees a folder or a tree, and while it lasts no folder above it can be moved. This is Windows.
    Handle,
}

/// The traits of a system that decide where its watches go.
#[derive(Debug, Clone)]
pub struct Platform {
    pub kind: WatchKind,
    /// The large, busy folders that nobody moves, such as the home folder. Those above them count too.
    pub fixed: Vec<PathBuf>,
}

impl Platform {
    /// The traits of the system on which this process runs.
    pub fn current() -> Self {
        let kind = if cfg!(windows) {
            WatchKind::Handle
        } else if cfg!(target_os = "macos") {
            WatchKind::Stream { limit: streams_within(open_file_limit()) }
        } else {
            WatchKind::Folder
        };
        let named =
            ["APPDATA", "LOCALAPPDATA", "ProgramData"].into_iter().filter_map(env::var_os).map(PathBuf::from);
        let of_macos = ["/Library/Application Support", "/etc"].map(PathBuf::from);
        let folders = named.chain(of_macos).chain(env::home_dir()).chain([env::temp_dir()]);
        let fixed = folders.filter_map(|folder| disk::real_path(&folder).ok()).collect();
        Self { kind, fixed }
    }

    pub fn is_fixed(&self, folder: &Path) -> bool {
        folder.parent().is_none() || self.fixed.iter().any(|fixed| fixed.starts_with(folder))
    }
}

/// `notify` refuses more streams than this, because macOS then closes the process's other files.
pub fn streams_within(open_file_limit: usize) -> usize {
    open_file_limit / 12
}

fn open_file_limit() -> usize {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    #[cfg(not(unix))]
    let limit = None::<u64>;
    limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}
