//! What an agent does with a skill, in words for the person.

use super::agent::Agent;
use super::setup::Plugin;
use super::view::{Offer, OfferState, View};
use super::views::Exclusion;
use crate::model::agent::AgentId;

impl Offer {
    /// What follows the agent's name in a sentence about this skill.
    pub fn describe(&self) -> String {
        let from =
            self.plugin.as_deref().map(|plugin| format!(", from {}", plugin.describe())).unwrap_or_default();
        match &self.state {
            OfferState::On if self.model_invocable => format!("has it as {}{from}", self.name),
            OfferState::On => format!("has it as {}{from}, and does not list it for its model", self.name),
            OfferState::SwitchedOff(file) => format!("has it off, by {}", file.display()),
            OfferState::PluginOff => format!("does not have it{from}"),
            OfferState::Untrusted => {
                "does not read this project until you tell it to trust the folder".into()
            }
            OfferState::Shadowed(winner) => format!("runs another file of this name, {}", winner.display()),
        }
    }
}

impl View {
    /// The same for a skill that the agent does not find, if it has another file with that bare name.
    pub fn describe_namesake(&self, key: &str) -> Option<String> {
        let other = self.with_key(key).iter().find(|offer| offer.is_on() && !offer.name.contains(':'))?;
        Some(format!("runs another file of this name, {}", other.path.display()))
    }
}

impl Plugin {
    /// Says why skillcar neither updates nor removes the plugin.
    pub fn describe_ownership(&self) -> String {
        let (name, agent) = (&self.name, Agent::of(self.agent).name);
        format!(
            "{name} is a plugin of {agent}, and skillcar follows it; update or uninstall it there, or run \
             `skillcar extension disable {name}`"
        )
    }

    fn describe(&self) -> String {
        let (key, state) = (&self.key, if self.enabled { "on" } else { "off" });
        match &self.decided_by {
            Some(file) => format!("the plugin {key}, which is {state} by {}", file.display()),
            None if self.enabled => format!("the plugin {key}"),
            None => format!("the plugin {key}, which no settings file turns on"),
        }
    }
}

impl Exclusion<'_> {
    /// `extension` is the name of the skill's extension, if it has one.
    pub fn describe(self, agent: AgentId, extension: Option<&str>) -> String {
        let agent = Agent::of(agent).name;
        let advice = extension
            .map(|name| format!("; run `skillcar extension enable {name}` to give it to every agent"));
        let advice = advice.unwrap_or_default();
        match self {
            Self::SwitchedOff(file) => {
                format!("it is off in {agent}, by {}; change it there", file.display())
            }
            Self::UserOnly(file) => {
                format!("{agent} keeps it from the model, by {}; change it there", file.display())
            }
            Self::PluginOff => format!("{agent} has its plugin off{advice}"),
            Self::Foreign if extension.is_some() => {
                format!("it is in a plugin of another agent than {agent}{advice}")
            }
            Self::Foreign => format!("it is a command of another agent than {agent}"),
        }
    }
}
