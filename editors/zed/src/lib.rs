//! Tells Zed how to start `skillcar serve`.

use zed_extension_api::settings::LspSettings;
use zed_extension_api::{Command, Extension, LanguageServerId, Result, Worktree, register_extension};

struct Skillcar;

impl Extension for Skillcar {
    fn new() -> Self {
        Self
    }

    fn language_server_command(&mut self, id: &LanguageServerId, worktree: &Worktree) -> Result<Command> {
        let binary = LspSettings::for_worktree(id.as_ref(), worktree)?.binary;
        let (path, arguments) = binary.map(|it| (it.path, it.arguments)).unwrap_or_default();
        let command = path.or_else(|| worktree.which("skillcar"));
        Ok(Command {
            command: command
                .ok_or("skillcar was not found; put it on PATH, or set lsp.skillcar.binary.path")?,
            args: arguments.unwrap_or_else(|| vec!["serve".to_owned()]),
            // The shell's SKILLCAR_HOME must hold here too, or the command line would have other switches.
            env: worktree.shell_env(),
        })
    }
}

register_extension!(Skillcar);
