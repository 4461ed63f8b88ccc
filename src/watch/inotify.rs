//! Linux's watches, each of which sees the entries of one folder.
//!
//! There is a watch for each skill. `notify` would keep four copies of each path, which is a quarter
//! of the process's memory at 10,000 skills, so this shares the paths with the scans.

use std::ffi::OsStr;
use std::io::{self, PipeReader, PipeWriter};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use foldhash::HashMap;
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::{Errno, retry_on_intr};
use smallvec::SmallVec;

use super::inbox::{Inbox, PendingEvents};
use super::layout::Depth;

/// Opening and reading are left out, since skillcar's own reads would raise events.
const WANTED_EVENTS: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::DELETE)
    .union(WatchFlags::DELETE_SELF)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::ATTRIB);

/// The system's watches, with a thread that passes their events to an inbox until this is dropped.
pub struct Backend {
    shared: Arc<Shared>,
    descriptors: HashMap<Arc<Path>, i32>,
    /// Closing this pipe ends the thread.
    _stop: PipeWriter,
}

/// What the thread that reads events shares with the one that sets watches.
struct Shared {
    inotify: OwnedFd,
    /// The paths of each watch. One folder has several after a move, or under a bind mount.
    folders: Mutex<HashMap<i32, SmallVec<[Arc<Path>; 1]>>>,
}

impl Backend {
    /// The error says why the system gives no events.
    pub fn new(inbox: Arc<Inbox>) -> Result<Self, String> {
        let inotify =
            inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).map_err(|it| it.to_string())?;
        let (stopped, stop) = io::pipe().map_err(|error| error.to_string())?;
        let shared = Arc::new(Shared { inotify, folders: Mutex::default() });
        let reader = shared.clone();
        thread::spawn(move || {
            if reader.read_events(&inbox, &stopped).is_err() {
                inbox.add(|pending| pending.overflowed = true);
            }
        });
        Ok(Self { shared, descriptors: HashMap::default(), _stop: stop })
    }

    /// Drops the `unwanted` watches and sets the `wanted` ones. Returns the folders that were gone or unreadable.
    pub fn update(
        &mut self,
        unwanted: &[Arc<Path>],
        wanted: &[(&Arc<Path>, &Depth)],
    ) -> Result<Vec<Arc<Path>>, String> {
        unwanted.iter().for_each(|folder| self.unwatch(folder));
        let mut missed = Vec::new();
        for &(folder, _) in wanted {
            // The lock keeps the watch's first event waiting until its path is known.
            let mut folders = self.shared.folders.lock();
            match inotify::add_watch(&self.shared.inotify, &**folder, WANTED_EVENTS | WatchFlags::ONLYDIR) {
                Ok(descriptor) => {
                    folders.entry(descriptor).or_default().push(folder.clone());
                    self.descriptors.insert(folder.clone(), descriptor);
                }
                Err(Errno::NOSPC) => return Err("the system's limit on file watches is reached".into()),
                Err(_) => missed.push(folder.clone()),
            }
        }
        Ok(missed)
    }

    pub fn unwatch(&mut self, folder: &Path) {
        let Some(descriptor) = self.descriptors.remove(folder) else { return };
        let mut folders = self.shared.folders.lock();
        let paths = folders.entry(descriptor).or_default();
        paths.retain(|path| **path != *folder);
        if paths.is_empty() {
            folders.remove(&descriptor);
            // The system has already dropped the watch of a folder that is gone.
            let _ = inotify::remove_watch(&self.shared.inotify, descriptor);
        }
    }
}

impl Shared {
    /// Passes on each batch of events, until `stopped` is closed.
    fn read_events(&self, inbox: &Inbox, stopped: &PipeReader) -> Result<(), Errno> {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut reader = inotify::Reader::new(&self.inotify, &mut buffer);
        loop {
            let mut ready = [PollFd::new(stopped, PollFlags::IN), PollFd::new(&self.inotify, PollFlags::IN)];
            retry_on_intr(|| poll(&mut ready, None))?;
            if !ready[0].revents().is_empty() {
                return Ok(());
            }
            let mut batch = PendingEvents::default();
            loop {
                self.interpret(&reader.next()?, &mut batch);
                if reader.is_buffer_empty() {
                    break;
                }
            }
            inbox.receive(batch);
        }
    }

    fn interpret(&self, event: &inotify::Event<'_>, batch: &mut PendingEvents) {
        batch.overflowed |= event.events().contains(ReadFlags::QUEUE_OVERFLOW);
        let is_write = event.events().intersects(ReadFlags::MODIFY | ReadFlags::ATTRIB);
        let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
        for folder in self.folders.lock().get(&event.wd()).into_iter().flatten() {
            batch.note(name.map_or_else(|| folder.to_path_buf(), |name| folder.join(name)), is_write);
        }
    }
}
