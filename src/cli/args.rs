//! The grammar of the command line. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, ArgGroup, Args, Parser, Subcommand};
use clap_complete::Shell;

use crate::model::agent::AgentId;
use crate::model::root::Access;
use crate::store::import::Tool;

const EXAMPLES: &str = "\
Examples:
  skillcar add ../api               Offer that repository's skills here, as /api:NAME
  skillcar list                     See the skills that are on
  skillcar why /api:deploy          Find out why one is missing or off
  skillcar disable pdf              Turn one off in this workspace

Exit status:
  0 done; 1 refused, errors found, or a switch without the effect asked for; 2 wrong usage";

/// One live catalog of agent skills (SKILL.md) for editors and agent hosts
#[derive(Parser)]
#[command(name = "skillcar", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Run as if started in this folder
    #[arg(short = 'C', value_name = "DIR", global = true, help_heading = "Global options")]
    pub folder: Option<PathBuf>,
    /// Ignore the workspace's settings, keep its skills off, and write nothing
    #[arg(long, global = true, help_heading = "Global options")]
    pub untrusted: bool,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve JSON-RPC and LSP on standard input and output, for an editor or a host
    Serve {
        /// Changes nothing; many LSP clients pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Take a quick tour, on sample repositories in a temporary folder
    Demo,
    /// Offer the skills of any cloned repository, plugin or marketplace in this workspace
    #[command(after_help = "Example:\n  skillcar add ../superpowers")]
    Add(Add),
    /// List the skills that are on
    #[command(after_help = "Example:
  skillcar list --agent claude --sort tokens")]
    List(List),
    /// List the agents, with how many skills each has here and what they cost
    Agents,
    /// Show what an editor offers at the end of TEXT
    #[command(after_help = "Example:\n  skillcar complete 'please run /api:de'")]
    Complete {
        /// What has been typed so far
        text: String,
        /// Offer at most this many [default: 50]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print the skills that a user's message invokes, as the model receives them
    #[command(after_help = "Example:\n  skillcar resolve '/api:deploy staging'")]
    Resolve {
        /// The message
        text: String,
    },
    /// Say why a skill is on, off or missing, and what would change that
    #[command(after_help = "Examples:\n  skillcar why pdf\n  skillcar why /api:deploy")]
    Why {
        /// A name, a reference or an id
        name: String,
    },
    /// Find skills by the words in their names and descriptions, best first
    #[command(after_help = "Example:\n  skillcar search fill in a form")]
    Search(Search),
    /// Print the listing of skills that a host gives its model
    Prompt {
        /// Shorten descriptions, then omit skills, to fit this many characters
        #[arg(long, value_name = "N")]
        budget: Option<usize>,
        /// Name skills by id instead of by reference
        #[arg(long)]
        ids: bool,
        /// Put the skills that match this text first, and spend the budget on them
        #[arg(long, value_name = "TEXT")]
        query: Option<String>,
    },
    /// Manage the other repositories whose skills this workspace offers
    #[command(subcommand, after_help = ROOT_EXAMPLES)]
    Root(RootCommand),
    /// Manage plugin folders and the state of their skills
    #[command(subcommand, after_help = EXTENSION_EXAMPLES)]
    Extension(ExtensionCommand),
    /// Turn skills on, lifting the entries that keep them off
    #[command(after_help = "Example:\n  skillcar enable pdf 'api:*'")]
    Enable(Names),
    /// Turn skills off
    #[command(after_help = DISABLE_EXAMPLES)]
    Disable {
        #[command(flatten)]
        names: Names,
        /// Only hide them from the model; you can still invoke them
        #[arg(long)]
        model: bool,
    },
    /// Remove the entries and overrides that turn skills on or off
    #[command(after_help = "Example:\n  skillcar reset '*'")]
    Reset(Names),
    /// Choose the skills that are on from a checklist
    Pick(ScopeFlags),
    /// Manage named sets of skills, outside which all others are off
    #[command(subcommand, after_help = PROFILE_EXAMPLES)]
    Profile(ProfileCommand),
    /// Manage the choices that are stored for each workspace
    #[command(subcommand)]
    Workspace(WorkspaceCommand),
    /// Make your agents obey skillcar in this workspace, however they are started
    #[command(after_help = "Examples:\n  skillcar connect\n  skillcar connect claude codex --dry-run")]
    Connect(Connect),
    /// Bring the connected agents into step now
    Sync {
        /// Write nothing, and exit with 1 if an agent is out of step
        #[arg(long)]
        check: bool,
    },
    /// Take back all that skillcar wrote for agents in this workspace
    Disconnect {
        /// [default: every connected agent]
        #[arg(value_name = "AGENT", value_parser = agent_parser())]
        agents: Vec<AgentId>,
    },
    /// Answer a connected agent's hook
    #[command(hide = true)]
    Hook(Hook),
    /// Show what is wrong with skills, manifests and settings
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Check),
    /// Bring in another tool's roots or extension state
    #[command(after_help = IMPORT_EXAMPLES)]
    Import(Import),
    /// Print each change of the catalog as it happens
    Watch,
    /// Serve the skills to an agent over MCP, on standard input and output
    #[command(after_help = "Example:\n  claude mcp add --scope user skillcar -- skillcar mcp")]
    Mcp {
        /// Fit the model's listing in this many characters
        #[arg(long, value_name = "N", default_value_t = crate::mcp::DEFAULT_BUDGET)]
        budget: usize,
        /// Serve this agent, whatever the client calls itself
        #[arg(long, value_name = "AGENT", value_parser = agent_parser())]
        agent: Option<AgentId>,
    },
    /// Call any method of the protocol and print its result
    #[command(
        after_help = "Example:\n  skillcar call invocation/load '{\"skill\": \"pdf\", \"caller\": \"model\"}'"
    )]
    Call {
        /// A method such as catalog/list
        method: String,
        /// A JSON object, or - to read one from standard input
        #[arg(value_name = "JSON")]
        params: Option<String>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(skillcar completions bash)")]
    Completions {
        /// The shell that will read it
        shell: Shell,
    },
}

