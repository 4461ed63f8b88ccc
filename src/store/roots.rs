//! A workspace's registry of roots, and the rules for changing it.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::State;
use super::inner_path;
use crate::model::error::{ErrorCode, Result};
use crate::model::root::{Access, Availability, Root};
use crate::model::{alias, name};

const MAX_ROOTS: usize = 1024;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredRoot {
    pub id: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    pub alias_id: String,
    pub access: Access,
    pub skills_enabled: bool,
    /// Where its skills were found when it was added, relative to `path`. Each is a skill or holds skills.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
    #[serde(flatten)]
    pub(super) unknown: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RootRow {
    Valid(StoredRoot),
    /// Whatever could be read of a malformed row.
    Invalid(Root),
}

/// The values that a request gives. The others stay.
#[derive(Debug, Clone, Default)]
pub struct RootEdit {
    access: Option<Access>,
    alias: Option<Option<String>>,
    alias_id: Option<String>,
    skills_enabled: Option<bool>,
    folders: Option<Vec<String>>,
}

impl RootEdit {
    pub fn new(
        access: Option<Access>,
        alias: Option<&str>,
        alias_id: Option<&str>,
        skills_enabled: Option<bool>,
    ) -> Result<Self> {
        alias_id.map(alias::check_alias_id).transpose()?;
        let alias = alias.map(alias::display_alias).transpose()?;
        Ok(Self { access, alias, alias_id: alias_id.map(str::to_owned), skills_enabled, folders: None })
    }

    pub fn of_folders(folders: Vec<String>) -> Self {
        Self { folders: Some(folders), ..Self::default() }
    }
}

impl StoredRoot {
    /// A root that is never stored. Its id comes from its path, so a resumed session gives its skills the same ids.
    pub fn for_session(path: &Path, alias_id: Option<&str>, taken: &HashSet<String>) -> Result<Self> {
        let id = format!("session-{:016x}", xxh3_64(path.as_os_str().as_encoded_bytes()));
        let alias_id = match alias_id {
            Some(alias_id) => alias::check_alias_id(alias_id).and_then(|()| check_free(alias_id, taken))?,
            None => alias::generate_alias_id(&id, path, None, |it| taken.contains(it))?,
        };
        let (path, access) = (path.display().to_string(), Access::default());
        Ok(Self {
            id,
            path,
            alias: None,
            alias_id,
            access,
            skills_enabled: true,
            folders: Default::default(),
            unknown: Map::new(),
        })
    }

    pub fn describe(&self, state: Availability) -> Root {
        Root {
            id: self.id.clone(),
            path: Some(self.path.clone()),
            alias: self.alias.clone(),
            alias_id: Some(self.alias_id.clone()),
            access: Some(self.access),
            skills_enabled: Some(self.skills_enabled),
            folders: Some(self.folders.clone()).filter(|folders| !folders.is_empty()),
            state,
            detail: None,
            skill_count: None,
        }
    }

    pub(super) fn check(&self, origin: &str) -> Result<(), String> {
        alias::check_alias_id(&self.alias_id).map_err(|error| error.message)?;
        self.alias.as_deref().map(alias::display_alias).transpose().map_err(|error| error.message)?;
        if self.id.is_empty() {
            Err("id: it is empty".into())
        } else if !Path::new(&self.path).is_absolute() {
            Err("path: it is not absolute".into())
        } else if Path::new(&self.path) == Path::new(origin) {
            Err("path: it is the workspace itself".into())
        } else if self.folders.iter().any(|folder| inner_path(folder).is_none()) {
            Err("folders: one of them leads out of the root".into())
        } else {
            Ok(())
        }
    }

    fn to_row(&self) -> Value {
        serde_json::to_value(self).expect("a root has only string keys")
    }
}

impl RootRow {
    pub fn id(&self) -> &str {
        match self {
            Self::Valid(root) => &root.id,
            Self::Invalid(root) => &root.id,
        }
    }

    pub fn alias_id(&self) -> Option<&str> {
        match self {
            Self::Valid(root) => Some(&root.alias_id),
            Self::Invalid(root) => root.alias_id.as_deref(),
        }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Valid(root) => Some(&root.path),
            Self::Invalid(root) => root.path.as_deref(),
        }
    }
}

impl State {
    /// In stored order. A row that repeats a valid row's id, aliasId or path is invalid.
    pub fn roots(&self, origin: &str) -> Vec<RootRow> {
        let rows = self.workspaces.get(origin).map_or(&[][..], |workspace| &workspace.roots);
        let mut claimed = HashSet::new();
        let mut claim = |root: StoredRoot| {
            let claims = [("id", &root.id), ("aliasId", &root.alias_id), ("path", &root.path)]
                .map(|(field, value)| (field, value.clone()));
            if let Some((field, _)) = claims.iter().find(|claim| claimed.contains(*claim)) {
                return Err(format!("{field}: an earlier root has the same"));
            }
            claimed.extend(claims);
            Ok(root)
        };
        let read: Vec<_> = (rows.iter())
            .map(|row| {
                let root: StoredRoot =
                    serde_path_to_error::deserialize(row).map_err(|error| error.to_string())?;
                root.check(origin)?;
                claim(root)
            })
            .collect();
        let salvaged = |(row, read): (&Value, Result<_, _>)| {
            read.map_or_else(|detail| RootRow::Invalid(salvage(row, detail, &claimed)), RootRow::Valid)
        };
        rows.iter().zip(read).map(salvaged).collect()
    }

