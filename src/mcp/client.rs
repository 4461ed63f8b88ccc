//! Who the client is, and how the server must speak to it. Each difference was seen in the real agent.

use crate::model::agent::AgentId;

/// The `clientInfo.name` that each agent sends. Qwen Code ends its own with the server's name.
const CLIENT_NAMES: [(&str, AgentId); 6] = [
    ("claude-code", AgentId::Claude),
    ("codex-mcp-client", AgentId::Codex),
    ("gemini-cli-mcp-client", AgentId::Gemini),
    ("qwen-cli-mcp-client-", AgentId::Qwen),
    ("opencode", AgentId::Opencode),
    ("pi", AgentId::Pi),
];

/// The one client of this server.
#[derive(Debug, Clone, Copy)]
pub struct Client {
    /// This is `None` for a client that skillcar does not know.
    pub agent: Option<AgentId>,
    /// The most characters that the model's listing may take.
    pub budget: usize,
}

/// How a prompt must declare its arguments to get all that the user types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArgumentStyle {
    Optional,
    /// Gemini CLI fills no optional argument.
    Required,
    /// Claude Code gives each argument one word, and drops the words that are left.
    WordByWord,
}

impl Client {
    /// Takes the agent from the client's name, unless the user has named one.
    pub fn identified(self, name: &str) -> Self {
        let is_named = |known: &str| name == known || (known.ends_with('-') && name.starts_with(known));
        let known = CLIENT_NAMES.iter().find(|(known, _)| is_named(known)).map(|(_, agent)| *agent);
        Self { agent: self.agent.or(known), ..self }
    }

    /// Codex and Qwen Code hide a server's tools from the model by default, but show its instructions.
    pub fn hides_tools(self) -> bool {
        matches!(self.agent, Some(AgentId::Codex | AgentId::Qwen))
    }

    /// A tool's description follows changes, and instructions cannot. So they hold the listing only
    /// where the model may never see the tools.
    pub fn needs_listing_in_instructions(self) -> bool {
        !matches!(self.agent, Some(AgentId::Claude | AgentId::Gemini | AgentId::Opencode | AgentId::Pi))
    }

    pub fn argument_style(self) -> ArgumentStyle {
        match self.agent {
            Some(AgentId::Claude) => ArgumentStyle::WordByWord,
            Some(AgentId::Gemini) => ArgumentStyle::Required,
            _ => ArgumentStyle::Optional,
        }
    }
}
