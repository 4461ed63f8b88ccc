//! An agent's own way to turn a skill off, in one form for all agents.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

/// One entry or list in an agent's settings. The first switch that matches a skill decides.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Switch {
    pub(super) target: Target,
    pub(super) scope: SwitchScope,
    pub effect: Effect,
    /// The file that holds it.
    pub file: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    On,
    Off,
    /// The user can still type the skill, but the model is not told of it.
    UserOnly,
}

/// How a switch picks its skills.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Target {
    Every,
    /// The names that the agent gives.
    Names(BTreeSet<String>),
    /// Those names, or the ones in the skills' headers.
    NamesOrHeaders(BTreeSet<String>),
    /// The same in any letter case. The set holds them in lower case.
    NamesInAnyCase(BTreeSet<String>),
    NamePattern(Pattern),
    /// The real paths of skill files.
    RealFiles(BTreeSet<PathBuf>),
    /// Skill files or their folders, by the paths at which the agent finds them.
    Paths(BTreeSet<PathBuf>),
    /// A glob for a skill file or its folder: for the whole path, the name, or the path below `base`.
    PathPattern {
        pattern: Pattern,
        base: PathBuf,
    },
}

/// The skills that a switch can affect at all.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum SwitchScope {
    Everywhere,
    OutsidePlugins,
    Below(PathBuf),
}

/// What a switch knows about a skill.
#[derive(Debug, Clone, Copy)]
pub struct SwitchInputs<'a> {
    /// The name that the agent gives it.
    pub name: &'a str,
    pub header_name: &'a str,
    pub path: &'a Path,
    pub real: &'a Path,
    pub is_in_plugin: bool,
}

impl Effect {
    pub(super) fn of(is_on: bool) -> Self {
        if is_on { Self::On } else { Self::Off }
    }
}

impl Target {
    pub fn in_any_case<'a>(names: impl IntoIterator<Item = &'a String>) -> Self {
        Self::NamesInAnyCase(names.into_iter().map(|name| name.trim().to_lowercase()).collect())
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Names(names) | Self::NamesOrHeaders(names) | Self::NamesInAnyCase(names) => {
                names.is_empty()
            }
            Self::RealFiles(paths) | Self::Paths(paths) => paths.is_empty(),
            Self::Every | Self::NamePattern(_) | Self::PathPattern { .. } => false,
        }
    }

    fn matches(&self, skill: SwitchInputs<'_>) -> bool {
        let names = [skill.name, skill.header_name];
        let mut paths = skill.path.ancestors().take(if skill.path.ends_with("SKILL.md") { 2 } else { 1 });
        match self {
            Self::Every => true,
            Self::Names(listed) => listed.contains(skill.name),
            Self::NamesOrHeaders(listed) => names.iter().any(|name| listed.contains(*name)),
            Self::NamesInAnyCase(listed) => names.iter().any(|name| listed.contains(&name.to_lowercase())),
            Self::NamePattern(pattern) => pattern.0.is_match(skill.name),
            Self::RealFiles(listed) => listed.contains(skill.real),
            Self::Paths(listed) => paths.any(|path| listed.contains(path)),
            Self::PathPattern { pattern, base } => paths.any(|path| {
                let forms = [Some(path), path.file_name().map(Path::new), path.strip_prefix(base).ok()];
                forms.into_iter().flatten().any(|form| pattern.0.is_match(form))
            }),
        }
    }
}

impl Switch {
    pub(super) fn matches(&self, skill: SwitchInputs<'_>) -> bool {
        let applies = match &self.scope {
            SwitchScope::Everywhere => true,
            SwitchScope::OutsidePlugins => !skill.is_in_plugin,
            SwitchScope::Below(folder) => skill.path.starts_with(folder),
        };
        applies && self.target.matches(skill)
    }
}

/// A compiled glob. Two are equal when their texts are.
#[derive(Debug, Clone)]
pub(super) struct Pattern(GlobMatcher);

impl Pattern {
    /// The result is `None` for a malformed glob, which matches nothing in the agents either.
    pub fn new(glob: &str) -> Option<Self> {
        Some(Self(GlobBuilder::new(glob).literal_separator(true).build().ok()?.compile_matcher()))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.glob() == other.0.glob()
    }
}

impl Eq for Pattern {}
