//! `skillcar check PATH` covers every skill that a repository publishes, with no false warning.

use serde_json::json;

use crate::support::{NONE, Run, World, column};

const BROKEN: &str = "---\nname: bad\n";

#[track_caller]
fn codes(world: &World, path: &str) -> Vec<String> {
    let report = Run::from(world.run(&["--json", "check", path])).json();
    column(&report["problems"], "code").into_iter().map(Into::into).collect()
}

#[test]
fn a_skill_is_checked_wherever_it_lies_unless_it_is_a_fixture_or_ignored() {
    let world = World::new();
    world.skill("app", "top");
    world.write("app/.gitignore", "/dist\n");
    let published = ["packages/web/.agents/skills", "skills/.curated", ".agents/skills/top", "a/b/c/d/e/f/g"];
    for folder in published.iter().chain(&["tests/fixtures", "dist", "node_modules/dep"]) {
        world.write(&format!("app/{folder}/bad/SKILL.md"), BROKEN);
    }
    assert_eq!(codes(&world, "."), ["unclosed_header"; 4]);
}

#[test]
fn a_dead_link_is_a_warning_on_its_line() {
    let world = World::new();
    let body = "[ok](guide.md#top) [web](https://example.com/a.md) `[code](x.md)`\r\n\r\nSee [it](references/list.md).";
    world
        .write("app/.agents/skills/a/SKILL.md", format!("---\r\nname: a\r\ndescription: A\r\n---\r\n{body}"));
    world.write("app/.agents/skills/a/guide.md", "");
    for line in ["check", "check ."] {
        let problems = world.json(line)["problems"].take();
        assert_eq!((column(&problems, "code"), &problems[0]["line"]), (vec!["dead_link"], &json!(7)));
    }
    world.exits(1, "check --strict").says("references/list.md");
}

#[test]
fn a_path_to_nothing_in_a_manifest_or_a_marketplace_is_an_error() {
    let world = World::new();
    let manifest = json!({"skills": ["./extra", "./skills/a"], "commands": "../up"});
    world.extension("kit", &["a"], manifest);
    assert_eq!(codes(&world, "../kit"), ["missing_path"; 2]);
    world.exits(1, "check ../kit").says("./extra").says("../up");

    world.skills_at(&["shop/skills/pdf"]);
    let plugins = json!([
        {"name": "docs", "source": "./", "strict": false, "skills": ["./skills/pdf", "./skills/gone"]},
        {"name": "lost", "source": "./lost"},
        {"name": "far", "source": {"source": "github", "repo": "a/b"}},
    ]);
    world.write("shop/.claude-plugin/marketplace.json", json!({"plugins": plugins}).to_string());
    for path in ["../shop", "../shop/.claude-plugin/marketplace.json"] {
        assert_eq!(codes(&world, path), ["missing_path"; 2]);
    }
}

#[test]
fn namesakes_in_separate_plugins_or_packages_shadow_nothing() {
    let world = World::new();
    for name in ["chat", "mail"] {
        world.skills_at(&[&format!("shop/{name}/skills/setup"), &format!("packages/{name}/skills/setup")]);
        world.write(&format!("shop/{name}/.claude-plugin/plugin.json"), json!({"name": name}).to_string());
    }
    for path in ["../shop", "../packages"] {
        assert_eq!(codes(&world, path), NONE);
        world.ok(&format!("check {path}")).says("Checked 2 skills");
    }
    world.skills_at(&["shop/chat/skills/more/setup"]);
    assert_eq!(codes(&world, "../shop"), ["shadowed"]);
}

#[test]
fn deep_folders_are_a_warning_only_if_they_hide_a_skill() {
    let world = World::new();
    world.skill("app", "a");
    world.write("app/.agents/skills/tools/src/a/b/c/d/e/x.ts", "");
    assert_eq!(codes(&world, "."), NONE);
    world.skills_at(&["app/.agents/skills/tools/src/a/b/c/d/e/hidden"]);
    assert_eq!(codes(&world, "."), ["too_deep"]);
}
