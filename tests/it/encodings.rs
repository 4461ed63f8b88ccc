//! Files as Windows and other editors save them read the same as clean ones.

use serde_json::{Value, json};

use crate::support::{World, column};

type Save = fn(&str) -> Vec<u8>;

const SAVES: [(&str, Save); 8] = [
    ("a BOM", |text| format!("\u{feff}{text}").into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("mixed line ends", |text| text.replacen('\n', "\r\n", 2).into()),
    ("UTF-16LE", |text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ("UTF-16BE", |text| windows(text).encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ("no last line break", |text| text.trim_end().into()),
    ("stray blanks", |text| format!("{}\n\n", text.replace("---\n", "--- \t\n")).into()),
];

const SKILL: &str = "---\nname: café\ndescription: |\n  处理 PDFs\n  and forms\nargument-hint: [a] [b]\n\
                     user-invocable: true\n---\nFirst $0.\n\nSecond 🎉.\n";

fn windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

/// Checks that `observe` sees the same however `text` is saved, and returns what it sees.
#[track_caller]
fn alike(world: &World, file: &str, text: &str, observe: impl Fn() -> Value) -> Value {
    world.write(file, text);
    let clean = observe();
    for (manner, save) in SAVES {
        world.write(file, save(text));
        assert_eq!(observe(), clean, "saved with {manner}");
    }
    clean
}

fn list_all(world: &World) -> Value {
    world.serve().call("catalog/list", json!({"all": true}))
}

#[test]
fn a_skill_lists_and_loads_the_same_with_its_problems_on_the_same_lines() {
    let world = World::new();
    let seen = alike(
        &world,
        "app/.agents/skills/café/SKILL.md",
        SKILL,
        || json!({"list": list_all(&world), "loaded": world.serve().resolve("/café x")["skills"][0]}),
    );
    assert_eq!(seen["list"]["skills"][0]["description"], "处理 PDFs\nand forms");
    assert_eq!(seen["loaded"]["body"], "First x.\n\nSecond 🎉.");
    assert!(column(&seen["list"]["problems"], "code").contains(&"unquoted_value"));
}

#[test]
fn a_skill_in_a_file_of_its_own_reads_the_same() {
    let world = World::new();
    let list = alike(&world, "app/.agents/skills/café.md", SKILL, || list_all(&world));
    assert_eq!(column(&list["skills"], "reference"), ["/café"]);
}

#[test]
fn blank_lines_before_the_header_change_nothing() {
    let world = World::new();
    let list =
        alike(&world, "app/.agents/skills/café/SKILL.md", &format!("\n \n{SKILL}"), || list_all(&world));
    assert_eq!(list["skills"][0]["argumentHint"], "[a] [b]");
}

#[test]
fn an_agent_policy_reads_the_same() {
    let world = World::new();
    world.skill("app", "pdf");
    let (file, text) =
        ("app/.agents/skills/pdf/agents/openai.yaml", "policy:\n  allow_implicit_invocation: no\n");
    let list = alike(&world, file, text, || list_all(&world));
    assert_eq!((&list["skills"][0]["modelInvocable"], &list["problems"]), (&json!(false), &json!([])));
}

#[test]
fn a_manifest_reads_the_same() {
    let world = World::new();
    world.serve().call("extension/add", json!({"path": world.extension("suite", &["a", "b"], json!({}))}));
    let text = "{\n\t\"name\": \"suite\",\n\t\"skillStates\": {\"b\": false}\n}\n";
    let list = alike(&world, "suite/qwen-extension.json", text, || list_all(&world));
    assert_eq!([&list["skills"][0]["enabled"], &list["skills"][1]["enabled"]], [true, false]);
}

#[test]
fn settings_read_the_same_and_an_edit_keeps_how_they_were_saved() {
    let world = World::new();
    world.skill("app", "pdf");
    let file = "app/.skillcar/settings.json";
    let text = |entries| format!("{{\n\t// Café\n\t\"skills\": {{\"disabled\": [{entries}],}},\n}}\n");
    let list = alike(&world, file, &text(r#""pdf""#), || list_all(&world));
    assert_eq!((&list["skills"][0]["disabledReason"], &list["problems"]), (&json!("hard"), &json!([])));

    for (manner, save) in SAVES {
        world.write(file, save(&text(r#""a", "b""#)));
        world.serve().call("settings/setSkills", json!({"skills": [{"name": "c", "state": "disabled"}]}));
        assert_eq!(std::fs::read(world.path(file)).unwrap(), save(&text(r#""a", "b", "c""#)), "{manner}");
    }
}

#[test]
fn the_state_file_reads_the_same() {
    let world = World::new();
    world.skill("b", "deploy");
    world.serve().add_root(&world.path("b"));
    let list = alike(&world, "own/state.json", &world.read("own/state.json"), || list_all(&world));
    assert_eq!(column(&list["skills"], "reference"), ["/b:deploy"]);
}

#[test]
fn another_encoding_is_refused_with_its_cause_and_line() {
    let latin1 = b"---\nname: pdf\ndescription: Caf\xe9\n---\n".to_vec();
    let unmarked_utf16 = "---\nname: pdf\n---\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, line) in [(latin1, 3), (unmarked_utf16, 1)] {
        let world = World::new();
        world.write("app/.agents/skills/pdf/SKILL.md", bytes);
        let Value::Object(list) = list_all(&world) else { panic!("not an object") };
        assert_eq!((&list["skills"], column(&list["problems"], "code")), (&json!([]), vec!["not_text"]));
        assert_eq!(list["problems"][0]["line"], line);
        assert!(column(&list["problems"], "message")[0].contains("save the file as UTF-8"));
    }
}

#[test]
fn litter_from_editors_and_file_managers_is_passed_over() {
    let world = World::new();
    world.skill("app", "pdf");
    for litter in [".DS_Store", "._pdf.md", "Thumbs.db", "pdf.md~", "pdf/.SKILL.md.swp", "pdf/SKILL.md.bak"] {
        world.write(&format!("app/.agents/skills/{litter}"), b"\0\x05\x16\x07");
    }
    let list = list_all(&world);
    assert_eq!((column(&list["skills"], "reference"), &list["problems"]), (vec!["/pdf"], &json!([])));
}
