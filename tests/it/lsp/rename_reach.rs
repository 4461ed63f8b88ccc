//! What a rename may change unasked, what follows the folder, and what it means for other workspaces.

use serde_json::{Value, json};

use super::editor::{APP, Editor, ROOT, app, folders, path_of, skill_file, world};
use super::rename::{assert_refused, rename, try_rename};
use crate::support::World;

/// Files in which `/review` is no reference, or may be none.
const BYSTANDERS: [(&str, &str); 4] = [
    ("CMakeLists.txt", "install(DIRECTORY x DESTINATION /review )\n"),
    ("README.md", "Type /review to begin.\n"),
    ("docs/api.md", "POST /review starts one.\n"),
    ("public/robots.txt", "User-agent: *\nDisallow: /review\n"),
];

fn world_with_bystanders() -> World {
    let world = world();
    BYSTANDERS.iter().for_each(|(file, text)| drop(world.write(&app(file), text)));
    world
}

/// Everything that the server says a rename has left undone.
fn left_undone(editor: &mut Editor) -> String {
    editor.server.notification("window/showMessage");
    editor.server.notification("window/logMessage")["message"].as_str().unwrap().replace('\\', "/")
}

#[test]
fn skills_commands_and_instruction_files_are_edited_and_other_files_are_left_and_listed() {
    let world = world_with_bystanders();
    let agent_files = [
        "AGENTS.md",
        "packages/api/CLAUDE.md",
        ".cursorrules",
        ".cursor/rules/style.mdc",
        ".claude/commands/git/ship.md",
        ".github/copilot-instructions.md",
        ".github/prompts/ship.prompt.md",
        ".agents/skills/ship/SKILL.md",
        ".agents/skills/ship/references/steps.md",
    ];
    agent_files.iter().for_each(|file| drop(world.write(&app(file), "Run /review first.")));
    world.write(&app(".github/ISSUE_TEMPLATE/bug.md"), "Open /review and look.");
    let mut editor = Editor::with_root(&world);
    rename(&mut editor, &app("a.md"), "/review", "check");

    for file in agent_files {
        assert_eq!(world.read(&app(file)), "Run /check first.", "{file}");
    }
    let listed = left_undone(&mut editor);
    for (file, text) in
        BYSTANDERS.into_iter().chain([(".github/ISSUE_TEMPLATE/bug.md", "Open /review and look.")])
    {
        assert_eq!(world.read(&app(file)), text);
        assert!(listed.contains(file), "{listed}");
    }
}

#[test]
fn an_editor_that_can_ask_is_given_the_other_edits_to_confirm() {
    let world = world_with_bystanders();
    world.write(&app("AGENTS.md"), "Run /review, which calls GET /review on the server.");
    let edits =
        json!({"documentChanges": true, "resourceOperations": ["rename"], "changeAnnotationSupport": {}});
    let mut editor = Editor::with_capabilities(&world, json!({"workspace": {"workspaceEdit": edits}}));
    let edit = try_rename(&mut editor, &app("a.md"), "/review", "check").unwrap();

    let mut edits = Vec::new();
    for change in edit["documentChanges"].as_array().unwrap().iter().filter(|it| it["edits"].is_array()) {
        let file = path_of(&change["textDocument"]["uri"]).file_name().unwrap().display().to_string();
        for text_edit in change["edits"].as_array().unwrap() {
            let annotation = text_edit["annotationId"].as_str().map(|id| &edit["changeAnnotations"][id]);
            let asks = annotation.is_some_and(|it| it["needsConfirmation"] == true);
            edits.push(format!("{file}{}", if asks { "?" } else { "" }));
        }
    }
    edits.sort();
    let expected = "AGENTS.md AGENTS.md? CMakeLists.txt? README.md? SKILL.md a.md api.md? robots.txt?";
    assert_eq!(edits.join(" "), expected);
}

#[test]
fn a_link_target_or_a_route_is_kept_even_in_an_instruction_file() {
    let world = world();
    let text = |name: &str| {
        format!("Run /{name}. [It][d] and [this]( /review ) show DELETE /review.\n\n[d]: /review\n")
    };
    world.write(&app("AGENTS.md"), text("review"));
    rename(&mut Editor::with_root(&world), &app("a.md"), "/review", "check");
    assert_eq!(world.read(&app("AGENTS.md")), text("check"));
}

