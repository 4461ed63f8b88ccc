//! The state file: the format that every release must open, and files that cannot be used.

use serde_json::{Value, json};

use crate::support::observe::{problems, watching};
use crate::support::{World, column};

const STATE: &str = "own/state.json";

/// A world for the version-1 fixture, which is never edited: later releases must open it as it is.
fn version_1() -> World {
    let world = World::new();
    world.skill("api", "deploy");
    world.skill("web", "build");
    world.extension("suite", &["docx", "pdf", "xlsx"], json!({"skillStates": {"docx": false}}));
    world.extension("tools", &["lint"], json!({}));
    world.folder("tools/.claude-plugin");
    world.rename("tools/qwen-extension.json", "tools/.claude-plugin/plugin.json");

    let top = json!(format!("{}{}", world.path("").display(), std::path::MAIN_SEPARATOR)).to_string();
    world.write(STATE, include_str!("../fixtures/state-v1.json").replace("$WORLD/", top.trim_matches('"')));
    world
}

fn stored(world: &World) -> Value {
    serde_json::from_str(&world.read(STATE)).unwrap()
}

#[test]
fn a_version_1_file_opens_whole() {
    let world = version_1();
    let before = world.read(STATE);
    let mut server = world.serve();
    assert_eq!(server.references(), ["/api:deploy", "/suite:docx", "/suite:xlsx", "/tools:lint"]);

    let roots = server.call("root/list", json!({}))["roots"].take();
    assert_eq!(column(&roots, "state"), ["available", "available", "missing", "invalid"]);
    let extensions = server.call("extension/list", json!({}))["extensions"].take();
    let file = stored(&world);
    let root_fields = &["id", "path", "alias", "aliasId", "access", "skillsEnabled"][..];
    let extension_fields = &["id", "name", "path", "artifactGeneration", "defaultActivation"][..];
    let stored_roots = &file["workspaces"][world.path("app").to_str().unwrap()]["roots"];
    for (served, stored, rows, fields) in
        [(&roots, stored_roots, 3, root_fields), (&extensions, &file["extensions"], 2, extension_fields)]
    {
        for row in 0..rows {
            fields.iter().for_each(|field| assert_eq!(served[row][field], stored[row][field], "{field}"));
        }
    }

    world.folder("other");
    assert_eq!(world.serve_in("other", json!({})).references(), [""; 0]);
    assert_eq!(world.read(STATE), before, "reads never write");
}

#[test]
fn a_commit_raises_the_revision_and_keeps_unknown_fields_and_malformed_rows() {
    let world = version_1();
    let mut expected = stored(&world);
    world.serve().call("root/update", json!({"root": "api", "alias": "Renamed"}));
    expected["revision"] = 42.into();
    expected["workspaces"][world.shown("app")]["mark"] = world.read("app/.git/skillcar-id").trim().into();
    expected["workspaces"][world.path("app").to_str().unwrap()]["roots"][0]["alias"] = "Renamed".into();
    assert_eq!(stored(&world), expected);
}

#[test]
fn an_unusable_file_fails_closed_is_left_untouched_is_announced_once_and_heals() {
    let world = version_1();
    world.skill("app", "project");
    world.skill("home", "user");
    let good = world.read(STATE);
    let mut server = watching(&world);
    let all = server.references();
    let put = |text: &str| {
        world.write("draft", text);
        world.rename("draft", STATE);
    };
    let unusable = [
        (&good[..good.len() / 2], "corrupt"),
        ("", "corrupt"),
        ("[1]", "corrupt"),
        (r#"{"version": 1, "revision": 1, "extensions": 7}"#, "corrupt"),
        (r#"{"version": 2, "workspaces": "in a new shape"}"#, "upgrade skillcar"),
        ("\0\0\0\0", "state file"),
    ];
    for (text, advice) in unusable {
        put(text);
        assert_eq!(server.references(), [""; 0], "{text}");
        assert_eq!(problems(&world, &mut server), ["error state_unreadable own/state.json"]);
        let error = server.error("root/add", json!({"path": world.path("api")}));
        assert_eq!(error["data"]["code"], "storage_unavailable");
        assert!(error["message"].as_str().unwrap().contains(advice), "{error}");
        assert_eq!((world.read(STATE).as_str(), server.changes().len()), (text, 1));

        put(&good);
        server.next_change();
        assert_eq!(server.references(), all);
    }
}

#[test]
fn settings_can_be_written_while_the_state_is_corrupt() {
    let world = World::new();
    world.skill("app", "pdf");
    world.write(STATE, "{");
    let mut server = world.serve();
    server.call("settings/setSkills", json!({"skills": [{"name": "pdf", "state": "disabled"}]}));
    world.remove(STATE);
    assert_eq!(server.load("pdf", "user").unwrap_err(), "hard");
}

#[test]
#[cfg(unix)]
fn a_commit_keeps_a_link_to_the_file_and_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let world = version_1();
    world.rename(STATE, "synced.json");
    world.link(STATE, world.path("synced.json"));
    crate::support::process::set_mode(&world, "synced.json", 0o600);
    world.serve().call("root/remove", json!({"root": "malformed"}));
    assert!(world.path(STATE).is_symlink() && stored(&world)["revision"] == 42);
    assert_eq!(world.path(STATE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
