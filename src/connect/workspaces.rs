//! Which agents and workspaces are synced, and when.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::connection::connected_workspaces;
use super::planners::Planner;
use super::sync::{Syncer, Workspaces};
use crate::catalog::{Catalog, SessionOptions};
use crate::disk;
use crate::model::agent::AgentId;
use crate::model::error::{ErrorCode, Result};
use crate::protocol::{AgentSync, Gap};

/// How long a background sync waits for git to finish rewriting the workspace.
const CHECKOUT_PATIENCE: Duration = Duration::from_secs(30);
const CHECKOUT_POLL: Duration = Duration::from_millis(100);

/// The agents that `named` asks for, or else all that are present.
pub fn agents_to_connect(
    catalog: &Catalog,
    named: Option<Vec<AgentId>>,
    home: &Path,
) -> Result<Vec<AgentId>> {
    let refuse = |cause: String| Err(ErrorCode::InvalidParams.because(cause));
    let can_connect = |agent: &AgentId| Planner::of(*agent).is_some();
    let is_present = |agent: &AgentId| catalog.agents.setup(*agent).present;
    let agents = named
        .unwrap_or_else(|| AgentId::ALL.iter().copied().filter(can_connect).filter(is_present).collect());
    if catalog.origin() == home {
        return refuse(
            "the home folder cannot be connected, because its settings bind every project; connect in one"
                .into(),
        );
    }
    match agents.iter().find(|agent| !can_connect(agent)) {
        Some(agent) => refuse(format!(
            "{agent} cannot be connected; give it `skillcar mcp --agent {agent}` as an MCP server"
        )),
        None if agents.is_empty() => {
            refuse("no agent that can be connected has run for this user; name one".into())
        }
        None => Ok(agents),
    }
}

/// Syncs the workspace at `origin` for someone who works in `cwd`.
pub fn sync(
    workspaces: &impl Workspaces,
    origin: &Path,
    cwd: &Path,
    is_dry_run: bool,
) -> Result<Vec<AgentSync>> {
    let mut syncer = Syncer::open(workspaces.app_dirs(), origin, is_dry_run)?;
    let workspace = syncer.read(workspaces, cwd)?;
    let checked = workspace.connected.keys().filter(|_| is_dry_run);
    let mut missing_hooks: BTreeMap<_, _> =
        checked.filter_map(|&id| Some((id, syncer.missing_hook(id)?))).collect();
    let mut agents = syncer.sync(&workspace)?;
    for agent in &mut agents {
        agent.gaps.extend(missing_hooks.remove(&agent.id));
        agent.notes = None;
    }
    Ok(agents)
}

/// Syncs a session's workspace, in which `connected` are. A failure is a gap in each of them.
pub fn sync_or_gaps(
    workspaces: &impl Workspaces,
    session: &SessionOptions,
    connected: Vec<AgentId>,
    is_dry_run: bool,
) -> Vec<AgentSync> {
    if connected.is_empty() || !session.trusted {
        return Vec::new();
    }
    sync(workspaces, &session.origin, &session.cwd, is_dry_run).unwrap_or_else(|error| {
        let failed = |agent| AgentSync { gaps: vec![Gap::fixable(&error.message)], ..AgentSync::new(agent) };
        connected.into_iter().map(failed).collect()
    })
}

/// Syncs a session's workspace, in which `connected` are, and each other workspace that `is_affected`.
///
/// The change is already stored, so a failure is a warning, not an error. The result is the session's.
pub fn after_change(
    workspaces: &impl Workspaces,
    session: &SessionOptions,
    connected: Vec<AgentId>,
    is_affected: impl Fn(&Path) -> bool,
) -> Vec<AgentSync> {
    let (origin, own) = (&*session.origin, sync_or_gaps(workspaces, session, connected, false));
    warn_of_gaps(origin, &own);
    sync_others(workspaces, origin, is_affected);
    own
}

/// Syncs each workspace but `origin` that `is_affected`, and takes back what was made for any that has gone.
pub fn sync_others(workspaces: &impl Workspaces, origin: &Path, is_affected: impl Fn(&Path) -> bool) {
    for other in connected_workspaces(workspaces.app_dirs()).iter().filter(|other| *other != origin) {
        // A workspace on a drive that is not mounted would lack its parent too.
        let is_gone = !other.exists() && other.parent().is_some_and(Path::exists);
        let synced = if is_gone {
            Syncer::open(workspaces.app_dirs(), other, false).and_then(|syncer| syncer.take_back(None))
        } else if other.exists() && is_affected(other) {
            sync(workspaces, other, other, false)
        } else {
            continue;
        };
        match synced {
            Ok(agents) => warn_of_gaps(other, &agents),
            Err(error) => tracing::warn!("in {}, {error}", other.display()),
        }
    }
}

fn warn_of_gaps(workspace: &Path, agents: &[AgentSync]) {
    for AgentSync { id, .. } in agents.iter().filter(|agent| agent.has_fixable_gap()) {
        tracing::warn!("{id} is out of step in {}; `skillcar sync` there says why", workspace.display());
    }
}

/// Starts a thread that syncs each workspace that it is sent, so that the sender never waits for a copy.
pub fn sync_in_background(workspaces: Arc<impl Workspaces + Send + Sync + 'static>) -> mpsc::Sender<PathBuf> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(first) = requests.recv() {
            let due: BTreeSet<PathBuf> = requests.try_iter().chain([first]).collect();
            for origin in due {
                if let Err(error) = sync_unasked(&*workspaces, &origin) {
                    tracing::info!("in {}, {error}", origin.display());
                }
            }
        }
    });
    sender
}

fn sync_unasked(workspaces: &impl Workspaces, origin: &Path) -> Result<()> {
    let (started, index_lock) = (Instant::now(), disk::git::index_lock(origin));
    while index_lock.as_ref().is_some_and(|lock| lock.exists()) && started.elapsed() < CHECKOUT_PATIENCE {
        thread::sleep(CHECKOUT_POLL);
    }
    let mut syncer = Syncer::open(workspaces.app_dirs(), origin, false)?;
    // Servers of two releases could otherwise undo each other's writes without end.
    if syncer.has_same_release() {
        let workspace = syncer.read(workspaces, origin)?;
        syncer.sync(&workspace)?;
    }
    Ok(())
}
