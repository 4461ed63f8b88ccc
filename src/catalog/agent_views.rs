//! Joins the catalog's skills to the agents' views of them.

use super::{Catalog, ExtensionInput, Namespace, Owner, RuledName, SkillView};
use crate::agents::{Exclusion, Offer, Setup, ShareInputs};
use crate::model::agent::AgentId;
use crate::model::rules::DecisionInputs;
use crate::model::skill::{Reason, Status};

impl<'a> SkillView<'a> {
    pub fn extension(self) -> Option<&'a ExtensionInput> {
        if let Owner::Extension(input) = &self.namespace.owner { Some(input) } else { None }
    }

    /// How `agent` sees this skill, if it finds the skill at all.
    pub fn offer_in(self, agent: AgentId) -> Option<&'a Offer> {
        let plugin_name = self.extension().map(|input| input.extension.name.as_str());
        self.catalog.agents.view(agent).offer_of(self.file, plugin_name)
    }

    /// The present agents that have this skill.
    pub fn agents(self) -> Vec<AgentId> {
        let has_it = |setup: &&Setup| match setup.connected {
            true => self.status_in_share(setup.id).is_listed(),
            false => self.offer_in(setup.id).is_some_and(Offer::is_on),
        };
        self.catalog.inputs.agents.present().filter(has_it).map(|setup| setup.id).collect()
    }

    /// What the session's agent calls the skill, if the agent finds it.
    pub fn agent_name(self) -> Option<&'a str> {
        Some(&self.offer_in(self.catalog.inputs.options.agent?)?.name)
    }

    /// What keeps the skill out of the share of `agent`, if anything does.
    pub fn exclusion(self, agent: AgentId) -> Option<Exclusion<'a>> {
        let installed = self.extension().and_then(|input| input.installed.as_ref());
        let inputs = ShareInputs {
            file: self.file,
            namespace: self.namespace.label.as_deref(),
            is_extension: self.extension().is_some(),
            is_agents_plugin: installed.is_some_and(|it| !it.is_activated),
        };
        self.catalog.agents.exclusion(agent, inputs)
    }

    /// The skill's status in the share of `agent`, whichever agent the session serves.
    pub fn status_in_share(self, agent: AgentId) -> Status {
        let mut status = self.own_status();
        match self.exclusion(agent) {
            Some(Exclusion::UserOnly(_)) => status.model_invocable = false,
            Some(_) => status.disabled_reason = status.disabled_reason.or(Some(Reason::Agent)),
            None => {}
        }
        status
    }
}

impl Catalog {
    /// The namespace in which the catalog has the skill that an agent offers.
    fn namespace_of(&self, offer: &Offer) -> Option<&Namespace> {
        match &offer.plugin {
            Some(plugin) => Some(self.extension(&plugin.name).ok()?.0),
            None => self.namespace(None),
        }
    }

    /// The name of an agent's file, to which the rules apply whatever the file holds.
    pub fn name_of<'a>(&'a self, offer: &'a Offer) -> Option<RuledName<'a>> {
        let namespace = self.namespace_of(offer)?;
        let key = namespace.key_of(&offer.file.key);
        Some(RuledName { namespace, inputs: DecisionInputs { key, is_untrusted: false } })
    }

    /// The skill for which an agent's offer stands, if the catalog has one.
    pub fn skill_of(&self, offer: &Offer) -> Option<SkillView<'_>> {
        let namespace = self.namespace_of(offer)?;
        let plugin_name = offer.plugin.as_ref().map(|plugin| plugin.name.as_str());
        self.namesakes(namespace, &offer.file.key).find(|skill| offer.stands_for(skill.file, plugin_name))
    }
}
