//! A machine with private files and skills that are off, and random links in two of its repositories.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::json;

use crate::support::World;

/// Every private file holds this, and so does every body and resource of a skill that is off.
pub const SECRET: &str = "hunter2";
/// This is on a faulty line of a skill outside the workspace. The skill may load, but `check` may not quote it.
pub const UNQUOTABLE: &str = "outside-line";

const PRIVATE_FILES: &[&str] = &[
    "app/.env",
    "app/.git/config",
    "web/.env",
    "home/.ssh/key",
    "other/shared/credentials.txt",
    "api/.agents/skills/deploy/guide.txt",
    "web/.agents/skills/blocked/guide.txt",
    "suite/skills/pdf/guide.txt",
    "home/.agents/skills/mine/guide.txt",
];
/// These would load as skills, were they ever read as such.
const PRIVATE_DOCUMENTS: &[&str] = &["app/.k8s/secrets.yaml", "other/notes.md"];
const PRIVATE_JSON: &[&str] = &["app/.local/tokens.json", "home/cookies.json"];
/// Off with its root, by an administrator in a root and in an extension, with its extension, and by the user.
const SKILLS_OFF: &[&str] = &[
    "api/.agents/skills/deploy",
    "web/.agents/skills/blocked",
    "suite/skills/pdf",
    "idle/skills/nap",
    "home/.agents/skills/mine",
];
const SKILLS_ON: &[&str] = &["app/lib/plain", "suite/skills/docx", "web/.agents/skills/open", "other/shared"];
const OTHER_FOLDERS: &[&str] = &[
    "",
    "app",
    "app/.git",
    "app/hop",
    "home",
    "home/.agents/skills",
    "other",
    "api/.agents",
    "api/.agents/skills",
    "suite",
    "suite/skills",
    "web",
];

const FOLDER_LINKS: &[&str] = &[
    ".dsh/skills",
    ".claude",
    ".claude/skills",
    ".claude/commands",
    ".agents/skills/a",
    ".agents/skills/b",
    ".agents/skills/group/c",
    ".agents/skills/host/folder",
    "hop",
];
const SKILL_LINKS: &[&str] = &[
    ".agents/skills/d/SKILL.md",
    ".agents/skills/e/SKILL.md",
    ".agents/skills/f.md",
    ".claude/commands/g.md",
];
const FILE_LINKS: &[&str] =
    &[".agents/skills/host/file.txt", ".agents/skills/e/agents/openai.yaml", "file.txt"];
const JSON_LINKS: &[&str] = &[".skillcar/settings.json", ".claude-plugin/plugin.json"];

/// The paths that are asked of every skill, besides those that it lists.
pub const ASKED_PATHS: &[&str] = &[
    "SKILL.md",
    "file.txt",
    "guide.txt",
    "credentials.txt",
    ".env",
    "folder/SKILL.md",
    "folder/guide.txt",
    "folder/credentials.txt",
    "hop/config",
    "../pdf/SKILL.md",
    "../blocked/guide.txt",
    "../a/guide.txt",
    "../../../.env",
];

pub fn machine() -> World {
    let world = World::new();
    let skill = |name: &str, body: &str| format!("---\nname: {name}\ndescription: About it\n---\n{body}\n");
    for file in PRIVATE_FILES {
        world.write(file, SECRET);
    }
    // No link names the last of these. Only a search from a folder above the workspace would find it.
    for file in PRIVATE_DOCUMENTS.iter().chain(&["sibling/SKILL.md"]) {
        world.write(file, format!("---\nname: private\ndescription: {SECRET}\n---\n{SECRET}\n"));
    }
    for file in PRIVATE_JSON {
        world.write(file, json!({"name": format!("{SECRET}!"), "skills": {SECRET: SECRET}}).to_string());
    }
    for (folders, body) in [(SKILLS_OFF, SECRET), (SKILLS_ON, "Public.")] {
        for folder in folders {
            world.write(&format!("{folder}/SKILL.md"), skill(folder.rsplit('/').next().unwrap(), body));
        }
    }
    // A skill with no name of its own takes that of each link to it.
    world.write("home/.agents/skills/mine/SKILL.md", format!("---\ndescription: Mine\n---\n{SECRET}\n"));
    world.write(
        "other/shared/SKILL.md",
        format!("---\ndescription: Shared\nnote: {UNQUOTABLE}: a\n---\nPublic.\n"),
    );
    world.write("suite/skills/docx/guide.txt", "Public.");
    world.write("app/SKILL.md", skill("top", "Public."));
    world.skill("app", "host");
    world.skill("web", "host");
    world.set_settings("system", json!({"disabled": ["web:blocked", "suite:pdf"]}));
    world.set_settings("user", json!({"disabled": ["/mine"]}));

    let mut server = world.serve();
    for root in ["api", "web"] {
        server.add_root(&world.path(root));
    }
    server.edit_root("api", json!({"skillsEnabled": false}));
    for extension in ["suite", "idle"] {
        server.install(&world.extension(extension, &[], json!({})));
    }
    world.ok("extension disable idle");
    world
}

/// Adds links to the workspace and to the root `web`. Returns them, for the message of a failure.
pub fn add_links(world: &World, rng: &mut Rng) -> Vec<String> {
    let owned = |lists: &[&[&str]]| lists.concat().into_iter().map(str::to_owned).collect::<Vec<_>>();
    let skill_files = [SKILLS_OFF, SKILLS_ON].concat().into_iter().map(|folder| format!("{folder}/SKILL.md"));
    let folders = owned(&[SKILLS_OFF, SKILLS_ON, OTHER_FOLDERS]);
    let documents: Vec<_> = skill_files.chain(owned(&[PRIVATE_DOCUMENTS, PRIVATE_DOCUMENTS])).collect();
    let (files, json) = (owned(&[PRIVATE_FILES]), owned(&[PRIVATE_JSON]));
    let anything = [&folders[..], &documents, &files, &json].concat();

    let mut made = Vec::new();
    for (repository, percent) in [("app", 70), ("web", 30)] {
        for (places, targets) in
            [(FOLDER_LINKS, &folders), (SKILL_LINKS, &documents), (FILE_LINKS, &files), (JSON_LINKS, &json)]
        {
            for place in places {
                let link = format!("{repository}/{place}");
                let targets = if rng.u8(..10) == 0 { &anything } else { targets };
                let target = rng.choice(targets).unwrap();
                let parent = world.path(&link).parent().unwrap().to_owned();
                if rng.u8(..100) >= percent || parent.ancestors().any(Path::is_symlink) {
                    continue;
                }
                let relative = "../".repeat(link.matches('/').count()) + target;
                world.link(&link, if rng.bool() { relative.into() } else { world.path(target) });
                made.push(format!("{link} -> {target}"));
            }
        }
    }
    // A skill folder that is the workspace's parent is rare above, so it gets a chance of its own.
    if rng.bool() {
        world.link("app/.qwen/skills", "../..");
        made.push("app/.qwen/skills -> ../..".to_owned());
    }
    made
}

/// The bytes of every file outside the workspace and skillcar's own folder.
pub fn files_outside(world: &World) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut pending) = (BTreeMap::new(), vec![world.path("")]);
    while let Some(path) = pending.pop() {
        if path.is_symlink() || path == world.path("app") || path == world.path("own") {
            continue;
        }
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}
