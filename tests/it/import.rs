//! `skillcar import`: another tool's roots and extension state.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{NONE, Run, World, column, with};

const STATE: &str = "own/state.json";
const DSH: &str = "import dsh ../dsh.json";
const QWEN: &str = "import qwen ~/.qwen/extension-store/state.json";

/// A row for a repository that has one skill, `deploy`.
fn row(world: &World, id: &str, repository: &str, grant: &str) -> Value {
    world.skill(repository, "deploy");
    let path = world.path(repository);
    json!({"id": id, "path": path, "addedAt": "2025-01-01T00:00:00Z", grant: path})
}

fn write_dsh(world: &World, file: &str, rows: &[Value]) {
    let tables = json!({"roots": {world.shown("app"): {"roots": rows}}});
    world.write(
        file,
        json!({"unit": {"name": "multi_root_workspace", "version": 1}, "tables": tables}).to_string(),
    );
}

fn roots(world: &World) -> Value {
    world.json("root list")["roots"].take()
}

fn revision(world: &World) -> Value {
    serde_json::from_str::<Value>(&world.read(STATE)).unwrap()["revision"].take()
}

#[test]
fn alias_ids_are_unique_and_do_not_depend_on_the_order_of_rows() {
    let assigned = [false, true].map(|is_reversed| {
        let world = World::new();
        let mut rows = [
            row(&world, "id-2", "b/api", "recordedPath"),
            row(&world, "id-1", "a/api", "recordedPath"),
            row(&world, "id-3", "web", "recordedPath"),
            with(row(&world, "id-4", "site", "recordedPath"), json!({"aliasId": "web"})),
        ];
        if is_reversed {
            rows.reverse();
        }
        write_dsh(&world, "dsh.json", &rows);
        world.ok(DSH).says("4 imported, 0 kept, 0 skipped");
        assert_eq!((revision(&world), world.listed().len()), (json!(1), 4));

        let mut roots = roots(&world);
        assert_eq!(column(&roots, "id"), column(&json!(rows), "id"));
        roots.as_array_mut().unwrap().sort_by_key(|root| root["id"].to_string());
        column(&roots, "aliasId").into_iter().map(str::to_owned).collect::<Vec<_>>()
    });
    assert_eq!(assigned[0], assigned[1]);
    let [first, second, third, stored] = &assigned[0][..] else { panic!("{assigned:?}") };
    assert_eq!([first, stored], ["api", "web"]);
    assert!(second.starts_with("api-") && third.starts_with("web-"), "{assigned:?}");
}

#[test]
fn a_missing_switch_follows_the_grant_and_a_stored_one_is_kept() {
    let world = World::new();
    let rows = [
        row(&world, "1", "a", "recordedPath"),
        row(&world, "2", "b", "readWriteRecordedPath"),
        row(&world, "3", "c", "readOnlyRecordedPath"),
        with(row(&world, "4", "d", "readOnlyRecordedPath"), json!({"skillsEnabled": true})),
        with(row(&world, "5", "e", "readWriteRecordedPath"), json!({"skillsEnabled": false})),
    ];
    write_dsh(&world, "dsh.json", &rows);
    world.ok(DSH);
    assert_eq!(
        column(&roots(&world), "access"),
        ["inherit", "read-write", "read-only", "read-only", "read-write"]
    );
    assert_eq!(world.listed(), ["/a:deploy", "/b:deploy", "/d:deploy"]);
}

#[test]
fn a_second_run_and_reads_write_nothing_and_later_choices_win() {
    let world = World::new();
    write_dsh(&world, "dsh.json", &[row(&world, "1", "api", "recordedPath")]);
    let source = world.read("dsh.json");
    world.ok(DSH);
    world.ok("root set api --skills off --alias-id mine");
    let stamp = || (world.read(STATE), world.path(STATE).metadata().unwrap().modified().unwrap());
    let before = stamp();

    let again = world.json(DSH);
    assert_eq!((column(&again["rows"], "outcome"), &again["changed"]), (vec!["kept"], &json!(false)));
    for line in ["list --all", "root list", "why deploy", "prompt", "check"] {
        world.ok(line);
    }
    world.serve().references();
    assert_eq!((stamp(), world.read("dsh.json")), (before, source));
}

#[test]
fn a_dry_run_reports_the_same_rows_and_writes_nothing() {
    let world = World::new();
    write_dsh(&world, "dsh.json", &[row(&world, "1", "api", "recordedPath")]);
    let dry = world.json(&format!("{DSH} --dry-run"));
    assert!(!world.path("own").exists());
    assert_eq!(dry["rows"], world.json(DSH)["rows"]);
}

