//! References and names as people type them in other languages, and other agents' placeholders.

use serde_json::json;

use crate::support::observe::skill_file;
use crate::support::{World, column};

#[test]
fn a_known_reference_needs_no_space_beside_chinese_japanese_or_korean() {
    let world = World::new();
    world.skill("app", "review");
    world.skill("app", "处理表格");
    let mut server = world.serve();
    for (text, reference, arguments) in [
        ("请用/review检查代码", "/review", "检查代码"),
        ("これを/reviewして", "/review", "して"),
        ("이것을 /review로 검토", "/review", "로 검토"),
        ("请/处理表格这个文件", "/处理表格", "这个文件"),
    ] {
        let skills = server.resolve(text)["skills"].take();
        assert_eq!(
            (column(&skills, "reference"), column(&skills, "arguments")),
            (vec![reference], vec![arguments])
        );
    }
    assert_eq!(server.resolve("输入/输出 src/文档/review")["references"], json!([]));
}

#[test]
fn completion_opens_on_what_an_input_method_types_and_replaces_it() {
    let world = World::new();
    world.skill("api", "deploy");
    let mut server = world.serve();
    server.add_root(&world.path("api"));
    for text in ["、dep", "・dep", "／dep", "/api：dep", "帮我/dep"] {
        assert_eq!(server.offers(text), ["/api:deploy"], "{text}");
    }
    let offer = server.call("catalog/complete", json!({"text": "好 、api：d"}));
    assert_eq!([&offer["start"], &offer["end"]], [2, 8], "{offer}");
    assert!(server.offers("苹果、dep").is_empty());
}

#[test]
fn a_name_is_the_same_with_composed_or_separate_accents() {
    let (composed, separate) = ("caf\u{e9}", "cafe\u{301}");
    for (saved, typed) in [(composed, separate), (separate, composed)] {
        let world = World::new();
        world.write(&format!("app/.agents/skills/{typed}/SKILL.md"), skill_file(saved, "d"));
        world.ok("check --strict");
        let mut server = world.serve();
        assert_eq!(column(&server.resolve(&format!("/{typed}"))["skills"], "name"), [saved]);
        assert_eq!(server.offers(&format!("/{typed}")).len(), 1);
        world.set_settings("user", json!({"disabled": [typed]}));
        assert_eq!(server.outcome(saved), "hard");
    }
}

#[test]
fn a_name_may_be_written_in_a_script_that_needs_combining_marks() {
    let world = World::new();
    world.skill("app", "हिन्दी");
    assert_eq!(column(&world.serve().resolve("/हिन्दी now")["skills"], "name"), ["हिन्दी"]);
}

#[cfg(unix)]
#[test]
fn a_colon_in_both_name_and_folder_becomes_a_hyphen() {
    let world = World::new();
    world.skill("app", "ops:ship");
    let mut server = world.serve();
    assert_eq!(server.references(), ["/ops-ship"]);
    assert_eq!(column(&server.listed_problems(), "code"), ["invalid_name"]);
}

#[test]
fn other_agents_placeholders_are_filled() {
    let world = World::new();
    world.write("suite/skills/pdf/SKILL.md", "${CLAUDE_PROJECT_DIR}|${extensionPath}|{baseDir}");
    let mut server = world.serve();
    server.install(&world.extension("suite", &[], json!({})));
    let expected = ["app", "suite", "suite/skills/pdf"].map(|folder| world.shown(folder)).join("|");
    assert_eq!(server.load("suite:pdf", "user").unwrap()["body"], expected);
}

#[test]
fn allowed_tools_have_their_folders_filled_but_never_an_argument() {
    let world = World::new();
    world.skill_with("app", "pdf", "allowed-tools: Read, Bash(python ${CLAUDE_SKILL_DIR}/a.py $ARGUMENTS)");
    world.skill("app", "plain");
    let skills = world.serve().resolve("/pdf * /plain")["skills"].take();
    let bash = format!("Bash(python {}/a.py $ARGUMENTS)", world.shown("app/.agents/skills/pdf"));
    assert_eq!(skills[0]["allowedTools"], json!(["Read", bash]));
    assert_eq!(skills[1].get("allowedTools"), None);
}