    /// The position and row of the root with this id or aliasId.
    pub fn find_root(&self, origin: &str, wanted: &str) -> Result<(usize, RootRow)> {
        let mut rows = self.roots(origin);
        let key = name::key(wanted);
        let position = (rows.iter().position(|row| row.id() == wanted))
            .or_else(|| rows.iter().position(|row| row.alias_id() == Some(&key)))
            .ok_or_else(|| {
                let message =
                    format!("{origin} has no root \"{wanted}\"; list the roots to see their aliasIds");
                ErrorCode::UnknownRoot.because(message)
            })?;
        Ok((position, rows.swap_remove(position)))
    }

    /// Registers the canonical `path`, which no valid row has yet, and returns the new root's id.
    pub fn add_root(&mut self, origin: &str, path: &str, edit: &RootEdit) -> Result<String> {
        let id = Uuid::new_v4().to_string();
        let alias = edit.alias.clone().flatten();
        let taken = self.namespaces(origin);
        let alias_id = match &edit.alias_id {
            Some(alias_id) => check_free(alias_id, &taken)?,
            None => {
                alias::generate_alias_id(&id, Path::new(path), alias.as_deref(), |it| taken.contains(it))?
            }
        };
        let access = edit.access.unwrap_or_default();
        let skills_enabled = edit.skills_enabled.unwrap_or(access.enables_skills());
        let (path, folders) = (path.to_owned(), edit.folders.clone().unwrap_or_default());
        let root =
            StoredRoot { id, path, alias, alias_id, access, skills_enabled, folders, unknown: Map::new() };
        self.push_root(origin, &root)?;
        Ok(root.id)
    }

    pub(super) fn push_root(&mut self, origin: &str, root: &StoredRoot) -> Result<()> {
        let rows = &mut self.workspace_mut(origin).roots;
        if rows.len() >= MAX_ROOTS {
            let message = format!("a workspace has at most {MAX_ROOTS} roots; remove one first");
            return Err(ErrorCode::LimitExceeded.because(message));
        }
        rows.push(root.to_row());
        Ok(())
    }

    /// Returns the root before and after.
    pub fn edit_root(&mut self, origin: &str, wanted: &str, edit: &RootEdit) -> Result<[StoredRoot; 2]> {
        let (position, RootRow::Valid(before)) = self.find_root(origin, wanted)? else {
            let message = format!("the stored root \"{wanted}\" is malformed; remove it and add it again");
            return Err(ErrorCode::UnknownRoot.because(message));
        };
        let mut root = before.clone();
        if let Some(access) = edit.access.filter(|access| *access != root.access) {
            root.access = access;
            root.skills_enabled = access.enables_skills();
        }
        root.skills_enabled = edit.skills_enabled.unwrap_or(root.skills_enabled);
        root.folders = edit.folders.clone().unwrap_or(root.folders);
        root.alias = edit.alias.clone().unwrap_or(root.alias);
        if let Some(alias_id) = edit.alias_id.as_ref().filter(|alias_id| **alias_id != root.alias_id) {
            root.alias_id = check_free(alias_id, &self.namespaces(origin))?;
        }
        if root != before {
            self.workspace_mut(origin).roots[position] = root.to_row();
        }
        Ok([before, root])
    }

    pub fn move_root(&mut self, origin: &str, wanted: &str, before: Option<&str>) -> Result<()> {
        let (from, _) = self.find_root(origin, wanted)?;
        let before = before.map(|before| self.find_root(origin, before)).transpose()?;
        let rows = &mut self.workspace_mut(origin).roots;
        let to = before.map_or(rows.len(), |(position, _)| position);
        let row = rows.remove(from);
        rows.insert(if to > from { to - 1 } else { to }, row);
        Ok(())
    }

    pub fn remove_root(&mut self, origin: &str, wanted: &str) -> Result<()> {
        let (position, _) = self.find_root(origin, wanted)?;
        self.workspace_mut(origin).roots.remove(position);
        Ok(())
    }

    /// Every aliasId of the workspace, and every extension's name.
    pub(super) fn namespaces(&self, origin: &str) -> HashSet<String> {
        let roots = self.roots(origin);
        let extensions = self.extensions.iter().map(|extension| name::key(&extension.name).into_owned());
        roots.iter().filter_map(RootRow::alias_id).map(str::to_owned).chain(extensions).collect()
    }
}

pub(super) fn check_free(alias_id: &str, taken: &HashSet<String>) -> Result<String> {
    if taken.contains(alias_id) {
        let message =
            format!("a root or an extension is already called \"{alias_id}\"; choose another aliasId");
        return Err(ErrorCode::AliasIdTaken.because(message));
    }
    Ok(alias_id.to_owned())
}

/// `claimed` holds the fields of the valid rows, which an invalid one must not answer to.
fn salvage(row: &Value, detail: String, claimed: &HashSet<(&str, String)>) -> Root {
    let text = |field| row[field].as_str().map(str::to_owned);
    let unclaimed =
        |field| text(field).filter(|it| !it.is_empty() && !claimed.contains(&(field, it.clone())));
    Root {
        id: unclaimed("id")
            .unwrap_or_else(|| format!("invalid-{:016x}", xxh3_64(row.to_string().as_bytes()))),
        path: text("path"),
        alias: text("alias"),
        alias_id: unclaimed("aliasId").filter(|alias_id| alias::check_alias_id(alias_id).is_ok()),
        access: Access::deserialize(&row["access"]).ok(),
        skills_enabled: row["skillsEnabled"].as_bool(),
        folders: None,
        state: Availability::Invalid,
        detail: Some(format!("its stored row is malformed ({detail}); remove the root and add it again")),
        skill_count: None,
    }
}
