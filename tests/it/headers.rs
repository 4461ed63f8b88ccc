//! Headers as people write them, once each through the binary. `src/header` has the finer tests.

use serde_json::{Value, json};
use skillcar::model::problem::ProblemCode;
use strum::IntoEnumIterator;

use crate::support::observe::{listed, problems};
use crate::support::{World, column};

/// The row, or null, and the problems that this text gives in the folder `data-tools`.
fn read_file(text: &str) -> (Value, Value) {
    let world = World::new();
    world.write("app/.agents/skills/data-tools/SKILL.md", text);
    let list = world.serve().call("catalog/list", json!({}));
    (list["skills"][0].clone(), list["problems"].clone())
}

/// The same for these header lines, which start on line 3.
fn read_header(lines: &str) -> (Value, Value) {
    read_file(&format!("---\nname: data-tools\n{lines}\n---\nBody.\n"))
}

#[track_caller]
fn assert_only_problem(problems: &Value, severity: &str, code: &str, line: u32) {
    assert_eq!((column(problems, "severity"), column(problems, "code")), (vec![severity], vec![code]));
    assert_eq!(problems[0]["line"], line);
}

#[test]
fn a_description_that_is_not_valid_yaml_reads_as_typed_with_a_warning() {
    for typed in ["Check two things: speed and cost", r#""Go" means deploy"#, "@team reviews"] {
        let (row, problems) = read_header(&format!("description: {typed}"));
        assert_eq!(row["description"], typed);
        assert_only_problem(&problems, "warning", "unquoted_value", 3);
    }
}

#[test]
fn hints_globs_and_numbers_read_as_typed() {
    for hint in ["[from] [to]", "[file]"] {
        assert_eq!(read_header(&format!("description: d\nargument-hint: {hint}")).0["argumentHint"], hint);
    }
    assert_eq!(read_header("description: d\npaths: **/*.go").0["paths"], json!(["**/*.go"]));
    assert_eq!(read_file("---\nname: 2048\ndescription: d\n---\n").0["reference"], "/2048");
}

#[test]
fn a_nested_description_does_not_replace_the_outer_one() {
    let (row, problems) =
        read_header("description: >-\n  The outer\n  text\nmetadata:\n  description: inner");
    assert_eq!((&row["description"], problems), (&json!("The outer text"), json!([])));
}

#[test]
fn a_comment_cuts_a_description_with_a_warning() {
    let (row, problems) = read_header("description: Post in #general");
    assert_eq!(row["description"], "Post in");
    assert_only_problem(&problems, "warning", "description_cut", 3);
}

#[test]
fn a_name_that_cannot_be_a_reference_gives_way_to_the_folder() {
    let (row, problems) = read_file("---\nname: Data Tools\ndescription: d\n---\n");
    assert_eq!(row["reference"], "/data-tools");
    assert_only_problem(&problems, "warning", "invalid_name", 2);
}

#[test]
fn other_spellings_of_a_policy_restrict() {
    let world = World::new();
    world.skill_with("app", "for-model", "user-invokable: false");
    world.skill_with("app", "for-user", "disable_model_invocation: yes");
    let mut server = world.serve();
    assert_eq!(server.load("for-model", "user").unwrap_err(), "not_user_invocable");
    assert_eq!(server.load("for-user", "model").unwrap_err(), "not_model_invocable");
    assert!(server.load("for-model", "model").is_ok() && server.load("for-user", "user").is_ok());
}

#[test]
fn a_policy_that_is_neither_true_nor_false_does_not_load() {
    let (row, problems) = read_header("description: d\nuser-invocable: sometimes");
    assert_eq!(row, Value::Null);
    assert_only_problem(&problems, "error", "invalid_policy", 4);
}

#[test]
fn a_title_above_the_header_does_not_load_and_the_error_says_why() {
    let (row, problems) = read_file("# Data tools\n\n---\nname: data-tools\ndescription: d\n---\nBody.\n");
    assert_eq!((row, column(&problems, "code")), (Value::Null, vec!["misplaced_header"]));
    assert!(column(&problems, "message")[0].contains("title"), "{problems}");
}

#[test]
fn a_file_with_no_header_loads_under_its_folder_and_first_line() {
    let (row, problems) = read_file("\n# Cleans data\n\nSteps.\n");
    assert_eq!((&row["reference"], &row["description"]), (&json!("/data-tools"), &json!("Cleans data")));
    assert_only_problem(&problems, "warning", "no_header", 2);
}

#[test]
fn an_empty_file_and_an_unclosed_header_do_not_load() {
    for (text, code) in [("", "empty_file"), ("---\nname: data-tools\ndescription: d\n", "unclosed_header")] {
        let (row, problems) = read_file(text);
        assert_eq!(row, Value::Null);
        assert_only_problem(&problems, "error", code, 1);
    }
}

#[test]
fn a_description_is_measured_in_characters() {
    let chinese = |count| read_header(&format!("description: {}", "处".repeat(count)));
    let (row, problems) = chinese(400);
    assert_eq!((&row["description"], problems), (&json!("处".repeat(400)), json!([])));
    assert_only_problem(&chinese(1025).1, "warning", "long_description", 3);
}

#[test]
fn an_agent_policy_that_forbids_or_cannot_be_read_makes_a_skill_user_only() {
    let world = World::new();
    let policies = [("allowed", "true", true), ("forbidden", "false", false), ("unclear", "[", false)];
    for (name, value, _) in policies {
        world.skill("app", name);
        let policy = format!("policy:\n  allow_implicit_invocation: {value}\n");
        world.write(&format!("app/.agents/skills/{name}/agents/openai.yaml"), policy);
    }
    let mut server = world.serve();
    for (name, _, is_for_model) in policies {
        assert_eq!(listed(&mut server, &format!("/{name}"))["modelInvocable"], is_for_model, "{name}");
    }
    assert_eq!(
        problems(&world, &mut server),
        ["warning invalid_agent_policy app/.agents/skills/unclear/agents/openai.yaml"]
    );
}

#[test]
fn the_manual_explains_every_problem_code_and_no_other() {
    let rows = include_str!("../../docs/problems.md").lines().filter_map(|line| line.strip_prefix("| `"));
    let documented: Vec<_> = rows.map(|row| row.split('`').next().unwrap()).collect();
    assert_eq!(documented, ProblemCode::iter().map(|code| code.to_string()).collect::<Vec<_>>());
}
