//! The short lock that orders writes across processes.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use super::fault;
use crate::model::error::{ErrorCode, Result};

const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(1);

/// Released when dropped, or when the process dies.
pub struct WriteLock {
    _file: File,
}

impl WriteLock {
    pub fn acquire(state_folder: &Path) -> Result<Self> {
        // A file of its own, because the state file is replaced while the lock is held.
        let path = state_folder.join("state.lock");
        let unavailable = |error: io::Error| {
            let message = format!("{} cannot be locked: {error}; make its folder writable", path.display());
            ErrorCode::StorageUnavailable.because(message)
        };
        fault::point("lock").and_then(|()| fs::create_dir_all(state_folder)).map_err(unavailable)?;
        let file =
            File::options().create(true).truncate(false).write(true).open(&path).map_err(unavailable)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(error)) => return Err(unavailable(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() < PATIENCE => thread::sleep(RETRY),
                Err(TryLockError::WouldBlock) => {
                    let message = format!("another process has held {} for 5 s; try again", path.display());
                    return Err(ErrorCode::StorageBusy.because(message));
                }
            }
        }
    }
}
