//! The watches of every system but Linux, through `notify`.

use std::path::Path;
use std::sync::Arc;

use notify::event::{EventKind, ModifyKind};
use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::inbox::{Inbox, PendingEvents};
use super::layout::Depth;

/// The system's watches, whose events go to an inbox until this is dropped.
pub struct Backend(RecommendedWatcher);

impl Backend {
    /// The error says why the system gives no events.
    pub fn new(inbox: Arc<Inbox>) -> Result<Self, String> {
        // Without the mask, skillcar's own reads would raise events.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(move |event| inbox.receive(interpret(event)), config);
        watcher.map(Self).map_err(|error| error.to_string())
    }

    /// Drops the `unwanted` watches and sets the `wanted` ones. Returns the folders that were gone or unreadable.
    pub fn update(
        &mut self,
        unwanted: &[Arc<Path>],
        wanted: &[(&Arc<Path>, &Depth)],
    ) -> Result<Vec<Arc<Path>>, String> {
        let mut operations: Vec<_> = unwanted.iter().map(|folder| PathOp::unwatch(&**folder)).collect();
        operations.extend(wanted.iter().map(|&(folder, depth)| match depth {
            Depth::Tree => PathOp::watch_recursive(&**folder),
            Depth::Entries => PathOp::watch_non_recursive(&**folder),
        }));
        let mut missed = Vec::new();
        while let Err(failure) = self.0.update_paths(operations) {
            match (failure.source.kind, failure.origin) {
                (ErrorKind::MaxFilesWatch, _) => {
                    return Err("the system's limit on file watches is reached".into());
                }
                (kind, None) => return Err(notify::Error::new(kind).to_string()),
                (_, Some(operation)) => missed.push(operation.as_path().into()),
            }
            operations = failure.remaining;
        }
        Ok(missed)
    }

    pub fn unwatch(&mut self, folder: &Path) {
        // The system has often dropped it already.
        let _ = self.0.unwatch(folder);
    }
}

fn interpret(event: notify::Result<notify::Event>) -> PendingEvents {
    let mut batch = PendingEvents::default();
    match event {
        Ok(event) if is_echo_in_folder(&event) => {}
        Ok(event) if !event.need_rescan() => {
            event.paths.into_iter().for_each(|path| batch.note(path, is_write(event.kind)));
        }
        _ => batch.overflowed = true,
    }
    batch
}

/// Whether the path was changed in place, rather than created, removed or renamed. Windows does not say what kind of write it was.
fn is_write(kind: EventKind) -> bool {
    matches!(kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_) | ModifyKind::Any))
}

/// Windows reports a folder as written whenever one of its entries changes, which has its own event.
fn is_echo_in_folder(event: &notify::Event) -> bool {
    event.kind == EventKind::Modify(ModifyKind::Any) && event.paths.iter().all(|path| path.is_dir())
}
