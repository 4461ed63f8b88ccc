//! `skillcar demo`: a tour of a real sidecar, in a temporary folder that stands for a machine.

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use super::catalog::print_completions;
use super::console::{Console, count};
use super::failure::{Failure, Outcome};
use crate::agents::AGENTS;
use crate::client::{Client, Options};
use crate::disk;
use crate::model::agent::AgentId;
use crate::protocol::{
    AddRootParams, AgentConnect, AgentDisconnect, CatalogComplete, CompleteParams, ConnectParams,
    DisconnectParams, Empty, InvocationResolve, InvocationVerify, Message, Resolution, ResolveParams,
    RootAdd, RootUpdate, ServerStatus, SetSwitchesParams, SwitchRequest, SwitchSet, SwitchState,
    UpdateRootParams, VerifyParams,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Repository, name, description and body.
const SAMPLE: [[&str; 4]; 4] = [
    ["app", "review", "Review a change to the app", "Read the diff, then list what could break."],
    ["api", "deploy", "Deploy the API", "Run the tests, then deploy the API to $ARGUMENTS."],
    ["api", "migrate", "Write a database migration", "Write the migration, and its rollback."],
    ["docs", "deploy", "Publish the documentation", "Build the site, then publish it."],
];
const EDITED: [&str; 4] =
    ["api", "deploy", "Deploy the API, canary first", "Deploy one canary to $ARGUMENTS."];
const MESSAGE: &str = "/api:deploy staging";
const PATIENCE: Duration = Duration::from_secs(30);

pub fn run(console: &Console) -> Outcome {
    if console.wants_json() {
        return Err(Failure::Usage("the demo has no JSON form; `skillcar call` gives any method's".into()));
    }
    let started = Instant::now();
    let folder = tempfile::Builder::new().prefix("skillcar-demo-").tempdir()?;
    let top = disk::real_path(folder.path())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime
        .block_on(async { tokio::time::timeout(PATIENCE, tour(console, &top)).await? })
        .map_err(|error| Failure::Refused(format!("the demo stopped: {error}")))?;
    folder.close()?;
    console.line("");
    console
        .line(format!("That took {} ms, and the temporary folder is gone.", started.elapsed().as_millis()));
    console.line("For your own skills: skillcar list, and skillcar add PATH");
    Ok(ExitCode::SUCCESS)
}

async fn tour(console: &Console, top: &Path) -> Result<()> {
    let step = |title: &str| {
        console.line("");
        console.line(format!("== {title}"));
    };
    SAMPLE.iter().try_for_each(|skill| write_skill(top, skill))?;
    let pdf = top.join("home").join(".claude").join("skills").join("pdf");
    fs::create_dir_all(&pdf)?;
    fs::write(pdf.join("SKILL.md"), "---\nname: pdf\ndescription: Fill in a PDF form\n---\nFill it in.\n")?;
    let client = spawn(top).await?;
    console.line(format!("A sidecar is serving app, one of three repositories in {}", top.display()));

    step("Register the other two as roots");
    for repository in ["api", "docs"] {
        let path = top.join(repository).display().to_string();
        let root = client.call::<RootAdd>(AddRootParams { path, ..AddRootParams::default() }).await?.root;
        let skills = count(root.skill_count.unwrap_or_default(), "skill");
        console.line(format!("/{}: has {skills}", root.alias_id.unwrap_or_default()));
    }

    step("Someone types /dep");
    let typed = CompleteParams { text: "/dep".into(), ..CompleteParams::default() };
    print_completions(console, &client.call::<CatalogComplete>(typed).await?);

    step(&format!("They send \"{MESSAGE}\", and the model receives"));
    resolve(&client).await?.skills.iter().for_each(|skill| console.text(&skill.content));

    step("A text editor saves api's deploy/SKILL.md");
    // The status is not given before the watches are in place.
    client.call::<ServerStatus>(Empty {}).await?;
    let catalog = client.live_catalog(None);
    let before = catalog.refresh().await?;
    let saved = Instant::now();
    write_skill(top, &EDITED)?;
    let after = catalog.changed().await?;
    console.line(format!("Generation {} arrived in {:.1?}", after.generation, saved.elapsed()));
    for skill in after.skills.iter().filter(|skill| !before.skills.contains(skill)) {
        console.line(format!("{} is now \"{}\"", skill.reference, skill.description));
    }

    step("The root api is switched off, just after its skill was loaded again");
    let receipt = resolve(&client).await?.receipt;
    let off = UpdateRootParams { root: "api".into(), skills_enabled: Some(false), ..Default::default() };
    client.call::<RootUpdate>(off).await?;
    let remaining = catalog.changed().await?;
    let references: Vec<_> = remaining.skills.iter().map(|skill| skill.reference.as_str()).collect();
    console.line(format!("Still offered: {}", references.join(" ")));
    if let Some(reason) =
        client.call::<InvocationVerify>(VerifyParams { session: None, receipt }).await?.reason
    {
        console.line(format!("The receipt of that load is void: {reason}"));
    }
    for mention in resolve(&client).await?.references {
        let verdict = mention.reason.map_or("loads".into(), |reason| format!("is refused: {reason}"));
        console.line(format!("{} {verdict}", mention.reference));
    }

    step("Claude Code is connected, and /pdf is switched off");
    connect_claude(console, &client, top).await?;
    Ok(client.shutdown().await?)
}

async fn connect_claude(console: &Console, client: &Client, top: &Path) -> Result<()> {
    let agents = Some(vec![AgentId::Claude]);
    client.call::<AgentConnect>(ConnectParams { agents, ..ConnectParams::default() }).await?;
    let skills = vec![SwitchRequest { skill: "pdf".into(), state: SwitchState::Off }];
    client.call::<SwitchSet>(SetSwitchesParams { session: None, skills, scope: None, dry_run: None }).await?;
    let file = top.join("app").join(".claude").join("settings.local.json");
    let settings: serde_json::Value = serde_json::from_slice(&fs::read(&file)?)?;
    console.line(
        "app/.claude/settings.local.json now hides /pdf, and adds /docs:deploy and /review as plugins:",
    );
    for key in ["skillOverrides", "enabledPlugins"] {
        console.line(format!("  \"{key}\": {}", settings[key]));
    }
    client.call::<AgentDisconnect>(DisconnectParams::default()).await?;
    console.line(format!(
        "After disconnecting, that file is {}.",
        if file.exists() { "still there" } else { "gone" }
    ));
    Ok(())
}

/// This same program, with every folder that it would use moved under `top`.
async fn spawn(top: &Path) -> Result<Client> {
    let (home, app) = (top.join("home"), top.join("app"));
    // Otherwise a repository that holds the temporary folder would be the workspace.
    fs::create_dir(app.join(".git"))?;
    let mut command = Command::new(env::current_exe()?);
    for variable in AGENTS.iter().flat_map(|agent| agent.variables) {
        command.env_remove(variable);
    }
    command.env("HOME", &home).env("USERPROFILE", &home);
    command.env("SKILLCAR_HOME", top.join("state")).env("SKILLCAR_SYSTEM_DIR", top.join("system"));
    Ok(Client::spawn(command, Options::in_folder(app)).await?)
}

async fn resolve(client: &Client) -> Result<Resolution> {
    let messages = vec![Message { source: "user".into(), text: MESSAGE.into() }];
    Ok(client.call::<InvocationResolve>(ResolveParams { session: None, messages }).await?)
}

fn write_skill(top: &Path, [repository, name, description, body]: &[&str; 4]) -> io::Result<()> {
    let folder = top.join(repository).join(".agents").join("skills").join(name);
    fs::create_dir_all(&folder)?;
    fs::write(
        folder.join("SKILL.md"),
        format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n"),
    )
}
