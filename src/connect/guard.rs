//! Says whether a skill that an agent is about to load is off. The agent may have read its settings
//! before the switch was made, so a hook asks here each time.

use super::planners::name_of_added;
use super::views;
use crate::catalog::{Catalog, Lookup, Namespace};
use crate::model::agent::AgentId;
use crate::model::name;
use crate::model::skill::Reason;

/// Whether the skill that `agent` calls `name` is off. A name that the catalog does not know is not, and
/// neither is any while the settings cannot be read.
pub fn is_off(catalog: &Catalog, agent: AgentId, name: &str) -> bool {
    let key = name::key(name.trim().trim_start_matches('/'));
    // Codex minds letter case, so that `$BUILD` in a pasted script is not the skill `build`.
    let is_named =
        |native: &str| if agent == AgentId::Codex { native == name } else { name::key(native) == key };
    let is_added_and_off = || catalog.namespaces.iter().any(|it| is_copy_off(catalog, it, agent, &key));
    views::check_readable(catalog).is_ok()
        && views::are_natives_off(catalog, agent, is_named).unwrap_or_else(is_added_and_off)
}

/// Whether `key` is the name of a copy from `namespace` whose original is off.
fn is_copy_off(catalog: &Catalog, namespace: &Namespace, agent: AgentId, key: &str) -> bool {
    let prefix = name_of_added(agent, namespace.label_key.as_deref(), "");
    // A name without a prefix may be one of the agent's built-in skills.
    let Some(name) = key.strip_prefix(&prefix).filter(|_| !prefix.is_empty()) else { return false };
    match catalog.find_in(namespace, name) {
        // The agent may have been started with a plugin that its settings have off.
        Lookup::Skill(skill) if skill.extension().is_some_and(|it| it.installed.is_some()) => false,
        Lookup::Skill(skill) => skill.own_status().disabled_reason.is_some(),
        Lookup::Closed(_, reason) => matches!(reason, Reason::RootOff | Reason::RootsOff),
        Lookup::Broken(..) | Lookup::NotFound(_) => false,
    }
}
