//! `switch/set` and `profile/*`.

use crate::model::decision::Scope;
use crate::model::skill::Reason;
use crate::model::{wire, words};

params! {
    pub struct SetSwitchesParams {
        pub skills: Vec<SwitchRequest>,
        pub scope: Option<SwitchScope>,
        /// Gives the same result and writes nothing, so that an editor can ask first.
        pub dry_run: Option<bool>,
    }

    pub struct UseProfileParams {
        /// Null or absent chooses none.
        #[cfg_attr(test, ts(optional = nullable))]
        pub profile: Option<String>,
    }

    pub struct ProfileParams {
        pub profile: String,
        pub scope: Option<SwitchScope>,
    }
}

words! { "camelCase":
    /// The scopes that skillcar may write.
    #[derive(Default)]
    pub enum SwitchScope { #[default] Personal, Workspace, User }

    pub enum SwitchState { On, Off, UserOnly, Default }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct SwitchRequest {
        /// A reference, an id, a name that only one skill has, or a pattern.
        pub skill: String,
        pub state: SwitchState,
    }

    pub struct SwitchesSet {
        pub skills: Vec<SwitchedSkill>,
        /// The files that changed.
        pub files: Vec<String>,
        pub generation: u64,
        pub changed: bool,
        /// The present agents that still have a skill which this turned off or kept for the user.
        pub still_in: Option<Vec<super::StillIn>>,
    }

    pub struct SwitchedSkill {
        pub reference: String,
        pub enabled: bool,
        pub model_invocable: bool,
        pub disabled_reason: Option<Reason>,
        /// Present if the skill is not as asked. It says what would change that.
        pub detail: Option<String>,
    }

    pub struct Profiles {
        pub generation: u64,
        pub active: Option<String>,
        pub profiles: Vec<Profile>,
    }

    pub struct Profile {
        pub name: String,
        /// The scope whose definition holds.
        pub scope: Scope,
        /// How many skills are on while it is active.
        pub skills: usize,
        /// About what their listing costs the model.
        pub tokens: usize,
    }

    pub struct ProfileUsed {
        /// What now holds in this session, whose own option and environment come first.
        pub active: Option<String>,
        #[serde(flatten)]
        pub change: super::Change,
    }
}

impl From<SwitchScope> for Scope {
    fn from(scope: SwitchScope) -> Self {
        match scope {
            SwitchScope::Personal => Self::Personal,
            SwitchScope::Workspace => Self::Workspace,
            SwitchScope::User => Self::User,
        }
    }
}
