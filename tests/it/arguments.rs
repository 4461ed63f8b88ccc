//! Which text is a skill's arguments, and how it fills the body's placeholders.

use serde_json::json;

use crate::support::{World, column};

/// The body of a skill with these further header lines, when it is invoked with `arguments`.
fn filled(header: &str, body: &str, arguments: &str) -> String {
    let world = World::new();
    let text = format!("---\nname: task\ndescription: A task\n{header}\n---\n{body}\n");
    world.write("app/.agents/skills/task/SKILL.md", text);
    world.serve().resolve(&format!("/task {arguments}"))["skills"][0]["body"].as_str().unwrap().to_owned()
}

#[test]
fn arguments_run_to_the_next_known_reference_or_the_end_of_the_line() {
    let world = World::new();
    world.skill("app", "pdf");
    world.skill("app", "lint");
    let mut server = world.serve();
    for (text, expected) in [
        ("/pdf a.pdf /lint  src \nthanks", vec!["a.pdf", "src"]),
        ("please /pdf: copy to /tmp now\nthanks", vec!["copy to /tmp now"]),
        ("/pdf first\n\nsecond ", vec!["first\n\nsecond"]),
        ("/pdf处理这个文件", vec!["处理这个文件"]),
    ] {
        assert_eq!(column(&server.resolve(text)["skills"], "arguments"), expected, "{text}");
    }
}

#[test]
fn all_the_arguments_or_one_of_them_fill_any_skill() {
    assert_eq!(filled("", "$ARGUMENTS | $ARGUMENTS[1]", "a 'b c'"), "a 'b c' | b c");
}

#[test]
fn dollars_survive_in_a_skill_that_declares_no_arguments() {
    let body = "Costs $1.50, or $1. Run awk '{print $0}' on $file.";
    assert_eq!(filled("", body, "a b"), body);
}

#[test]
fn declared_arguments_fill_by_position_and_name_but_not_in_figures() {
    assert_eq!(filled("arguments: [from, to]", "$from>$to $0 $2 $1.50", "\"a b\" c"), "a b>c a b $2 $1.50");
    assert_eq!(filled("argument-hint: \"[file]\"", "Open $0", "a.txt"), "Open a.txt");
}

#[test]
fn an_argument_is_inserted_as_typed_and_never_filled_again() {
    let arguments = "$& $1 $ARGUMENTS ${SKILL_DIR}";
    assert_eq!(filled("arguments: [a]", "<$ARGUMENTS>", arguments), format!("<{arguments}>"));
}

#[test]
fn a_backslash_keeps_a_placeholder_and_a_shell_line_stays_text() {
    assert_eq!(filled("", "\\$ARGUMENTS !`date`", "a"), "$ARGUMENTS !`date`");
}

#[test]
fn folders_fill_their_placeholders() {
    let world = World::new();
    let suite = world.extension("suite", &[], json!({}));
    world.write("suite/skills/pdf/SKILL.md", "${SKILL_DIR}|${CLAUDE_SKILL_DIR}|${CLAUDE_PLUGIN_ROOT}");
    let mut server = world.serve();
    server.install(&suite);
    let folder = world.path("suite/skills/pdf");
    let expected = format!("{0}|{0}|{1}", folder.display(), suite.display());
    assert_eq!(server.load("suite:pdf", "user").unwrap()["body"], expected);
}

#[test]
fn arguments_reach_the_model_even_without_a_placeholder() {
    let world = World::new();
    world.skill("app", "pdf");
    let params = json!({"skill": "pdf", "caller": "model", "arguments": " report.pdf "});
    let skill = world.serve().call("invocation/load", params)["skill"].take();
    assert_eq!([&skill["arguments"], &skill["body"]], ["report.pdf", "Body of pdf in app."]);
    assert!(skill["content"].as_str().unwrap().contains("report.pdf"));
}
