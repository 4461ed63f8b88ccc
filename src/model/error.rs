//! Why a request was refused.

use std::fmt;

use super::problem::Problem;
use super::skill::Reason;
use super::{wire, words};

pub type Result<T, E = Error> = std::result::Result<T, E>;

words! { "snake_case":
    pub enum ErrorCode {
        InvalidParams,
        InvalidAliasId,
        InvalidSkillStates,
        UnsupportedStateGroup,
        NoSession,
        UnknownSession,
        UntrustedWorkspace,
        WorkspaceMissing,
        UnknownRoot,
        RootMissing,
        RootIsOrigin,
        RootRedirected,
        NoSkills,
        AliasIdTaken,
        AliasIdInUse,
        UnknownExtension,
        ExtensionExists,
        InvalidManifest,
        ExtensionChanged,
        UnknownSkill,
        AmbiguousSkill,
        UnknownProfile,
        UnknownOperation,
        SkillUnavailable,
        Stale,
        SettingsUnreadable,
        StorageUnavailable,
        StorageBusy,
        WriteFailed,
        LimitExceeded,
        RenameRefused,
    }
}

wire! {
    #[cfg_attr(test, ts(rename = "ErrorData"))]
    pub struct Error {
        pub code: ErrorCode,
        /// Says what to do.
        pub message: String,
        /// Set with `skill_unavailable`.
        pub reason: Option<Reason>,
        /// Set when the refusal is also on record as a failed operation.
        pub operation_id: Option<String>,
    }
}

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), reason: None, operation_id: None }
    }

    /// Whether the request is wrong in itself, whatever is on disk.
    pub fn is_malformed(self) -> bool {
        matches!(
            self,
            Self::InvalidParams
                | Self::InvalidAliasId
                | Self::InvalidSkillStates
                | Self::UnsupportedStateGroup
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl Error {
    /// `problem` says why the state file cannot be used.
    pub fn storage_unavailable(problem: &Problem) -> Self {
        ErrorCode::StorageUnavailable.because(format!("{}: {}", problem.path, problem.message))
    }

    pub fn unknown_extension(wanted: &str) -> Self {
        let message =
            format!("no extension \"{wanted}\" is installed; list the extensions to see their names");
        ErrorCode::UnknownExtension.because(message)
    }
}