#[derive(Args)]
pub struct Add {
    /// The folders, which are used in place
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Make plugins active in every workspace
    #[arg(long)]
    pub everywhere: bool,
}

#[derive(Args)]
pub struct Search {
    /// Words to look for
    #[arg(required = true)]
    pub query: Vec<String>,
    /// Show at most this many [default: 10]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Search the skills that the user may invoke, instead of the model's
    #[arg(long)]
    pub as_user: bool,
    /// Show the passage of each body that matched, in place of the description
    #[arg(long)]
    pub snippets: bool,
}

#[derive(Args)]
pub struct Names {
    /// A reference such as /api:deploy, a name that only one skill has, or a pattern with *
    #[arg(required = true, value_name = "NAME")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub scope: ScopeFlags,
}

// With neither flag, a change is personal: it is yours, and holds in this workspace.
#[derive(Args, Clone, Copy)]
pub struct ScopeFlags {
    /// Write the repository's .skillcar/settings.json, which your team shares
    #[arg(long, conflicts_with = "user")]
    pub shared: bool,
    /// Write your own settings, which hold in every workspace
    #[arg(long)]
    pub user: bool,
}

const DISABLE_EXAMPLES: &str = "\
Examples:
  skillcar disable pdf              For you, in this workspace
  skillcar disable --shared pdf     For everyone who uses this repository
  skillcar disable --model 'api:*'  Keep these for yourself";

const PROFILE_EXAMPLES: &str = "\
Examples:
  skillcar profile save backend
  skillcar profile use backend
  SKILLCAR_PROFILE=docs skillcar list";

#[derive(Subcommand)]
pub enum ProfileCommand {
    /// List the profiles, with what each costs the model
    List,
    /// Turn off every skill outside a profile, for you in this workspace
    Use {
        /// The profile's name
        name: String,
    },
    /// Use no profile, whatever the settings name
    Off,
    /// Record the skills that are on now as a profile
    Save {
        /// The profile's name; one that exists in that scope is replaced
        name: String,
        #[command(flatten)]
        scope: ScopeFlags,
    },
    /// Delete a profile
    Remove {
        /// The profile's name
        name: String,
        #[command(flatten)]
        scope: ScopeFlags,
    },
}

#[derive(Subcommand)]
pub enum WorkspaceCommand {
    /// List the workspaces that have choices, with those that are gone
    List,
    /// Drop a workspace's choices; its folder is not touched
    Forget {
        /// Its path, as the list shows it
        path: PathBuf,
    },
    /// Take over the choices of a workspace that has moved here
    Adopt {
        /// Its former path
        old: PathBuf,
    },
}

const CHECK_EXAMPLES: &str = "\
Examples:
  skillcar check                    Everything that this workspace reads
  skillcar check skills --strict    One folder, as in CI
  skillcar check . --fix            Mend this repository's own skills";

#[derive(Args)]
pub struct Connect {
    /// [default: every agent that is present]
    #[arg(value_name = "AGENT", value_parser = agent_parser())]
    pub agents: Vec<AgentId>,
    /// Show what would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Also change the agents' files that git tracks, from now on
    #[arg(long)]
    pub tracked: bool,
}

