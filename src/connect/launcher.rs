//! How a hook or an adapter starts skillcar, so that it sees what the user's shell sees.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, io};

use serde::{Deserialize, Serialize};

use crate::agents::{AGENTS, Environment};
use crate::disk::{self, AppDirs};

/// The program, folders and variables with which a workspace was connected.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launcher {
    pub program: PathBuf,
    /// The release of skillcar that made the last sync.
    pub release: String,
    pub dirs: AppDirs,
    /// Every variable that moves a folder of skillcar or of an agent. `None` means that it was unset.
    pub variables: BTreeMap<String, Option<String>>,
}

impl Launcher {
    pub fn of_this_process(dirs: &AppDirs) -> io::Result<Self> {
        let names = AGENTS
            .iter()
            .flat_map(|agent| agent.variables)
            .copied()
            .chain(["XDG_CONFIG_HOME", "XDG_STATE_HOME"]);
        let mut variables: BTreeMap<_, _> =
            names.map(|name| (name.to_owned(), env::var(name).ok())).collect();
        // These two may be relative to the folder in which this process started.
        for (name, folder) in [("SKILLCAR_HOME", &dirs.state), ("SKILLCAR_SYSTEM_DIR", &dirs.system)] {
            let is_set = env::var_os(name).is_some_and(|value| !value.is_empty());
            variables.insert(name.into(), is_set.then(|| folder.display().to_string()));
        }
        Ok(Self {
            program: this_program()?,
            release: env!("CARGO_PKG_VERSION").into(),
            dirs: dirs.clone(),
            variables,
        })
    }

    /// Takes note of this release, and of this program if the recorded one is gone.
    pub(super) fn renew(&mut self) -> io::Result<()> {
        self.release = env!("CARGO_PKG_VERSION").into();
        if !self.program.is_file() {
            self.program = this_program()?;
        }
        Ok(())
    }

    pub fn environment(&self) -> Environment {
        Environment::from_values(&self.dirs, |name| self.variable(name).map(Into::into))
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name)?.as_deref().filter(|value| !value.is_empty())
    }

    /// A command line for the system's shell, which is PowerShell on Windows.
    pub fn shell_command(&self, arguments: &[String]) -> String {
        let program = self.program.to_string_lossy();
        let words: Vec<&str> =
            [program.as_ref()].into_iter().chain(arguments.iter().map(String::as_str)).collect();
        if cfg!(windows) { powershell_command(&words) } else { posix_command(&words) }
    }
}

/// A link on `PATH` is preferred, because a package manager keeps that one through an upgrade.
fn this_program() -> io::Result<PathBuf> {
    let real = disk::real_path(&env::current_exe()?)?;
    let name = real.file_name().unwrap_or_default();
    let search_path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&search_path).map(|folder| folder.join(name));
    let on_path =
        candidates.find(|path| path.is_absolute() && disk::real_path(path).is_ok_and(|it| it == real));
    Ok(on_path.unwrap_or(real))
}

fn is_plain(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c))
}

/// The quotes after a `$` keep Gemini CLI from filling in a variable as it reads its settings.
fn posix_command(words: &[&str]) -> String {
    let quote = |word: &&str| match is_plain(word) {
        true => (*word).to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''").replace('$', "$''")),
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// A command that needs no quotes also works in `cmd.exe` and Git Bash.
fn powershell_command(words: &[&str]) -> String {
    let words: Vec<_> = words.iter().map(|word| word.replace('\\', "/")).collect();
    if words.iter().all(|word| is_plain(word)) {
        return words.join(" ");
    }
    let quoted = words.iter().map(|word| format!("'{}'", word.replace('\'', "''").replace('’', "’’")));
    format!("& {}", quoted.collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_quoted_only_where_a_shell_would_read_them() {
        assert_eq!(posix_command(&["/bin/skillcar", "it's $HOME"]), r"/bin/skillcar 'it'\''s $''HOME'");
        assert_eq!(powershell_command(&[r"C:\bin\skillcar.exe", "hook"]), "C:/bin/skillcar.exe hook");
        assert_eq!(powershell_command(&[r"C:\it's\a b.exe", "hook"]), "& 'C:/it''s/a b.exe' 'hook'");
    }
}
