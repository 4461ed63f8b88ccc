//! Codex: copies in `.codex/skills`, and a switch for each of the workspace's own skills.
//!
//! Codex obeys a switch only in the user's config, where one for a user's or a plugin's skill would
//! bind every workspace. To hide such a skill, this workspace gets its own listing in place of
//! Codex's. A hook stops a prompt that names any skill that is off.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::site::{Site, hook_entry, skill_copy};
use crate::connect::difference::{Difference, NativeSkill, Restriction};
use crate::connect::entries::Entry;
use crate::connect::formats::Format;
use crate::connect::plan::{Content, Plan};
use crate::connect::render::Text;
use crate::discovery::{GENERATED_PREFIX, SKILL_FILE};
use crate::text::{plain, wrapper};

const INSTRUCTIONS: &str = "developer_instructions";
/// All descriptions together get this many characters, about what Codex gives its own listing.
const DESCRIPTION_BUDGET: usize = 8000;
const MIN_DESCRIPTION_CHARS: usize = 20;

pub fn plan(difference: &Difference, site: &Site) -> Plan {
    let mut plan = Plan::default();
    let hooks = [
        hook_entry("SessionStart", site.shell_hook("start")),
        hook_entry("UserPromptSubmit", site.shell_hook("prompt")),
    ];
    plan.edit(site.in_workspace(".codex/hooks.json"), Format::Json, hooks);
    plan.notes.push("Codex runs skillcar's hooks only after you have reviewed them with /hooks.".into());

    let (switched, unlisted): (Vec<_>, Vec<_>) = difference.restricted.iter().partition(|it| {
        it.to == Restriction::Off && it.native.plugin.is_none() && it.skill.file.starts_with(site.workspace)
    });
    let switches =
        switched.iter().map(|it| json!({"path": it.skill.file.to_string_lossy(), "enabled": false}));
    plan.edit(
        site.config_folder.join("config.toml"),
        Format::Toml,
        [Entry::items(&["skills", "config"], switches)],
    );

    let mut added = Vec::new();
    for skill in &difference.missing {
        let folder = site.in_workspace(".codex/skills").join(GENERATED_PREFIX).join(skill.folder_name());
        let mut copy = skill_copy(skill, skill.qualified_name());
        if skill.model_invocable {
            added.push((skill.qualified_name(), &*skill.description, folder.join(SKILL_FILE)));
        } else {
            let policy = Text::Literal("policy:\n  allow_implicit_invocation: false\n".into());
            copy.rewritten.push((Path::new("agents").join("openai.yaml"), policy));
        }
        plan.generate(folder, Content::Copy(copy));
    }

    if unlisted.iter().any(|it| it.native.is_listed) {
        let others = [built_in_skills(site), site.files.unknown_skills()].concat();
        let kept = others.iter().chain(&difference.kept).filter(|native| native.is_listed);
        let kept = kept.map(|native| (native.name.as_str(), &*native.description, &*native.path));
        let added =
            added.iter().map(|(name, description, path)| (name.as_str(), *description, path.as_path()));
        replace_listing(&mut plan, site, &kept.chain(added).collect::<Vec<_>>());
    }

    let kept_names: BTreeSet<_> = difference.kept.iter().map(|native| &native.name).collect();
    for restricted in unlisted.iter().filter(|it| it.to == Restriction::Off) {
        plan.gaps.push(restricted.skill.gap(match kept_names.contains(&restricted.native.name) {
            false => "Codex's model is not told of it, but the $ menu shows it. Typing it is stopped once you have reviewed skillcar's hook with /hooks.",
            true => "Codex's model is not told of it, but it can still be typed, because another skill has its name.",
        }));
    }
    plan
}

/// The skills that ship with Codex, less those that the user's config turns off.
fn built_in_skills(site: &Site) -> Vec<NativeSkill> {
    let config = site.files.document(&site.config_folder.join("config.toml"), Format::Toml);
    let rules = config["skills"]["config"].as_array().map(Vec::as_slice).unwrap_or_default();
    let mut skills = site.files.skills_in(&site.config_folder.join("skills").join(".system"));
    skills.retain(|skill| {
        let is_about =
            |rule: &&Value| rule["name"] == *skill.name || rule["path"].as_str() == skill.path.to_str();
        config["skills"]["bundled"]["enabled"] != false
            && rules.iter().rfind(is_about).is_none_or(|it| it["enabled"] != false)
    });
    skills
}

/// `skills` holds the name, description and file of each skill to list.
fn replace_listing(plan: &mut Plan, site: &Site, skills: &[(&str, &str, &Path)]) {
    let path = site.in_workspace(".codex/config.toml");
    let project = site.files.document(&path, Format::Toml);
    let user = site.files.document(&site.config_folder.join("config.toml"), Format::Toml);
    let wants_listing =
        [&project, &user].iter().find_map(|config| config["skills"]["include_instructions"].as_bool());
    if wants_listing == Some(false) {
        return;
    }
    // The workspace's instructions replace the user's, so those are repeated. They are an entry of their
    // own, so that an edit makes them the user's and leaves the listing skillcar's.
    let inherited = user[INSTRUCTIONS].as_str().filter(|_| project.get(INSTRUCTIONS).is_none());
    let entries = [
        Entry::members(&[], inherited.map(|text| (INSTRUCTIONS, text))),
        Entry::text(&[INSTRUCTIONS], format!("\n\n{}", listing(skills))),
        Entry::members(&["skills"], [("include_instructions", false)]),
    ];
    plan.edit(path, Format::Toml, entries);
}

fn listing(skills: &[(&str, &str, &Path)]) -> String {
    let room = Some(DESCRIPTION_BUDGET / skills.len().max(1)).filter(|&room| room >= MIN_DESCRIPTION_CHARS);
    let mut text = String::from(
        "## Skills\nEach skill below is a SKILL.md file of instructions. When the user names a skill, or the task \
         fits one, read its file and follow it. Its relative paths start at the file's folder.",
    );
    for (name, description, file) in skills {
        let description: String = plain::one_line(description).chars().take(room.unwrap_or(0)).collect();
        let line = format!("{name}: {description} (file: {})", file.display());
        text.extend(["\n- ", &wrapper::defuse(&plain::one_line(&line))]);
    }
    text
}
