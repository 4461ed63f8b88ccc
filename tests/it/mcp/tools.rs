//! The tools, which act as the model.

use serde_json::json;

use super::agent::{Agent, run};
use crate::support::{World, column};

fn read(agent: &mut Agent, path: &str) -> Result<String, String> {
    agent.tool("read_skill_file", json!({"skill": "/pdf", "path": path}))
}

#[test]
fn there_are_three_read_only_tools_with_plain_string_arguments() {
    let world = World::new();
    let tools = &Agent::start(&world).call("tools/list", json!({}))["tools"];
    assert_eq!(column(tools, "name"), ["search_skills", "load_skill", "read_skill_file"]);
    assert_eq!(tools[1]["inputSchema"]["required"], json!(["skill"]));
    for tool in tools.as_array().unwrap() {
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        for property in tool["inputSchema"]["properties"].as_object().unwrap().values() {
            assert_eq!(property["type"], "string");
            assert_eq!(property.get("default"), None);
        }
    }
}

#[test]
fn the_listing_keeps_to_its_budget_and_search_finds_what_it_omits() {
    let world = World::new();
    for name in ["alpha", "bravo", "zulu"] {
        world.skill("app", name);
    }
    assert!(Agent::start(&world).listing().ends_with("\n- /bravo: About bravo\n- /zulu: About zulu"));

    let mut agent = Agent::start_with(&world, &["--budget", "50"]);
    let listing = agent.listing();
    assert!(listing.contains("2 more") && listing.ends_with("\n- /zulu"), "{listing}");
    assert!(
        agent.tool("search_skills", json!({"query": "alpha"})).unwrap().contains("- /alpha: About alpha")
    );
    assert!(agent.tool("search_skills", json!({"query": "xylophone"})).unwrap().starts_with("No skill"));
}

#[test]
fn a_skill_kept_for_the_user_is_closed_to_the_model_by_every_route() {
    let world = World::new();
    world.skill_with("app", "pdf", "disable-model-invocation: true");
    world.write("app/.agents/skills/pdf/notes.md", "notes");
    let mut agent = Agent::start(&world);
    assert!(!agent.listing().contains("pdf"));
    assert!(!agent.tool("search_skills", json!({"query": "pdf"})).unwrap().contains("/pdf"));
    agent.tool("load_skill", json!({"skill": "pdf"})).unwrap_err();
    read(&mut agent, "notes.md").unwrap_err();
    read(&mut agent, "SKILL.md").unwrap_err();
    assert!(agent.pages("skills", "uri").concat().is_empty());
    assert!(agent.pages("resources", "uri").concat().is_empty());
    for method in ["skills/get", "resources/read"] {
        let error = agent.refusal(method, json!({"uri": "skill://~/pdf/SKILL.md"}));
        assert_eq!(error["data"]["reason"], "not_model_invocable");
    }
}

#[test]
fn a_paths_skill_is_not_listed_but_is_found_and_loaded() {
    let world = World::new();
    world.skill_with("app", "rust", "paths: ['*.rs']");
    let mut agent = Agent::start(&world);
    assert!(!agent.listing().contains("rust"));
    assert!(agent.pages("skills", "uri").concat().is_empty());
    assert!(agent.tool("search_skills", json!({"query": "rust"})).unwrap().contains("/rust"));
    assert!(agent.tool("load_skill", json!({"skill": "/rust"})).unwrap().contains("Body of rust"));
    agent.call("skills/get", json!({"uri": "skill://~/rust/SKILL.md"}));
    assert_eq!(agent.pages("prompts", "name"), [["rust"]]);
}

