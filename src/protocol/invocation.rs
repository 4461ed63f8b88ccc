//! `invocation/*`.

use serde_json::{Map, Value};

use crate::model::skill::{Caller, Reason};
use crate::model::wire;

params! {
    pub struct ResolveParams {
        /// This turn's messages only.
        pub messages: Vec<Message>,
    }

    pub struct LoadParams {
        /// An id, or a reference with or without its slash.
        pub skill: String,
        pub caller: Caller,
        pub arguments: Option<String>,
        /// Passes the same checks, but gets no receipt and does not count as loaded.
        pub preview: Option<bool>,
        pub expect_path: Option<String>,
    }

    pub struct VerifyParams {
        pub receipt: String,
    }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct Message {
        /// Only `"user"` messages are scanned.
        pub source: String,
        pub text: String,
    }

    pub struct Resolution {
        pub generation: u64,
        pub references: Vec<Reference>,
        pub skills: Vec<Loaded>,
        pub receipt: String,
    }

    #[derive(Default)]
    pub struct Reference {
        /// An index into `messages`.
        pub message: usize,
        pub start: usize,
        pub end: usize,
        pub reference: String,
        /// Present if the skill was loaded.
        pub id: Option<String>,
        pub reason: Option<Reason>,
        /// What to tell the person, if this is a refusal that they should hear about.
        pub detail: Option<String>,
        pub suggestions: Option<Vec<String>>,
    }

    pub struct Loaded {
        pub id: String,
        pub reference: String,
        pub name: String,
        pub path: String,
        pub base_dir: String,
        pub role: Role,
        pub arguments: String,
        pub frontmatter: Map<String, Value>,
        /// Trimmed, with arguments filled in.
        pub body: String,
        /// The body, wrapped for the model.
        pub content: String,
        /// Relative to `baseDir`.
        pub resources: Vec<String>,
/// The header's `allowed-tools`, with folders filled in. The host decides whether to grant them.
pub allowed_tools: Option<Vec<String>>,
    }

    pub struct LoadResult {
        pub generation: u64,
        pub skill: Loaded,
        pub receipt: Option<String>,
    }

    pub struct Verdict {
        pub generation: u64,
        pub valid: bool,
        pub reason: Option<Reason>,
    }
}

crate::model::words! { "snake_case":
    /// A skill's content is always user context.
    pub enum Role { User }
}
