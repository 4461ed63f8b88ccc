//! What `catalog/list` gives: sources, precedence, ids and partial lists.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::observe::skill_file;
use crate::support::{NONE, World, column, pluck};

#[test]
fn a_root_skill_is_listed_completed_resolved_and_followed() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    assert_eq!(server.references(), ["/b:deploy", "/review"]);

    let offered = server.call("catalog/complete", json!({"text": "run /b:"}));
    assert_eq!(column(&offered["items"], "insertText"), ["/b:deploy "]);
    assert_eq!(server.resolve("run /b:deploy now")["skills"][0]["body"], "Body of deploy in b.");

    server.changes();
    world.skill("b", "rollback");
    server.await_references(&["/b:deploy", "/b:rollback", "/review"]);
}

#[test]
fn a_row_describes_its_skill_without_the_body() {
    let world = World::new();
    let path = world.skill_with("app", "review", "argument-hint: \"[file]\"\npaths: src/**");
    assert_eq!(
        world.serve().row("/review"),
        json!({
            "id": "review", "reference": "/review", "name": "review", "description": "About review",
            "path": path, "source": {"kind": "project"}, "userInvocable": true, "modelInvocable": true,
            "enabled": true, "argumentHint": "[file]", "paths": ["src/**"], "pathGated": true,
            "baseDir": path.parent(), "agents": [], "tokens": 6,
        })
    );
}

#[test]
fn namesakes_in_the_project_two_roots_and_an_extension_stand_side_by_side() {
    let world = World::new();
    for place in ["app", "b", "c"] {
        world.skill(place, "pdf");
    }
    let mut server = world.serve();
    server.add_root(&world.path("c"));
    server.add_root(&world.path("b"));
    server.install(&world.extension("suite", &["pdf"], json!({})));

    assert_eq!(server.references(), ["/b:pdf", "/c:pdf", "/pdf", "/suite:pdf"]);
    assert_eq!(server.listed_problems(), json!([]));
    for (reference, place) in [("/pdf", "app"), ("/b:pdf", "b"), ("/c:pdf", "c"), ("/suite:pdf", "suite")] {
        assert_eq!(server.load(reference, "user").unwrap()["body"], format!("Body of pdf in {place}."));
    }
}

#[test]
fn each_kind_of_source_has_its_form_of_id() {
    let world = World::new();
    world.skill("home", "notes");
    world.skill("b", "deploy");
    let mut server = world.serve();
    let root = server.add_root(&world.path("b"))["id"].as_str().unwrap().to_owned();
    let extension = server.install(&world.extension("suite", &["pdf"], json!({})))["id"].take();

    let digest = hex::encode(Sha256::digest(format!("{}\0{root}", world.path("app").display())));
    let skills = server.call("catalog/list", json!({}))["skills"].take();
    assert_eq!(
        column(&skills, "id"),
        [format!("mr-{digest}-deploy"), "notes".into(), format!("ext-{}-pdf", extension.as_str().unwrap())]
    );
    assert_eq!(
        pluck(&skills, "source"),
        json!([{"kind": "root", "id": root}, {"kind": "user"}, {"kind": "extension", "id": extension}])
    );
}

#[test]
fn a_root_has_nine_skill_folders_and_the_first_wins_a_name() {
    let world = World::new();
    let tools = ["dsh", "agents", "claude", "qwen", "codex", "gemini", "github", "cursor", "opencode"];
    let paths =
        tools.map(|tool| world.write(&format!("b/.{tool}/skills/pdf/SKILL.md"), skill_file("pdf", tool)));
    let mut server = world.serve();
    server.add_root(&world.path("b"));

    assert_eq!(server.references(), ["/b:pdf"]);
    let all = server.call("catalog/list", json!({"all": true}));
    assert_eq!(pluck(&all["skills"], "path"), json!(paths));
    let shadows = pluck(&all["skills"], "shadowedBy");
    assert!(shadows[0].is_null() && (1..9).all(|place| shadows[place] == json!(paths[0])), "{shadows}");
    assert_eq!(column(&all["problems"], "code"), ["shadowed"; 8]);
}

#[test]
fn a_name_goes_to_the_project_then_the_home_folder_then_the_directories() {
    let world = World::new();
    world.set_settings("user", json!({"directories": ["~/more"]}));
    let paths = [
        world.write("app/.opencode/skills/a/SKILL.md", skill_file("pdf", "Reads PDFs")),
        world.write("app/.opencode/skills/b/SKILL.md", skill_file("pdf", "Second")),
        world.write("home/.dsh/skills/pdf/SKILL.md", skill_file("pdf", "Third")),
        world.write("home/more/pdf/SKILL.md", skill_file("pdf", "Fourth")),
    ];
    let all = world.serve().call("catalog/list", json!({"all": true}));
    assert_eq!(pluck(&all["skills"], "path"), json!(paths));
    assert_eq!(pluck(&all["skills"], "shadowedBy"), json!([null, paths[0], paths[0], paths[0]]));
}

#[test]
fn names_compete_and_resolve_in_any_letter_case() {
    let world = World::new();
    world.skill("app", "PDF");
    world.skill("home", "pdf");
    let mut server = world.serve();
    assert_eq!(server.references(), ["/PDF"]);
    assert_eq!(server.load("/Pdf", "user").unwrap()["body"], "Body of PDF in app.");
}

#[test]
fn a_winner_that_the_caller_may_not_use_still_shadows() {
    let world = World::new();
    world.skill_with("app", "pdf", "user-invocable: false");
    world.skill("home", "pdf");
    let mut server = world.serve();
    assert_eq!(server.outcome("pdf"), "not_user_invocable");
    assert_eq!(server.offers("/"), NONE);
}

