//! Reading a regular file of bounded size, as text.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, thread};

use super::{is_absent, real_path};
use crate::model::problem::{Problem, ProblemCode, line_at};

/// How long a file that has just emptied or gone may be in the middle of a save.
const SAVE_WINDOW: Duration = Duration::from_millis(100);
/// A file that is still in use after this long is taken to be closed to us.
const IN_USE_PATIENCE: Duration = Duration::from_millis(1500);
/// The coarsest modification time of a common file system (FAT).
const CLOCK_TICK: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    NotAFile,
    TooLarge { limit: u64 },
    NotText { line: u32 },
}

impl ReadError {
    pub fn problem(&self, path: &Path) -> Problem {
        let (code, line) = match self {
            Self::Io(_) => (ProblemCode::Unreadable, None),
            Self::NotAFile => (ProblemCode::NotAFile, None),
            Self::TooLarge { .. } => (ProblemCode::FileTooLarge, None),
            Self::NotText { line } => (ProblemCode::NotText, Some(*line)),
        };
        Problem { line, ..Problem::error(code, path, self.to_string()) }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Io(error) if is_absent(error))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(formatter, "it cannot be read: {error}"),
            Self::NotAFile => write!(formatter, "it is not a regular file"),
            Self::TooLarge { limit } => {
                write!(formatter, "it is larger than the limit of {} MiB", limit >> 20)
            }
            Self::NotText { line } => {
                write!(formatter, "line {line} is not UTF-8 text, or holds a NUL; save the file as UTF-8")
            }
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

pub(super) fn read_open(mut file: File, limit: u64) -> Result<(Vec<u8>, Metadata), ReadError> {
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    if metadata.len() > limit {
        return Err(ReadError::TooLarge { limit });
    }
    // `read_to_end` would take several system calls for a file of over 8 KiB.
    let (mut bytes, mut filled) = (vec![0; metadata.len() as usize], 0);
    while filled < bytes.len() {
        match file.read(&mut bytes[filled..]) {
            Ok(0) => bytes.truncate(filled),
            Ok(count) => filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok((bytes, metadata))
}

/// Reads the file at `real`, which must not be a link itself, without blocking on a FIFO.
pub fn read_unconfined(real: &Path, limit: u64) -> Result<(Vec<u8>, Metadata), ReadError> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        (rustix::fs::OFlags::NONBLOCK | rustix::fs::OFlags::NOFOLLOW).bits() as i32,
    );
    options.read(true);
    let file = retry_while_in_use(IN_USE_PATIENCE, || {
        options.open(real).map_err(|error| if real.is_dir() { ErrorKind::IsADirectory.into() } else { error })
    });
    match file {
        Err(error) if error.kind() == ErrorKind::IsADirectory => Err(ReadError::NotAFile),
        file => read_open(file?, limit),
    }
}

/// The bytes of the file at `path`, through any links, or `None` if nothing is there.
pub fn read_if_present(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
    // A dangling link is not absence: it may have held restrictions.
    let real = match path.symlink_metadata() {
        Err(error) if is_absent(&error) => return Ok(None),
        Ok(metadata) if !metadata.is_symlink() => Cow::Borrowed(path),
        _ => Cow::Owned(real_path(path)?),
    };
    match read_unconfined(&real, limit) {
        Err(error) if error.is_absent() => Ok(None),
        read => Ok(Some(read?.0)),
    }
}

/// Windows refuses to open or replace a file for a moment while another process replaces or reads it.
pub(super) fn retry_while_in_use<T>(
    patience: Duration,
    mut attempt: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
    };
    let started = Instant::now();
    loop {
        match attempt() {
            Err(error) if is_in_use(&error) && started.elapsed() < patience => {
                thread::sleep(Duration::from_millis(2))
            }
            result => return result,
        }
    }
}

/// Repeats `read` while its result looks like the middle of a save, for a short time at most.
pub fn retry_while_saving<T>(mut read: impl FnMut() -> T, is_mid_save: impl Fn(&T) -> bool) -> T {
    let started = Instant::now();
    let mut pause = Duration::from_micros(200);
    loop {
        let is_last = started.elapsed() >= SAVE_WINDOW;
        let result = read();
        if is_last || !is_mid_save(&result) {
            return result;
        }
        thread::sleep(pause.min(SAVE_WINDOW.saturating_sub(started.elapsed())));
        pause *= 2;
    }
}

/// How a file's text was stored, so that an edit can store it the same way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding {
    bom: Option<&'static encoding_rs::Encoding>,
}

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let Some(encoding) = self.bom else { return text.into() };
        let marked = format!("\u{feff}{text}");
        if encoding == encoding_rs::UTF_16LE {
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if encoding == encoding_rs::UTF_16BE {
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            marked.into_bytes()
        }
    }
}

/// UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Encoding), ReadError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let fault = if is_malformed { text.find('\u{fffd}') } else { memchr::memchr(0, text.as_bytes()) };
    match fault {
        Some(offset) => Err(ReadError::NotText { line: line_at(&text, offset) }),
        None => Ok((text, Encoding { bom: encoding_rs::Encoding::for_bom(bytes).map(|(found, _)| found) })),
    }
}

/// Equal fingerprints mean that a file has not been written in between.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileFingerprint {
    length: u64,
    modified: SystemTime,
    /// Catches a copy that keeps its modification time, and a change of permissions.
    #[cfg(unix)]
    changed: (i64, i64),
    /// Tells a file from a twin, written in the same instant, whose folder is moved into its place.
    #[cfg(unix)]
    inode: u64,
    /// Windows gives neither of those without opening the file.
    #[cfg(windows)]
    created: Option<SystemTime>,
}

impl FileFingerprint {
    /// `None` for a file so fresh that another write could leave the same fingerprint.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let modified = metadata.modified().ok()?;
        modified.elapsed().ok().filter(|age| *age > CLOCK_TICK)?;
        Some(Self {
            length: metadata.len(),
            modified,
            #[cfg(unix)]
            changed: (metadata.ctime(), metadata.ctime_nsec()),
            #[cfg(unix)]
            inode: metadata.ino(),
            #[cfg(windows)]
            created: metadata.created().ok(),
        })
    }
}
