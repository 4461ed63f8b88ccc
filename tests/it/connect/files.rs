//! The agents' settings are the user's files.

use serde_json::json;

use super::support::*;
use crate::support::process::git;
use crate::support::{NONE, World, column};

const MINE: &str = "\u{feff}{\r\n\t// Mine.\r\n\t\"skills\": {\"disabled\": [ \"old\" /* why */, ]},\r\n\t\"hooks\": { }\r\n}";

#[test]
fn disconnecting_restores_every_byte_and_removes_all_that_was_made() {
    let world = furnished();
    world.write(GEMINI, MINE);
    world.write(CLAUDE, r#"{"skillOverrides":{"pdf":"name-only"}}"#);
    world.write(
        CODEX,
        "# Mine.\r\ndeveloper_instructions = '''\r\nBe brief.'''\r\n[skills.bundled]\r\nenabled = true",
    );
    world.write("home/.dsh/cordis.patch.yml", "# Mine.\n[]\n");
    world.skill("app", "local");
    let before = tree(&world, &["app", "home"]);

    world.ok("connect claude codex gemini qwen opencode pi dsh");
    world.ok("disable pdf local");
    assert_eq!(document(&world, CLAUDE)["skillOverrides"], json!({"pdf": "off"}));
    assert!(
        world
            .read(GEMINI)
            .contains("// Mine.\r\n\t\"skills\": {\"disabled\": [ \"old\" /* why */, \"local\", \"pdf\",")
    );
    assert!(
        document(&world, CODEX)["developer_instructions"]
            .as_str()
            .unwrap()
            .starts_with("Be brief.\n\n## Skills")
    );
    assert_eq!(document(&world, CODEX_USER)["skills"]["config"][0]["enabled"], false);
    assert_eq!(files(&world.json("sync")), NONE);

    world.ok("disconnect");
    assert_eq!(tree(&world, &["app", "home"]), before);
    assert_eq!(world.path("own/connected").read_dir().unwrap().count(), 1, "only the lock is left");
}

#[test]
fn what_the_user_changed_while_connected_stays() {
    let world = furnished();
    world.ok("connect claude gemini");
    world.ok("disable pdf lint");
    let mut settings = document(&world, CLAUDE);
    settings["permissions"] = json!({"allow": ["Read"]});
    settings["skillOverrides"]["lint"] = "name-only".into();
    world.write(CLAUDE, settings.to_string());
    world.write(GEMINI, world.read(GEMINI).replace("\"pdf\"", "\"pdf\", \"mine\" /* why */"));

    world.ok("disconnect");
    assert_eq!(
        document(&world, CLAUDE),
        json!({"skillOverrides": {"lint": "name-only"}, "permissions": {"allow": ["Read"]}})
    );
    assert_eq!(document(&world, GEMINI), json!({"skills": {"disabled": ["mine"]}}));
    assert!(world.read(GEMINI).contains("/* why */"));
}

#[test]
fn an_agents_own_switch_is_neither_lifted_nor_taken_for_skillcars() {
    let world = furnished();
    world.write(QWEN, r#"{"skills": {"disabled": ["pdf"]}}"#);
    world.ok("connect qwen");
    world.ok("disable pdf lint");
    assert_eq!(document(&world, QWEN)["skills"]["disabled"], json!(["pdf", "lint"]));
    world.ok("enable pdf lint");
    assert_eq!(document(&world, QWEN)["skills"]["disabled"], json!(["pdf"]));
    assert_eq!(column(&world.json("list --agent qwen")["skills"], "reference"), ["/api:deploy", "/lint"]);
}

#[test]
fn a_file_that_does_not_parse_is_a_gap_and_the_other_agents_are_synced() {
    for broken in ["{\"skills\": ", "[]", "{\"hooks\": 1}"] {
        let world = furnished();
        world.write(GEMINI, broken);
        world.exits(1, "connect gemini qwen").says("settings.json");
        assert_eq!(world.read(GEMINI), broken);
        world.ok("disable pdf").says("gemini");
        assert_eq!(document(&world, QWEN)["skills"]["disabled"], json!(["pdf"]));

        world.write(GEMINI, "{}");
        world.ok("sync");
        assert_eq!(document(&world, GEMINI)["skills"]["disabled"], json!(["pdf"]));
    }
}

#[test]
fn a_hook_that_the_user_adds_beside_skillcars_is_all_that_stays() {
    let world = furnished();
    world.ok("connect claude");
    let (mut settings, mine) = (document(&world, CLAUDE), json!({"type": "command", "command": "mine"}));
    settings["hooks"]["SessionStart"][0]["hooks"].as_array_mut().unwrap().push(mine.clone());
    world.write(CLAUDE, settings.to_string());
    world.ok("sync");
    assert_eq!(world.read(CLAUDE).matches("\"start\"").count(), 1);
    world.ok("disconnect");
    assert_eq!(document(&world, CLAUDE), json!({"hooks": {"SessionStart": [{"hooks": [mine]}]}}));
}

#[test]
fn codexs_listing_is_kept_up_after_the_user_edits_the_instructions_above_it() {
    let world = furnished();
    world.write(CODEX_USER, format!("developer_instructions = 'Be brief.'\n{}", world.read(CODEX_USER)));
    world.ok("connect codex");
    world.ok("disable pdf");
    world.write(CODEX, world.read(CODEX).replace("Be brief.", "Be brief. Run tests."));
    world.ok("disable lint");
    assert!(!world.read(CODEX).contains("lint"));
    world.ok("disconnect");
    assert_eq!(document(&world, CODEX), json!({"developer_instructions": "Be brief. Run tests."}));
}

#[test]
fn a_disconnect_that_a_broken_file_stops_can_be_finished_later() {
    let world = furnished();
    let before = tree(&world, &["app"]);
    world.ok("connect gemini");
    let written = world.read(GEMINI);
    world.write(GEMINI, "{");
    world.exits(1, "disconnect").says("not valid JSON");
    world.write(GEMINI, written);
    world.ok("disconnect");
    assert_eq!(tree(&world, &["app"]), before);
}

fn git_status(world: &World) -> String {
    let mut command = std::process::Command::new("git");
    command.args(["status", "--short"]).current_dir(world.path("app"));
    String::from_utf8(
        command.env("HOME", world.path("home")).env_remove("XDG_CONFIG_HOME").output().unwrap().stdout,
    )
    .unwrap()
}

#[test]
fn a_tracked_file_is_changed_only_when_that_is_allowed() {
    let world = furnished();
    world.write(GEMINI, "{}\n");
    for command in [&["init"][..], &["add", "."], &["commit", "--message", "Start"]] {
        git(&world, command);
    }
    world.exits(1, "connect").says("--tracked");
    world.ok("disable pdf").says("--tracked");
    world.exits(1, "sync");
    assert_eq!(git_status(&world), "");

    world.ok("connect gemini --tracked");
    world.ok("disable lint");
    assert_eq!(document(&world, GEMINI)["skills"]["disabled"], json!(["pdf", "lint"]));
    let draft = world.write(&format!("{GEMINI}.skillcar-tmp"), "");
    assert_eq!(git_status(&world), " M .gemini/settings.json\n");
    std::fs::remove_file(draft).unwrap();
    world.ok("disconnect");
    assert_eq!(git_status(&world), "");
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_that_leaves_the_workspace() {
    let world = furnished();
    world.write("outside/settings.json", "{}");
    world.link("app/.gemini", world.path("outside"));
    world.link(CLAUDE, world.path("outside/settings.json"));
    world.link("app/.codex/skills", world.path("outside"));
    let before = tree(&world, &["outside"]);
    world.exits(1, "connect").says("outside the workspace");
    assert_eq!(tree(&world, &["outside"]), before);
}

#[cfg(debug_assertions)]
#[test]
fn an_edit_is_redone_if_the_agent_saves_the_file_meanwhile() {
    let world = furnished();
    world.ok("connect qwen");
    world.inject("connect.edit", "pause");
    let mut disabling =
        world.command().args(["disable", "pdf"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    world.await_arrival("connect.edit");
    world.write(QWEN, world.read(QWEN).replacen('{', "{\"theme\": \"dark\",", 1));
    world.lift("connect.edit");
    assert!(disabling.wait().unwrap().success());
    let settings = document(&world, QWEN);
    assert_eq!((&settings["theme"], &settings["skills"]["disabled"]), (&json!("dark"), &json!(["pdf"])));
}

#[test]
fn a_moved_workspace_still_knows_which_entries_are_skillcars() {
    let world = furnished();
    world.ok("connect gemini pi");
    world.ok("disable pdf");
    world.folder("elsewhere");
    world.rename("app", "elsewhere/app");
    world.folder("app");
    let moved = |line: &str| world.ok(&format!("-C ../elsewhere/app {line}"));

    moved("enable pdf");
    assert_eq!(document(&world, "elsewhere/app/.gemini/settings.json")["skills"], json!(null));
    moved("disconnect");
    assert_eq!(world.path("elsewhere/app").read_dir().unwrap().count(), 1, "only .git is left");
}

#[test]
fn disconnecting_a_moved_workspace_takes_back_what_was_made_for_its_old_path() {
    let world = furnished();
    world.skill("app", "local");
    let before = tree(&world, &["home"]);
    world.ok("connect codex pi");
    world.ok("disable local");
    world.rename("app", "moved");
    let disconnected = world.command().current_dir(world.path("moved")).arg("disconnect").output();
    assert!(disconnected.unwrap().status.success());
    assert_eq!(tree(&world, &["home"]), before);
}

#[test]
fn forgetting_a_workspace_gives_its_agents_their_files_back() {
    let world = furnished();
    let before = tree(&world, &["app", "home"]);
    world.ok("connect claude pi");
    world.ok("disable pdf");
    world.ok("workspace forget .");
    assert_eq!(tree(&world, &["app", "home"]), before);
}

#[test]
fn what_was_made_outside_a_deleted_workspace_is_removed_by_the_next_change() {
    let world = furnished();
    world.folder("other/.git");
    let before = tree(&world, &["home"]);
    world.ok("-C ../other connect pi dsh");
    world.remove("other");
    world.ok("disable pdf");
    assert_eq!(tree(&world, &["home"]), before);
}
