//! The commands that read, and what all commands share: options, statuses and output.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{NONE, Run, Server, World, column};

fn world_with_a_root() -> World {
    let world = World::new();
    world.skill("app", "review");
    world.skill_with("api", "deploy", "argument-hint: <where>");
    world.ok("root add ../api");
    world
}

#[test]
fn list_shows_the_state_of_each_skill_and_all_adds_the_rest() {
    let world = world_with_a_root();
    world.skill("home", "review");
    world.skill_with("app", "release", "disable-model-invocation: true");
    world.ok("disable deploy");

    let on = ["SKILL SOURCE STATE TOKENS DESCRIPTION", "/release project user-only - About release"];
    let total = "2 skills, about 6 tokens in each request to the model.";
    assert_eq!(world.ok("list").rows(), [on[0], on[1], "/review project on 6 About review", total]);
    let all = world.ok("list --all").rows();
    assert_eq!(all[1], "/api:deploy root off:hard - About deploy");
    assert!(all[4].starts_with("/review user shadowed"), "{all:?}");
}

#[test]
fn columns_line_up_under_wide_characters_and_long_descriptions_are_cut() {
    let world = World::new();
    world.skill("app", "部署");
    world.write(
        "app/.agents/skills/abcde/SKILL.md",
        format!("---\ndescription: {}\n---\n", "word ".repeat(99)),
    );
    let out = world.ok("list").out;
    assert!(out.contains("\n/部署   project") && out.contains("\n/abcde  project"), "{out}");
    assert!(out.contains("…\n") && out.len() < 330, "{out}");
}

#[test]
fn list_names_a_skill_that_does_not_load() {
    let world = World::new();
    world.skill_with("app", "broken", "user-invocable: sometimes");
    let run = world.ok("list").says("SKILL.md:4").says("skillcar check");
    assert_eq!(run.out, "");
}

#[test]
fn json_is_the_result_of_the_method() {
    let world = world_with_a_root();
    let mut server = world.serve();
    let pairs = [
        ("list --all", "catalog/list", json!({"all": true})),
        ("complete /de --limit 1", "catalog/complete", json!({"text": "/de", "limit": 1})),
        ("why deploy", "catalog/explain", json!({"name": "deploy"})),
        ("search about deploy", "catalog/search", json!({"query": "about deploy"})),
        ("prompt --ids --budget 200", "catalog/prompt", json!({"names": "id", "budget": 200})),
        ("root list", "root/list", json!({})),
        ("extension list", "extension/list", json!({})),
    ];
    for (line, method, params) in pairs {
        assert_eq!(world.json(line), server.call(method, params), "{line}");
    }
}

#[test]
fn complete_search_and_prompt_print_for_a_reader() {
    let world = world_with_a_root();
    assert_eq!(world.ok("complete /api:").rows()[1..], ["/api:deploy <where> About deploy"]);
    world.ok("complete api").says("does not end in a reference");
    assert_eq!(
        world.ok("search api:deploy").rows()[1..],
        ["/api:deploy 1.00 name: api, deploy About deploy"]
    );
    assert_eq!(world.ok("prompt").out.trim_end(), world.json("prompt")["text"].as_str().unwrap().trim_end());
    world.ok("prompt --budget 1").says("2 skills omitted");
}

#[test]
fn resolve_prints_what_loads_and_fails_for_what_does_not() {
    let world = world_with_a_root();
    world.ok("resolve /api:deploy").says("Body of deploy in api.");
    let run = Run::from(world.run(&["resolve", "/review, then /api:deplyo"]));
    assert_eq!(run.says("Body of review in app.").says("Did you mean /api:deploy?").status, 1);
}

#[test]
fn why_fails_only_for_a_name_that_nothing_has() {
    let world = world_with_a_root();
    world.ok("why review").says("/review: usable");
    world.exits(1, "why reviw").says("Did you mean /review?");
}

