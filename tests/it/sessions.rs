//! Sessions, their origin and cwd, and how they stay apart.

use serde_json::{Value, json};

use crate::support::process::hold_lock;
use crate::support::{NONE, Server, World, column};

fn workspace_of(server: &mut Server, world: &World, cwd: &str) -> Value {
    server.call("session/open", json!({"trusted": true, "cwd": world.folder(cwd)}))["workspace"].take()
}

fn change_directory(server: &mut Server, world: &World, cwd: &str) -> Value {
    server.call("session/update", json!({"cwd": world.folder(cwd)}))
}

#[test]
fn the_greeting_names_the_protocol_the_features_and_this_process() {
    let world = World::new();
    let (mut server, other) = (world.serve(), world.serve());
    let handshake = |server: &Server| server.greeting["capabilities"]["experimental"]["skillcar"].clone();
    let own = handshake(&server);
    assert_eq!(
        (&own["protocol"], &own["features"]),
        (
            &json!(1),
            &json!([
                "multi_root",
                "extension_state",
                "source_add",
                "switches",
                "profiles",
                "search",
                "agents",
                "session_options",
                "connect"
            ])
        )
    );
    assert_ne!(own["epoch"], handshake(&other)["epoch"]);

    let status = server.call("server/status", Value::Null);
    assert_eq!((&status["epoch"], &status["sessions"]), (&own["epoch"], &json!(1)));
    assert_eq!(server.references_in(&own["session"]), NONE);
}

#[test]
fn the_first_workspace_folder_is_preferred_to_the_root_uri() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("web", "style");
    let mut server = Server::spawn(world.command());
    let folders = ["web", "app"].map(|name| json!({"uri": world.uri(name), "name": name}));
    server.initialize(json!({"capabilities": {}, "rootUri": world.uri("app"), "workspaceFolders": folders}));
    assert_eq!(server.references(), ["/style"]);
}

#[test]
fn without_a_folder_there_is_no_session_and_none_is_guessed() {
    let world = World::new();
    world.skill("app", "review");
    let mut server = Server::spawn(world.command());
    server.initialize(json!({"capabilities": {}}));
    let session = server.open_session(&world.path("app"));
    assert_eq!(server.references_in(&session), ["/review"]);
    assert_eq!(server.refusal("catalog/list", json!({})), "no_session");
}

#[test]
fn an_unknown_or_closed_session_is_an_error_and_never_another_session() {
    let world = World::new();
    let mut server = world.serve();
    let closed = server.open_session(&world.path("app"));
    server.call("session/close", json!({"session": closed}));
    for session in [closed, json!("made-up")] {
        for (method, mut params) in [
            ("catalog/list", json!({})),
            ("invocation/verify", json!({"receipt": "any"})),
            ("root/add", json!({"path": world.folder("b")})),
            ("operation/get", json!({"operationId": "any"})),
            ("session/close", json!({})),
        ] {
            params["session"] = session.clone();
            assert_eq!(server.refusal(method, params), "unknown_session", "{method}");
        }
    }

    server.open_session(&world.path("app"));
    server.call("session/close", json!({}));
    assert_eq!(server.refusal("catalog/list", json!({})), "unknown_session");
}

#[test]
fn a_session_needs_a_folder_that_exists() {
    let world = World::new();
    let mut server = world.serve();
    assert_eq!(server.refusal("session/open", json!({"trusted": true})), "invalid_params");
    for origin in [world.path("nowhere"), world.write("file", "")] {
        let params = json!({"trusted": true, "origin": origin});
        assert_eq!(server.refusal("session/open", params), "workspace_missing");
    }
}

#[test]
fn the_origin_is_the_nearest_repository_but_never_for_being_under_home() {
    let world = World::new();
    world.write("app/vendor/lib/.git", "gitdir: elsewhere");
    world.folder("home/.git");
    let mut server = world.serve();
    for (cwd, origin) in [
        ("app/src/deep", "app"),
        ("app/vendor/lib/src", "app/vendor/lib"),
        ("home/notes", "home/notes"),
        ("plain/folder", "plain/folder"),
    ] {
        assert_eq!(workspace_of(&mut server, &world, cwd), json!(world.path(origin)));
    }
}

#[test]
fn a_subfolder_named_as_the_origin_is_another_workspace() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    let session = server.open_session(&world.folder("app/src"));
    assert_eq!(server.references_in(&session), NONE);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_workspace_is_the_same_workspace() {
    let world = World::new();
    world.skill("b", "deploy");
    world.link("shortcut", "app");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    let opened = server.call("session/open", json!({"trusted": true, "origin": world.path("shortcut")}));
    assert_eq!(opened["workspace"], json!(world.path("app")));
    assert_eq!(server.references_in(&opened["session"]), ["/b:deploy"]);
}

#[test]
fn the_home_folder_as_a_workspace_lists_each_user_skill_once() {
    let world = World::new();
    world.skill("home", "notes");
    let all = world.serve_in("home", json!({})).call("catalog/list", json!({"all": true}));
    assert_eq!(column(&all["skills"], "reference"), ["/notes"]);
    assert_eq!(all["skills"][0]["source"]["kind"], "user");
}