#[test]
fn a_broken_file_holds_its_folders_name_and_harms_no_other_skill() {
    let world = World::new();
    let broken = world.write("app/.agents/skills/pdf/SKILL.md", "---\nname: pdf\n");
    world.skill("app", "review");
    world.skill("home", "pdf");
    let mut server = world.serve();

    assert_eq!(server.references(), ["/review"]);
    assert_eq!(server.outcome("pdf"), "invalid_skill");
    assert_eq!(server.row("/pdf")["shadowedBy"], json!(broken));
    let problem = server.listed_problems()[0].take();
    assert_eq!((&problem["severity"], &problem["path"]), (&json!("error"), &json!(broken)));
}

#[test]
fn a_project_skill_keeps_a_root_skills_id_and_the_root_skill_goes_by_its_reference() {
    let world = World::new();
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    let id = server.row("/b:deploy")["id"].as_str().unwrap().to_owned();
    world.skill("app", &id);

    let mut server = world.serve();
    assert_eq!(server.load(&id, "model").unwrap()["body"], format!("Body of {id} in app."));
    assert_eq!(server.load("/b:deploy", "model").unwrap()["id"], "/b:deploy");
    assert!(column(&server.listed_problems(), "code").contains(&"id_taken"));
}

#[test]
fn a_bare_name_that_only_resembles_an_id_does_not_block_the_root_skill() {
    let world = World::new();
    world.skill("b", "deploy");
    world.skill("b", "undo");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    let [deploy, undo] = ["/b:deploy", "/b:undo"].map(|it| server.row(it)["id"].as_str().unwrap().to_owned());
    world.skill("app", &deploy.to_uppercase());
    world.write(&format!("app/.agents/skills/{undo}/SKILL.md"), "---\nunclosed: yes\n");

    let mut server = world.serve();
    for (reference, id) in [("/b:deploy", deploy), ("/b:undo", undo)] {
        assert_eq!(server.load(reference, "user").unwrap()["id"], id);
        assert_eq!(server.load(&id, "model").unwrap()["reference"], reference);
    }
}

#[test]
fn a_reserved_name_is_kept_from_the_user_alone_and_only_when_bare() {
    let world = World::new();
    world.skill("app", "help");
    world.skill("b", "help");
    let mut server = world.serve_in("app", json!({"reservedNames": ["Help"]}));
    server.add_root(&world.path("b"));

    assert_eq!(server.offers("/help"), ["/b:help"]);
    assert_eq!(server.resolve("/help")["references"][0]["reason"], "reserved");
    assert_eq!(server.outcome("b:help"), "loaded");
    assert!(server.load("help", "model").is_ok());
}

#[test]
fn a_list_since_a_recent_generation_holds_only_what_changed() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("app", "lint");
    world.skill("b", "deploy");
    let mut server = world.serve();
    let first = server.current_generation();
    assert_eq!(
        server.call("catalog/list", json!({"since": first})),
        json!({"generation": first, "skills": [], "partial": true, "removed": []})
    );

    server.add_root(&world.path("b"));
    server.switch_skill("lint", "disabled");
    let partial = server.call("catalog/list", json!({"since": first}));
    assert_eq!(column(&partial["skills"], "reference"), ["/b:deploy"]);
    assert_eq!((&partial["partial"], &partial["removed"]), (&json!(true), &json!(["lint"])));

    let before = server.current_generation();
    server.edit_root("b", json!({"aliasId": "api"}));
    let partial = server.call("catalog/list", json!({"since": before}));
    assert_eq!(column(&partial["skills"], "reference"), ["/api:deploy"]);
    assert_eq!(partial["removed"], json!([]));
}

#[test]
fn a_partial_list_has_the_problems_when_they_changed() {
    let world = World::new();
    let mut server = world.serve();
    let first = server.current_generation();
    world.set_settings("user", json!({"disbled": []}));
    let partial = server.call("catalog/list", json!({"since": first}));
    assert_eq!(column(&partial["problems"], "code"), ["unknown_setting"]);
}

#[test]
fn a_list_is_whole_for_an_unknown_generation_and_for_all_skills() {
    let world = World::new();
    world.skill("app", "review");
    let mut server = world.serve();
    let now = server.current_generation();
    for params in [json!({"since": now + 7}), json!({"since": now, "all": true})] {
        let list = server.call("catalog/list", params);
        assert_eq!(column(&list["skills"], "reference"), ["/review"]);
        assert_eq!(list.get("partial"), None);
    }
}

#[test]
fn malformed_params_are_refused_by_the_name_of_the_field() {
    let world = World::new();
    let mut server = world.serve();
    for (method, params, field) in [
        ("catalog/list", json!({"all": "yes"}), "all"),
        ("catalog/list", json!({"everything": true}), "everything"),
        ("catalog/complete", json!({}), "text"),
        ("catalog/prompt", json!({"budget": -1}), "budget"),
        ("invocation/load", json!({"skill": "pdf", "caller": "tool"}), "caller"),
        ("invocation/resolve", json!({"messages": [{"text": "/pdf"}]}), "source"),
        ("root/add", json!({"path": "relative"}), "path"),
    ] {
        let error = server.error(method, params);
        assert_eq!((&error["code"], &error["data"]["code"]), (&json!(-32602), &json!("invalid_params")));
        assert!(error["message"].as_str().unwrap().contains(field), "{error}");
    }
}
