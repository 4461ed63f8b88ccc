//! `skill://` URIs, which name a skill and a file in it without a look at the catalog.
//!
//! | Reference | Folder |
//! |---|---|
//! | `/api:deploy` | `skill://api/deploy` |
//! | `/review` | `skill://~/review` |
//! | `/api:Ship_It` | `skill://api/~Ship_It/ship-it` |
//!
//! The folder's last segment must be a name that Agent Skills allows. No name or namespace holds a
//! `~`, so no URI has two readings.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{Skill, SkillFrontmatter, SkillResources};

use crate::header::STANDARD_NAME_CHARS;
use crate::model::skill;

const SCHEME: &str = "skill://";
/// This stands for the bare namespace, and before a name that had to be changed.
const MARK: &str = "~";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// Where one skill is served.
pub struct Address {
    /// The name that the served header and the URI give the skill.
    pub name: String,
    folder: String,
}

impl Address {
    pub fn of(reference: &str) -> Self {
        let (namespace, name) = skill::split_reference(reference);
        let namespace = namespace.unwrap_or(MARK);
        let plain = Self { name: name.to_owned(), folder: format!("{namespace}/{name}") };
        if plain.is_allowed() {
            return plain;
        }
        let renamed =
            |to: &str| Self { name: to.to_owned(), folder: format!("{namespace}/{MARK}{name}/{to}") };
        Some(renamed(&kebab_case(name))).filter(Self::is_allowed).unwrap_or_else(|| renamed("skill"))
    }

    /// `path` is relative to the skill's folder.
    pub fn uri(&self, path: &str) -> String {
        format!("{SCHEME}{}", utf8_percent_encode(&format!("{}/{path}", self.folder), ESCAPED))
    }

    pub fn skill_uri(&self) -> String {
        self.uri(rmcp::model::SKILL_MD)
    }

    fn is_allowed(&self) -> bool {
        let frontmatter = SkillFrontmatter::new(&self.name, "");
        Skill::new(self.skill_uri(), frontmatter, SkillResources::Dynamic).validate().is_ok()
    }
}

/// The reference of a skill, and the path of a file in it.
pub fn parse(uri: &str) -> Option<(String, String)> {
    let decoded = percent_decode_str(uri.strip_prefix(SCHEME)?).decode_utf8().ok()?;
    let (namespace, rest) = decoded.split_once('/')?;
    let (name, _) = rest.split_once('/')?;
    let reference =
        skill::reference(Some(namespace).filter(|it| *it != MARK), name.strip_prefix(MARK).unwrap_or(name));
    let path = decoded.strip_prefix(&Address::of(&reference).folder)?.strip_prefix('/')?;
    // A file has one URI, in its own skill's folder.
    let is_plain = |name: &str| Path::new(name).file_name() == Some(name.as_ref());
    path.split('/').all(is_plain).then(|| (reference, path.to_owned()))
}

fn kebab_case(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let cut: String = words.join("-").chars().take(STANDARD_NAME_CHARS).collect();
    cut.trim_end_matches('-').to_owned()
}
