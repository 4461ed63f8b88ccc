//! An extra repository whose skills join a workspace under an aliasId.

use super::{wire, words};

words! { "kebab-case":
    /// Recorded for the host to enforce.
    #[derive(Default, strum::EnumString)]
    pub enum Access { #[default] Inherit, ReadWrite, ReadOnly }

    /// Of a root or an extension. It is worked out on each use and never stored.
    pub enum Availability { Available, Missing, Redirected, Invalid }
}

impl Access {
    /// Where a root's switch starts, and returns to when its access changes.
    pub fn enables_skills(self) -> bool {
        self != Self::ReadOnly
    }
}

wire! {
    /// Only an `invalid` root may lack `path`, `aliasId`, `access` or `skillsEnabled`.
    pub struct Root {
        pub id: String,
        pub path: Option<String>,
        pub alias: Option<String>,
        pub alias_id: Option<String>,
        pub access: Option<Access>,
        pub skills_enabled: Option<bool>,
        /// The places that it reads besides the usual skill folders, relative to `path`.
        pub folders: Option<Vec<String>>,
        pub state: Availability,
        /// Why it is not available, or has no skills.
        pub detail: Option<String>,
        /// Present if the root was scanned.
        pub skill_count: Option<usize>,
    }
}
