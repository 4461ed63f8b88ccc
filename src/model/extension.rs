//! A plugin folder whose skills join every workspace under its name.

use super::agent::AgentId;
use super::decision::Scope;
use super::root::Availability;
use super::skill::Reason;
use super::{wire, words};

words! { "snake_case":
    pub enum Activation { Enabled, Disabled }
}

impl Activation {
    pub fn is_enabled(self) -> bool {
        self == Self::Enabled
    }
}

wire! {
    pub struct Extension {
        pub id: String,
        pub name: String,
        pub version: Option<String>,
        pub path: String,
        pub state: Availability,
        /// Why it is not available.
        pub detail: Option<String>,
        pub artifact_generation: u64,
        pub default_activation: Activation,
        pub workspace_activation: Option<Activation>,
        pub active: bool,
        /// The agents that have installed it. A registered extension has none.
        pub installed_by: Option<Vec<AgentId>>,
    }

    pub struct SkillState {
        pub name: String,
        pub default_enabled: bool,
        #[serialize_always]
        #[cfg_attr(test, ts(optional = false))]
        pub workspace_enabled: Option<bool>,
        pub effective_enabled: bool,
        pub disabled_reason: Option<Reason>,
        pub locked_scope: Option<Scope>,
    }
}
