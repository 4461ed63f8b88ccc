//! Where paths really lead.

use std::io;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use crate::model::root::Availability;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Whether the usual file system takes `skill.md` and `SKILL.md` for one name.
pub const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// `path` with every link resolved, spelt as people write it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().map(without_verbatim_prefix)
}

/// Windows puts `\\?\` before a canonical path. `dunce` leaves it on a long one, which would then
/// seem to lie outside its own folder. The standard library adds it again where it is needed.
fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    const MAX_SHORT_PATH: usize = 260;
    if !cfg!(windows) {
        return path;
    }
    let long =
        path.to_str().filter(|text| text.len() > MAX_SHORT_PATH).and_then(|it| it.strip_prefix(r"\\?\"));
    long.filter(|rest| rest.get(1..2) == Some(":")).map_or(dunce::simplified(&path), Path::new).to_owned()
}

/// Whether the file that `path` finds has that very name, and not one in another letter case.
pub fn has_exact_name(path: &Path) -> bool {
    let entries = || Some(path.parent()?.read_dir().ok()?.flatten());
    !IGNORES_CASE
        || entries().is_none_or(|mut entries| entries.any(|it| Some(&*it.file_name()) == path.file_name()))
}

/// What follows `folder` in `real`. Both are canonical, so their bytes can be compared, which is
/// several times faster than comparing components.
pub fn below<'a>(real: &'a Path, folder: &Path) -> Option<&'a Path> {
    let rest = real.to_str().zip(folder.to_str()).and_then(|(real, folder)| real.strip_prefix(folder));
    rest.and_then(|rest| rest.strip_prefix(MAIN_SEPARATOR))
        .map(Path::new)
        .or_else(|| real.strip_prefix(folder).ok())
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub fn is_link_loop(error: &io::Error) -> bool {
    #[cfg(unix)]
    let code = rustix::io::Errno::LOOP.raw_os_error();
    #[cfg(windows)]
    let code = 1921; // ERROR_CANT_RESOLVE_FILENAME
    error.raw_os_error() == Some(code)
}

/// Whether the folder that was registered at `path` is still there.
pub fn availability(path: &Path) -> Availability {
    match real_path(path) {
        Ok(real) if real != path => Availability::Redirected,
        Ok(real) if real.is_dir() => Availability::Available,
        _ => Availability::Missing,
    }
}

/// Where `path` leads through any links, whether or not anything is there.
pub fn link_target(path: &Path) -> PathBuf {
    symlink_chain(path).pop().unwrap_or_default()
}

/// The real path of whatever is at `path`, or else where its links lead.
pub fn resolved(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| link_target(path))
}

/// Every path whose change would alter what `path` is: each link on the way, and then its end,
/// which need not exist.
pub fn symlink_chain(path: &Path) -> Vec<PathBuf> {
    let mut chain = Vec::new();
    let mut end = PathBuf::new();
    follow(path, &mut end, &mut chain);
    chain.push(end);
    chain
}

fn follow(path: &Path, reached: &mut PathBuf, links: &mut Vec<PathBuf>) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(reached.pop()),
            Component::Prefix(_) | Component::RootDir => reached.push(component),
            Component::Normal(name) => {
                reached.push(name);
                if let Some(target) = reached.read_link().ok().filter(|_| links.len() < MAX_LINKS) {
                    links.push(reached.clone());
                    reached.pop();
                    follow(&without_verbatim_prefix(target), reached, links);
                }
            }
        }
    }
}

/// Windows cannot move or delete a process's current folder, so a process that stays running leaves it.
pub fn leave_current_folder() {
    if cfg!(windows) {
        // A failure only leaves the folder held, as it was.
        let _ = std::env::set_current_dir(std::env::temp_dir());
    }
}
