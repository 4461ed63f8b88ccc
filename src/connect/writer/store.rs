//! A workspace's record while the writer works on it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::ledger::Ledger;
use crate::connect::connection::Connection;
use crate::connect::launcher::Launcher;
use crate::connect::record::{Record, RecordFile};
use crate::disk::{self, AppDirs, ConfigFiles, ConfigFormat};

pub struct Store {
    pub connection: Connection,
    pub record: Record,
    /// The folder for generated files that someone edited.
    pub(super) rescue_folder: PathBuf,
    /// In a dry run the record changes only in memory, and no file changes at all.
    pub is_dry_run: bool,
    is_gone: bool,
    saved: Option<Record>,
}

impl Store {
    /// Reads the workspace's record, or starts one.
    pub fn open(dirs: &AppDirs, workspace: &Path, is_dry_run: bool) -> Result<Self, String> {
        let connection = Connection::of(dirs, workspace);
        let saved = Connection::read_record(&connection.folder)?;
        let record = match &saved {
            Some(record) => record.clone(),
            None => {
                Record::new(workspace, Launcher::of_this_process(dirs).map_err(|error| error.to_string())?)
            }
        };
        let mut store = Self {
            record,
            is_gone: !workspace.exists(),
            connection,
            rescue_folder: dirs.state.join("edited-copies"),
            is_dry_run,
            saved,
        };
        if store.saved.is_none()
            && let Some(earlier) = Connection::left_behind(dirs, workspace, &ConfigFiles::default().reader())
            && let Some(record) = Connection::read_record(&earlier.folder)?
        {
            store.record = record.carried_to(workspace);
            for &agent in record.agents.keys() {
                let ledger = Ledger::read(&earlier, agent)?.carried(&record.workspace, workspace);
                store.write_own(&Ledger::file(&store.connection, agent), &ledger)?;
            }
            store.save()?;
        }
        Ok(store)
    }

    /// What was written inside a workspace that has gone stays on record, because it may have moved.
    pub(super) fn can_reach(&self, path: &Path) -> bool {
        !(self.is_gone && path.starts_with(&self.record.workspace))
    }

    pub(super) fn save(&mut self) -> Result<(), String> {
        if self.saved.as_ref() != Some(&self.record) {
            self.write_own(&self.connection.record_file(), &self.record)?;
            self.saved = Some(self.record.clone());
        }
        Ok(())
    }

    /// Saves the record, or removes the connection's folder if nothing is left to take back.
    pub(super) fn close(&mut self) -> Result<(), String> {
        if !self.record.agents.is_empty() || !self.record.files.is_empty() {
            return self.save();
        }
        match self
            .saved
            .take()
            .filter(|_| !self.is_dry_run)
            .map(|_| fs::remove_dir_all(&self.connection.folder))
        {
            Some(Err(error)) => {
                Err(format!("{} cannot be removed: {error}", self.connection.folder.display()))
            }
            _ => Ok(()),
        }
    }

    /// Durably writes a file in the connection's folder.
    pub(super) fn write_own(&self, path: &Path, value: &impl Serialize) -> Result<(), String> {
        if self.is_dry_run {
            return Ok(());
        }
        let write = || -> Result<_, Box<dyn std::error::Error>> {
            self.connection.make_folder()?;
            let before =
                disk::read_if_present(path, RecordFile::MAX_BYTES).map_err(|error| error.to_string())?;
            let after = serde_json::to_vec(value)?;
            if after.len() as u64 > RecordFile::MAX_BYTES {
                return Err("it would be larger than 64 MiB".into());
            }
            match disk::replace(path, before.as_deref(), &after)? {
                disk::Written::Replaced => Ok(()),
                disk::Written::Outdated => Err("another program changed it".into()),
            }
        };
        write().map_err(|cause| format!("{} cannot be saved: {cause}", path.display()))
    }

    /// Records the folders that a write to `path` will make.
    pub(super) fn expect_folders(&mut self, path: &Path) {
        let is_new = |folder: &&Path| *folder != self.connection.folder && folder.symlink_metadata().is_err();
        let new: Vec<_> = path.ancestors().skip(1).take_while(is_new).map(Path::to_owned).collect();
        self.record.folders.extend(new);
    }

    pub(super) fn remove_empty_folders(&mut self) {
        if self.is_dry_run {
            return;
        }
        // A folder sorts before those in it, which must go first.
        for folder in self.record.folders.clone().iter().rev() {
            let is_empty = folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            if (is_empty && fs::remove_dir(folder).is_ok()) || (!folder.exists() && self.can_reach(folder)) {
                self.record.folders.remove(folder);
            }
        }
    }
}
