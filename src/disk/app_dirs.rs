//! Where skillcar's own files are, and how a workspace is found.

use std::env;
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::real_path;
use crate::model::decision::Scope;
use crate::model::error::{ErrorCode, Result};

/// Relative to a workspace.
pub const WORKSPACE_SETTINGS: &str = ".skillcar/settings.json";

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct AppDirs {
    pub home: PathBuf,
    pub config: PathBuf,
    pub state: PathBuf,
    pub system: PathBuf,
}

impl AppDirs {
    pub fn from_environment() -> io::Result<Self> {
        let folder =
            |variable| env::var_os(variable).filter(|value| !value.is_empty()).map(std::path::absolute);
        let base = etcetera::choose_base_strategy().map_err(io::Error::other)?;
        let own = folder("SKILLCAR_HOME").transpose()?;
        Ok(Self {
            home: real_path(base.home_dir()).unwrap_or_else(|_| base.home_dir().to_owned()),
            config: own.clone().unwrap_or_else(|| base.config_dir().join("skillcar")),
            state: own
                .unwrap_or_else(|| base.state_dir().unwrap_or_else(|| base.data_dir()).join("skillcar")),
            system: folder("SKILLCAR_SYSTEM_DIR").transpose()?.unwrap_or_else(system_folder),
        })
    }

    pub fn state_file(&self) -> PathBuf {
        self.state.join("state.json")
    }

    pub fn settings_file(&self, scope: Scope, origin: &Path) -> PathBuf {
        match scope {
            Scope::System => self.system.join("settings.json"),
            Scope::User => self.config.join("settings.json"),
            Scope::SystemDefaults => self.system.join("system-defaults.json"),
            Scope::Personal => self.state_file(),
            Scope::Workspace => origin.join(WORKSPACE_SETTINGS).components().collect(),
        }
    }

    /// `path` with a leading `~/` expanded.
    pub fn expand(&self, path: &str) -> PathBuf {
        Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| self.home.join(rest))
    }

    /// The absolute path that the param `field` names.
    pub fn absolute(&self, field: &str, path: &str) -> Result<PathBuf> {
        Some(self.expand(path)).filter(|path| path.is_absolute()).ok_or_else(|| {
            ErrorCode::InvalidParams
                .because(format!("{field}: give an absolute path, or one that starts with ~/"))
        })
    }

    /// The workspace around the canonical `folder`: the nearest repository, else the nearest folder
    /// that has `.skillcar` or stored choices, else the folder itself.
    pub fn origin_of<'a>(&self, folder: &'a Path, has_choices: impl Fn(&Path) -> bool) -> &'a Path {
        let repository = folder.ancestors().find(|above| *above != self.home && above.join(".git").exists());
        let is_workspace = |above: &&Path| {
            let own = above.join(".skillcar");
            (own.is_dir() && own != self.config) || has_choices(above)
        };
        // What was chosen in the home folder must not bind every folder below it.
        let mut below_home = folder.ancestors().take_while(|above| !self.home.starts_with(above));
        repository.or_else(|| below_home.find(is_workspace)).unwrap_or(folder)
    }
}

fn system_folder() -> PathBuf {
    if cfg!(windows) {
        PathBuf::from(env::var_os("ProgramData").unwrap_or_else(|| r"C:\ProgramData".into())).join("skillcar")
    } else if cfg!(target_os = "macos") {
        "/Library/Application Support/skillcar".into()
    } else {
        "/etc/skillcar".into()
    }
}
