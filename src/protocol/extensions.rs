//! `extension/*` and `operation/get`. `extension` in params is an id or a name.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Change;
use crate::model::error::Error;
use crate::model::extension::{Activation, Extension, SkillState};
use crate::model::{wire, words};

params! {
    pub struct AddExtensionParams {
        pub path: String,
    }

    pub struct UpdateExtensionParams {
        pub extension: String,
        pub path: Option<String>,
    }

    pub struct ExtensionParams {
        pub extension: String,
    }

    pub struct SetActivationParams {
        pub extension: String,
        pub state: ActivationChoice,
        pub scope: Option<ActivationScope>,
    }

    pub struct SetStateParams {
        pub extension: String,
        pub update: ExtensionStateUpdate,
        pub if_artifact_generation: Option<u64>,
        /// With false, the reply is only an operation id.
        pub wait: Option<bool>,
    }

    pub struct OperationParams {
        pub operation_id: String,
    }
}

words! { "snake_case":
    pub enum ActivationChoice { Enabled, Disabled, Inherit }

    pub enum ActivationScope { Workspace, Default }

    pub enum OperationKind { SetExtensionState }

    pub enum OperationStatus { Queued, Running, Succeeded, SucceededWithWarnings, Failed }

    pub enum ResultStatus { Updated }
}

wire! {
    #[derive(Default)]
    pub struct ExtensionStateUpdate {
        #[serde(default)]
        pub skills: Vec<SkillStateUpdate>,
        /// Kept so that the refusal can name them.
        #[serde(flatten)]
        #[cfg_attr(test, ts(skip))]
        pub other_groups: Map<String, Value>,
    }

    #[serde(deny_unknown_fields)]
    pub struct SkillStateUpdate {
        pub name: String,
        pub state: Activation,
    }

    pub struct Extensions {
        pub generation: u64,
        pub extensions: Vec<Extension>,
    }

    pub struct ExtensionChanged {
        pub extension: Extension,
        #[serde(flatten)]
        pub change: Change,
    }

    pub struct ExtensionRemoved {
        /// The workspaces whose overrides went with it.
        pub workspaces: Vec<String>,
        #[serde(flatten)]
        pub change: Change,
    }

    pub struct WorkspaceExtensionState {
        pub v: u32,
        pub generation: u64,
        pub workspace: String,
        pub extension_id: String,
        pub name: String,
        pub skills: Vec<SkillState>,
    }

    pub struct Operation {
        pub operation_id: String,
        pub operation: OperationKind,
        pub status: OperationStatus,
        pub result: Option<OperationResult>,
        pub warnings: Option<Vec<String>>,
        pub error: Option<Error>,
    }

    pub struct OperationResult {
        pub status: ResultStatus,
        pub resource_states: ResourceStates,
    }

    pub struct ResourceStates {
        /// In request order.
        pub skills: Vec<SkillState>,
    }

    pub struct OperationFinished {
        #[serde(flatten)]
        pub operation: Operation,
        #[serde(flatten)]
        pub change: Change,
    }

    pub struct OperationAccepted {
        pub accepted: bool,
        pub operation_id: String,
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum SetStateResult {
    Finished(OperationFinished),
    Accepted(OperationAccepted),
}
