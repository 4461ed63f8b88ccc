//! The command line: a thin front that calls the engine in this process and prints what it says.

mod add;
mod agents;
mod args;
mod call;
mod catalog;
mod check;
mod connect;
mod console;
mod demo;
mod extensions;
mod failure;
mod import;
mod pick;
mod profiles;
mod roots;
mod search;
mod stored_workspaces;
mod switches;
mod table;
mod watch;
mod workspace;

use std::process::ExitCode;
use std::{env, io};

use clap::{CommandFactory, Parser};
use tracing::level_filters::LevelFilter;

use self::args::{Cli, Command, ExtensionCommand, RootCommand};
use self::console::Console;
use self::failure::{Failure, Outcome};
use self::workspace::{Reads, Workspace};
use crate::catalog::SourceFilter;
use crate::disk::AppDirs;
use crate::engine::Engine;
use crate::protocol::SwitchState;

/// Runs the command that this process's arguments name.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    start_logging();
    crate::disk::fault::record_panics();
    let console = Console::new(cli.json);
    let status = dispatch(cli, &console).unwrap_or_else(|failure| failure.report(&console));
    match console.finish() {
        Ok(()) => status,
        Err(error) => {
            console.note(format!("error: the output could not be written: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn dispatch(Cli { command, folder, untrusted, .. }: Cli, console: &Console) -> Outcome {
    // The environment's own relative paths are meant from where the process started.
    let dirs = AppDirs::from_environment()?;
    if let Some(folder) = folder {
        env::set_current_dir(&folder).map_err(|error| {
            Failure::Refused(format!("-C {}: {error}; give a folder that exists", folder.display()))
        })?;
    }
    let reads = reads_of(&command);
    let open = || Workspace::open(dirs.clone(), !untrusted, reads, console);
    match command {
        Command::Serve { .. } if untrusted => Err(Failure::Usage(
            "serve takes its trust from the client; send initializationOptions.trusted".into(),
        )),
        Command::Serve { .. } => Ok(crate::server::serve(Engine::new(dirs))?),
        Command::Mcp { budget, agent } => {
            Ok(crate::mcp::serve(Engine::new(dirs), &env::current_dir()?, !untrusted, agent, budget)?)
        }
        Command::Demo => demo::run(console),
        Command::Add(options) => add::run(&open()?, options),
        Command::List(options) => catalog::list(&open()?, options),
        Command::Agents => agents::list(&open()?),
        Command::Complete { text, limit } => catalog::complete(&open()?, text, limit),
        Command::Resolve { text } => catalog::resolve(&open()?, text),
        Command::Why { name } => catalog::why(&open()?, name),
        Command::Search(search) => search::search(&open()?, search),
        Command::Prompt { budget, ids, query } => catalog::prompt(&open()?, budget, ids, query),
        Command::Root(command) => roots::run(&open()?, command),
        Command::Extension(command) => extensions::run(&open()?, command),
        Command::Enable(names) => switches::run(&open()?, names, SwitchState::On),
        Command::Disable { names, model: false } => switches::run(&open()?, names, SwitchState::Off),
        Command::Disable { names, model: true } => switches::hide_from_model(&open()?, names),
        Command::Reset(names) => switches::run(&open()?, names, SwitchState::Default),
        Command::Pick(scope) => pick::run(&open()?, scope),
        Command::Profile(command) => profiles::run(&open()?, command),
        Command::Workspace(command) => stored_workspaces::run(&open()?, command),
        Command::Check(options) => check::run(open, options),
        Command::Import(import) => import::run(&open()?, import),
        Command::Connect(options) => connect::connect(&open()?, options),
        Command::Sync { check } => connect::sync(&open()?, check),
        Command::Disconnect { agents } => connect::disconnect(&open()?, agents),
        Command::Hook(hook) => connect::hook(hook, console),
        Command::Watch => watch::run(&open()?),
        Command::Call { method, params } => call::run(&open()?, &method, params),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillcar", &mut script);
            console.text(&String::from_utf8_lossy(&script));
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// A command reads only what its answer depends on.
fn reads_of(command: &Command) -> Reads {
    let all = Reads { scans: SourceFilter::All, checks_disabled_roots: true };
    match command {
        Command::List(_) | Command::Disable { .. } | Command::Enable(_) | Command::Reset(_) => {
            Reads { checks_disabled_roots: false, ..all }
        }
        Command::Root(RootCommand::Remove { .. } | RootCommand::All { .. })
        | Command::Extension(ExtensionCommand::List | ExtensionCommand::Remove { .. })
        | Command::Workspace(_)
        | Command::Connect(_)
        | Command::Sync { .. }
        | Command::Disconnect { .. }
        | Command::Import(_) => Reads { scans: SourceFilter::None, checks_disabled_roots: false },
        Command::Root(_) => Reads { scans: SourceFilter::Roots, ..all },
        Command::Extension(_) => Reads { scans: SourceFilter::Extensions, checks_disabled_roots: false },
        _ => all,
    }
}

/// Standard output belongs to results and protocols, so the log goes to standard error.
fn start_logging() {
    let asked = env::var("SKILLCAR_LOG").ok().filter(|level| !level.is_empty());
    let level = asked.map_or(Ok(LevelFilter::WARN), |level| level.parse());
    let subscriber = tracing_subscriber::fmt().with_writer(io::stderr).log_internal_errors(false);
    match level.clone().unwrap_or(LevelFilter::WARN) {
        // A warning stands among a command's output, where a time and a module's name only distract.
        LevelFilter::WARN => {
            subscriber.with_max_level(LevelFilter::WARN).without_time().with_target(false).init()
        }
        level => subscriber.with_max_level(level).init(),
    }
    if level.is_err() {
        tracing::warn!("SKILLCAR_LOG is ignored; set it to off, error, warn, info, debug or trace");
    }
}
