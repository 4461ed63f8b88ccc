//! The examples in `docs/guide.md` and the README are real: each command is run, and its output compared.
//!
//! `UPDATE_GENERATED=1 cargo test --test it guide` writes the real output into both.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::json;

use crate::support::World;
use crate::support::process::git;

/// The machine that the guide describes.
fn furnished() -> World {
    let world = World::new();
    let plugin = "home/.claude/plugins/cache/market/superpowers/1.0.0";
    for (folder, name, description) in [
        ("app/.agents/skills", "review", "Reviews a change"),
        ("home/.claude/skills", "pdf", "Reads and fills PDF forms"),
        ("home/.claude/skills", "python-lint", "Lints Python code"),
        ("home/.claude/skills", "python-test", "Writes pytest tests"),
        (&format!("{plugin}/skills"), "brainstorming", "Explores an idea before any code"),
        (&format!("{plugin}/skills"), "debugging", "Finds the cause of a fault"),
        ("api/skills", "deploy", "Deploys the API"),
        ("app/tools/.agents/skills", "migrate", "Migrates the database"),
    ] {
        let text = format!("---\nname: {name}\ndescription: {description}\n---\nThe steps.\n");
        world.write(&format!("{folder}/{name}/SKILL.md"), text);
    }
    world.write(&format!("{plugin}/.claude-plugin/plugin.json"), r#"{"name": "superpowers"}"#);
    let installed = json!({"superpowers@market": [{"scope": "user", "installPath": world.path(plugin)}]});
    world.write(
        "home/.claude/plugins/installed_plugins.json",
        json!({"version": 2, "plugins": installed}).to_string(),
    );
    world.write("home/.claude/settings.json", r#"{"enabledPlugins": {"superpowers@market": true}}"#);
    git(&world, &["init"]);
    git(&world, &["add", "-A"]);
    git(&world, &["commit", "-m", "Start"]);
    world
}

/// Both output streams of a shell line, with the world's folders shown as the guide shows them.
fn output_of(world: &World, line: &str) -> String {
    let skillcar = world.command();
    let folders = [Path::new(skillcar.get_program()).parent().unwrap().to_owned()];
    let path = env::join_paths(folders.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let mut shell = Command::new("sh");
    shell.env_clear().envs(skillcar.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.env_remove("SKILLCAR_HOME").env("PATH", path.unwrap()).current_dir(world.path("app"));
    let output =
        String::from_utf8(shell.args(["-c", &format!("{line} 2>&1")]).output().unwrap().stdout).unwrap();
    let output = output.replace(&world.shown("home"), "~").replace(&world.shown(""), "/work");
    // A workspace's own folder in the state is named by a hash of its path.
    let is_hash = |word: &&str| word.len() == 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let hashes = output.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_hash);
    hashes.fold(output.clone(), |output, hash| output.replace(hash, "…"))
}

/// `page` with each command of its `console` blocks followed by its real output.
fn with_real_output(world: &World, page: &str) -> String {
    let (mut real, mut is_in_block) = (String::new(), false);
    for line in page.lines() {
        if line.starts_with("```") {
            is_in_block = line == "```console";
            real += &format!("{line}\n");
        } else if !is_in_block {
            real += &format!("{line}\n");
        } else if let Some(command) = line.strip_prefix("$ ") {
            real += &format!("{line}\n{}", output_of(world, command));
        }
    }
    real
}

#[test]
fn every_command_prints_what_is_shown() {
    for page in ["README.md", "docs/guide.md"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
        let shown = fs::read_to_string(&path).unwrap();
        assert!(shown.contains("```console\n$ skillcar"), "{page} has no example");
        let real = with_real_output(&furnished(), &shown);
        if env::var_os("UPDATE_GENERATED").is_some() {
            fs::write(path, &real).unwrap();
        } else {
            assert!(real == shown, "{page} should read:\n{real}");
        }
    }
}
