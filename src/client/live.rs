//! A host's copy of a session's default list, kept current by asking only for what changed.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Client, Error, Event, Events};
use crate::model::problem::Problem;
use crate::model::skill::Skill;
use crate::protocol::{CatalogList, ListParams, SkillList};

/// The default list at one generation.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// How often the client had restarted. Generations compare only within one process.
    restarts: u64,
    pub generation: u64,
    /// The skills are sorted by reference.
    pub skills: Vec<Arc<Skill>>,
    pub problems: Vec<Problem>,
}

/// A session's default list, as a host holds it.
///
/// Any number of tasks may refresh it at once; it never goes back to an older list.
pub struct LiveCatalog {
    client: Client,
    session: Option<String>,
    held: Mutex<Option<Arc<Snapshot>>>,
    events: tokio::sync::Mutex<Events>,
}

impl Client {
    /// Makes a copy of a session's default list that is cheap to keep current. `None` is the default session.
    pub fn live_catalog(&self, session: Option<String>) -> LiveCatalog {
        LiveCatalog { client: self.clone(), session, held: Mutex::default(), events: self.events().into() }
    }
}

impl LiveCatalog {
    /// Returns the newest list so far, without asking the sidecar.
    pub fn current(&self) -> Option<Arc<Snapshot>> {
        self.held.lock().clone()
    }

    /// Asks for what changed since the list that is held, or for all of it after a restart.
    pub async fn refresh(&self) -> Result<Arc<Snapshot>, Error> {
        // The reply will cover every change that has been announced so far.
        if let Ok(mut events) = self.events.try_lock() {
            while events.try_recv().is_ok() {}
        }
        let connection = self.client.connection();
        let base = self.current().filter(|held| held.restarts == connection.restarts);
        let since = base.as_ref().map(|base| base.generation);
        let reply = connection
            .call::<CatalogList>(ListParams { session: self.session.clone(), since, ..ListParams::default() })
            .await?;
        let arrived = match base {
            Some(base) if base.generation == reply.generation => base,
            base => Arc::new(Snapshot::after(base.as_deref(), connection.restarts, reply)),
        };
        Ok(keep_newer(&mut self.held.lock(), arrived))
    }

    /// Waits for a list newer than the one held. It fails while the process is down.
    pub async fn changed(&self) -> Result<Arc<Snapshot>, Error> {
        let mut events = self.events.lock().await;
        let known = self.current().map(|held| held.version());
        loop {
            while events.try_recv().is_ok() {}
            let snapshot = self.refresh().await?;
            if known != Some(snapshot.version()) {
                return Ok(snapshot);
            }
            let session = self.session.clone().or(self.client.handshake().session);
            let is_foreign = |event: Event| matches!(event, Event::Changed(change) if Some(&change.session) != session.as_ref());
            while events.recv().await.is_some_and(is_foreign) {}
        }
    }
}

impl Snapshot {
    /// A partial `reply` is relative to `base`, the list that was held when it was asked for.
    fn after(base: Option<&Self>, restarts: u64, reply: SkillList) -> Self {
        let SkillList { generation, mut skills, mut problems, partial, removed } = reply;
        if let Some(base) = base.filter(|_| partial == Some(true)) {
            let gone: HashSet<_> =
                removed.into_iter().flatten().chain(skills.iter().map(|it| it.id.clone())).collect();
            skills.extend(base.skills.iter().filter(|skill| !gone.contains(&skill.id)).cloned());
            skills.sort_by(|a, b| a.reference.cmp(&b.reference));
            problems.get_or_insert_with(|| base.problems.clone());
        }
        Self { restarts, generation, skills, problems: problems.unwrap_or_default() }
    }

    /// Orders snapshots from the oldest to the newest.
    fn version(&self) -> (u64, u64) {
        (self.restarts, self.generation)
    }
}

/// Replies may be handled out of order, and one may even outlive its process.
fn keep_newer(held: &mut Option<Arc<Snapshot>>, arrived: Arc<Snapshot>) -> Arc<Snapshot> {
    held.take_if(|held| held.version() < arrived.version());
    held.get_or_insert(arrived).clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_from_an_older_generation_or_process_is_dropped() {
        let mut held = None;
        let kept = [(0, 7), (0, 6), (0, 8), (1, 1), (0, 9)].map(|(restarts, generation)| {
            keep_newer(&mut held, Arc::new(Snapshot { restarts, generation, ..Snapshot::default() }))
                .version()
        });
        assert_eq!(kept, [(0, 7), (0, 7), (0, 8), (1, 1), (1, 1)]);
    }
}
