//! Each method's name, params and result, declared once. No behaviour lives here.

/// Declares a method's params, which name their session and refuse unknown fields.
macro_rules! params {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })*) => {
        crate::model::wire! {$(
            $(#[$meta])*
            #[serde(deny_unknown_fields)]
            pub struct $name {
                /// Defaults to the session that `initialize` opened.
                pub session: Option<String>,
                $($fields)*
            }
        )*}
    };
}

mod agents;
mod catalog;
mod connect;
mod extensions;
mod invocation;
mod roots;
mod sessions;
mod settings;
mod sources;
mod switches;
#[cfg(test)]
mod typescript;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::agents::*;
pub use self::catalog::*;
pub use self::connect::*;
pub use self::extensions::*;
pub use self::invocation::*;
pub use self::roots::*;
pub use self::sessions::*;
pub use self::settings::*;
pub use self::sources::*;
pub use self::switches::*;
pub use crate::settings::{Switch, WatchMode};

pub const VERSION: u32 = 1;
pub const FEATURES: [&str; 9] = [
    "multi_root",
    "extension_state",
    "source_add",
    "switches",
    "profiles",
    "search",
    "agents",
    "session_options",
    "connect",
];
/// The notification whose params are [`CatalogChanged`].
pub const CATALOG_CHANGED: &str = "catalog/changed";

/// The number under which a refusal travels: JSON-RPC's `InvalidParams`, or LSP's `RequestFailed`.
pub fn error_number(code: crate::model::error::ErrorCode) -> i32 {
    if code.is_malformed() { -32602 } else { -32803 }
}

pub trait Method: 'static {
    const NAME: &'static str;
    type Params: Serialize + DeserializeOwned + Send;
    type Result: Serialize + DeserializeOwned + Clone + 'static;
}

macro_rules! methods {
    ($($method:ident = $name:literal: $params:ty => $result:ty;)*) => {
        $(
            #[doc = concat!("`", $name, "`")]
            pub enum $method {}

            impl Method for $method {
                const NAME: &'static str = $name;
                type Params = $params;
                type Result = $result;
            }
        )*

        pub const METHOD_NAMES: &[&str] = &[$($name),*];

        #[cfg(test)]
        fn declare_methods(module: &mut typescript::Module) {
            $(module.method::<$params, $result>($name);)*
        }
    };
}

methods! {
    ServerStatus = "server/status": Empty => Status;
    SessionOpen = "session/open": OpenParams => Opened;
    SessionUpdate = "session/update": UpdateSessionParams => SessionUpdated;
    SessionClose = "session/close": SessionParams => Empty;

    CatalogList = "catalog/list": ListParams => SkillList;
    CatalogComplete = "catalog/complete": CompleteParams => Completions;
    CatalogPrompt = "catalog/prompt": PromptParams => Prompt;
    CatalogSearch = "catalog/search": SearchParams => SearchResults;
    CatalogExplain = "catalog/explain": ExplainParams => Explanation;

    InvocationResolve = "invocation/resolve": ResolveParams => Resolution;
    InvocationLoad = "invocation/load": LoadParams => LoadResult;
    InvocationVerify = "invocation/verify": VerifyParams => Verdict;

    SourceAdd = "source/add": AddSourceParams => SourceAdded;

    RootList = "root/list": SessionParams => Roots;
    RootAdd = "root/add": AddRootParams => RootAdded;
    RootUpdate = "root/update": UpdateRootParams => RootUpdated;
    RootMove = "root/move": MoveRootParams => RootsMoved;
    RootRemove = "root/remove": RootParams => Change;

    AgentList = "agent/list": SessionParams => Agents;

    ExtensionList = "extension/list": SessionParams => Extensions;
    ExtensionAdd = "extension/add": AddExtensionParams => ExtensionChanged;
    ExtensionUpdate = "extension/update": UpdateExtensionParams => ExtensionChanged;
    ExtensionRemove = "extension/remove": ExtensionParams => ExtensionRemoved;
    ExtensionSetActivation = "extension/setActivation": SetActivationParams => ExtensionChanged;
    ExtensionGetState = "extension/getState": ExtensionParams => WorkspaceExtensionState;
    ExtensionSetState = "extension/setState": SetStateParams => SetStateResult;
    ExtensionClearState = "extension/clearState": ExtensionParams => Change;
    OperationGet = "operation/get": OperationParams => Operation;

    SwitchSet = "switch/set": SetSwitchesParams => SwitchesSet;
    ProfileList = "profile/list": SessionParams => Profiles;
    ProfileUse = "profile/use": UseProfileParams => ProfileUsed;
    ProfileSave = "profile/save": ProfileParams => Change;
    ProfileRemove = "profile/remove": ProfileParams => Change;

    AgentConnect = "agent/connect": ConnectParams => AgentsSynced;
    AgentsSync = "agent/sync": SyncParams => AgentsSynced;
    AgentDisconnect = "agent/disconnect": DisconnectParams => AgentsSynced;

    SettingsSetSkills = "settings/setSkills": SetSkillsParams => SkillsSet;
    SettingsSetAdditionalRoots = "settings/setAdditionalRoots": SetAdditionalRootsParams => AdditionalRootsSet;
}
