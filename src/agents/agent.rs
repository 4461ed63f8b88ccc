//! The description of one agent. Each agent's file fills one in.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::context::{Context, Workspace};
use super::environment::Environment;
use super::setup::{Plugin, Setup};
use crate::discovery::FileTraits;
use crate::header::Header;
use crate::model::agent::AgentId;

pub struct Agent {
    pub id: AgentId,
    /// The product's name.
    pub name: &'static str,
    /// Every environment variable that the description reads.
    pub variables: &'static [&'static str],
    /// The agent's own skill folders in a project, which skillcar reads in every project and root.
    pub skill_folders: &'static [&'static str],
    /// Its folders of command files in a project.
    pub command_folders: &'static [&'static str],
    /// Whether what `skillcar connect` sets up holds when the agent is started in a subfolder.
    pub is_connected_in_subfolders: bool,
    /// Whether, in a git worktree, it also obeys the settings of the main checkout.
    pub obeys_main_checkout: bool,
    pub config_dir: fn(&Environment) -> PathBuf,
    /// Adds the agent's folders, plugins and switches.
    pub(super) read: fn(&mut Context<'_>),
    /// What the agent calls a file, or `None` if it does not load the file.
    pub(super) name_of: for<'a> fn(&Candidate<'a>) -> Option<Cow<'a, str>>,
    /// Whether the agent tells its model of a skill that is on.
    pub(super) tells_model: fn(&Candidate<'_>) -> bool,
    /// Whether it offers every skill of one name, and not just the first.
    pub(super) keeps_namesakes: bool,
}

impl Agent {
    pub fn setup(&self, workspace: Workspace<'_>) -> Setup {
        let mut context = Context::new(self.id, (self.config_dir)(workspace.environment), workspace);
        (self.read)(&mut context);
        context.finish()
    }
}

/// A file in one of an agent's folders, with the facts by which agents differ in what they load.
pub(super) struct Candidate<'a> {
    pub header: &'a Header,
    /// The name of its own folder, or of the file itself if it has none.
    pub folder_name: Cow<'a, str>,
    /// For a command, its path below the folder of commands.
    pub command_path: Option<&'a Path>,
    pub plugin: Option<&'a Plugin>,
    pub traits: FileTraits,
}

impl<'a> Candidate<'a> {
    /// The header's name, if the header has both a name and a description.
    pub fn declared_name(&self) -> Option<Cow<'a, str>> {
        self.described_name().filter(|_| self.traits.declares_name)
    }

    /// The header's name or else the folder's, if the header has a description.
    pub fn described_name(&self) -> Option<Cow<'a, str>> {
        self.traits.declares_description.then_some(self.header.name.as_str().into())
    }

    /// A command's name, in which `git/push.md` is `git:push`.
    pub fn command_name(&self) -> Option<Cow<'a, str>> {
        let path = self.command_path?.with_extension("");
        Some(path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join(":").into())
    }

    /// `name` with the plugin's name before it, if the file is in a plugin.
    pub fn qualified(&self, name: Cow<'a, str>) -> Cow<'a, str> {
        match self.plugin {
            Some(plugin) => format!("{}:{name}", plugin.name).into(),
            None => name,
        }
    }
}
