//! Each limit, at it and just over it. On Linux every server here has a cap on memory and time.

use serde_json::{Value, json};

use crate::support::framing;
use crate::support::observe::{problems, skill_file};
use crate::support::process::{await_exit, serve_capped};
use crate::support::{Server, World};

const MIB: usize = 1 << 20;
const PDF: &str = "app/.agents/skills/pdf/SKILL.md";

fn serve(world: &World) -> Server {
    serve_capped(world, 192, 30)
}

fn padded(text: &str, length: usize) -> String {
    text.to_owned() + &" ".repeat(length - text.len())
}

#[track_caller]
fn assert_refused(server: &mut Server, method: &str, params: Value, code: &str, limit: &str) {
    let error = server.error(method, params);
    assert!(error["data"]["code"] == code && error["message"].as_str().unwrap().contains(limit), "{error}");
}

/// Checks that the only problem has this code and names the limit.
#[track_caller]
fn assert_problem(server: &mut Server, code: &str, limit: &str) {
    let problems = server.call("catalog/list", json!({}))["problems"].take();
    let [problem] = &problems.as_array().unwrap()[..] else { panic!("{problems}") };
    assert!(problem["code"] == code && problem["message"].as_str().unwrap().contains(limit), "{problem}");
}

/// Checks that `at` loads as the skill `pdf`, and that `over` is a problem on that file alone.
#[track_caller]
fn assert_skill_limit(at: &str, over: &str, code: &str, limit: &str) {
    let world = World::new();
    world.skill("app", "other");
    world.write(PDF, at);
    serve(&world).load("pdf", "user").unwrap();
    world.write(PDF, over);
    let mut server = serve(&world);
    assert_eq!(server.references(), ["/other"]);
    assert_problem(&mut server, code, limit);
}

fn header_with(lines: &str) -> String {
    format!("---\nname: pdf\ndescription: d\n{lines}\n---\nBody.\n")
}

