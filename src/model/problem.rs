//! What is wrong with a file or a source, and where.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::lines;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// Stable on the wire. `docs/problems.md` explains each.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumIter,
)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ProblemCode {
    // The text of a skill file.
    EmptyFile,
    NoHeader,
    UnclosedHeader,
    MisplacedHeader,
    DoubledDelimiter,
    HeaderTooLarge,
    InvalidYaml,
    UnquotedValue,
    DescriptionCut,
    DuplicateKey,
    MisspeltKey,
    MissingName,
    InvalidName,
    NameMismatch,
    NonstandardName,
    MissingDescription,
    LongDescription,
    InvalidField,
    InvalidPolicy,
    ConflictingPolicy,
    MisplacedPolicy,
    InvalidPaths,
    // Files and folders.
    NotText,
    FileTooLarge,
    NotAFile,
    Unreadable,
    BrokenLink,
    LinkLoop,
    LinkEscapes,
    LinkAsText,
    FileNameCase,
    InvalidAgentPolicy,
    TooDeep,
    TooManyFolders,
    TooManySkills,
    UnfetchedSubmodule,
    DeadLink,
    MissingPath,
    // The catalog.
    Shadowed,
    IdTaken,
    RootUnavailable,
    ExtensionUnavailable,
    NamespaceTaken,
    StateUnreadable,
    WorkspaceMissing,
    AgentFileUnreadable,
    // Settings.
    SettingsUnreadable,
    UnknownSetting,
    IgnoredSetting,
    UnknownProfile,
    OverrideOverruled,
    InvalidEntry,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Problem {
    pub severity: Severity,
    pub code: ProblemCode,
    pub message: String,
    pub path: String,
    /// Counts from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl Problem {
    pub fn error(code: ProblemCode, path: &Path, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            path: path.display().to_string(),
            line: None,
        }
    }

    pub fn warning(code: ProblemCode, path: &Path, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, path, message) }
    }

    /// `path:line`, or the path alone.
    pub fn location(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }
}

/// A problem located in a text that may not be saved anywhere yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    pub code: ProblemCode,
    pub message: String,
    /// Bytes of the text.
    pub span: Range<usize>,
    pub fix: Option<Fix>,
}

/// One edit that removes a finding.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub span: Range<usize>,
    pub replacement: String,
    /// Whether `skillcar check --fix` may apply it unasked.
    pub automatic: bool,
}

impl Finding {
    /// The problem that this finding is when `text` is the file at `path`.
    pub fn in_file(&self, path: &Path, text: &str) -> Problem {
        Problem {
            severity: self.severity,
            line: Some(line_at(text, self.span.start)),
            ..Problem::error(self.code, path, &self.message)
        }
    }
}

/// The number, from 1, of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> u32 {
    lines::starts(text, 0..offset.min(text.len())).count() as u32 + 1
}
