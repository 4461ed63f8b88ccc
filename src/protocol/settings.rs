//! `settings/*`.

use super::Change;
use crate::model::decision::Scope;
use crate::model::skill::Reason;
use crate::model::{wire, words};
use crate::settings::Switch;

params! {
    pub struct SetSkillsParams {
        pub skills: Vec<SkillSwitch>,
        pub scope: Option<WritableScope>,
    }

    pub struct SetAdditionalRootsParams {
        pub enabled: bool,
    }
}

words! { "snake_case":
    pub enum WritableScope { Workspace, User }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct SkillSwitch {
        /// `pdf` (any source), `suite:pdf`, or an exact reference such as `/pdf`.
        pub name: String,
        pub state: Switch,
    }

    pub struct SkillsSet {
        pub skills: Vec<SwitchOutcome>,
        #[serde(flatten)]
        pub change: Change,
    }

    pub struct SwitchOutcome {
        pub name: String,
        pub matches: Vec<SwitchMatch>,
    }

    pub struct SwitchMatch {
        pub reference: String,
        pub enabled: bool,
        pub disabled_reason: Option<Reason>,
        pub locked_scope: Option<Scope>,
    }

    pub struct AdditionalRootsSet {
        /// What now holds, which another scope may keep false.
        pub additional_roots: bool,
        #[serde(flatten)]
        pub change: Change,
    }
}
