//! The options that a host gives for one session, what it says it holds, and the prompt's problems.

use serde_json::{Value, json};

use crate::support::{NONE, Server, World, column, with};

fn open(server: &mut Server, world: &World, options: Value) -> Value {
    server.call("session/open", with(json!({"trusted": true, "cwd": world.path("app")}), options))
}

/// Writes a skill directly into `folder`.
fn host_skill(world: &World, folder: &str, name: &str) {
    let text = format!("---\nname: {name}\ndescription: The host's {name}\n---\nBody.\n");
    world.write(&format!("{folder}/{name}/SKILL.md"), text);
}

#[test]
fn options_bind_one_session_and_are_never_stored() {
    let world = World::new();
    for (repository, name) in [("app", "help"), ("app", "lint"), ("app", "python-test"), ("api", "deploy")] {
        world.skill(repository, name);
    }
    host_skill(&world, "bundled", "tour");
    let options = json!({
        "directories": [world.path("bundled")], "roots": [{"path": world.path("api")}],
        "disabled": ["python-*"], "reservedNames": ["/Help"],
    });
    let mut server = world.serve();
    let session = open(&mut server, &world, options.clone())["session"].take();
    let expected = ["/api:deploy", "/help", "/lint", "/tour"];
    assert_eq!(server.references_in(&session), expected);
    let text = "/help /python-test /tour /api:deploy";
    let params = json!({"session": session, "messages": [{"source": "user", "text": text}]});
    let resolved = server.call("invocation/resolve", params);
    assert_eq!(column(&resolved["skills"], "reference"), ["/tour", "/api:deploy"]);
    assert_eq!([0, 1].map(|index| &resolved["references"][index]["reason"]), ["reserved", "hard"]);

    assert_eq!(server.references(), ["/help", "/lint", "/python-test"]);
    assert!(server.load("help", "user").is_ok());
    assert_eq!(world.listed(), ["/help", "/lint", "/python-test"]);
    assert_eq!(world.serve_in("app", options).references(), expected);
}

#[test]
fn an_update_replaces_only_the_options_given_and_makes_one_generation() {
    let world = World::new();
    world.skill("app", "lint");
    world.skill("api", "deploy");
    let roots = json!([{"path": world.path("api"), "aliasId": "web"}]);
    let mut server = world.serve_in("app", json!({"roots": roots, "reservedNames": ["lint"]}));
    let id = server.load("/web:deploy", "user").unwrap()["id"].take();

    assert_eq!(
        server.call("session/update", json!({"disabled": ["web:*"]})),
        json!({"generation": 2, "changed": true})
    );
    let change = server.next_change();
    assert_eq!((&change["causes"], &change["revoked"]), (&json!(["session"]), &json!([id])));
    assert_eq!(server.call("session/update", json!({"disabled": ["web:*"]}))["changed"], false);

    server.call("session/update", json!({"disabled": [], "reservedNames": []}));
    assert_eq!(server.next_change()["restored"], json!([id]));
    assert_eq!(server.references(), ["/lint", "/web:deploy"]);
    // The names that `initialize` reserved hold in every session.
    assert_eq!(server.outcome("lint"), "reserved");
}

#[test]
fn a_hosts_folders_rank_last_and_are_watched_and_switched_like_any_other() {
    let world = World::new();
    world.skill("home", "pdf");
    for folder in ["bundled", "app/.host"] {
        host_skill(&world, folder, "pdf");
    }
    let mut server =
        world.serve_in("app", json!({"directories": [world.path("app/.host"), world.path("bundled")]}));
    assert_eq!(server.row("/pdf")["description"], "About pdf");
    host_skill(&world, "bundled", "tour");
    server.await_references(&["/pdf", "/tour"]);
    server.call("switch/set", json!({"skills": [{"skill": "tour", "state": "off"}]}));
    assert_eq!(server.outcome("tour"), "hard");
}