#[test]
fn two_origins_with_one_cwd_stay_apart() {
    let world = World::new();
    for (place, name) in [("app", "review"), ("web", "style"), ("b", "deploy"), ("c", "deploy"), ("cwd", "x")]
    {
        world.skill(place, name);
    }
    let mut server = world.serve();
    let [app, web] = [("app", "b"), ("web", "c")].map(|(origin, root)| {
        let params = json!({"trusted": true, "origin": world.path(origin), "cwd": world.path("cwd")});
        let session = server.call("session/open", params)["session"].take();
        server.call("root/add", json!({"session": session, "path": world.path(root), "aliasId": "ops"}));
        session
    });
    assert_eq!(server.references_in(&app), ["/ops:deploy", "/review"]);
    assert_eq!(server.references_in(&web), ["/ops:deploy", "/style"]);

    let load =
        |session: &Value, skill: &Value| json!({"session": session, "skill": skill, "caller": "model"});
    let requests = [&app, &web].map(|it| server.request("invocation/load", load(it, &json!("ops:deploy"))));
    let [in_app, in_web] = requests.map(|id| server.reply(&id)["result"]["skill"].take());
    assert_eq!(in_app["body"], "Body of deploy in b.");
    assert_eq!(in_web["body"], "Body of deploy in c.");
    assert_eq!(server.error("invocation/load", load(&web, &in_app["id"]))["data"]["reason"], "not_found");
}

#[test]
fn a_cwd_inside_the_origin_adds_the_folders_between_nearest_first() {
    let world = World::new();
    world.skill("app", "lint");
    world.skill("app/packages", "release");
    world.skill("app/packages/web", "lint");
    world.skill("app/packages/api", "migrate");
    let mut server = world.serve();
    assert_eq!(server.references(), ["/lint"]);

    assert_eq!(change_directory(&mut server, &world, "app/packages/web/src")["changed"], true);
    assert_eq!(server.references(), ["/lint", "/release"]);
    assert_eq!(server.load("lint", "user").unwrap()["body"], "Body of lint in app/packages/web.");
}

#[test]
fn a_cwd_in_another_repository_adds_nothing_and_keeps_the_origins_roots() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("b", "deploy");
    world.folder("b/.git");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    assert_eq!(change_directory(&mut server, &world, "b")["changed"], false);
    assert_eq!(server.references(), ["/b:deploy", "/review"]);
}

#[test]
fn a_cwd_in_a_root_gives_no_bare_names_whatever_the_switches_say() {
    let world = World::new();
    world.skill("app/packages", "release");
    world.skill("app/packages/web", "style");
    world.skill("app/packages/web/src", "deep");
    let mut server = world.serve_in("app/packages/web/src", json!({}));
    assert_eq!(server.references(), ["/deep", "/release", "/style"]);

    server.add_root(&world.path("app/packages/web"));
    assert_eq!(server.references(), ["/release", "/web:style"]);
    server.edit_root("web", json!({"skillsEnabled": false}));
    assert_eq!(server.references(), ["/release"]);
    server.call("settings/setAdditionalRoots", json!({"enabled": false}));
    assert_eq!(server.outcome("style"), "not_found");
    let app = world.path("app").display().to_string();
    world.edit_stored_state(|state| state["workspaces"][&app]["roots"][0]["access"] = json!(7));
    assert_eq!(server.references(), ["/release"]);

    server.call("root/remove", json!({"root": "web"}));
    assert_eq!(server.references(), ["/deep", "/release", "/style"]);
}

#[cfg(unix)]
#[test]
fn a_cwd_gives_no_bare_names_through_a_link_into_a_root() {
    let world = World::new();
    world.skill("app/web", "style");
    world.skill("app/api", "migrate");
    world.link("app/api/.claude/skills", "../../web/.agents/skills");
    let mut server = world.serve();
    server.call("root/add", json!({"path": world.path("app/web"), "access": "read-only"}));

    change_directory(&mut server, &world, "app/api");
    assert_eq!(server.references(), ["/migrate"]);
    server.call("root/remove", json!({"root": "web"}));
    assert_eq!(server.references(), ["/migrate", "/style"]);
}

#[test]
fn a_cwd_adds_nothing_while_the_state_file_is_unreadable() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("app/web", "style");
    world.write("own/state.json", "{");
    let mut server = world.serve_in("app/web", json!({}));
    let all = server.call("catalog/list", json!({"all": true}));
    assert_eq!(crate::support::column(&all["skills"], "reference"), ["/review"]);
    world.remove("own/state.json");
    assert_eq!(server.references(), ["/review", "/style"]);
}

#[test]
fn nothing_is_written_for_a_workspace_that_is_gone() {
    let world = World::new();
    let mut server = world.serve();
    let session = server.open_session(&world.folder("web"));
    world.remove("web");
    let params = json!({"session": session, "skills": [{"name": "pdf", "state": "disabled"}]});
    assert_eq!(server.refusal("settings/setSkills", params), "workspace_missing");
    assert!(!world.path("web").exists());
}

#[test]
fn a_write_that_waits_for_the_lock_holds_up_its_own_session_alone() {
    let world = World::new();
    world.skill("b", "deploy");
    let mut server = world.serve();
    let other = server.open_session(&world.path("app"));
    let lock = hold_lock(&world);
    server.request("root/add", json!({"path": world.path("b")}));
    let list = server.request("catalog/list", json!({}));
    assert_eq!(server.references_in(&other), NONE);

    drop(lock);
    assert_eq!(column(&server.reply(&list)["result"]["skills"], "reference"), ["/b:deploy"]);
}
