//! Times every feature through the real binary and its real interface, on generated workspaces.
//!
//! ```text
//! cargo bench -- [GROUP...] [--sizes 50,10000] [--codex PATH]
//! ```

mod codex;
mod commands;
mod connect;
mod editor;
mod floor;
mod hosts;
// The library does not export its framing.
#[path = "../../src/server/framing.rs"]
mod framing;
mod mcp;
mod methods;
mod peer;
mod plugins;
mod report;
mod shapes;
mod workspace;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use self::report::Report;
use self::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Methods,
    Editor,
    Commands,
    Mcp,
    Hosts,
    Shapes,
}

#[derive(Parser)]
struct Options {
    /// All of them by default.
    groups: Vec<Group>,
    /// Numbers of skills.
    #[arg(long, value_delimiter = ',', default_value = "50,10000,100000")]
    sizes: Vec<usize>,
    /// The native binary of the Codex app-server, for figures side by side.
    #[arg(long)]
    codex: Option<PathBuf>,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

type Run = fn(&Workspace, &mut Report);

fn main() {
    let options = Options::parse();
    let wants = |group| options.groups.is_empty() || options.groups.contains(&group);
    let by_size: [(_, Run); 6] = [
        (Group::Methods, methods::run),
        (Group::Editor, editor::run),
        (Group::Commands, commands::run),
        (Group::Commands, connect::run),
        (Group::Mcp, mcp::run),
        (Group::Hosts, hosts::run),
    ];

    let mut report = Report::default();
    for &size in options.sizes.iter().filter(|_| options.groups != [Group::Shapes]) {
        report.begin_column(format!("{size} skills"));
        let workspace = Workspace::new(size, (size / 300).clamp(1, 31));
        by_size.iter().filter(|(group, _)| wants(*group)).for_each(|(_, run)| run(&workspace, &mut report));
        if let Some(binary) = options.codex.as_ref().filter(|_| size <= codex::MAX_SKILLS) {
            codex::run(binary, &workspace, &mut report);
        }
    }
    report.print();

    if wants(Group::Shapes) {
        let mut report = Report::default();
        report.begin_column("result".into());
        shapes::run(&mut report);
        plugins::run(&mut report);
        report.print();
    }
}