#[test]
fn links_and_paths_follow_the_folder() {
    let world = world();
    world.write(&app(".agents/skills/review/scripts/run.py"), "");
    world.write(&app("src/review/notes.md"), "");
    let files = |name: &str| {
        [
            (
                ".agents/skills/ship/SKILL.md",
                format!(
                    "[list](../{name}/SKILL.md#top), [all](../{name}), 见../{name}/SKILL.md。\n\
                     ```sh\npython \"${{CLAUDE_SKILL_DIR}}/../{name}/scripts/run.py\"\n```\n\
                     Not ../review-all/SKILL.md, src/review/notes.md, review or https://example.com/review/x."
                ),
            ),
            (".agents/skills/ship/references/a.md", format!("[d]: ../../{name}/SKILL.md\n")),
            (".agents/skills/ship/scripts/go.sh", format!("cd /review\npython ../{name}/scripts/run.py\n")),
            (".agents/skills/README.md", format!("- [One]({name}/SKILL.md) is for review/audit work.")),
            ("CLAUDE.md", format!("@.agents/skills/{name}/SKILL.md and `./.agents/skills/{name}/`.")),
            ("docs/AGENTS.md", format!("See /.agents/skills/{name}/SKILL.md or .agents/skills/{name}.")),
        ]
    };
    files("review").iter().for_each(|(file, text)| drop(world.write(&app(file), text)));
    world.write(&app(".agents/skills/review/usage.md"), "Run .agents/skills/review/scripts/run.py");
    world.write(&app("README.md"), "[Reviews](.agents/skills/review/SKILL.md)");
    let mut editor = Editor::with_root(&world);
    rename(&mut editor, &app("a.md"), "/review", "check");

    for (file, text) in files("check") {
        assert_eq!(world.read(&app(file)), text);
    }
    assert_eq!(world.read(&app(".agents/skills/check/usage.md")), "Run .agents/skills/check/scripts/run.py");
    assert!(left_undone(&mut editor).contains(&app("README.md")));
}

#[test]
fn links_stay_when_the_folder_does() {
    let world = world();
    world.write(&skill_file(APP, "ship"), "[It](../review/SKILL.md) is /review.");
    let mut editor = Editor::with_capabilities(&world, json!({"workspace": {"workspaceEdit": {}}}));
    rename(&mut editor, &app("a.md"), "/review", "check");
    assert_eq!(world.read(&skill_file(APP, "ship")), "[It](../review/SKILL.md) is /check.");
}

#[test]
fn links_follow_a_user_skill_an_escaped_name_and_a_skill_without_a_folder() {
    let world = world();
    world.skill("home", "部署");
    world.write("home/.agents/skills/loose.md", "---\nname: loose\ndescription: d\n---\n");
    let other = skill_file("home", "other");
    world.write(&other, "/部署 [a](../%E9%83%A8%E7%BD%B2/SKILL.md) ~/.agents/skills/部署/x [b](../loose.md)");
    let mut editor = Editor::with_root(&world);
    rename(&mut editor, &app("a.md"), "/部署", "ship");
    rename(&mut editor, &app("a.md"), "/loose", "single");
    assert_eq!(world.read(&other), "/ship [a](../ship/SKILL.md) ~/.agents/skills/ship/x [b](../single.md)");
}

#[test]
fn a_rename_in_a_second_folder_reaches_the_first_that_has_it_as_a_root() {
    let world = world();
    world.write(&app("AGENTS.md"), "/b:deploy");
    let mut editor = Editor::start(&world, json!({"workspaceFolders": folders(&world, &[APP, ROOT])}));
    editor.server.call("root/add", json!({"path": world.path(ROOT), "aliasId": "b"}));
    rename(&mut editor, &format!("{ROOT}/a.md"), "/deploy", "ship");
    assert_eq!([world.read(&app("AGENTS.md")), world.read(&format!("{ROOT}/a.md"))], ["/b:ship", "/ship"]);
}

#[test]
fn a_rename_that_would_switch_the_skill_on_in_another_workspace_is_refused() {
    let world = world();
    world.skill("home", "mine");
    let mut editor = Editor::with_root(&world);
    // The commands run in the workspace `app`, which the editor does not have open.
    world.ok("disable mine");
    assert_refused(&mut editor, "/mine", "ours", &world.shown("app"));
    world.ok("reset mine");
    assert!(try_rename(&mut editor, &app("a.md"), "/mine", "ours").is_ok());

    let mut other = world.serve();
    other.call("root/add", json!({"path": world.path(ROOT), "aliasId": "api"}));
    other.switch_skill("/api:deploy", "disabled");
    assert_refused(&mut editor, "/b:deploy", "ship", &world.shown("app"));
    let unaffected: Result<Value, _> = try_rename(&mut editor, &app("a.md"), "/b:rollback", "undo");
    assert!(unaffected.is_ok());
}
