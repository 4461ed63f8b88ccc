//! The lifecycle, `server/status` and `session/*`.

use crate::model::wire;
use crate::settings::WatchMode;

params! {
    #[derive(Default)]
    pub struct SessionParams {}

    #[derive(Default)]
    pub struct UpdateSessionParams {
        pub cwd: Option<String>,
        pub trusted: Option<bool>,
        /// Files that the agent has worked on, which wake skills that have `paths`.
        pub touched_paths: Option<Vec<String>>,
    }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct Empty {}

    /// `initializationOptions`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct InitializationOptions {
        pub trusted: Option<bool>,
        /// Bare names that the host keeps for commands of its own.
        pub reserved_names: Option<Vec<String>>,
    }

    /// `capabilities.experimental.skillcar`.
    pub struct Handshake {
        pub protocol: u32,
        /// Differs for each process. Generations compare only within one.
        pub epoch: String,
        pub session: Option<String>,
        pub features: Vec<String>,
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

    #[serde(deny_unknown_fields)]
    pub struct OpenParams {
        pub trusted: bool,
        pub origin: Option<String>,
        pub cwd: Option<String>,
    }

    pub struct Opened {
        pub session: String,
        pub workspace: String,
        pub generation: u64,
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