#[test]
fn a_folder_given_with_c_is_the_current_folder_for_paths_too() {
    let world = world_with_a_root();
    world.skill("other", "lint");
    world.ok("-C ../other root add ../api --alias-id mine").says(&world.shown("other"));
    assert_eq!(column(&world.json("list -C ../other")["skills"], "reference"), ["/lint", "/mine:deploy"]);
    world.exits(1, "-C nowhere list").says("nowhere");
}

#[test]
fn untrusted_keeps_the_workspaces_skills_off_and_writes_nothing() {
    let world = world_with_a_root();
    assert_eq!(column(&world.json("--untrusted list")["skills"], "reference"), ["/api:deploy"]);
    for line in ["disable deploy", "root remove api", "root all off"] {
        let refused = world.exits(1, &format!("--untrusted --json {line}")).json();
        assert_eq!(refused["error"]["code"], "untrusted_workspace", "{line}");
    }
    assert_eq!(world.listed(), ["/api:deploy", "/review"]);
}

#[test]
fn wrong_usage_exits_with_two() {
    let world = world_with_a_root();
    let lines = [
        "lsit",
        "disable",
        "root set api",
        "root set api --skills maybe",
        "root set api --alias-id Not_Kebab",
        "extension state suite --clear --on pdf",
        "import cursor file",
        "call no/such",
        "call catalog/list {",
        "call catalog/list {\"al\":true}",
        "serve --untrusted",
    ];
    for line in lines {
        let run = world.exits(2, line);
        assert!(run.out.is_empty() && run.err.contains("error"), "{line}: {run:?}");
    }
}

