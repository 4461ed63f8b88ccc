//! Qwen Code: `skills.disabled`, and a folder of copies in `skills.directories`.

use std::collections::HashSet;

use super::site::{Site, command_file, hook_entry, skill_copy, tool_hook_entry};
use crate::connect::difference::Difference;
use crate::connect::entries::{self, Entry};
use crate::connect::formats::Format;
use crate::connect::plan::{Content, Plan};
use crate::connect::render::{Form, Text};
use crate::model::name;
use crate::protocol::Gap;

/// Qwen Code adds this to a file that lacks it, which would then outlive the connection.
const SETTINGS_VERSION: u32 = 4;

pub fn plan(difference: &Difference, site: &Site) -> Plan {
    let mut plan = Plan::default();
    let path = site.in_workspace(".qwen/settings.json");
    let settings = site.files.document(&path, Format::Json);
    let folder = site.own_folder();
    let is_new = settings.is_null() || entries::is_empty(&settings);
    let mut entries = vec![
        Entry::members(&[], is_new.then_some(("$version", SETTINGS_VERSION))),
        Entry::items(&["skills", "disabled"], difference.restricted_names()),
        Entry::items(
            &["skills", "directories"],
            difference.missing.first().map(|_| folder.to_string_lossy()),
        ),
    ];
    // Qwen Code approves a project's hooks as a whole, so one more would stop the user's own.
    if settings.get("hooks").is_none_or(entries::is_empty) {
        entries.push(hook_entry("SessionStart", site.direct_hook("start")));
        entries.push(tool_hook_entry("PreToolUse", "skill", site.direct_hook("tool")));
        entries.push(hook_entry("UserPromptExpansion", site.direct_hook("command")));
        plan.notes.push("Qwen Code runs skillcar's hooks only after you have approved them.".into());
    } else {
        plan.gaps.push(Gap::imposed(
            "No hook was added, because Qwen Code would then withhold this project's own hooks. After editing \
             skills by hand, run `skillcar sync`.",
        ));
    }
    plan.edit(path, Format::Json, entries);
    plan.notes
        .push("Qwen Code reads this workspace's settings only when it is started in the top folder.".into());

    for skill in &difference.missing {
        plan.generate(
            folder.join(skill.folder_name()),
            Content::Copy(skill_copy(skill, skill.qualified_name())),
        );
    }
    // No setting keeps a skill for the user alone, so it is switched off and comes back as a command.
    for restricted in difference.user_only() {
        let path = command_file(site.in_workspace(".qwen/commands"), &restricted.native.name, "md");
        plan.generate(path, Content::File(Text::Derived(restricted.skill.clone(), Form::QwenCommand)));
    }

    let disabled: HashSet<_> = difference.restricted.iter().map(|it| name::key(&it.native.name)).collect();
    for native in &difference.kept {
        if let Some((_, bare)) =
            native.name.split_once(':').filter(|(_, bare)| disabled.contains(&name::key(bare)))
        {
            let detail =
                format!("Qwen Code turns it off along with /{bare}, because its switch goes by name.");
            plan.gaps.push(Gap { reference: Some(format!("/{}", native.name)), ..Gap::imposed(detail) });
        }
    }
    plan
}
