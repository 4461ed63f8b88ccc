//! What `catalog/search` finds, and in which order.

use serde_json::{Value, json};

use crate::support::{NONE, Server, World, column};

fn describe(world: &World, name: &str, header: &str) {
    world
        .write(&format!("app/.agents/skills/{name}/SKILL.md"), format!("---\nname: {name}\n{header}\n---\n"));
}

fn found(server: &mut Server, params: Value) -> Vec<String> {
    column(&server.call("catalog/search", params)["skills"], "name").into_iter().map(str::to_owned).collect()
}

#[test]
fn names_descriptions_and_when_to_use_are_searched_by_stem_and_in_chinese() {
    let world = World::new();
    describe(&world, "ship", "description: Deploys the service");
    describe(&world, "code-review", "description: Reads a diff\nwhen_to_use: Before merging branches");
    describe(&world, "report", "description: 生成每周销售报告");
    let mut server = world.serve();
    for (query, name) in [
        ("deploying", "ship"),
        ("reviews", "code-review"),
        ("merge a branch", "code-review"),
        ("销售", "report"),
    ] {
        assert_eq!(found(&mut server, json!({"query": query})), [name]);
    }
    for query in ["kubernetes", ""] {
        assert_eq!(found(&mut server, json!({"query": query})), NONE);
    }
}

#[test]
fn the_exact_name_ranks_first_and_a_word_in_a_name_beats_one_in_a_description() {
    let world = World::new();
    describe(&world, "archive", "description: Files away mail, images and pdf scans");
    describe(&world, "fill-pdf", "description: Completes forms");
    describe(&world, "pdf", "description: Handles documents of many kinds, long and short");
    assert_eq!(found(&mut world.serve(), json!({"query": "PDF"})), ["pdf", "fill-pdf", "archive"]);
}

#[test]
fn only_what_the_caller_may_use_is_found_and_the_model_is_the_default() {
    let world = World::new();
    describe(&world, "manual", "description: Deploys\ndisable-model-invocation: true");
    describe(&world, "automatic", "description: Deploys\nuser-invocable: false");
    describe(&world, "off", "description: Deploys");
    world.set_settings("user", json!({"disabled": ["off"]}));
    let mut server = world.serve();
    assert_eq!(found(&mut server, json!({"query": "deploy"})), ["automatic"]);
    assert_eq!(found(&mut server, json!({"query": "deploy", "caller": "user"})), ["manual"]);
}

#[test]
fn ten_skills_are_given_unless_a_limit_says_otherwise() {
    let world = World::new();
    (0..12).for_each(|number| describe(&world, &format!("task-{number}"), "description: Deploys"));
    let mut server = world.serve();
    assert_eq!(found(&mut server, json!({"query": "deploy"})).len(), 10);
    assert_eq!(found(&mut server, json!({"query": "deploy", "limit": 11})).len(), 11);
}

#[test]
fn an_edited_description_is_searched_in_place_of_the_old() {
    let world = World::new();
    describe(&world, "ship", "description: Deploys");
    let mut server = world.serve();
    assert_eq!(found(&mut server, json!({"query": "deploy"})), ["ship"]);
    server.changes();
    describe(&world, "ship", "description: Releases");
    while found(&mut server, json!({"query": "release"})).is_empty() {
        server.next_change();
    }
    assert_eq!(found(&mut server, json!({"query": "deploy"})), NONE);
}
