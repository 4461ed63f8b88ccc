//! The lifecycle, `server/status` and `session/*`.

use crate::model::agent::AgentId;
use crate::model::skill::Caller;
use crate::model::wire;
use crate::settings::WatchMode;

/// Declares params that also take every field of [`HostOptions`]. Serde's `flatten` would do the same,
/// but its errors do not name the field.
macro_rules! with_host_options {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        wire! {
            $(#[$meta])*
            #[derive(Default)]
            #[serde(deny_unknown_fields)]
            pub struct $name {
                $($fields)*
                /// The session gets this agent's share of the catalog.
                pub agent: Option<AgentId>,
                /// The profile to use. An empty name returns to the user's choice.
                pub profile: Option<String>,
                /// The host's own skill folders, which rank after the user's.
                pub directories: Option<Vec<String>>,
                /// Roots for this session alone.
                pub roots: Option<Vec<SessionRoot>>,
                /// Entries that are off in this session alone.
                pub disabled: Option<Vec<String>>,
                /// Bare names that the host keeps for commands of its own.
                pub reserved_names: Option<Vec<String>>,
                /// The skills that the conversation already holds.
                pub loaded: Option<Vec<LoadedSkill>>,
            }
        }

        impl $name {
            pub fn host_options(&self) -> HostOptions {
                let Self { agent, profile, directories, roots, disabled, reserved_names, loaded, .. } = self.clone();
                HostOptions { agent, profile, directories, roots, disabled, reserved_names, loaded }
            }
        }
    )*};
}

with_host_options! {
    /// The options that `initialize`, `session/open` and `session/update` share.
    pub struct HostOptions {}

    /// `initializationOptions`. Its `reservedNames` bind every session, and the rest the one that it opens.
    pub struct InitializationOptions {
        pub trusted: Option<bool>,
    }

    pub struct OpenParams {
        pub trusted: bool,
        pub origin: Option<String>,
        pub cwd: Option<String>,
    }

    pub struct UpdateSessionParams {
        /// Defaults to the session that `initialize` opened.
        pub session: Option<String>,
        pub cwd: Option<String>,
        pub trusted: Option<bool>,
        /// Files that the agent has worked on, which wake skills that have `paths`.
        pub touched_paths: Option<Vec<String>>,
    }
}

params! {
    #[derive(Default)]
    pub struct SessionParams {}
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct Empty {}

    /// A root that one session has.
    #[serde(deny_unknown_fields)]
    pub struct SessionRoot {
        pub path: String,
        /// It is made from the folder's name unless given.
        pub alias_id: Option<String>,
    }

    /// A skill that a conversation holds, and who asked for it.
    #[serde(deny_unknown_fields)]
    pub struct LoadedSkill {
        pub id: String,
        pub caller: Caller,
    }

    /// `capabilities.experimental.skillcar`.
    pub struct Handshake {
        pub protocol: u32,
        /// Differs for each process. Generations compare only within one.
        pub epoch: String,
        pub session: Option<String>,
        pub features: Vec<String>,
        /// The ids in `loaded` that cannot be used. It is present if `loaded` was given.
        pub revoked: Option<Vec<String>>,
    }

    pub struct Status {
        pub version: String,
        pub epoch: String,
        pub sessions: usize,
        pub watch: WatchStatus,
    }

    #[derive(Default)]
    pub struct WatchStatus {
        pub mode: WatchMode,
        /// Roots that have watches.
        pub roots: usize,
        pub watches: usize,
        /// Roots past the watch budget, which are polled.
        pub polled_roots: usize,
        /// Why everything is polled.
        pub detail: Option<String>,
    }

    pub struct Opened {
        pub session: String,
        pub workspace: String,
        pub generation: u64,
        /// The ids in `loaded` that cannot be used. It is present if `loaded` was given.
        pub revoked: Option<Vec<String>>,
    }

    pub struct SessionUpdated {
        pub generation: u64,
        /// False for a no-op.
        pub changed: bool,
        /// The ids in `loaded` that cannot be used. It is present if `loaded` was given.
        pub revoked: Option<Vec<String>>,
    }

    /// What every mutation reports.
    pub struct Change {
        pub generation: u64,
        /// False for a no-op.
        pub changed: bool,
        /// The file that was written.
        pub file: Option<String>,
    }
}
