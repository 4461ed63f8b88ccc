//! A workspace's folder in skillcar's state, which holds its record and most of its copies.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::record::{Record, RecordFile};
use crate::disk::{self, AppDirs, ConfigFile, ConfigFiles, ConfigFormat, ConfigReader, Content};

const RECORD_FILE: &str = "record.json";
const ID_DIGITS: usize = 16;

/// The folder that holds every workspace's.
pub fn connections_folder(dirs: &AppDirs) -> PathBuf {
    dirs.state.join("connected")
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Connection {
    pub id: String,
    pub folder: PathBuf,
}

impl Connection {
    pub fn of(dirs: &AppDirs, workspace: &Path) -> Self {
        Self::with_id(dirs, format!("{:0ID_DIGITS$x}", xxh3_64(workspace.as_os_str().as_encoded_bytes())))
    }

    fn with_id(dirs: &AppDirs, id: String) -> Self {
        Self { folder: connections_folder(dirs).join(&id), id }
    }

    /// The connection whose id is in the workspace's marker, if that is another than its own.
    pub fn left_behind(dirs: &AppDirs, workspace: &Path, reader: &ConfigReader) -> Option<Self> {
        let id = reader.read::<Marker>(&marker_file(workspace)).0.clone()?;
        Some(Self::with_id(dirs, id)).filter(|marked| *marked != Self::of(dirs, workspace))
    }

    pub fn record_file(&self) -> PathBuf {
        self.folder.join(RECORD_FILE)
    }

    /// The record in a connection's folder. The error says why it cannot be used.
    pub fn read_record(folder: &Path) -> Result<Option<Record>, String> {
        ConfigFiles::default().read::<RecordFile>(&folder.join(RECORD_FILE)).0.clone()
    }

    /// Only the user may read the folder, because a record can quote a file that holds secrets.
    pub fn make_folder(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)
    }
}

/// Every workspace that has a record.
pub fn connected_workspaces(dirs: &AppDirs) -> Vec<PathBuf> {
    let folders = fs::read_dir(connections_folder(dirs)).into_iter().flatten().flatten();
    folders.filter_map(|entry| Some(Connection::read_record(&entry.path()).ok()??.workspace)).collect()
}

/// The file that holds the connection's id, so that the record is found after a move or a copy.
pub fn marker_file(workspace: &Path) -> PathBuf {
    match disk::git::git_folder(workspace) {
        Some(folder) => folder.join("skillcar-connection"),
        None => workspace.join(".skillcar-connection"),
    }
}

/// Whether the marker of `workspace` names the connection that has this folder.
pub fn is_marked_with(workspace: &Path, connection_folder: &Path) -> bool {
    let marker = ConfigFiles::default().read::<Marker>(&marker_file(workspace));
    marker.0.as_ref().is_some_and(|id| connection_folder.ends_with(id))
}

struct Marker(Option<String>);

impl ConfigFormat for Marker {
    const MAX_BYTES: u64 = 1 << 10;

    fn parse(_: &Path, content: Content<'_>) -> Self {
        let text = String::from_utf8_lossy(content.ok().flatten().unwrap_or_default());
        let is_id =
            |line: &&str| line.len() == ID_DIGITS && line.bytes().all(|byte| byte.is_ascii_hexdigit());
        Self(text.lines().find(is_id).map(str::to_owned))
    }
}

/// The entries that skillcar wrote into the files which a workspace's agents read.
pub struct OwnEntries {
    workspace: PathBuf,
    own: ConfigFile<RecordFile>,
    /// The main checkout's record. Claude Code reads that checkout's settings in its worktrees.
    of_main_checkout: Option<ConfigFile<RecordFile>>,
}

impl OwnEntries {
    pub fn read(dirs: &AppDirs, workspace: &Path, reader: &ConfigReader) -> Self {
        let read = |connection: Connection| reader.read::<RecordFile>(&connection.record_file());
        let mut own = read(Connection::of(dirs, workspace));
        if matches!(own.0, Ok(None))
            && let Some(left_behind) = Connection::left_behind(dirs, workspace, reader)
        {
            own = read(left_behind);
        }
        let of_main_checkout =
            disk::git::main_checkout(workspace).map(|main| read(Connection::of(dirs, &main)));
        Self { workspace: workspace.to_owned(), own, of_main_checkout }
    }

    /// What the user wrote of `document`, which was parsed from the file at `path`. The result is `None`
    /// if that is all of it.
    pub fn without(&self, path: &Path, document: &Value) -> Option<Value> {
        // A record that was left behind knows the file by its earlier path.
        let own = self.own.record().map(|record| match path.strip_prefix(&self.workspace) {
            Ok(inside) => (record, record.workspace.join(inside)),
            Err(_) => (record, path.to_owned()),
        });
        let of_main_checkout =
            self.of_main_checkout.as_ref().and_then(|file| Some((file.record()?, path.to_owned())));
        let mut users = None;
        for (record, path) in
            own.into_iter().chain(of_main_checkout).filter(|(it, path)| it.files.contains_key(path))
        {
            record.take_out(&path, users.get_or_insert_with(|| document.clone()));
        }
        users
    }
}