#[cfg(unix)]
#[test]
fn a_hosts_folder_inside_the_workspace_has_the_workspaces_trust_and_limits() {
    let world = World::new();
    host_skill(&world, "app/.host", "own");
    host_skill(&world, "outside", "linked");
    world.link("app/.host/linked", world.path("outside/linked"));
    world.write("secret.txt", "---\nname: secret\ndescription: Private\n---\nKey.\n");
    world.link("app/.host/secret/SKILL.md", world.path("secret.txt"));
    world.link("shortcut", world.path("app"));
    let mut server = world.serve_in("app", json!({"directories": [world.path("shortcut/.host")]}));
    assert_eq!(server.references(), ["/linked", "/own"]);
    server.call("session/update", json!({"trusted": false}));
    assert_eq!(server.references(), NONE);
}

#[test]
fn a_session_root_never_displaces_or_reopens_a_stored_one() {
    let world = World::new();
    world.skill("api", "deploy");
    world.skill("other", "build");
    let roots = json!([{"path": world.path("api"), "aliasId": "mine"}, {"path": world.path("other"), "aliasId": "api"}]);
    let mut server = world.serve_in("app", json!({"roots": roots}));
    assert_eq!(server.references(), ["/api:build", "/mine:deploy"]);

    server.add_root(&world.path("api"));
    assert_eq!(server.references(), ["/api:deploy"]);
    let problems = server.call("catalog/prompt", json!({}))["problems"].take();
    assert_eq!(column(&problems, "path"), [world.shown("other")]);
    server.edit_root("api", json!({"skillsEnabled": false}));
    assert_eq!(server.references(), NONE);
}

#[test]
fn bad_options_are_refused_by_name_and_change_nothing() {
    let world = World::new();
    world.skill("app", "lint");
    let (api, web) = (world.folder("api"), world.folder("web"));
    let cases = [
        (json!({"directories": ["relative"]}), "invalid_params", "directories"),
        (json!({"directories": vec![&api; 1025]}), "limit_exceeded", "directories"),
        (json!({"roots": [{"path": api, "access": "inherit"}]}), "invalid_params", "roots[0]"),
        (json!({"roots": [{"path": api}, {"path": api}]}), "invalid_params", "twice"),
        (json!({"roots": [{"path": api, "aliasId": "A B"}]}), "invalid_alias_id", "aliasId"),
        (json!({"roots": [{"path": api}, {"path": web, "aliasId": "api"}]}), "alias_id_taken", "api"),
        (json!({"roots": [{"path": world.path("app")}]}), "root_is_origin", "workspace"),
        (json!({"agent": "nobody"}), "invalid_params", "agent"),
        (json!({"loaded": [{"id": "lint"}]}), "invalid_params", "caller"),
        (json!({"loaded": vec![json!({"id": "a", "caller": "user"}); 100_001]}), "limit_exceeded", "loaded"),
    ];
    let mut server = world.serve();
    for (options, code, named) in cases {
        let options = with(options, json!({"disabled": ["lint"]}));
        let updated = server.error("session/update", options.clone());
        let opened =
            server.error("session/open", with(options, json!({"trusted": true, "cwd": world.path("app")})));
        for error in [updated, opened] {
            assert_eq!(error["data"]["code"], code, "{error}");
            assert!(error["message"].as_str().unwrap().contains(named), "{error}");
        }
    }
    assert_eq!(server.references(), ["/lint"]);
    assert_eq!(server.call("server/status", json!({}))["sessions"], 1);
}

#[test]
fn initialize_refuses_a_bad_option_rather_than_start_without_it() {
    let world = World::new();
    let options = json!({"directories": ["relative"]});
    let params = json!({"capabilities": {}, "rootUri": world.uri("app"), "initializationOptions": options});
    assert_eq!(Server::spawn(world.command()).error("initialize", params)["data"]["code"], "invalid_params");
}

#[test]
fn a_resumed_conversation_learns_what_is_gone_and_what_comes_back() {
    let world = World::new();
    world.skill("app", "lint");
    world.skill("app", "pdf");
    world.skill_with("app", "manual", "disable-model-invocation: true\n");
    world.skill_with("app", "styles", "paths: '*.css'\n");
    world.skill("api", "deploy");
    let roots = json!([{"path": world.path("api")}]);
    let deploy = world.serve_in("app", json!({"roots": roots})).row("/api:deploy")["id"].take();
    world.ok("disable pdf");

    let ids = [deploy.as_str().unwrap(), "lint", "pdf", "manual", "styles", "deleted"];
    let options = json!({"roots": roots, "loaded": ids.map(|id| json!({"id": id, "caller": "model"}))});
    let mut server = world.serve_in("app", options.clone());
    let gone = json!(["deleted", "manual", "pdf"]);
    assert_eq!(server.greeting["capabilities"]["experimental"]["skillcar"]["revoked"], gone);
    assert_eq!(open(&mut world.serve(), &world, options.clone())["revoked"], gone);

    let mut after = |command| {
        world.ok(command);
        let change = server.next_change();
        json!([change["revoked"], change["restored"]])
    };
    assert_eq!(after("enable pdf"), json!([[], ["pdf"]]));
    assert_eq!(after("disable lint pdf"), json!([["lint", "pdf"], []]));
    assert_eq!(
        server.call("session/update", options)["revoked"],
        json!(["deleted", "lint", "manual", "pdf"])
    );
}

