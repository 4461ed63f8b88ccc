//! Reads that the operating system keeps beneath one folder, even if links are swapped meanwhile.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use cap_fs_ext::{FollowSymlinks, MetadataExt, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};

use super::read::{ReadError, read_open};
use super::{below, real_path};

/// Tells a folder from another that later takes its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FolderIdentity {
    device: u64,
    inode: u64,
}

/// An open folder that reads cannot leave. Open one for each job, because it follows a rename.
pub struct ConfinedDir {
    path: PathBuf,
    folder: Dir,
}

impl ConfinedDir {
    /// Fails unless `path` is a folder that resolves to itself.
    pub fn open(path: &Path) -> io::Result<Self> {
        let folder = Dir::open_ambient_dir(path, ambient_authority())?;
        if real_path(path)? != path {
            return Err(io::Error::other("the path now leads somewhere else"));
        }
        Ok(Self { path: path.to_owned(), folder })
    }

    pub fn identity(&self) -> io::Result<FolderIdentity> {
        let metadata = self.folder.dir_metadata()?;
        Ok(FolderIdentity { device: metadata.dev(), inode: metadata.ino() })
    }

    /// Reads the file at `real`, which must be inside this folder and not a link itself.
    pub fn read(&self, real: &Path, limit: u64) -> Result<(Vec<u8>, Metadata), ReadError> {
        let outside = || io::Error::other(format!("it leads outside {}", self.path.display()));
        let relative = below(real, &self.path).ok_or_else(outside)?;
        // Opening without blocking keeps a FIFO from hanging the process.
        let mut options = OpenOptions::new();
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        read_open(self.folder.open_with(relative, &options)?.into_std(), limit)
    }

    /// Reads a file by a relative path whose links must stay inside.
    pub fn read_inside(&self, relative: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
        Ok(self.read(&real_path(&self.path.join(relative))?, limit)?.0)
    }
}
