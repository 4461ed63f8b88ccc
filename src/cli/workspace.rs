//! The engine, opened on the current folder for the length of one command.

use std::env;
use std::mem::ManuallyDrop;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::console::Console;
use super::failure::Failure;
use crate::advice;
use crate::catalog::{Catalog, SessionOptions, SourceFilter};
use crate::disk::AppDirs;
use crate::engine::{Engine, Recheck};
use crate::model::error::Result;
use crate::model::skill::Caller;
use crate::protocol::Change;

pub struct Workspace<'a> {
    /// The process is about to end, and freeing a large catalog would only delay that.
    pub engine: ManuallyDrop<Arc<Engine>>,
    pub console: &'a Console,
    pub origin: PathBuf,
}

/// How much of the disk a command looks at.
#[derive(Clone, Copy)]
pub struct Reads {
    pub scans: SourceFilter,
    /// A process that has touched a hung mount may be unable to exit, so a root that is off is best left alone.
    pub checks_disabled_roots: bool,
}

impl<'a> Workspace<'a> {
    pub fn open(
        dirs: AppDirs,
        trusted: bool,
        Reads { scans, checks_disabled_roots }: Reads,
        console: &'a Console,
    ) -> Result<Self, Failure> {
        let cwd = env::current_dir().map_err(|error| {
            Failure::Refused(format!("the current folder cannot be read: {error}; name another with -C"))
        })?;
        let engine = ManuallyDrop::new(Engine::new(dirs));
        let options = SessionOptions { scans, checks_disabled_roots, ..engine.options_at(&cwd, trusted)? };
        let origin = options.origin.to_path_buf();
        engine.open_default_session(options)?;
        Ok(Self { engine, console, origin })
    }

    pub fn catalog(&self) -> Result<Arc<Catalog>> {
        self.engine.catalog(None, Recheck::Config)
    }

    /// A path from the command line, which no shell may have expanded.
    pub fn absolute(&self, path: &Path) -> Result<PathBuf, Failure> {
        Ok(path::absolute(path.to_str().map_or_else(|| path.into(), |it| self.engine.dirs().expand(it)))?)
    }

    /// The same, as methods take it.
    pub fn path_param(&self, path: &Path) -> Result<String, Failure> {
        self.absolute(path)?.into_os_string().into_string().map_err(|path| {
            Failure::Refused(format!("{} is not a Unicode path; rename the folder", path.display()))
        })
    }

    /// What decides whether the user has this skill, and how to change it.
    pub fn describe(&self, reference: &str) -> Result<String> {
        let catalog = self.catalog()?;
        Ok(format!("{reference}: {}", advice::describe(&catalog, catalog.find(reference), Caller::User)))
    }

    /// Says which file a change touched, and where it holds.
    pub fn report(&self, change: &Change, extent: Extent) {
        self.report_files(change.file.as_slice(), extent);
    }

    pub fn report_files(&self, files: &[String], extent: Extent) {
        let extent = match extent {
            Extent::Here => format!("the workspace {}", self.origin.display()),
            Extent::Everywhere => "every workspace".into(),
        };
        self.console.line(match files {
            [] => format!("Nothing changed for {extent}."),
            files => format!("Saved for {extent} in {}", files.join(" and ")),
        });
    }

    /// An unreadable state file makes a list look empty, so the list must say so.
    pub fn has_readable_state(&self) -> Result<bool> {
        let catalog = self.catalog()?;
        if let Some(problem) = &catalog.inputs.state_problem {
            self.console.note(format!("error: {}: {}", problem.location(), problem.message));
        }
        Ok(catalog.inputs.state_problem.is_none())
    }
}

/// Where a change holds.
#[derive(Clone, Copy)]
pub enum Extent {
    Here,
    Everywhere,
}