#[test]
fn another_file_of_the_same_name_does_not_restore_a_skill() {
    let world = World::new();
    world.skill("home", "pdf");
    world.skill("app", "pdf");
    let mut server = world.serve();
    server.load("pdf", "user").unwrap();
    world.rename("app/.agents/skills/pdf", "aside");
    assert_eq!(server.next_change()["revoked"], json!(["pdf"]));
    let loaded = json!({"loaded": [{"id": "pdf", "caller": "user"}]});
    assert_eq!(server.call("session/update", loaded)["revoked"], json!(["pdf"]));
    world.rename("aside", "app/.agents/skills/pdf");
    assert_eq!(server.next_change()["restored"], json!(["pdf"]));
}

#[test]
fn the_prompt_names_what_emptied_or_cut_it_and_no_lesser_problem() {
    let world = World::new();
    world.skill("app", "lint");
    world.write("app/.agents/skills/draft/SKILL.md", "");
    let mut server = world.serve();
    let mut codes = |options| {
        server.call("session/update", options);
        column(&server.call("catalog/prompt", json!({}))["problems"], "code").join(" ")
    };
    assert_eq!(codes(json!({})), "");
    assert_eq!(codes(json!({"roots": [{"path": world.path("missing")}]})), "root_unavailable");
    world.write("app/.skillcar/settings.json", "{ oops");
    assert_eq!(codes(json!({"roots": []})), "settings_unreadable");
}

#[test]
fn a_sessions_disabled_is_lifted_by_no_switch_and_no_new_alias_id() {
    let world = World::new();
    world.skill("api", "deploy");
    let mut server = world.serve_in("app", json!({"disabled": ["api:*"]}));
    server.add_root(&world.path("api"));
    let set = server.call("switch/set", json!({"skills": [{"skill": "/api:deploy", "state": "on"}]}));
    assert_eq!(set["files"], json!([]));
    assert!(set["skills"][0]["detail"].as_str().unwrap().contains("the host"), "{set}");
    let error = server.error("root/update", json!({"root": "api", "aliasId": "web"}));
    assert_eq!(error["data"]["code"], "alias_id_in_use");
    assert_eq!(server.references(), NONE);
}

#[test]
fn a_sessions_profile_comes_before_the_users_until_it_is_emptied() {
    let world = World::new();
    world.skill("app", "lint");
    world.skill("app", "pdf");
    world.set_settings("user", json!({"profiles": {"code": ["lint"], "docs": ["pdf"]}, "profile": "code"}));
    let mut server = world.serve_in("app", json!({"profile": "docs"}));
    assert_eq!(server.references(), ["/pdf"]);
    server.call("session/update", json!({"profile": "typo"}));
    let prompt = server.call("catalog/prompt", json!({}));
    assert_eq!((prompt["text"].as_str(), column(&prompt["problems"], "severity")), (Some(""), vec!["error"]));
    server.call("session/update", json!({"profile": ""}));
    assert_eq!(server.references(), ["/lint"]);
}

#[test]
fn a_session_with_an_agent_gets_that_agents_share() {
    let world = World::new();
    world.skill("app", "lint");
    world.skill("app", "pdf");
    world.write("home/.qwen/settings.json", json!({"skills": {"disabled": ["pdf"]}}).to_string());
    let mut server = world.serve_in("app", json!({"agent": "qwen"}));
    assert_eq!(server.outcome("pdf"), "agent");
    server.call("session/update", json!({"agent": "pi"}));
    assert_eq!(server.references(), ["/lint", "/pdf"]);
}