#[test]
fn call_reaches_any_method_and_reads_params_from_standard_input() {
    let world = world_with_a_root();
    world.exits(1, r#"call invocation/load {"skill":"nope","caller":"user"}"#).says("no such skill");

    let mut command = world.command();
    command.args(["call", "invocation/load", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process = command.spawn().unwrap();
    let params = "\u{feff} {\"skill\": \"review\", \"caller\": \"model\"}\r\n";
    process.stdin.take().unwrap().write_all(params.as_bytes()).unwrap();
    let loaded = Run::from(process.wait_with_output().unwrap()).json();
    assert_eq!(loaded["skill"]["body"], "Body of review in app.");
}

#[test]
fn call_finishes_an_operation_that_it_does_not_wait_for() {
    let world = World::new();
    world.extension("suite", &["pdf"], json!({}));
    world.ok("extension add ../suite");
    let update = json!({"skills": [{"name": "pdf", "state": "disabled"}]});
    let params = json!({"extension": "suite", "update": update, "wait": false});
    assert_eq!(world.ok(&format!("call extension/setState {params}")).json()["accepted"], true);
    assert_eq!(world.listed(), NONE);
}

#[test]
fn watch_prints_each_change_by_reference_or_as_json() {
    let world = world_with_a_root();
    let watch = |arguments: &[&str]| {
        let mut command = world.command();
        let mut process =
            command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let greeting = BufReader::new(process.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(greeting.starts_with("Watching 2 skills"), "{greeting}");
        (BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap), process)
    };
    let (mut readable, mut first) = watch(&["watch"]);
    let (mut json, mut second) = watch(&["watch", "--json"]);

    world.ok("root remove api");
    let lines: Vec<_> = readable.by_ref().take(2).collect();
    assert_eq!(lines, ["generation 2 (roots)", "  removed /api:deploy"]);
    assert_eq!(serde_json::from_str::<Value>(&json.next().unwrap()).unwrap()["causes"], json!(["roots"]));

    drop((readable, json));
    world.ok("disable review");
    assert!(first.wait().unwrap().success() && second.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_standard_error() {
    let world = world_with_a_root();
    world.write("bare/broken/SKILL.md", "");
    for (arguments, status) in [(&["list"][..], 0), (&["completions", "zsh"], 0), (&["check", "../bare"], 1)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::from(world.command().args(arguments).stdout(writer).output().unwrap());
        assert_eq!((run.status, run.err.as_str()), (status, ""), "{arguments:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let world = world_with_a_root();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = Run::from(world.command().arg("list").stdout(full).output().unwrap());
    assert_eq!(run.says("could not be written").status, 1);
}

#[cfg(unix)]
#[test]
fn no_control_character_reaches_the_terminal() {
    let (world, noise) = (World::new(), "\u{1b}[2J\u{9b}\u{202e}\u{7}");
    let text = format!("---\nname: loud\ndescription: Use when: {noise}\n---\nBody {noise}\rover\n");
    world.write(&format!("a{noise}\nforged/.agents/skills/loud/SKILL.md"), text);
    world.write(&format!("app/.agents/skills/{noise}\nforged/SKILL.md"), "");
    world.extension("suite", &[], json!({"version": noise}));
    world.ok(&format!("root add ../a{noise}\nforged --alias-id a"));
    world.ok("extension add ../suite");

    let lines = "list,complete /,resolve /a:loud,why loud,search use,prompt,root list,extension list,check";
    for line in lines.split(',').flat_map(|line| [line.to_owned(), format!("--json {line}")]) {
        let run = Run::from(world.run(&line.split(' ').collect::<Vec<_>>()));
        let all = run.out + &run.err;
        assert!(all.contains("[2J"), "{line} shows none of the text: {all}");
        assert!(!all.contains(|c: char| c == '\u{202e}' || c.is_control() && c != '\n'), "{line}: {all:?}");
        // A skill's content is the one text whose line breaks are kept.
        assert!(line == "resolve /a:loud" || !all.contains("\nforged"), "{line}: {all:?}");
    }
}

#[test]
fn the_log_goes_to_standard_error_at_the_level_asked_for() {
    let world = World::new();
    let log_at = |level: &str| {
        let mut command = world.command();
        command.env("SKILLCAR_LOG", level).stderr(Stdio::piped());
        let mut server = Server::spawn(command);
        server.initialize(json!({"capabilities": {}}));
        drop(server.process.stdin.take());
        std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap()
    };
    assert!(log_at("debug").contains("initialize"));
    assert_eq!(log_at(""), "");
    assert!(log_at("loud").contains("SKILLCAR_LOG is ignored"));
}

#[test]
fn the_manual_and_the_shell_completions_cover_every_command() {
    let world = World::new();
    let (manual, script) = (include_str!("../../docs/commands.md"), world.ok("completions fish").out);
    for parent in ["", "root ", "extension "] {
        let help = world.ok(&format!("{parent}--help")).out;
        let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let commands: Vec<_> = commands.map_while(|line| line.split_whitespace().next()).collect();
        assert!(commands.len() > 5, "{help}");
        for command in commands.into_iter().filter(|command| *command != "help") {
            assert!(
                manual.contains(&format!("`{parent}{command}")),
                "{parent}{command} is not in the manual"
            );
            assert!(script.contains(&format!("-a \"{command}\"")), "{parent}{command} is not completed");
        }
    }
}

#[test]
fn the_demo_shows_each_step_and_leaves_nothing_behind() {
    let world = World::new();
    world.skill("home", "deploy-mine");
    let mut command = world.command();
    command.arg("demo").envs(["TMPDIR", "TMP"].map(|variable| (variable, world.folder("app/tmp"))));
    let run = Run::from(command.output().unwrap())
        .says("/docs:deploy")
        .says("deploy the API to staging.")
        .says("/api:deploy is now \"Deploy the API, canary first\"")
        .says("Still offered: /docs:deploy /pdf /review\n")
        .says(r#""skillOverrides": {"pdf":"off"}"#)
        .says("that file is gone")
        .says("void: root_off")
        .says("/api:deploy is refused: root_off");
    assert_eq!((run.status, run.err.as_str()), (0, ""));
    assert!(!world.path("own").exists());
    assert_eq!(["app/tmp", "home"].map(|folder| world.path(folder).read_dir().unwrap().count()), [0, 1]);
}