#[test]
fn a_message_is_at_most_16_mib() {
    let world = World::new();
    let mut server = serve(&world);
    server.send_body(padded(r#"{"jsonrpc": "2.0", "id": "big", "method": "catalog/list"}"#, 16 * MIB));
    assert_eq!(server.reply(&json!("big"))["result"]["skills"], json!([]));

    // The id comes last, as some encoders put it.
    let params = json!({"text": "x".repeat(16 * MIB)});
    server.send_body(format!(
        r#"{{"jsonrpc": "2.0", "method": "catalog/complete", "params": {params}, "id": "over"}}"#
    ));
    server.send_body(padded("not JSON", 16 * MIB + 1));
    for id in [json!("over"), Value::Null] {
        let error = server.reply(&id)["error"].take();
        assert_eq!(error["data"]["code"], "limit_exceeded");
        assert!(error["message"].as_str().unwrap().contains("16 MiB"), "{error}");
    }
    server.call("catalog/list", json!({}));

    server.send_bytes(framing::header(1024 * MIB + 1).as_bytes());
    assert!(server.reply(&Value::Null)["error"]["message"].as_str().unwrap().contains("16 MiB"));
    assert_eq!(await_exit(&mut server).code(), Some(1));
}

#[test]
fn a_resolve_loads_at_most_32_skills() {
    let world = World::new();
    (0..33).for_each(|number| drop(world.skill("app", &format!("s{number}"))));
    let text = |count| (0..count).map(|number| format!("/s{number} /s0 ")).collect::<String>();
    let mut server = serve(&world);
    assert_eq!(server.resolve(&text(32))["skills"].as_array().unwrap().len(), 32);
    let over = json!({"messages": [{"source": "user", "text": text(33)}]});
    assert_refused(&mut server, "invocation/resolve", over, "limit_exceeded", "32");
}

#[test]
fn a_body_is_at_most_4_mib_with_its_arguments() {
    let world = World::new();
    for (name, body) in [("at", "$ARGUMENTS".repeat(4096)), ("over", "$ARGUMENTS".repeat(4096) + ".")] {
        world.write(
            &format!("app/.agents/skills/{name}/SKILL.md"),
            skill_file(name, "d").replace("Body.", &body),
        );
    }
    let load = |name, bytes| json!({"skill": name, "caller": "user", "arguments": "x".repeat(bytes)});
    let mut server = serve(&world);
    assert_eq!(
        server.call("invocation/load", load("at", 1024))["skill"]["body"].as_str().unwrap().len(),
        4 * MIB
    );
    for over in [load("over", 1024), load("at", MIB)] {
        assert_refused(&mut server, "invocation/load", over, "limit_exceeded", "4 MiB");
    }
}

#[test]
fn a_skill_file_is_at_most_1_mib() {
    let file = |length| padded(&skill_file("pdf", "d"), length);
    assert_skill_limit(&file(MIB), &file(MIB + 1), "file_too_large", "1 MiB");
}

#[test]
fn a_header_is_at_most_64_kib() {
    let file = |length: usize| header_with(&padded("#", length - "name: pdf\ndescription: d\n\n".len()));
    assert_skill_limit(&file(64 << 10), &file((64 << 10) + 1), "header_too_large", "64 KiB");
}

#[test]
fn aliases_work_and_an_alias_bomb_does_not_go_off() {
    let levels = |count: usize| {
        let level = |at: usize| format!("\nl{at}: &l{at} [{}]", vec![format!("*l{}", at - 1); 10].join(", "));
        header_with(&(1..=count).map(level).fold("l0: &l0 ha".to_owned(), |all, line| all + &line))
    };
    assert_skill_limit(&levels(2), &levels(12), "invalid_yaml", "alias");
}

#[test]
fn deep_yaml_is_a_problem_and_no_stack_overflow() {
    let nested = |depth| header_with(&format!("deep:\n  {}x", "- ".repeat(depth)));
    assert_skill_limit(&nested(60), &nested(30_000), "invalid_yaml", "");
}

#[test]
#[cfg(unix)]
fn sparse_files_of_4_gb_are_never_read() {
    let world = World::new();
    for file in [PDF, "own/state.json", "own/settings.json"] {
        std::fs::File::create(world.write(file, "")).unwrap().set_len(4 << 30).unwrap();
    }
    let expected = [
        "error file_too_large app/.agents/skills/pdf/SKILL.md",
        "error settings_unreadable own/settings.json",
        "error state_unreadable own/state.json",
    ];
    assert_eq!(problems(&world, &mut serve(&world)), expected);
}

#[test]
fn settings_are_at_most_4_mib() {
    let world = World::new();
    world.skill("app", "pdf");
    world.write("app/.skillcar/settings.json", padded("{}", 4 * MIB));
    let mut server = serve(&world);
    assert_eq!(server.references(), ["/pdf"]);
    let grow = json!({"skills": [{"name": "pdf", "state": "disabled"}]});
    assert_refused(&mut server, "settings/setSkills", grow, "limit_exceeded", "4 MiB");

    world.write("app/.skillcar/settings.json", padded("{}", 4 * MIB + 1));
    assert_eq!(server.load("pdf", "user").unwrap_err(), "settings_unreadable");
    assert_problem(&mut server, "settings_unreadable", "4 MiB");
}

#[test]
fn a_manifest_is_at_most_4_mib() {
    let world = World::new();
    let mut server = serve(&world);
    let add = json!({"path": world.path("suite")});
    world.write("suite/plugin.json", padded(r#"{"name": "suite"}"#, 4 * MIB + 1));
    assert_refused(&mut server, "extension/add", add.clone(), "invalid_manifest", "4 MiB");
    world.write("suite/plugin.json", padded(r#"{"name": "suite"}"#, 4 * MIB));
    assert_eq!(server.call("extension/add", add)["extension"]["state"], "available");
}

#[test]
fn grouping_folders_are_entered_to_4_levels() {
    let world = World::new();
    world.write("app/.agents/skills/1/2/3/4/at/SKILL.md", skill_file("at", "d"));
    world.write("app/.agents/skills/1/2/3/4/5/over/SKILL.md", skill_file("over", "d"));
    let mut server = serve(&world);
    assert_eq!(server.references(), ["/at"]);
    assert_eq!(problems(&world, &mut server), ["warning too_deep app/.agents/skills/1/2/3/4/5"]);
}

#[test]
fn a_skill_folder_has_at_most_2000_grouping_folders() {
    let world = World::new();
    (0..1999).for_each(|number| drop(world.folder(&format!("app/.agents/skills/{number}"))));
    world.write("app/.agents/skills/last/pdf/SKILL.md", skill_file("pdf", "d"));
    let mut server = serve(&world);
    assert_eq!((server.references(), problems(&world, &mut server)), (vec!["/pdf".into()], vec![]));
    drop(server);

    for folder in ["one-more", "0/and-one-below"] {
        world.folder(&format!("app/.agents/skills/{folder}"));
        assert_problem(&mut serve(&world), "too_many_folders", "2000");
    }
}

#[test]
#[ignore = "writes 100,000 skills; run it in a release build"]
fn a_source_has_at_most_100000_skills() {
    let world = World::new();
    // Watches for so many would be taken from every other program of this user.
    world.write("own/settings.json", r#"{"skills": {"watch": "poll"}}"#);
    (0..100_000).for_each(|number| drop(world.skill("app", &format!("s{number}"))));
    world.skill("home", "user");
    let counts = || {
        let mut server = serve_capped(&world, 1024, 120);
        let list = server.call("catalog/list", json!({}));
        (["skills", "problems"].map(|field| list[field].as_array().unwrap().len()), server)
    };
    assert_eq!(counts().0, [100_001, 0]);
    world.skill("app", "one-more");
    let (counts, mut server) = counts();
    assert_eq!(counts, [100_001, 1]);
    assert_problem(&mut server, "too_many_skills", "100000");
}

#[test]
fn a_workspace_has_at_most_1024_roots() {
    let world = World::new();
    let row = |number| {
        let name = format!("r{number}");
        json!({"id": name, "aliasId": name, "path": world.folder(&name), "access": "inherit", "skillsEnabled": true})
    };
    let workspaces =
        json!({world.path("app").to_str().unwrap(): {"roots": (1..1024).map(row).collect::<Value>()}});
    world.write("own/state.json", json!({"version": 1, "revision": 1, "workspaces": workspaces}).to_string());
    let mut server = serve(&world);
    server.add_root(&world.folder("last"));
    assert_refused(&mut server, "root/add", json!({"path": world.folder("over")}), "limit_exceeded", "1024");
    assert_eq!(server.call("root/add", json!({"path": world.path("last")}))["revived"], true);
}

#[test]
fn a_process_serves_at_most_1024_sessions() {
    let world = World::new();
    world.skill("app", "pdf");
    let mut server = serve(&world);
    let open = json!({"trusted": true, "origin": world.path("app")});
    (1..1024).for_each(|_| drop(server.call("session/open", open.clone())));
    assert_refused(&mut server, "session/open", open.clone(), "limit_exceeded", "1024");
    server.call("session/close", json!({}));
    server.call("session/open", open);
}