#[test]
fn a_malformed_row_is_skipped_with_its_cause_and_harms_no_other() {
    let world = World::new();
    let faults = [
        ("aliasId", json!("Not Kebab"), "aliasId"),
        ("aliasId", json!(""), "aliasId"),
        ("aliasId", json!(null), "aliasId"),
        ("aliasId", json!("good"), "good"),
        ("skillsEnabled", json!("false"), "skillsEnabled"),
        ("alias", json!(7), "alias"),
        ("readOnlyRecordedPath", json!("/elsewhere"), "2 grants"),
        ("recordedPath", json!("relative"), "absolute"),
    ];
    let mut rows = vec![with(row(&world, "good", "good", "recordedPath"), json!({"aliasId": "good"}))];
    for (number, (field, value, _)) in faults.iter().enumerate() {
        let name = format!("bad{number}");
        rows.push(with(row(&world, &name, &name, "recordedPath"), json!({*field: value})));
    }
    write_dsh(&world, "dsh.json", &rows);

    let report = world.exits(1, &format!("--json {DSH}")).json();
    assert_eq!(column(&report["rows"], "outcome")[1..], ["skipped"; 8]);
    for (detail, (.., cause)) in column(&report["rows"], "detail")[1..].iter().zip(faults) {
        assert!(detail.contains(cause), "{detail} does not name {cause}");
    }
    assert_eq!(column(&roots(&world), "id"), ["good"]);
}

#[test]
fn a_file_of_another_kind_or_version_is_refused_whole() {
    let world = World::new();
    world.exits(1, DSH).says("no such file");
    for text in ["{", "[]", r#"{"unit": {"name": "multi_root_workspace", "version": 2}}"#] {
        world.write("dsh.json", text);
        world.exits(1, DSH).says("dsh.json");
        world.exits(1, "import qwen ../dsh.json").says("dsh.json");
    }
    assert!(!world.path("own").exists());
}

