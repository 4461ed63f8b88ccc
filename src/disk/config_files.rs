//! The one cache of parsed configuration files: settings, the state, and other tools' files.
//!
//! Whoever reads through a [`ConfigReader`] gets the list of the files that were read. The check
//! before each request and the watcher both go through that list, so neither can miss a file.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::{ReadError, fault, read_if_present, retry_while_saving};

/// An empty file that is younger than this may be in the middle of a save.
const JUST_WRITTEN: Duration = Duration::from_secs(1);

/// The bytes of a file, `None` if there is no such file, or the reason why it cannot be read.
pub type Content<'a> = Result<Option<&'a [u8]>, &'a ReadError>;

/// A kind of configuration file, and how to parse it.
pub trait ConfigFormat: Any + Send + Sync {
    const MAX_BYTES: u64;
    /// The point at which a test can make a read fail.
    const FAULT_POINT: &'static str = "config.read";

    fn parse(path: &Path, content: Content<'_>) -> Self;
}

/// What one file held at the moment when it was read.
pub struct FileVersion {
    path: PathBuf,
    max_bytes: u64,
    fault_point: &'static str,
    content: Result<Option<Vec<u8>>, ReadError>,
    parsed: Arc<dyn Any + Send + Sync>,
}

impl FileVersion {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's bytes, or `None` if it was absent or unreadable.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.content.as_ref().ok()?.as_deref()
    }

    /// Whether the file still holds the same. This compares bytes, because the inode, the size and
    /// the time together can miss a write.
    pub fn is_current(&self) -> bool {
        self.equals(&read(&self.path, self.max_bytes, self.fault_point))
    }

    fn equals(&self, content: &Result<Option<Vec<u8>>, ReadError>) -> bool {
        match (&self.content, content) {
            (Ok(before), Ok(now)) => before == now,
            (Err(before), Err(now)) => before.to_string() == now.to_string(),
            _ => false,
        }
    }
}

/// A parsed file. It dereferences to what the file says.
pub struct ConfigFile<T> {
    pub version: Arc<FileVersion>,
    pub parsed: Arc<T>,
}

impl<T> Deref for ConfigFile<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.parsed
    }
}

impl<T> Clone for ConfigFile<T> {
    fn clone(&self) -> Self {
        Self { version: self.version.clone(), parsed: self.parsed.clone() }
    }
}

/// The latest version of each file that is still in use, so that equal bytes are parsed once.
#[derive(Default)]
pub struct ConfigFiles {
    /// The lock is never held while a file is read or parsed.
    latest: Mutex<HashMap<(PathBuf, TypeId), Weak<FileVersion>>>,
}

impl ConfigFiles {
    pub fn reader(&self) -> ConfigReader<'_> {
        ConfigReader { files: self, versions: Mutex::default() }
    }

    /// Reads the file as it is now. One that has just emptied or gone gets a moment to come back.
    pub fn read<T: ConfigFormat>(&self, path: &Path) -> ConfigFile<T> {
        let key = (path.to_owned(), TypeId::of::<T>());
        let earlier = self.latest.lock().get(&key).and_then(Weak::upgrade);
        let content = retry_while_saving(
            || read(path, T::MAX_BYTES, T::FAULT_POINT),
            |now| now.as_ref().is_ok_and(|now| is_being_saved(path, earlier.as_deref(), now.as_deref())),
        );
        let version = earlier.filter(|earlier| earlier.equals(&content)).unwrap_or_else(|| {
            let version = Arc::new(FileVersion {
                path: path.to_owned(),
                max_bytes: T::MAX_BYTES,
                fault_point: T::FAULT_POINT,
                parsed: Arc::new(T::parse(path, content.as_ref().map(Option::as_deref))),
                content,
            });
            let mut latest = self.latest.lock();
            latest.retain(|_, version| version.strong_count() > 0);
            latest.insert(key, Arc::downgrade(&version));
            version
        });
        let parsed = version.parsed.clone().downcast().expect("the key holds the type");
        ConfigFile { version, parsed }
    }
}

/// Reads files through the cache, and remembers which.
pub struct ConfigReader<'a> {
    files: &'a ConfigFiles,
    versions: Mutex<Vec<Arc<FileVersion>>>,
}

impl ConfigReader<'_> {
    pub fn read<T: ConfigFormat>(&self, path: &Path) -> ConfigFile<T> {
        let file = self.files.read(path);
        self.versions.lock().push(file.version.clone());
        file
    }

    /// What the file at `path` held when this reader read it.
    pub fn version_of(&self, path: &Path) -> Option<Arc<FileVersion>> {
        self.versions.lock().iter().find(|version| version.path == path).cloned()
    }

    /// Every file that was read, present or not.
    pub fn into_versions(self) -> Vec<Arc<FileVersion>> {
        self.versions.into_inner()
    }
}

fn read(path: &Path, max_bytes: u64, fault_point: &str) -> Result<Option<Vec<u8>>, ReadError> {
    fault::point(fault_point)?;
    read_if_present(path, max_bytes)
}

fn is_being_saved(path: &Path, earlier: Option<&FileVersion>, now: Option<&[u8]>) -> bool {
    match (earlier.and_then(FileVersion::bytes), now) {
        (Some([_, ..]), None | Some([])) => true,
        // A process that has just started never saw the content, so it goes by the clock.
        (None, Some([])) => {
            let age = path.metadata().and_then(|file| file.modified()).map(|at| at.elapsed());
            matches!(age, Ok(Ok(age)) if age < JUST_WRITTEN)
        }
        _ => false,
    }
}
