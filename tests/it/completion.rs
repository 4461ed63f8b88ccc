//! What `catalog/complete` offers, in which order, and for which stretch of text.

use serde_json::json;

use crate::support::{NONE, Server, World, column};

fn serve_with_api_root(world: &World, project: &[&str], api: &[&str]) -> Server {
    for (place, names) in [("app", project), ("api", api)] {
        names.iter().for_each(|name| drop(world.skill(place, name)));
    }
    let mut server = world.serve();
    server.add_root(&world.folder("api"));
    server
}

#[test]
fn an_item_holds_what_a_menu_shows_and_inserts() {
    let world = World::new();
    world.skill_with("app", "review", "argument-hint: \"[file]\"");
    assert_eq!(
        world.serve().call("catalog/complete", json!({"text": "please /rev"})),
        json!({
            "generation": 1, "start": 7, "end": 11, "more": false,
            "items": [{
                "id": "review", "reference": "/review", "description": "About review",
                "argumentHint": "[file]", "insertText": "/review ",
            }],
        })
    );
}

#[test]
fn exact_names_come_first_then_prefixes_then_fuzzy_matches() {
    let world = World::new();
    let mut server = serve_with_api_root(&world, &["a-pretty-diff", "pdf-forms", "lint"], &["pdf"]);
    assert_eq!(server.offers("/pdf"), ["/api:pdf", "/pdf-forms", "/a-pretty-diff"]);
    assert_eq!(server.offers("/PDF"), server.offers("/pdf"));
}

#[test]
fn after_a_colon_only_that_namespace_is_offered() {
    let world = World::new();
    let mut server = serve_with_api_root(&world, &["deploy"], &["deploy", "undo"]);
    assert_eq!(server.offers("/api:"), ["/api:deploy", "/api:undo"]);
    assert_eq!(server.offers("/API:dpl"), ["/api:deploy"]);
    assert_eq!(server.offers("/web:"), NONE);
}

#[test]
fn the_start_of_a_namespace_offers_its_skills() {
    let world = World::new();
    let mut server = serve_with_api_root(&world, &["lint"], &["deploy", "undo"]);
    assert_eq!(server.offers("/ap"), ["/api:deploy", "/api:undo"]);
    assert_eq!(server.offers("/apiun"), ["/api:undo"]);
}

#[test]
fn nothing_is_offered_outside_a_reference() {
    let world = World::new();
    let mut server = serve_with_api_root(&world, &["review"], &[]);
    for text in ["", "rev", "/review ", "src/rev", "/usr/rev", "https://rev", "[a](/rev", "```\n/rev"] {
        let offered = server.call("catalog/complete", json!({"text": text}));
        assert_eq!(offered["items"], json!([]), "{text}");
        assert_eq!(offered.get("start"), None, "{text}");
    }
}

#[test]
fn offsets_count_utf16_units_and_the_whole_token_is_replaced() {
    let world = World::new();
    let mut server = serve_with_api_root(&world, &[], &["deploy"]);
    let offered = server.call("catalog/complete", json!({"text": "😀é /api:dexx now", "offset": 11}));
    assert_eq!(column(&offered["items"], "reference"), ["/api:deploy"]);
    assert_eq!((&offered["start"], &offered["end"]), (&json!(4), &json!(13)));
}

#[test]
fn an_offset_inside_a_character_or_past_the_end_is_refused() {
    let world = World::new();
    let mut server = world.serve();
    for offset in [1, 5] {
        let params = json!({"text": "😀 /", "offset": offset});
        assert_eq!(server.refusal("catalog/complete", params), "invalid_params");
    }
}

#[test]
fn more_says_whether_the_limit_cut_the_offer() {
    let world = World::new();
    (0..51).for_each(|number| drop(world.skill("app", &format!("task-{number}"))));
    let mut server = world.serve();
    for (text, limit, count, more) in [
        ("/", None, 50, true),
        ("/", Some(51), 51, false),
        ("/tsk", Some(50), 50, true),
        ("/tsk", Some(51), 51, false),
        ("/", Some(0), 0, true),
    ] {
        let offered = server.call("catalog/complete", json!({"text": text, "limit": limit}));
        assert_eq!((offered["items"].as_array().unwrap().len(), &offered["more"]), (count, &json!(more)));
    }
}

#[test]
fn exactly_what_the_user_can_resolve_is_offered() {
    let world = World::new();
    world.skill_with("app", "manual", "disable-model-invocation: true");
    world.skill_with("app", "gated", "paths: \"*.rs\"");
    world.skill_with("app", "automatic", "user-invocable: false");
    world.skill("home", "manual");
    world.set_settings("user", json!({"disabled": ["off"]}));
    let mut server = serve_with_api_root(&world, &["off", "报告", "v1.2"], &["off", "deploy"]);

    let items = server.call("catalog/complete", json!({"text": "/"}))["items"].take();
    assert_eq!(column(&items, "reference"), ["/gated", "/manual", "/v1.2", "/报告", "/api:deploy"]);
    let resolved = server.resolve(&column(&items, "insertText").concat());
    assert_eq!(column(&resolved["skills"], "id"), column(&items, "id"));
}
