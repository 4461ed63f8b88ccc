//! The copies of skills and plugins that agents are given.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::support::*;
use crate::support::{NONE, pluck};

const DEPLOY: &str = "api/.agents/skills/deploy";

#[test]
fn a_copy_follows_its_skill_and_goes_with_it() {
    let world = furnished();
    world.write(
        &format!("{DEPLOY}/SKILL.md"),
        "---\nname: deploy\ndescription: Ship\n---\nRun ${CLAUDE_SKILL_DIR}/run.sh $ARGUMENTS\n",
    );
    for file in ["run.sh", "notes/old.md", ".env", "inner/SKILL.md"] {
        world.write(&format!("{DEPLOY}/{file}"), file);
    }
    world.ok("connect gemini");
    let copied = |file: &str| fs::read_to_string(world.path(&format!("{GEMINI_COPY}/{file}"))).ok();
    let text = copied("SKILL.md").unwrap();
    assert!(text.starts_with("---\nname: \"api-deploy\"\ndescription: \"Ship\"\n---\n"), "{text}");
    assert!(text.ends_with(&format!("Run {}/run.sh $ARGUMENTS\n", world.shown(DEPLOY))), "{text}");
    assert_eq!(["run.sh", ".env", "inner/SKILL.md"].map(copied), [Some("run.sh".into()), None, None]);

    world.remove(&format!("{DEPLOY}/notes"));
    world.write(&format!("{DEPLOY}/run.sh"), "changed");
    world.exits(1, "sync --check");
    world.ok("sync");
    assert_eq!(copied("run.sh").unwrap(), "changed");
    assert!(!world.path(&format!("{GEMINI_COPY}/notes")).exists());

    world.ok("disable api:deploy");
    assert!(!world.path("app/.gemini/skills").exists() && !world.path("app/.gemini/commands").exists());
}

#[test]
fn generated_files_never_come_back_as_skills() {
    let world = furnished();
    install_kit(&world, "1", &["plan", "brainstorm"]);
    world.ok("disable kit:brainstorm");
    let only_typed = json!({"skills": [{"skill": "pdf", "state": "userOnly"}]}).to_string();
    world.ok(&format!("call switch/set {only_typed}"));
    let paths = || pluck(&world.json("list --all")["skills"], "path");
    let before = paths();
    world.ok("connect");
    assert!(world.path("app/.qwen/commands/pdf.md").exists());
    assert_eq!(paths(), before);
    assert!(!world.exits(1, "why api-deploy").out.contains("_skillcar"));
    assert_eq!(files(&world.json("sync")), NONE);
}

#[test]
fn disconnecting_removes_claudes_records_of_the_copies_and_names_that_file_once() {
    let world = furnished();
    world.skill("web", "build");
    world.ok("root add ../web");
    world.ok("connect claude");
    let enabled = document(&world, CLAUDE)["enabledPlugins"].take();
    let rows = Value::from_iter(enabled.as_object().unwrap().keys().map(|key| (key, json!([]))));
    let records = "home/.claude/plugins/installed_plugins.json";
    assert_eq!(rows.as_object().unwrap().len(), 2);
    world.write(records, json!({"version": 2, "plugins": rows}).to_string());

    let report = world.json("disconnect");
    assert_eq!(document(&world, records)["plugins"], json!({}));
    assert_eq!(files(&report).iter().filter(|file| file.ends_with("installed_plugins.json")).count(), 1);
}

#[test]
fn a_worktree_says_that_it_cannot_take_a_skill_out_of_the_main_checkouts_copy() {
    let world = furnished();
    install_kit(&world, "1", &["plan", "brainstorm"]);
    world.ok("connect claude");
    world.ok("disable kit:plan");
    world.worktree("app", "topic");
    world
        .ok("-C ../topic disable kit:brainstorm")
        .says("claude still has /kit:brainstorm: Its plugin comes from");
}

#[test]
fn a_deleted_copy_is_made_again_and_an_edited_one_is_saved_first() {
    let world = furnished();
    world.ok("connect gemini");
    let file = format!("{GEMINI_COPY}/SKILL.md");
    let generated = world.read(&file);
    world.remove("app/.gemini");
    world.ok("sync");
    assert_eq!(world.read(&file), generated);

    let edited = File::options().write(true).open(world.write(&file, "My work")).unwrap();
    edited.set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();
    drop(edited);
    world.ok("sync").says("edited-copies");
    assert_eq!(world.read(&file), generated);
    assert!(tree(&world, &["own/edited-copies"]).values().flatten().eq(["My work"]));
}

