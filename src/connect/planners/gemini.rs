//! Gemini CLI: `skills.disabled`, copies in `.gemini/skills`, and custom commands.
//!
//! A skill's name cannot hold a colon there, and no skill can be kept for the user alone. A command
//! can do both, so the model gets `api-deploy` and the user types `/api:deploy`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::site::{Site, command_file, hook_entry, name_of_added, skill_copy, tool_hook_entry};
use crate::connect::difference::{Difference, Skill};
use crate::connect::entries::Entry;
use crate::connect::formats::Format;
use crate::connect::plan::{Content, Plan};
use crate::connect::render::{Form, Text};
use crate::discovery::GENERATED_PREFIX;
use crate::model::name;

const SETTINGS: &str = ".gemini/settings.json";

pub fn plan(difference: &Difference, site: &Site) -> Plan {
    let mut plan = Plan { reload: Some("/skills reload"), ..Plan::default() };
    let disabled = Entry::items(&["skills", "disabled"], difference.restricted_names());
    plan.edit(
        site.in_workspace(SETTINGS),
        Format::Json,
        [
            disabled,
            hook_entry("SessionStart", hook(site, "start")),
            tool_hook_entry("BeforeTool", "activate_skill", hook(site, "tool")),
        ],
    );
    if difference.missing.iter().any(|skill| skill.model_invocable) {
        serve_copies(&mut plan, site);
    }
    plan.notes
        .push("Gemini CLI reads this workspace's settings only when it is started in the top folder.".into());

    let add_command = |plan: &mut Plan, skill: &Skill| {
        let path = command_file(site.in_workspace(".gemini/commands"), &skill.qualified_name(), "toml");
        plan.generate(path, Content::File(Text::Derived(skill.clone(), Form::GeminiCommand)));
    };
    for restricted in difference.user_only() {
        add_command(&mut plan, &restricted.skill);
    }

    let natives = difference.kept.iter().chain(difference.restricted.iter().map(|it| &it.native));
    let mut taken: HashSet<_> = natives.map(|native| name::key(&native.name).into_owned()).collect();
    for skill in &difference.missing {
        if skill.model_invocable {
            // A copy must not hide an extension's skill, nor share a name that is switched off.
            let mut name = name_of_added(site.agent, skill.namespace.as_deref(), &skill.name);
            while !taken.insert(name::key(&name).into_owned()) {
                name.insert_str(0, "skillcar-");
            }
            let folder = format!(".gemini/skills/{GENERATED_PREFIX}-{}", skill.folder_name());
            plan.generate(site.in_workspace(&folder), Content::Copy(skill_copy(skill, name)));
        }
        if skill.user_invocable && (skill.namespace.is_some() || !skill.model_invocable) {
            add_command(&mut plan, skill);
        }
    }
    plan
}

/// Lets the model read the copies' files although git ignores them, and tells it when they have changed.
fn serve_copies(plan: &mut Plan, site: &Site) {
    let ignore_file = format!(".gemini/{GENERATED_PREFIX}-ignore");
    let exception = Text::Literal(format!("!/.gemini/skills/{GENERATED_PREFIX}*\n"));
    plan.generate(site.in_workspace(&ignore_file), Content::File(exception));
    let entries = [
        Entry::items(&["context", "fileFiltering", "customIgnoreFilePaths"], [ignore_file]),
        hook_entry("BeforeAgent", hook(site, "prompt")),
    ];
    plan.edit(site.in_workspace(SETTINGS), Format::Json, entries);
}

/// The command ends well even if skillcar is gone, because Gemini CLI may take a failure for a refusal.
fn hook(site: &Site, event: &str) -> Value {
    let command = site.launcher.shell_command(&site.hook_arguments(event)) + "; exit 0";
    json!({"type": "command", "name": format!("skillcar-{event}"), "command": command})
}
