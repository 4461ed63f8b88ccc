//! Roots whose folder is missing or redirected, or whose stored row is malformed.

use serde_json::{Value, json};

use crate::support::{Server, World, column};

fn serve_with_roots(world: &World, names: &[&str]) -> Server {
    let mut server = world.serve_unwatched();
    for name in names {
        world.skill(name, "deploy");
        server.add_root(&world.path(name));
    }
    server
}

fn roots(server: &mut Server) -> Value {
    server.call("root/list", json!({}))["roots"].take()
}

#[test]
fn a_missing_root_is_the_reason_even_for_a_name_that_it_never_held() {
    let world = World::new();
    let mut server = serve_with_roots(&world, &["b"]);
    assert_eq!(server.outcome("b:unheard-of"), "not_found");
    world.rename("b", "away");
    assert_eq!(server.outcome("b:unheard-of"), "root_unavailable");
}

#[test]
fn a_missing_root_is_refused_says_so_and_heals() {
    let world = World::new();
    let mut server = serve_with_roots(&world, &["b", "c"]);
    let receipt = server.receipt_for("b:deploy");
    world.rename("b", "away");
    assert_eq!(server.outcome("b:deploy"), "root_unavailable");
    assert_eq!(server.verdict(&receipt), "root_unavailable");
    assert_eq!(column(&roots(&mut server), "state"), ["missing", "available"]);
    assert_eq!(column(&server.listed_problems(), "code"), ["root_unavailable"]);

    world.rename("away", "b");
    assert_eq!(server.outcome("b:deploy"), "loaded");
    assert_eq!(server.listed_problems(), json!([]));
}

#[test]
fn a_root_that_goes_and_returns_is_announced_both_times() {
    let world = World::new();
    world.skill("b", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("b"));
    let id = server.load("b:deploy", "user").unwrap()["id"].take();
    server.changes();

    world.rename("b", "away");
    let gone = server.next_change();
    assert_eq!((&gone["removed"], &gone["revoked"]), (&json!([id]), &json!([id])));
    world.rename("away", "b");
    server.receive(|message| message["params"]["added"] == json!([id]));
}

#[test]
fn a_root_replaced_by_another_folder_serves_the_new_files_and_voids_old_receipts() {
    let world = World::new();
    let mut server = serve_with_roots(&world, &["b"]);
    let receipt = server.receipt_for("b:deploy");
    world.skill("clone", "deploy");
    world.rename("b", "away");
    world.rename("clone", "b");
    assert_eq!(server.verdict(&receipt), "stale");
    assert_eq!(server.load("b:deploy", "user").unwrap()["body"], "Body of deploy in clone.");
}

#[cfg(unix)]
#[test]
fn a_root_swapped_for_a_link_is_never_followed() {
    let world = World::new();
    let mut server = serve_with_roots(&world, &["b"]);
    let receipt = server.receipt_for("b:deploy");
    world.skill("impostor", "deploy");
    world.rename("b", "away");
    world.link("b", "impostor");

    assert_eq!(server.outcome("b:deploy"), "root_unavailable");
    assert_eq!(server.verdict(&receipt), "root_unavailable");
    assert_eq!(server.references(), crate::support::NONE);
    assert_eq!(column(&roots(&mut server), "state"), ["redirected"]);
    assert_eq!(server.refusal("root/add", json!({"path": world.path("b")})), "root_redirected");

    world.remove("b");
    world.rename("away", "b");
    assert_eq!(server.load("b:deploy", "user").unwrap()["body"], "Body of deploy in b.");
}

#[cfg(unix)]
#[test]
fn a_root_whose_parent_becomes_a_link_is_redirected_even_to_the_same_files() {
    let world = World::new();
    let mut server = serve_with_roots(&world, &["code/b"]);
    world.rename("code", "moved");
    world.link("code", "moved");
    assert_eq!(server.outcome("b:deploy"), "root_unavailable");
    assert_eq!(column(&roots(&mut server), "state"), ["redirected"]);
}

#[cfg(unix)]
#[test]
fn a_root_added_through_a_link_is_registered_by_its_real_path() {
    let world = World::new();
    let mut server = serve_with_roots(&world, &["b"]);
    world.link("shortcut", "b");
    world.link("here", "app");
    assert_eq!(server.call("root/add", json!({"path": world.path("shortcut")}))["revived"], true);
    assert_eq!(server.refusal("root/add", json!({"path": world.path("here")})), "root_is_origin");
}

#[cfg(unix)]
#[test]
fn a_skill_file_swapped_for_a_link_out_of_the_root_is_refused() {
    let world = World::new();
    let mut server = serve_with_roots(&world, &["b"]);
    world.remove("b/.agents/skills/deploy/SKILL.md");
    world.link("b/.agents/skills/deploy/SKILL.md", world.skill("outside", "deploy"));
    assert_eq!(server.outcome("b:deploy"), "invalid_skill");
    assert_eq!(column(&server.listed_problems(), "code"), ["link_escapes"]);
}

#[test]
fn a_malformed_row_is_kept_as_it_is_harms_no_other_and_can_be_removed() {
    let world = World::new();
    let mut server = serve_with_roots(&world, &["b", "c"]);
    let app = world.path("app").display().to_string();
    let rows = || world.stored_state()["workspaces"][&app]["roots"].take();
    world.edit_stored_state(|state| {
        let rows = state["workspaces"][&app]["roots"].as_array_mut().unwrap();
        rows[0]["skillsEnabled"] = json!("yes");
        rows.push(json!(42));
    });
    let malformed = rows();

    assert_eq!(server.references(), ["/c:deploy"]);
    assert_eq!(server.outcome("b:deploy"), "root_unavailable");
    let listed = roots(&mut server);
    assert_eq!(column(&listed, "state"), ["invalid", "available", "invalid"]);
    assert!(listed[0]["detail"].as_str().unwrap().contains("skillsEnabled"), "{listed}");

    server.edit_root("c", json!({"alias": "Other"}));
    assert_eq!((&rows()[0], &rows()[2]), (&malformed[0], &malformed[2]));
    server.call("root/remove", json!({"root": listed[2]["id"]}));
    server.call("root/remove", json!({"root": "b"}));
    assert_eq!(column(&rows(), "aliasId"), ["c"]);
}
