//! The four scopes of settings: what their entries match, and how the files are read and written.

use serde_json::{Value, json};

use crate::support::{NONE, Server, World, column, pluck};

const WORKSPACE: &str = "app/.skillcar/settings.json";
const SCOPES: [&str; 4] = ["workspace", "systemDefaults", "user", "system"];

/// A server with `/pdf`, `/b:pdf` and `/suite:pdf`.
fn serve_with_namesakes(world: &World) -> Server {
    world.skill("app", "pdf");
    world.skill("b", "pdf");
    let mut server = world.serve_unwatched();
    server.add_root(&world.path("b"));
    server.install(&world.extension("suite", &["pdf"], json!({})));
    server
}

fn switches(name: &str, state: &str) -> Value {
    json!({"skills": [{"name": name, "state": state}]})
}

#[test]
fn an_entry_matches_by_name_by_qualified_name_or_by_exact_reference() {
    let world = World::new();
    let mut server = serve_with_namesakes(&world);
    for (entry, left) in [
        (" PDF ", vec![]),
        ("/pdf", vec!["/b:pdf", "/suite:pdf"]),
        ("Suite:pdf", vec!["/b:pdf", "/pdf"]),
        ("/b:pdf", vec!["/pdf", "/suite:pdf"]),
        ("suite", vec!["/b:pdf", "/pdf", "/suite:pdf"]),
    ] {
        world.set_settings("workspace", json!({"disabled": [entry]}));
        assert_eq!(server.references(), left, "{entry}");
    }
}

#[test]
fn a_block_is_locked_by_the_first_of_system_user_and_system_defaults() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = world.serve();
    for scope in SCOPES {
        world.set_settings(scope, json!({"disabled": ["pdf"], "enabled": ["pdf"]}));
        let row = server.row("/pdf");
        assert_eq!(row["disabledReason"], "hard");
        assert_eq!(row["lockedScope"].as_str(), (scope != "workspace").then_some(scope));
    }
}

#[test]
fn each_list_is_the_union_of_the_scopes() {
    let world = World::new();
    for scope in SCOPES {
        for list in ["blocked", "optional", "chosen"] {
            world.skill("app", &format!("{list}-{scope}"));
        }
    }
    for (position, scope) in SCOPES.iter().enumerate() {
        let next = SCOPES[(position + 1) % SCOPES.len()];
        let lists = json!({
            "disabled": [format!("blocked-{scope}")],
            "defaultDisabled": [format!("optional-{scope}"), format!("chosen-{scope}")],
            "enabled": [format!("chosen-{next}"), format!("blocked-{next}")],
        });
        world.set_settings(scope, lists);
    }
    let chosen = ["/chosen-system", "/chosen-systemDefaults", "/chosen-user", "/chosen-workspace"];
    assert_eq!(world.serve().references(), chosen);
}

#[test]
fn a_file_that_cannot_be_read_turns_every_skill_off_with_its_line_and_is_never_overwritten() {
    let world = World::new();
    let mut server = serve_with_namesakes(&world);
    for text in [
        "{\n\"skills\": {\"disabled\": [\"a\" \"b\"]}}",
        "{\n\"skills\": {\"disabled\": \"pdf\"}}",
        "{\n\"skills\": {\"additionalRoots\": \"false\"}}",
        "{\n\"skills.disabled\": [\"pdf\"]}",
    ] {
        let file = world.write(WORKSPACE, text);
        assert_eq!(server.outcome("b:pdf"), "settings_unreadable");
        assert_eq!(server.references(), NONE);
        let problems = server.listed_problems();
        assert_eq!((pluck(&problems, "path"), pluck(&problems, "line")), (json!([file]), json!([2])));
        assert_eq!(server.refusal("settings/setSkills", switches("pdf", "enabled")), "settings_unreadable");
        assert_eq!(world.read(WORKSPACE), text);
    }
    world.write(WORKSPACE, "");
    assert_eq!(server.references().len(), 3);
}

