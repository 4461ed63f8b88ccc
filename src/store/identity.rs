//! Which stored choices belong to a folder. They follow a repository into its worktrees and its
//! copies, and to wherever it is moved.
//!
//! Readers and writers work on [`State::seen_from`], in which the folder's choices lie under its own
//! path. So no other code needs to know where they came from.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::State;
use super::state::Workspace;
use crate::disk::git;
use crate::model::error::{ErrorCode, Result};

/// The key of the entry that holds a folder's choices, when that is not the folder's own path.
enum Elsewhere<'a> {
    /// The repository was there before it moved.
    MovedFrom(&'a str),
    /// The folder is a worktree or a copy of that repository, which keeps its choices.
    SharedWith(&'a str),
}

/// One row of `skillcar workspace list`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct StoredWorkspace {
    pub path: String,
    /// Whether the folder that made these choices is no longer at that path.
    pub gone: bool,
    pub roots: usize,
    pub extensions: usize,
    /// The entries of its personal lists.
    pub entries: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}

impl State {
    /// The state with the choices of the canonical folder `origin` under that path.
    pub fn seen_from(&self, origin: &Path) -> Cow<'_, Self> {
        let Some(elsewhere) = self.find_elsewhere(origin) else { return Cow::Borrowed(self) };
        let mut state = self.clone();
        let choices = match elsewhere {
            Elsewhere::SharedWith(key) => Workspace { mark: None, ..self.carried(key, origin) },
            Elsewhere::MovedFrom(key) => {
                state.workspaces.remove(key);
                self.carried(key, origin)
            }
        };
        if let Some(displaced) = state.workspaces.insert(key_of(origin), choices.into()) {
            state.set_aside(origin, displaced);
        }
        Cow::Owned(state)
    }

    /// What to store once `edited` has been made from `seen_from(origin)`, or `None` if nothing changes.
    pub fn after_edit(&self, origin: &Path, mut edited: Self) -> Option<Self> {
        let key = key_of(origin);
        if edited.clone().pruned() == self.seen_from(origin).into_owned().pruned() {
            return None;
        }
        if let Some(mut own) = edited.workspaces.remove(&key) {
            // A folder that shares another's choices goes on doing so until it changes them.
            let shared = edited.seen_from(origin).workspaces.get(&key).cloned();
            Workspace::prune(&mut own);
            if self.workspaces.contains_key(&key) || shared.as_ref() != Some(&own) {
                Arc::make_mut(&mut own).detached |= shared.is_some();
                edited.workspaces.insert(key, own);
            }
        }
        Some(edited.pruned()).filter(|edited| *edited != self.clone().pruned())
    }

    /// Marks the repository at `origin` as the owner of the choices under that path. This writes to
    /// its git folder, so it is called under the write lock, just before `self` replaces `stored`.
    pub fn mark_owner(&mut self, origin: &Path, stored: &Self) {
        let (key, found) = (key_of(origin), git::read_mark(origin));
        // Another repository was here. It may have moved, and will then look for its choices.
        if let Some(earlier) = stored.workspaces.get(&key).filter(|it| it.mark.is_some() && it.mark != found)
        {
            self.set_aside(origin, earlier.clone());
        }
        let is_free = |mark: &String| self.key_with_mark(mark).is_none_or(|holder| holder == key);
        let reusable = found.filter(is_free);
        let Some(own) = self.workspaces.get_mut(&key) else { return };
        // Without a git folder that can be written, the choices are known by their path alone.
        Arc::make_mut(own).mark = reusable.or_else(|| git::write_mark(origin).ok());
    }

    /// Whether any choices are stored under exactly this path.
    pub fn has_choices_at(&self, folder: &Path) -> bool {
        self.workspaces.contains_key(&key_of(folder))
    }

    /// The state with the choices of each of these folders under its own path.
    pub fn seen_from_each(&self, origins: impl Iterator<Item = String>) -> Self {
        let mut state = self.clone();
        for origin in BTreeSet::from_iter(origins) {
            if let Cow::Owned(seen) = state.seen_from(Path::new(&origin)) {
                state = seen;
            }
        }
        state
    }

    /// Does as [`Self::seen_from`] for a repository that has moved, and leaves a worktree or a copy out.
    pub fn after_move_to(&self, origin: &Path) -> Cow<'_, Self> {
        match self.find_elsewhere(origin) {
            Some(Elsewhere::MovedFrom(_)) => self.seen_from(origin),
            Some(Elsewhere::SharedWith(_)) | None => Cow::Borrowed(self),
        }
    }

    pub fn stored_workspaces(&self) -> Vec<StoredWorkspace> {
        let describe = |(key, workspace): (&String, &Arc<Workspace>)| StoredWorkspace {
            path: key.clone(),
            gone: !Path::new(key).is_dir(),
            roots: workspace.roots.len(),
            extensions: workspace.extensions.len(),
            entries: workspace.skills.entry_count(),
            profile: workspace.skills.profile.clone().filter(|name| !name.is_empty()),
        };
        self.workspaces.iter().map(describe).collect()
    }

    /// Whether a root of any workspace, or an extension, has this namespace.
    pub fn uses_namespace(&self, label: &str) -> bool {
        self.workspaces.keys().any(|key| self.namespaces(key).contains(label))
    }

    pub fn forget_workspace(&mut self, key: &str) -> Result<()> {
        self.check_stored(key)?;
        self.workspaces.remove(key);
        Ok(())
    }

    /// Gives `origin` the choices stored under `key`. A folder that is still there keeps its own.
    pub fn adopt_workspace(&mut self, key: &str, origin: &Path) -> Result<()> {
        self.check_stored(key)?;
        let choices = Workspace { mark: None, ..self.carried(key, origin) };
        if !Path::new(key).is_dir() {
            self.workspaces.remove(key);
        }
        self.workspaces.insert(key_of(origin), choices.into());
        Ok(())
    }

    fn check_stored(&self, key: &str) -> Result<()> {
        if self.workspaces.contains_key(key) {
            return Ok(());
        }
        let message =
            format!("no choices are stored for {key}; `skillcar workspace list` shows those that are");
        Err(ErrorCode::WorkspaceMissing.because(message))
    }

    fn find_elsewhere(&self, origin: &Path) -> Option<Elsewhere<'_>> {
        if self.workspaces.is_empty() {
            return None;
        }
        let has_own = self.has_choices_at(origin);
        if let Some(mark) = git::read_mark(origin)
            && let Some(key) = self.key_with_mark(&mark)
        {
            if Path::new(key) == origin {
                return None;
            }
            // A copy takes nothing away, since its original may have moved too.
            if git::read_mark(Path::new(key)).as_ref() != Some(&mark) && git::has_original_mark(origin, &mark)
            {
                return Some(Elsewhere::MovedFrom(key));
            }
            return (!has_own).then_some(Elsewhere::SharedWith(key));
        }
        if has_own {
            return None;
        }
        let main = git::main_checkout(origin)?;
        let by_mark = git::read_mark(&main).and_then(|mark| self.key_with_mark(&mark));
        let by_path = self.workspaces.get_key_value(&key_of(&main)).map(|(key, _)| key.as_str());
        by_mark.or(by_path).map(Elsewhere::SharedWith)
    }

    fn key_with_mark(&self, mark: &str) -> Option<&str> {
        let found = self.workspaces.iter().find(|(_, workspace)| workspace.mark.as_deref() == Some(mark));
        found.map(|(key, _)| key.as_str())
    }

    /// The choices under `key` as they hold at `origin`: a root inside the one is the same folder
    /// inside the other.
    fn carried(&self, key: &str, origin: &Path) -> Workspace {
        let mut workspace = Workspace::clone(&self.workspaces[key]);
        let former = key.strip_suffix(&aside_suffix(&workspace)).unwrap_or(key);
        workspace.roots.retain_mut(|row| {
            let Some(path) = row["path"].as_str().map(PathBuf::from) else { return true };
            // A worktree may itself lie inside its main checkout.
            let is_already_inside = origin.starts_with(former) && path.starts_with(origin);
            if let Ok(inner) = path.strip_prefix(former)
                && !is_already_inside
            {
                row["path"] = key_of(&origin.join(inner)).into();
            }
            path != origin
        });
        workspace
    }

    /// Keeps choices whose path another repository now has, under a key that no folder has.
    fn set_aside(&mut self, origin: &Path, workspace: Arc<Workspace>) {
        self.workspaces.insert(key_of(origin) + &aside_suffix(&workspace), workspace);
    }
}

fn key_of(folder: &Path) -> String {
    folder.display().to_string()
}

fn aside_suffix(workspace: &Workspace) -> String {
    format!("#{}", workspace.mark.as_deref().unwrap_or("unmarked"))
}