#[derive(Args)]
pub struct Hook {
    pub event: HookEvent,
    #[arg(value_parser = agent_parser())]
    pub agent: AgentId,
    /// The workspace's folder in skillcar's state
    pub connection: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum HookEvent {
    Start,
    Prompt,
    Tool,
    Command,
}

#[derive(Args)]
pub struct Check {
    /// A repository, an extension, a folder of skills, one skill or one file
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Apply the safe fixes, except in read-only roots
    #[arg(long)]
    pub fix: bool,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
}

const IMPORT_EXAMPLES: &str = "\
Examples:
  skillcar import dsh ~/.dsh/storages/multi_root_workspace.json
  skillcar import qwen ~/.qwen/extension-store/state.json --dry-run";

#[derive(Args)]
pub struct Import {
    /// The DeepSeek Harness multi-root plugin, or Qwen Code
    #[arg(value_parser = PossibleValuesParser::new(["dsh", "qwen"]).try_map(|it| it.parse::<Tool>()))]
    pub tool: Tool,
    /// Its state file, which is only read
    pub file: PathBuf,
    /// Report what would happen, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

const ROOT_EXAMPLES: &str = "\
Examples:
  skillcar root add ../api
  skillcar root add ../vendor --access read-only --alias-id vendor
  skillcar root set vendor --skills on";

#[derive(Subcommand)]
pub enum RootCommand {
    /// Register a folder, whose skills become /ALIAS-ID:NAME
    Add {
        /// The repository's folder
        path: PathBuf,
        #[command(flatten)]
        fields: RootFields,
    },
    /// List this workspace's roots, in order
    List,
    /// Change a root's switch, access or names
    #[command(group = ArgGroup::new("change").args(["access", "alias", "alias_id"]).required(true).multiple(true))]
    Set {
        /// An aliasId or an id
        root: String,
        /// Whether its skills are offered
        #[arg(long, value_parser = on_or_off(), value_name = "STATE", group = "change")]
        skills: Option<bool>,
        #[command(flatten)]
        fields: RootFields,
    },
    /// Move a root to the end of the order, or before another
    Move {
        /// An aliasId or an id
        root: String,
        /// The root that will follow it
        #[arg(long, value_name = "ROOT")]
        before: Option<String>,
    },
    /// Forget a root; its folder is not touched
    Remove {
        /// An aliasId or an id
        root: String,
    },
    /// Switch all roots of all workspaces; each keeps its own switch
    All {
        /// Written to your own settings as skills.additionalRoots
        #[arg(value_parser = on_or_off(), action = ArgAction::Set, value_name = "STATE")]
        enabled: bool,
    },
}

#[derive(Args)]
pub struct RootFields {
    /// What the host may do there; a change to read-only switches its skills off
    #[arg(long, value_parser = access())]
    pub access: Option<Access>,
    /// The name that people read; an empty one clears it
    #[arg(long)]
    pub alias: Option<String>,
    /// The name that people type: lower-case letters, digits and hyphens
    #[arg(long, value_name = "ID")]
    pub alias_id: Option<String>,
}

const EXTENSION_EXAMPLES: &str = "\
Examples:
  skillcar extension add ~/plugins/suite
  skillcar extension state suite --on pdf --off slides sheets
  skillcar extension disable suite --default";

#[derive(Subcommand)]
pub enum ExtensionCommand {
    /// Register a plugin folder for every workspace; its skills become /EXTENSION:NAME
    Add {
        /// The folder that holds the manifest
        path: PathBuf,
    },
    /// List the extensions, and whether each is active here
    List,
    /// Read an extension again, keeping its id and its overrides
    Update {
        /// A name or an id
        extension: String,
        /// Its new folder, if it has moved
        path: Option<PathBuf>,
    },
    /// Forget an extension and its overrides in every workspace; its folder is not touched
    Remove {
        /// A name or an id
        extension: String,
    },
    /// Activate an extension in this workspace
    Enable(Activate),
    /// Deactivate an extension in this workspace
    Disable(Activate),
    /// Let this workspace follow the extension's default again
    Inherit {
        /// A name or an id
        extension: String,
    },
    /// Show or change which of an extension's skills are on in this workspace
    State(SkillStates),
}

#[derive(Args)]
pub struct Activate {
    /// A name or an id
    pub extension: String,
    /// Change the default instead, for workspaces that have made no choice
    #[arg(long)]
    pub default: bool,
}

#[derive(Args)]
pub struct SkillStates {
    /// A name or an id
    pub extension: String,
    /// Turn these skills on
    #[arg(long, num_args = 1.., value_name = "SKILL")]
    pub on: Vec<String>,
    /// Turn these skills off
    #[arg(long, num_args = 1.., value_name = "SKILL")]
    pub off: Vec<String>,
    /// Return every skill to the manifest's default
    #[arg(long, conflicts_with_all = ["on", "off"])]
    pub clear: bool,
}

fn on_or_off() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

fn access() -> impl TypedValueParser<Value = Access> {
    PossibleValuesParser::new(["inherit", "read-write", "read-only"]).try_map(|word| word.parse::<Access>())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Cli;

    #[test]
    fn the_grammar_is_consistent() {
        Cli::command().debug_assert();
    }
}

#[derive(Args)]
pub struct List {
    /// Also list those that are off or shadowed
    #[arg(long, short)]
    pub all: bool,
    /// List what this agent would offer if it were started here
    #[arg(long, value_name = "AGENT", value_parser = agent_parser())]
    pub agent: Option<AgentId>,
    /// The order of the rows; `tokens` puts the costliest first
    #[arg(long, value_enum, default_value_t = SortOrder::Name)]
    pub sort: SortOrder,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum SortOrder {
    Name,
    Tokens,
}

pub fn agent_parser() -> impl TypedValueParser<Value = AgentId> {
    PossibleValuesParser::new(<AgentId as strum::VariantNames>::VARIANTS).try_map(|id| id.parse())
}