#[test]
fn comments_trailing_commas_and_a_bom_are_allowed_and_an_unknown_key_is_a_warning() {
    let world = World::new();
    let mut server = serve_with_namesakes(&world);
    world.write(WORKSPACE, "\u{feff}// Ours\r\n{\"skills\": {\"disabled\": [\"/pdf\",], \"enabeld\": 1,},}");
    assert_eq!(server.references(), ["/b:pdf", "/suite:pdf"]);
    let problem = server.listed_problems()[0].take();
    assert_eq!([&problem["severity"], &problem["code"]], ["warning", "unknown_setting"]);
}

#[test]
fn where_to_look_is_decided_by_system_then_user_then_defaults_and_never_by_a_workspace() {
    let world = World::new();
    world.skill("app", "usual");
    let mut server = world.serve();
    for scope in SCOPES {
        world.write(&format!("app/{scope}/in-{scope}/SKILL.md"), "Steps.");
        world.write(&format!("extra/{scope}/from-{scope}/SKILL.md"), "Steps.");
        let directory = world.path(&format!("extra/{scope}"));
        world.set_settings(scope, json!({"folders": [scope], "directories": [directory]}));
        if scope == "workspace" {
            assert_eq!(server.references(), ["/usual"]);
            assert_eq!(column(&server.listed_problems(), "code"), ["ignored_setting"; 2]);
        } else {
            assert_eq!(server.references(), [format!("/from-{scope}"), format!("/in-{scope}")]);
        }
    }
    world.set_settings("system", json!({"folders": ["../extra"]}));
    assert_eq!(server.references(), NONE);
}

#[test]
fn a_switch_moves_a_name_between_the_two_lists_whether_or_not_it_is_installed() {
    let world = World::new();
    let mut server = world.serve();
    world.set_settings("workspace", json!({"disabled": ["Future"], "defaultDisabled": ["future"]}));
    for (state, disabled, enabled) in [
        ("enabled", json!([]), json!(["future"])),
        ("disabled", json!(["future"]), json!([])),
        ("default", json!([]), json!([])),
    ] {
        assert_eq!(
            server.switch_skill("future", state)["skills"],
            json!([{"name": "future", "matches": []}])
        );
        assert_eq!(
            serde_json::from_str::<Value>(&world.read(WORKSPACE)).unwrap()["skills"],
            json!({"disabled": disabled, "defaultDisabled": ["future"], "enabled": enabled})
        );
    }
}

#[test]
fn a_switch_reports_what_really_happened_to_each_match() {
    let world = World::new();
    let mut server = serve_with_namesakes(&world);
    world.set_settings("system", json!({"disabled": ["b:pdf"]}));
    server.call("extension/setActivation", json!({"extension": "suite", "state": "disabled"}));
    assert_eq!(
        server.switch_skill("pdf", "enabled")["skills"][0]["matches"],
        json!([
            {"reference": "/pdf", "enabled": true},
            {"reference": "/b:pdf", "enabled": false, "disabledReason": "hard", "lockedScope": "system"},
            {"reference": "/suite:pdf", "enabled": false, "disabledReason": "inactive_extension"},
        ])
    );
    assert_eq!(
        column(&server.switch_skill("/pdf", "disabled")["skills"][0]["matches"], "reference"),
        ["/pdf"]
    );
}

#[test]
fn the_user_scope_reaches_every_workspace_and_the_workspace_scope_its_own() {
    let world = World::new();
    world.skill("home", "notes");
    let mut server = world.serve();
    let web = server.open_session(&world.folder("web"));
    assert_eq!(server.switch_skill("notes", "disabled")["file"], json!(world.path(WORKSPACE)));
    assert_eq!(server.references_in(&web), ["/notes"]);
    let params = json!({"scope": "user", "skills": [{"name": "notes", "state": "disabled"}]});
    assert_eq!(server.call("settings/setSkills", params)["file"], json!(world.path("own/settings.json")));
    assert_eq!(server.references_in(&web), NONE);
}