#[test]
fn a_state_file_of_a_newer_version_is_left_alone() {
    let (world, newer) = (World::new(), r#"{"version": 2, "revision": 9}"#);
    write_dsh(&world, "dsh.json", &[row(&world, "1", "api", "recordedPath")]);
    world.write(STATE, newer);
    assert_eq!(world.exits(1, &format!("--json {DSH}")).json()["error"]["code"], "storage_unavailable");
    assert_eq!(world.read(STATE), newer);
}

#[cfg(unix)]
#[test]
fn the_approved_path_is_stored_as_it_is_even_if_it_now_leads_elsewhere() {
    let world = World::new();
    write_dsh(&world, "dsh.json", &[row(&world, "1", "api", "readWriteRecordedPath")]);
    world.rename("api", "elsewhere");
    world.link("api", "elsewhere");
    world.ok(DSH);
    let root = roots(&world)[0].take();
    assert_eq!((&root["path"], &root["state"]), (&json!(world.path("api")), &json!("redirected")));
    assert_eq!(world.listed(), NONE);
}

#[cfg(debug_assertions)]
#[test]
fn a_failed_write_serves_nothing_and_a_retry_gives_what_was_planned() {
    for point in ["write.create", "write.fill", "write.sync", "write.rename"] {
        let world = World::new();
        let rows = [row(&world, "1", "a/api", "recordedPath"), row(&world, "2", "b/api", "recordedPath")];
        write_dsh(&world, "dsh.json", &rows);
        let planned = world.json(&format!("{DSH} --dry-run"))["rows"].take();
        world.inject(point, "fail");
        assert_eq!(world.exits(1, &format!("--json {DSH}")).json()["error"]["code"], "write_failed");
        assert_eq!(world.listed(), NONE);
        world.lift(point);
        assert_eq!(world.json(DSH)["rows"], planned);
    }
}

#[test]
fn processes_that_import_at_once_store_each_row_once() {
    let world = World::new();
    for name in ["a", "b"] {
        write_dsh(
            &world,
            &format!("{name}.json"),
            &[row(&world, name, &format!("{name}/api"), "recordedPath")],
        );
    }
    let processes = ["../a.json", "../b.json", "../a.json", "../b.json"].map(|file| {
        world.command().args(["--json", "import", "dsh", file]).stdout(Stdio::piped()).spawn().unwrap()
    });
    let reports = processes.map(|process| Run::from(process.wait_with_output().unwrap()).json());
    let mut outcomes: Vec<_> = reports.iter().flat_map(|it| column(&it["rows"], "outcome")).collect();
    outcomes.sort_unstable();
    assert_eq!(outcomes, ["imported", "imported", "kept", "kept"]);
    assert_eq!((revision(&world), world.listed().len()), (json!(2), 2));
}

/// `suite` is installed, and active only in `app`, where `slides` is off. `linked` lies elsewhere.
fn write_qwen(world: &World, more: Value) {
    world.extension("suite", &["pdf", "slides"], json!({"skillStates": {"pdf": false}}));
    world.folder("home/.qwen/extensions");
    world.rename("suite", "home/.qwen/extensions/suite");
    let note = json!({"type": "link", "source": world.extension("linked", &["lint"], json!({}))});
    world.write("home/.qwen/extensions/linked/.qwen-extension-install.json", note.to_string());
    let (app, mut extensions) = (world.shown("app"), more);
    extensions["id-suite"] = json!({
        "name": "suite",
        "defaultActivation": "disabled",
        "workspaceOverrides": {&app: "enabled"},
        "skillWorkspaceOverrides": {&app: {"PDF": true, "slides": false}},
    });
    extensions["id-linked"] =
        json!({"name": "linked", "defaultActivation": "enabled", "workspaceOverrides": {&app: "inherit"}});
    let store = json!({"version": 2, "generation": 7, "extensions": extensions});
    world.write("home/.qwen/extension-store/state.json", store.to_string());
}

#[test]
fn qwen_extensions_arrive_with_their_ids_activation_and_skill_states() {
    let world = World::new();
    write_qwen(&world, json!({}));
    world.ok(QWEN).says("suite:slides");
    assert_eq!(column(&world.json("extension list")["extensions"], "id"), ["id-suite", "id-linked"]);
    assert_eq!(world.listed(), ["/linked:lint", "/suite:pdf"]);
    assert_eq!(column(&world.json("-C ../home list")["skills"], "reference"), ["/linked:lint"]);
    assert_eq!((revision(&world), &world.json(QWEN)["changed"]), (json!(1), &json!(false)));
}

#[test]
fn choices_made_in_skillcar_win_over_qwens() {
    let world = World::new();
    write_qwen(&world, json!({}));
    world.ok("extension add ~/.qwen/extensions/suite");
    world.ok("extension state suite --on slides");
    world.ok(QWEN);
    assert_eq!(world.listed(), ["/linked:lint", "/suite:pdf", "/suite:slides"]);
    assert_eq!(world.json("extension list")["extensions"][0]["defaultActivation"], "enabled");
}

#[test]
fn a_qwen_record_that_is_malformed_or_not_installed_is_skipped() {
    let world = World::new();
    let more = json!({
        "1": {"name": "absent", "defaultActivation": "enabled"},
        "2": {"name": "odd", "defaultActivation": "sometimes"},
        "3": {"name": "../../../linked", "defaultActivation": "enabled"},
    });
    write_qwen(&world, more);
    world.exits(1, QWEN).says("3 skipped").says("defaultActivation");
    assert_eq!(world.listed(), ["/linked:lint", "/suite:pdf"]);
}

#[test]
fn qwens_path_rules_and_versioned_extensions_arrive() {
    let world = World::new();
    for (name, folder) in
        [("user", "extensions/user"), ("here", "extensions/here"), ("kept", "extension-versions/kept/v2")]
    {
        world.extension(name, &["a"], json!({}));
        std::fs::create_dir_all(world.path(&format!("home/.qwen/{folder}")).parent().unwrap()).unwrap();
        world.rename(name, &format!("home/.qwen/{folder}"));
    }
    world.folder("home/other/.git");
    let off_in = |folder: &str| json!([format!("!{}/*", world.shown(folder))]);
    let store = json!({
        "version": 2,
        "extensions": {
            "1": {"name": "user", "defaultActivation": "enabled", "legacyPathRules": off_in("home")},
            "2": {"name": "here", "defaultActivation": "enabled", "legacyPathRules": off_in("app")},
        },
        "versionedExtensions": {"3": {"name": "kept", "defaultActivation": "enabled", "versionSlot": "v2"}},
    });
    world.write("home/.qwen/extension-store/state.json", store.to_string());
    world.ok(QWEN);
    assert_eq!(column(&world.json("extension list")["extensions"], "id"), ["1", "2", "3"]);
    assert_eq!(world.listed(), ["/kept:a"]);
    assert_eq!(column(&world.json("-C ../home/other list")["skills"], "reference"), ["/here:a", "/kept:a"]);
}
