//! Hover, definition, references and workspace symbols.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use super::editor::{APP, Editor, ROOT, app, crlf, raw_uri, skill_file, world};
use crate::support::column;

fn plain_editor(world: &crate::support::World) -> Editor<'_> {
    Editor::with_capabilities(world, json!({"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}))
}

fn hover(editor: &mut Editor, marked: &str) -> String {
    editor.ask("hover", &app("a.md"), marked)["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

fn references(editor: &mut Editor, file: &str, marked: &str, declaration: bool) -> Vec<(String, String)> {
    let mut params = editor.open(file, marked);
    params["context"] = json!({"includeDeclaration": declaration});
    let locations = editor.server.call("textDocument/references", params);
    locations.as_array().unwrap().iter().map(|it| editor.located(it)).collect()
}

#[test]
fn a_hover_tells_what_a_skill_is_where_it_is_from_and_that_it_is_on() {
    let world = world();
    let mut editor = plain_editor(&world);
    let shown = editor.ask("hover", &app("a.md"), "😀\n😀 run `/b:dep‸loy` now");
    let path = world.path(&skill_file(ROOT, "deploy"));
    let expected = format!(
        "/b:deploy\n\nAbout deploy\n\nArguments: [env]\n\nSource: root b · {}\n\nIt is on",
        path.display()
    );
    assert_eq!(shown["contents"], json!({"kind": "plaintext", "value": expected}));
    assert_eq!(editor.covered(&app("a.md"), &shown["range"]), "/b:deploy");
    for nothing in ["ru‸n /review", "/t‸mp", "/b:no‸pe", "`x /rev‸iew`"] {
        assert_eq!(editor.ask("hover", &app("a.md"), nothing), Value::Null, "{nothing}");
    }
}

#[test]
fn a_hover_says_why_a_skill_is_off_and_what_it_shadows() {
    let world = world();
    let loser = world.skill("home", "review");
    world.write("own/settings.json", r#"{"skills": {"disabled": ["deploy"]}}"#);
    let mut editor = plain_editor(&world);
    assert!(
        hover(&mut editor, "/b:deploy").contains(r#"It is off by "deploy" in skills.disabled of the user"#)
    );
    assert!(hover(&mut editor, "/review").ends_with(&format!("It shadows {}", loser.display())));
    editor.server.call("root/update", json!({"root": "b", "skillsEnabled": false}));
    assert!(hover(&mut editor, "/b:rollback").contains("The root b is switched off"));
}

#[test]
fn a_hover_on_a_header_key_explains_it() {
    let world = world();
    let shown =
        plain_editor(&world).ask("hover", &skill_file(APP, "review"), "---\nuser_inv‸ocable: no\n---");
    assert_eq!(shown["contents"]["value"], "`false` leaves the skill to the model.");
}

#[test]
fn other_peoples_text_plants_no_link_image_or_html() {
    let world = world();
    let markup = "![x](https://example.com/a.png) [y](command:z) <img src=a> <https://example.com>";
    world.write(
        &skill_file(ROOT, "lure"),
        format!("---\ndescription: '{markup}'\nargument-hint: '{markup}'\n---\n"),
    );
    let mut editor = Editor::with_root(&world);
    editor.server.call("root/update", json!({"root": "b", "alias": "[a](b)"}));
    let item = editor.ask("completion", &app("a.md"), "/b:lure")["items"][0].take();
    for shown in [hover(&mut editor, "/b:lure").as_str(), item["documentation"]["value"].as_str().unwrap()] {
        let is_live = |event: &Event| {
            matches!(
                event,
                Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_)
            )
        };
        assert!(shown.contains("example.com") && !Parser::new(shown).any(|event| is_live(&event)), "{shown}");
    }
}

#[test]
fn definition_goes_to_the_name_in_the_winning_file() {
    let world = world();
    world.skill("home", "review");
    world.write(&skill_file(ROOT, "部署"), crlf("---\ndescription: 😀\nname: '部署'\n---\n"));
    world.write(&skill_file(ROOT, "broken"), "---\nname: broken\n");
    let mut editor = Editor::with_root(&world);
    for (marked, file, name) in [
        ("😀\n😀 /REV‸IEW.", skill_file(APP, "review"), "review"),
        ("（‸/b:部署）", skill_file(ROOT, "部署"), "部署"),
        ("/b:broken", skill_file(ROOT, "broken"), ""),
    ] {
        let location = editor.ask("definition", &app("a.md"), marked);
        assert_eq!(editor.located(&location), (file, name.to_owned()));
    }
    assert_eq!(editor.ask("definition", &app("a.md"), "/tmp"), Value::Null);
}

#[test]
fn references_cover_the_origin_its_roots_and_open_buffers_but_nothing_ignored() {
    let world = world();
    world.write(&app(".gitignore"), "dist/\n");
    world.write(
        &app(".github/a.prompt.md"),
        crlf("😀\n😀 /B:Deploy, not /deploy or /b:deploy-all\n```\n/b:deploy\n```"),
    );
    world.write(&format!("{ROOT}/.gitignore"), "draft.md\n");
    world.write(&format!("{ROOT}/notes.txt"), "`/b:deploy`");
    let passed_over = ["dist/a.md", "node_modules/a.md", ".git/a.md", "run.sh", "stale.md"].map(app);
    for file in passed_over.into_iter().chain([format!("{ROOT}/draft.md"), "elsewhere/a.md".into()]) {
        world.write(&file, "/b:deploy");
    }
    let mut editor = Editor::with_root(&world);
    editor.open(&app("stale.md"), "The buffer has none.");
    let found = references(&mut editor, "temporary/prompt.md", "😀 /b:deploy", true);
    let expected = [
        (skill_file(ROOT, "deploy"), "deploy"),
        (app(".github/a.prompt.md"), "/B:Deploy"),
        ("temporary/prompt.md".into(), "/b:deploy"),
        (format!("{ROOT}/notes.txt"), "/b:deploy"),
    ];
    assert_eq!(found, expected.map(|(file, text)| (file, text.to_owned())));
}

#[test]
fn references_can_be_asked_for_from_the_name_in_the_header() {
    let world = world();
    world.write(&app("AGENTS.md"), "/review");
    let mut editor = Editor::with_root(&world);
    let found =
        references(&mut editor, &skill_file(APP, "review"), "---\nname: re‸view\ndescription: d\n---", false);
    assert_eq!(found, [(app("AGENTS.md"), "/review".to_owned())]);
}

#[cfg(unix)]
#[test]
fn locations_keep_the_link_through_which_the_folder_was_opened() {
    let world = world();
    world.link("shortcut", world.path(APP));
    let mut editor = Editor::start(&world, json!({"rootUri": raw_uri(&world, "shortcut")}));
    let location = editor.ask("definition", "shortcut/a.md", "/review");
    assert_eq!(editor.located(&location).0, skill_file("shortcut", "review"));
}

#[test]
fn symbols_come_from_every_folder_once_and_say_what_is_off() {
    let world = world();
    world.skill("home", "mine");
    world.write("own/settings.json", r#"{"skills": {"disabled": ["rollback"]}}"#);
    let folders = [APP, ROOT].map(|folder| json!({"uri": raw_uri(&world, folder)}));
    let mut editor = Editor::start(&world, json!({"workspaceFolders": folders}));
    let all = editor.server.call("workspace/symbol", json!({"query": ""}));
    assert_eq!(column(&all, "name"), ["/mine", "/review", "/deploy", "/rollback"]);
    let found = editor.server.call("workspace/symbol", json!({"query": "RLB"}));
    assert_eq!(column(&found, "containerName"), ["project (off)"]);
    assert_eq!(editor.located(&found[0]["location"]).0, skill_file(ROOT, "rollback"));
}