#[test]
fn a_load_names_the_files_that_can_then_be_read() {
    let world = World::new();
    world.skill("app", "pdf");
    world.write("app/.agents/skills/pdf/references/表 1.md", "\u{feff}forms");
    world.write("app/.agents/skills/pdf/logo.png", b"\x89PNG");
    let mut agent = Agent::start(&world);
    let loaded = agent.tool("load_skill", json!({"skill": "pdf", "arguments": null})).unwrap();
    assert!(loaded.ends_with(r#"["logo.png","references/表 1.md"]"#), "{loaded}");
    assert_eq!(read(&mut agent, "./references/表 1.md").unwrap(), "forms");
    assert_eq!(read(&mut agent, "SKILL.md").unwrap(), world.read("app/.agents/skills/pdf/SKILL.md"));
    let arguments = json!({"skill": "pdf", "path": "logo.png"});
    assert_eq!(
        agent.call("tools/call", json!({"name": "read_skill_file", "arguments": arguments}))["content"],
        json!([{"type": "image", "data": "iVBORw==", "mimeType": "image/png"}])
    );
}

#[test]
fn a_file_that_cannot_be_given_is_refused_with_the_cause() {
    let world = World::new();
    world.skill("app", "pdf");
    let other = world.skill_with("app", "other", "disable-model-invocation: true");
    world.write("app/.agents/skills/pdf/.env", "secret");
    world.write("app/.agents/skills/pdf/data/font.bin", b"\0\xff");
    world.write("app/.agents/skills/pdf/large.txt", "a".repeat((1 << 20) + 1));
    let mut agent = Agent::start(&world);
    for (path, cause) in [
        ("../other/SKILL.md", "not available"),
        ("data/../../other/SKILL.md", "not available"),
        (other.to_str().unwrap(), "not available"),
        ("../../../README.md", "leads outside"),
        (".env", "dot-files"),
        ("data/font.bin", "not UTF-8 text"),
        ("large.txt", "1 MiB"),
        ("absent.md", "cannot be read"),
    ] {
        let refusal = read(&mut agent, path).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_file_may_be_named_by_its_absolute_path_or_lie_in_a_sibling_that_is_on() {
    let world = World::new();
    world.skill("app", "pdf");
    world.skill("app", "other");
    let own = world.write("app/.agents/skills/pdf/notes.md", "notes");
    world.write("app/.agents/skills/other/guide.md", "guide");
    let mut agent = Agent::start(&world);
    assert_eq!(read(&mut agent, own.to_str().unwrap()).unwrap(), "notes");
    assert_eq!(read(&mut agent, "../other/guide.md").unwrap(), "guide");
    run(&world, &["disable", "other"]);
    assert!(read(&mut agent, "../other/guide.md").unwrap_err().contains("not available"));
}

#[test]
fn a_file_may_lie_elsewhere_in_the_same_extension_unless_it_is_hidden() {
    let world = World::new();
    world.extension("kit", &["pdf"], json!({}));
    world.write("kit/shared/guide.md", "guide");
    world.write("kit/.env", "secret");
    run(&world, &["extension", "add", "../kit"]);
    let mut agent = Agent::start(&world);
    let mut read = |path: &str| agent.tool("read_skill_file", json!({"skill": "pdf", "path": path}));
    assert!(read("../../shared/guide.md").unwrap().contains("guide"));
    assert!(read(&world.shown("kit/.env")).unwrap_err().contains("dot-files"));
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_inside_the_skill() {
    let world = World::new();
    world.skill("app", "pdf");
    world.write("app/.agents/skills/pdf/notes.md", "notes");
    world.link("app/.agents/skills/pdf/inside.md", "notes.md");
    world.link("app/.agents/skills/pdf/outside.md", world.write("app/private.md", "private"));
    world.link("app/.agents/skills/pdf/up", world.path("app"));
    let mut agent = Agent::start(&world);
    assert_eq!(read(&mut agent, "inside.md").unwrap(), "notes");
    for path in ["outside.md", "up/private.md"] {
        assert!(read(&mut agent, path).unwrap_err().contains("leads outside"));
        agent.refusal("resources/read", json!({"uri": format!("skill://~/pdf/{path}")}));
    }
    let entry = agent.call("skills/get", json!({"uri": "skill://~/pdf/SKILL.md"}));
    assert_eq!(
        column(&entry["skill"]["resources"], "uri"),
        ["SKILL.md", "inside.md", "notes.md"].map(|path| format!("skill://~/pdf/{path}"))
    );
}

#[test]
fn a_switch_in_another_process_or_an_edit_binds_the_very_next_read() {
    let world = World::new();
    world.skill("app", "pdf");
    world.write("app/.agents/skills/pdf/notes.md", "notes");
    let mut agent = Agent::start(&world);
    run(&world, &["disable", "pdf"]);
    assert!(read(&mut agent, "notes.md").unwrap_err().ends_with("not available"));
    run(&world, &["enable", "pdf"]);
    assert_eq!(read(&mut agent, "notes.md").unwrap(), "notes");
    world.skill_with("app", "pdf", "disable-model-invocation: true");
    read(&mut agent, "notes.md").unwrap_err();
}

#[cfg(debug_assertions)]
#[test]
fn a_file_is_withheld_if_its_skill_is_switched_off_during_the_read() {
    let world = World::new();
    world.skill("app", "pdf");
    world.write("app/.agents/skills/pdf/notes.md", "notes");
    let mut agent = Agent::start(&world);
    world.inject("inspect", "pause");
    agent.request("resources/read", json!({"uri": "skill://~/pdf/notes.md"}));
    world.await_arrival("inspect");
    run(&world, &["disable", "pdf"]);
    world.lift("inspect");
    assert_eq!(agent.reply()["error"]["data"]["reason"], "hard");
}

#[test]
fn wrong_arguments_go_back_to_the_model_and_a_wrong_tool_is_an_error() {
    let world = World::new();
    let mut agent = Agent::start(&world);
    assert!(agent.tool("load_skill", json!({})).unwrap_err().contains("missing field `skill`"));
    assert!(agent.tool("search_skills", json!({"query": 1})).unwrap_err().starts_with("query: "));
    agent.refusal("tools/call", json!({"name": "enable_skill"}));
}
