//! The environment variables that move an agent's folders. They are read here and nowhere else.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use crate::disk::AppDirs;

/// The home folder and the agents' variables, as they were when the process started.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Environment {
    pub home: PathBuf,
    /// `SKILLCAR_SYSTEM_DIR`, which stands in for the agents' system folders too.
    system: Option<PathBuf>,
    values: BTreeMap<&'static str, OsString>,
}

impl Environment {
    pub(super) fn read(
        dirs: &AppDirs,
        variables: impl Iterator<Item = &'static str>,
        value_of: impl Fn(&str) -> Option<OsString>,
    ) -> Self {
        let value = |name| value_of(name).filter(|value| !value.is_empty());
        Self {
            home: dirs.home.clone(),
            system: value("SKILLCAR_SYSTEM_DIR").map(|_| dirs.system.clone()),
            values: variables.filter_map(|name| Some((name, value(name)?))).collect(),
        }
    }

    pub(super) fn text(&self, variable: &str) -> Option<&str> {
        self.values.get(variable)?.to_str()
    }

    pub(super) fn is_true(&self, variable: &str) -> bool {
        self.text(variable).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
    }

    /// The folder that `variable` names, if it is set.
    pub(super) fn folder(&self, variable: &str) -> Option<PathBuf> {
        let value = self.values.get(variable)?;
        Some(self.resolve(&env::current_dir().unwrap_or_default(), value))
    }

    /// The folder that `variable` names, or else `default` in the home folder.
    pub(super) fn folder_or(&self, variable: &str, default: &str) -> PathBuf {
        self.folder(variable).unwrap_or_else(|| join(&self.home, default))
    }

    /// The folder in which an administrator configures an agent.
    pub(super) fn system_folder(&self, linux: &str, macos: &str, windows: &str) -> PathBuf {
        match &self.system {
            Some(system) => system.join(Path::new(linux).file_name().unwrap_or_default()),
            None if cfg!(windows) => windows.into(),
            None if cfg!(target_os = "macos") => macos.into(),
            None => linux.into(),
        }
    }

    /// A path from an agent's settings, which may start with `~/` or be relative to `base`.
    pub(super) fn resolve(&self, base: &Path, typed: impl AsRef<Path>) -> PathBuf {
        match typed.as_ref().strip_prefix("~") {
            Ok(rest) => join(&self.home, rest),
            Err(_) => join(base, typed),
        }
    }
}

/// Joins paths as the agents do: `..` removes the name before it, whether or not that is a link.
pub(super) fn join(base: &Path, rest: impl AsRef<Path>) -> PathBuf {
    let whole = base.join(rest);
    let mut joined = PathBuf::with_capacity(whole.as_os_str().len());
    for component in whole.components() {
        match component {
            Component::ParentDir => drop(joined.pop()),
            component => joined.push(component),
        }
    }
    joined
}