#[test]
fn a_write_keeps_comments_layout_line_endings_and_other_keys() {
    let world = World::new();
    let text = |entries: &str| {
        let lists = format!("\t\t\"disabled\": [\r\n{entries}\t\t],\r\n");
        format!("\u{feff}{{\r\n\t// Ours\r\n\t\"theme\": 1.50,\r\n\t\"skills\": {{\r\n{lists}\t}},\r\n}}\r\n")
    };
    world.write(WORKSPACE, text("\t\t\t\"old\", // slow\r\n"));
    world.serve().switch_skill("pdf", "disabled");
    assert_eq!(world.read(WORKSPACE), text("\t\t\t\"old\", // slow\r\n\t\t\t\"pdf\",\r\n"));
}

#[test]
fn reads_no_ops_and_refusals_leave_no_trace() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = world.serve();
    server.resolve("/pdf");
    assert_eq!(server.switch_skill("pdf", "default")["changed"], false);
    assert_eq!(server.call("settings/setAdditionalRoots", json!({"enabled": true}))["changed"], false);

    let off = |name: &str| json!({"name": name, "state": "disabled"});
    let too_many: Vec<_> = (0..101).map(|number| off(&format!("task-{number}"))).collect();
    for params in [
        json!({"skills": []}),
        json!({"skills": too_many}),
        json!({"skills": [off("pdf"), off("PDF")]}),
        json!({"skills": [off("pdf"), off("not a name")]}),
        json!({"skills": [off("pdf")], "scope": "system"}),
        switches("pdf", "off"),
    ] {
        assert_eq!(server.refusal("settings/setSkills", params), "invalid_params");
    }
    assert!(!world.path("own").exists() && !world.path("app/.skillcar").exists());
}

#[cfg(unix)]
#[test]
fn a_write_keeps_the_files_mode_and_the_link_to_it() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let world = World::new();
    let target = world.write("dotfiles/skillcar.json", "{}");
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    world.link("own/settings.json", &target);
    world.serve().call("settings/setAdditionalRoots", json!({"enabled": false}));

    assert!(world.path("own/settings.json").is_symlink());
    assert!(world.read("dotfiles/skillcar.json").contains("\"additionalRoots\": false"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_workspace_link_is_written_through_only_while_it_stays_inside() {
    for (link, target, file, is_written) in [
        (WORKSPACE, "app/config/settings.json", "app/config/settings.json", true),
        (WORKSPACE, "outside/settings.json", "outside/settings.json", false),
        ("app/.skillcar", "outside", "outside/settings.json", false),
    ] {
        let world = World::new();
        world.write(file, "{}");
        world.link(link, world.path(target));
        let result = world.serve().try_call("settings/setSkills", switches("pdf", "disabled"));
        assert_eq!(
            (result.is_ok(), world.read(file) != "{}"),
            (is_written, is_written),
            "{link} to {target}"
        );
    }
}

#[cfg(debug_assertions)]
#[test]
fn an_edit_is_redone_when_a_text_editor_saves_just_before_the_write() {
    let world = World::new();
    world.write(WORKSPACE, "{}");
    let mut server = world.serve();
    world.inject("write.compare", "pause");
    let request = server.request("settings/setSkills", switches("pdf", "disabled"));
    world.await_arrival("write.compare");
    world.write(WORKSPACE, r#"{"skills": {"disabled": ["typed"]}}"#);
    world.lift("write.compare");
    server.reply(&request);
    assert_eq!(world.read(WORKSPACE), r#"{"skills": {"disabled": ["typed", "pdf"]}}"#);
}

#[test]
fn a_file_that_has_just_emptied_or_gone_is_waited_for_before_its_restrictions_lift() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = world.serve();
    let losses: [fn(&World); 2] = [|world| drop(world.write(WORKSPACE, "")), |world| world.remove(WORKSPACE)];
    for lose in losses {
        world.set_settings("workspace", json!({"disabled": ["pdf"]}));
        assert_eq!(server.outcome("pdf"), "hard");
        let lost = std::time::Instant::now();
        lose(&world);
        assert_eq!(server.outcome("pdf"), "loaded");
        assert!(lost.elapsed().as_millis() >= 100);
    }
}