#[test]
fn a_file_of_the_users_is_never_taken_for_a_generated_one() {
    let world = furnished();
    world.write("app/.gemini/commands/api/deploy.toml", "prompt = 'mine'");
    world.exits(1, "connect gemini").says("skillcar did not make it");
    world.ok("disconnect");
    assert_eq!(world.read("app/.gemini/commands/api/deploy.toml"), "prompt = 'mine'");
}

#[test]
fn a_skill_over_the_limit_is_given_without_its_files() {
    let world = furnished();
    File::create(world.path(&format!("{DEPLOY}/video.mp4"))).unwrap().set_len(33 << 20).unwrap();
    world.ok("connect gemini").says("/api:deploy: Its other files were not copied");
    assert_eq!(world.path(GEMINI_COPY).read_dir().unwrap().count(), 1);
    assert_eq!(files(&world.json("sync")), NONE);
}

#[cfg(unix)]
#[test]
fn a_copy_keeps_modes_and_holds_nothing_that_a_link_reaches_outside_the_skill() {
    use std::os::unix::fs::PermissionsExt;

    let world = furnished();
    fs::set_permissions(world.write(&format!("{DEPLOY}/run.sh"), "run"), PermissionsExt::from_mode(0o755))
        .unwrap();
    world.write(&format!("{DEPLOY}/.env"), "secret");
    world.link(&format!("{DEPLOY}/key"), world.write("home/key", "secret"));
    world.link(&format!("{DEPLOY}/env"), ".env");
    world.link(&format!("{DEPLOY}/loop"), ".");
    world.link(&format!("{DEPLOY}/start.sh"), "run.sh");
    world.ok("connect gemini");

    let mut names: Vec<_> =
        world.path(GEMINI_COPY).read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["SKILL.md", "run.sh", "start.sh"]);
    let metadata = world.path(&format!("{GEMINI_COPY}/start.sh")).symlink_metadata().unwrap();
    assert!(metadata.is_file() && metadata.permissions().mode() & 0o777 == 0o755);
}

#[test]
fn a_plugins_copy_follows_an_update_and_goes_when_nothing_in_it_is_off() {
    let world = furnished();
    install_kit(&world, "1", &["plan", "brainstorm"]);
    world.ok("connect claude");
    world.ok("disable kit:brainstorm");
    let copy = connection_folder(&world).join("claude/kit");
    let copied = |file: &str| fs::read_to_string(copy.join(file)).unwrap();
    assert_eq!(document(&world, CLAUDE)["enabledPlugins"]["kit@market"], false);
    assert!(copied("skills/plan/SKILL.md").contains("From the kit"));
    assert!(!copied("skills/brainstorm/SKILL.md").contains("From the kit"));

    install_kit(&world, "22", &["review", "brainstorm"]);
    world.ok("sync");
    assert_eq!(copied("hooks/run.sh"), "22");
    assert!(copy.join("skills/review").exists() && !copy.join("skills/plan").exists());

    world.ok("enable kit:brainstorm");
    assert!(!copy.exists());
    assert_eq!(document(&world, CLAUDE)["enabledPlugins"]["kit@market"], json!(null));
}

#[test]
fn a_plugin_that_another_depends_on_is_not_replaced() {
    let world = furnished();
    install_kit(&world, "1", &["plan"]);
    let manifest = json!({"name": "kit", "dependencies": ["base"]}).to_string();
    world.write("home/.claude/plugins/cache/market/kit/1/.claude-plugin/plugin.json", manifest);
    world.ok("connect claude");
    world.ok("disable kit:plan").says("a dependency ties it");
    let settings = document(&world, CLAUDE);
    assert_eq!(settings["permissions"]["deny"], json!(["Skill(kit:plan)", "Skill(kit:plan *)"]));
    assert_eq!(settings["enabledPlugins"]["kit@market"], json!(null));
}

#[test]
fn no_generated_name_holds_a_character_that_windows_forbids() {
    let world = furnished();
    world.ok("connect");
    for path in tree(&world, &["app", "own"]).keys() {
        assert!(
            !path.file_name().unwrap().to_str().unwrap().contains([':', '*', '?', '<', '>', '|']),
            "{path:?}"
        );
        assert!(!path.is_symlink(), "{path:?}");
    }
}
