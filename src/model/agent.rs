//! The coding agents whose skills skillcar knows how to find.

use super::words;

words! { "lowercase":
    #[derive(strum::EnumString, strum::VariantArray, strum::VariantNames)]
    pub enum AgentId { Claude, Codex, Gemini, Qwen, Opencode, Pi, Dsh, Copilot, Cursor }
}

impl AgentId {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}
