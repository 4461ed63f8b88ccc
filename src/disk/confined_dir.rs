//! Reads that stay beneath one folder, even if links are swapped meanwhile.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use cap_fs_ext::MetadataExt;

use super::paths::{below, real_path};
use super::read::ReadError;

/// Tells a folder from another that later takes its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FolderIdentity {
    device: u64,
    pub(super) inode: u64,
}

/// An open folder that reads cannot leave. Open one for each job, because it follows a rename.
pub struct ConfinedDir {
    path: PathBuf,
    folder: platform::Folder,
}

impl ConfinedDir {
    /// Fails unless `path` is a folder that resolves to itself.
    pub fn open(path: &Path) -> io::Result<Self> {
        let folder = platform::Folder::open(path)?;
        check_real(path)?;
        Ok(Self { path: path.to_owned(), folder })
    }

    pub fn identity(&self) -> io::Result<FolderIdentity> {
        let metadata = self.folder.metadata()?;
        Ok(FolderIdentity { device: metadata.dev(), inode: metadata.ino() })
    }

    /// Reads the file at `real`, which must be inside this folder and not a link itself.
    pub fn read(&self, real: &Path, limit: u64) -> Result<(Vec<u8>, Metadata), ReadError> {
        let outside = || io::Error::other(format!("it leads outside {}", self.path.display()));
        self.folder.read(below(real, &self.path).ok_or_else(outside)?, limit)
    }

    /// Reads a file by a relative path whose links must stay inside.
    pub fn read_inside(&self, relative: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
        Ok(self.read(&real_path(&self.path.join(relative))?, limit)?.0)
    }
}

fn check_real(path: &Path) -> io::Result<()> {
    if real_path(path)? == path { Ok(()) } else { Err(io::Error::other("the path now leads somewhere else")) }
}

/// The operating system keeps each read beneath the open folder.
#[cfg(unix)]
mod platform {
    use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
    use cap_std::fs::{Dir, OpenOptions};

    use super::{Metadata, Path, ReadError, io};
    use crate::disk::read::read_open;

    pub struct Folder(Dir);

    impl Folder {
        pub fn open(path: &Path) -> io::Result<Self> {
            Dir::open_ambient_dir(path, cap_std::ambient_authority()).map(Self)
        }

        pub fn metadata(&self) -> io::Result<cap_std::fs::Metadata> {
            self.0.dir_metadata()
        }

        pub fn read(&self, relative: &Path, limit: u64) -> Result<(Vec<u8>, Metadata), ReadError> {
            // Opening without blocking keeps a FIFO from hanging the process.
            let mut options = OpenOptions::new();
            options.read(true).follow(FollowSymlinks::No).nonblock(true);
            read_open(self.0.open_with(relative, &options)?.into_std(), limit)
        }
    }
}

/// On Windows an open folder cannot be moved or deleted, so none is kept open. Each path is resolved
/// before and after it is read instead.
#[cfg(windows)]
mod platform {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;

    use super::{Metadata, Path, PathBuf, ReadError, check_real, io};
    use crate::disk::read::read_unconfined;

    /// This flag lets a folder be opened as a file is.
    const BACKUP_SEMANTICS: u32 = 0x0200_0000;

    pub struct Folder(PathBuf);

    impl Folder {
        pub fn open(path: &Path) -> io::Result<Self> {
            if path.metadata()?.is_dir() {
                Ok(Self(path.to_owned()))
            } else {
                Err(io::ErrorKind::NotADirectory.into())
            }
        }

        pub fn metadata(&self) -> io::Result<cap_std::fs::Metadata> {
            cap_std::fs::Metadata::from_file(
                &File::options().access_mode(0).custom_flags(BACKUP_SEMANTICS).open(&self.0)?,
            )
        }

        pub fn read(&self, relative: &Path, limit: u64) -> Result<(Vec<u8>, Metadata), ReadError> {
            let path = self.0.join(relative);
            check_real(&path)?;
            let read = read_unconfined(&path, limit)?;
            check_real(&path)?;
            Ok(read)
        }
    }
}
