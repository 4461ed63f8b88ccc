//! What `catalog/search` finds, and in which order.

use serde_json::{Value, json};

use crate::support::{NONE, Server, World, column, pluck};

fn describe(world: &World, name: &str, header: &str) {
    write(world, name, header, "");
}

fn write(world: &World, name: &str, header: &str, body: &str) {
    let text = format!("---\nname: {name}\n{header}\n---\n{body}");
    world.write(&format!("app/.agents/skills/{name}/SKILL.md"), text);
}

fn found(server: &mut Server, params: Value) -> Vec<String> {
    column(&server.call("catalog/search", params)["skills"], "name").into_iter().map(str::to_owned).collect()
}

#[test]
fn names_descriptions_and_when_to_use_are_searched_by_stem_and_in_chinese() {
    let world = World::new();
    describe(&world, "ship", "description: Deploys the service");
    describe(&world, "code-review", "description: Reads a diff\nwhen_to_use: Before merging branches");
    describe(&world, "report", "description: 生成每周销售报告");
    let mut server = world.serve();
    for (query, name) in [
        ("deploying", "ship"),
        ("reviews", "code-review"),
        ("merge a branch", "code-review"),
        ("销售", "report"),
    ] {
        assert_eq!(found(&mut server, json!({"query": query})), [name]);
    }
    for query in ["kubernetes", ""] {
        assert_eq!(found(&mut server, json!({"query": query})), NONE);
    }
}

#[test]
fn the_exact_name_ranks_first_and_a_word_in_a_name_beats_one_in_a_description() {
    let world = World::new();
    describe(&world, "archive", "description: Files away mail, images and pdf scans");
    describe(&world, "fill-pdf", "description: Completes forms");
    describe(&world, "pdf", "description: Handles documents of many kinds, long and short");
    assert_eq!(found(&mut world.serve(), json!({"query": "PDF"})), ["pdf", "fill-pdf", "archive"]);
}

#[test]
fn only_what_the_caller_may_use_is_found_and_the_model_is_the_default() {
    let world = World::new();
    describe(&world, "manual", "description: Deploys\ndisable-model-invocation: true");
    describe(&world, "automatic", "description: Deploys\nuser-invocable: false");
    describe(&world, "off", "description: Deploys");
    world.set_settings("user", json!({"disabled": ["off"]}));
    let mut server = world.serve();
    assert_eq!(found(&mut server, json!({"query": "deploy"})), ["automatic"]);
    assert_eq!(found(&mut server, json!({"query": "deploy", "caller": "user"})), ["manual"]);
}

#[test]
fn ten_skills_are_given_unless_a_limit_says_otherwise() {
    let world = World::new();
    (0..12).for_each(|number| describe(&world, &format!("task-{number}"), "description: Deploys"));
    let mut server = world.serve();
    assert_eq!(found(&mut server, json!({"query": "deploy"})).len(), 10);
    assert_eq!(found(&mut server, json!({"query": "deploy", "limit": 11})).len(), 11);
}

#[test]
fn an_edited_description_is_searched_in_place_of_the_old() {
    let world = World::new();
    describe(&world, "ship", "description: Deploys");
    let mut server = world.serve();
    assert_eq!(found(&mut server, json!({"query": "deploy"})), ["ship"]);
    server.changes();
    describe(&world, "ship", "description: Releases");
    while found(&mut server, json!({"query": "release"})).is_empty() {
        server.next_change();
    }
    assert_eq!(found(&mut server, json!({"query": "deploy"})), NONE);
}

#[test]
fn model_labelled_requests_find_their_skills() {
    let fixture: Value = serde_json::from_str(include_str!("../fixtures/search/skills.json")).unwrap();
    let skills = fixture["skills"].as_array().unwrap();
    let world = World::new();
    for skill in skills {
        let header = format!("description: {}", skill["description"]);
        write(&world, skill["name"].as_str().unwrap(), &header, skill["body"].as_str().unwrap());
    }
    let mut server = world.serve();
    let (mut asked, mut not_first) = (0, Vec::new());
    for skill in skills {
        for request in skill["requests"].as_array().unwrap() {
            let best = found(&mut server, json!({"query": request, "limit": 3}));
            assert!(best.iter().any(|name| skill["name"] == *name), "{request} found {best:?}");
            asked += 1;
            not_first.extend((skill["name"] != best[0]).then_some(request));
        }
    }
    // Many of the requests share only a word or two with a body, and none with a description.
    assert!(not_first.len() * 10 <= asked * 3, "{not_first:?}");
}

#[test]
fn a_word_in_a_body_is_found_below_one_in_a_description() {
    let world = World::new();
    write(&world, "a", "description: Edits pictures", "Then call imagemagick.\n");
    write(&world, "b", "description: Wraps imagemagick", "Then call it twice.\n");
    write(&world, "c", "description: Sends mail\nlicense: imagemagick", "Then call sendmail.\n");
    assert_eq!(found(&mut world.serve(), json!({"query": "ImageMagick"})), ["b", "a"]);
}

#[test]
fn words_that_stand_together_beat_the_same_words_apart() {
    let world = World::new();
    write(&world, "a", "description: Helps", "Request flowers and pull weeds.");
    write(&world, "b", "description: Helps", "Weeds, flowers and pull requests.");
    assert_eq!(found(&mut world.serve(), json!({"query": "a pull request"})), ["b", "a"]);
}

#[test]
fn what_a_description_rules_out_ranks_below_what_one_offers() {
    let world = World::new();
    describe(&world, "a", "description: Charts. Do not use for invoices.");
    describe(&world, "b", "description: Drafts letters, reports, memos and invoices.");
    assert_eq!(found(&mut world.serve(), json!({"query": "invoice"})), ["b", "a"]);
}

#[test]
fn c_and_c_sharp_and_c_plus_plus_are_different_words() {
    let world = World::new();
    let languages = [("kernel", "C"), ("dotnet", "C#"), ("qt", "C++")];
    languages.iter().for_each(|(name, it)| describe(&world, name, &format!("description: Writes {it}.")));
    let mut server = world.serve();
    for (name, language) in languages {
        assert_eq!(found(&mut server, json!({"query": format!("in {language}, please")})), [name]);
    }
}

#[test]
fn a_name_or_a_reference_finds_its_skill_even_if_it_is_a_stop_word() {
    let world = World::new();
    world.skill("app", "do");
    world.skill("billing", "do");
    world.skill("billing", "refund");
    let mut server = world.serve();
    server.add_root(&world.path("billing"));
    let mut search =
        |query| pluck(&server.call("catalog/search", json!({"query": query}))["skills"], "reference");
    assert_eq!(search("Do"), json!(["/do", "/billing:do"]));
    assert_eq!(search(" /Billing:do ")[0], "/billing:do");
}

#[test]
fn a_namespace_is_a_word_of_each_of_its_skills() {
    let world = World::new();
    world.write("payments/.agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Ships\n---\n");
    describe(&world, "deploy", "description: Ships");
    let mut server = world.serve();
    server.add_root(&world.path("payments"));
    let rows = server.call("catalog/search", json!({"query": "deploy the payment service"}));
    assert_eq!(column(&rows["skills"], "reference"), ["/payments:deploy", "/deploy"]);
}

#[test]
fn scores_fall_from_one_for_the_exact_name() {
    let world = World::new();
    describe(&world, "pdf", "description: Handles documents");
    describe(&world, "forms", "description: Fills in a PDF");
    write(&world, "mail", "description: Sends mail", "Attach the PDF.");
    let rows = world.serve().call("catalog/search", json!({"query": "pdf"}));
    let scores: Vec<f64> = serde_json::from_value(pluck(&rows["skills"], "score")).unwrap();
    assert!(
        scores[0] == 1.0 && scores[0] > scores[1] && scores[1] > scores[2] && scores[2] > 0.0,
        "{scores:?}"
    );
}

#[test]
fn on_request_each_row_says_which_words_matched_and_where() {
    let world = World::new();
    let body = "# Steps\n\nOpen the file.\nScanned pages need \u{1B}[1mOCR first.\n";
    write(&world, "pdf-tools", "description: Extracts tables", body);
    let mut server = world.serve();
    let query = "extracting scans of the zebra PDF";
    assert!(server.call("catalog/search", json!({"query": query}))["skills"][0].get("matched").is_none());
    assert_eq!(
        server.call("catalog/search", json!({"query": query, "explain": true}))["skills"][0]["matched"],
        json!({"name": ["pdf"], "description": ["extracting"], "body": ["scans"],
               "snippet": "Scanned pages need \\u{1b}[1mOCR first."})
    );
}

#[test]
fn the_command_shows_why_each_skill_matched() {
    let world = World::new();
    write(&world, "pdf-tools", "description: Extracts tables", "Open it.\nScanned pages need OCR.\n");
    for (options, end) in [("", "Extracts tables"), (" --snippets", "Scanned pages need OCR.")] {
        let row = world.ok(&format!("search extract pdf ocr{options}")).rows().remove(1);
        assert!(row.starts_with("/pdf-tools 0."), "{row}");
        assert!(row.ends_with(&format!(" name: pdf; description: extract; body: ocr {end}")), "{row}");
    }
}

#[test]
fn a_skill_that_goes_off_after_it_was_indexed_leaves_no_trace() {
    let world = World::new();
    write(&world, "vault", "description: Opens the safe", "The passphrase is swordfish.");
    write(&world, "lunch", "description: Cooks", "Grill the swordfish.");
    let mut server = world.serve_unwatched();
    let search = json!({"query": "swordfish passphrase", "explain": true});
    assert_eq!(found(&mut server, search.clone()), ["vault", "lunch"]);
    world.set_settings("user", json!({"disabled": ["vault"]}));
    let replies = [
        server.call("catalog/search", search),
        server.call("catalog/prompt", json!({"query": "swordfish passphrase"})),
    ];
    for reply in replies.map(|reply| reply.to_string()) {
        assert!(
            reply.contains("lunch") && !reply.contains("vault") && !reply.contains("passphrase"),
            "{reply}"
        );
    }
}

#[test]
fn a_file_that_changed_since_its_scan_gives_no_snippet_and_is_read_again_later() {
    let world = World::new();
    write(&world, "ship", "description: Deploys", "Deploy to staging.");
    let mut server = world.serve_unwatched();
    server.call("catalog/list", json!({}));
    write(
        &world,
        "ship",
        "description: Deploys\ndisable-model-invocation: true",
        "The staging key is hunter2.",
    );
    let search = json!({"query": "deploy staging", "explain": true});
    assert!(!server.call("catalog/search", search).to_string().contains("hunter2"));
    write(&world, "ship", "description: Deploys", "Deploy to staging.");
    assert_eq!(found(&mut server, json!({"query": "staging"})), ["ship"]);
}

#[cfg(debug_assertions)]
#[test]
fn the_first_search_reads_each_body_and_a_later_one_only_what_changed() {
    let world = World::new();
    (0..5).for_each(|number| write(&world, &format!("task-{number}"), "description: Works", "Old steps."));
    world.inject("index_file", "count");
    let mut server = world.serve();
    server.call("catalog/prompt", json!({}));
    assert_eq!(world.arrivals("index_file"), 0);
    assert_eq!(found(&mut server, json!({"query": "old"})).len(), 5);

    server.switch_skill("task-0", "disabled");
    let other = server.open_session(&world.folder("app/docs"));
    server.call("catalog/search", json!({"session": other, "query": "old"}));
    assert_eq!(world.arrivals("index_file"), 5);

    server.changes();
    world.write("draft", "---\nname: task-3\ndescription: Works\n---\nFresh steps.");
    world.rename("draft", "app/.agents/skills/task-3/SKILL.md");
    while found(&mut server, json!({"query": "fresh"})).is_empty() {
        server.next_change();
    }
    assert_eq!(world.arrivals("index_file"), 6);
}

#[cfg(debug_assertions)]
#[test]
fn the_first_search_holds_up_no_other_read_and_obeys_a_switch_made_meanwhile() {
    let world = World::new();
    describe(&world, "old", "description: Deploys");
    describe(&world, "ship", "description: Deploys");
    let mut server = world.serve();
    world.inject("index", "pause");
    let search = server.request("catalog/search", json!({"query": "deploy"}));
    world.await_arrival("index");
    world.set_settings("user", json!({"disabled": ["old"]}));
    assert_eq!(server.offers("/"), ["/ship"]);
    assert_eq!(server.outcome("ship"), "loaded");
    world.lift("index");
    assert_eq!(column(&server.reply(&search)["result"]["skills"], "name"), ["ship"]);
}

#[cfg(debug_assertions)]
#[test]
fn a_folder_that_stops_answering_does_not_stop_a_search() {
    let world = World::new();
    describe(&world, "ship", "description: Deploys");
    let mut server = world.serve_unwatched();
    world.inject("index_file", "pause");
    assert_eq!(found(&mut server, json!({"query": "deploy"})), ["ship"]);
    world.lift("index_file");
}

#[test]
fn an_index_that_followed_many_changes_ranks_as_a_new_one_does() {
    const WORDS: [&str; 8] = ["fox", "owl", "elk", "bee", "cod", "yak", "emu", "eel"];
    let mut random = fastrand::Rng::with_seed(7);
    let world = World::new();
    let save = |number: usize, random: &mut fastrand::Rng| {
        let mut words = |count| (0..count).map(|_| WORDS[random.usize(..8)]).collect::<Vec<_>>().join(" ");
        write(&world, &format!("s{number}"), &format!("description: {}", words(3)), &words(number % 9));
    };
    // These fill more than two segments of the index.
    (0..600).for_each(|number| save(number, &mut random));
    let ranking = |server: &mut Server| {
        let rows = server.call("catalog/search", json!({"query": "fox owl elk", "limit": 1000}));
        (pluck(&rows["skills"], "name"), pluck(&rows["skills"], "score"))
    };
    let mut server = world.serve();
    for (round, changes) in [1, 20, 500].into_iter().enumerate() {
        ranking(&mut server);
        for number in (0..changes).map(|_| random.usize(..700)).collect::<Vec<_>>() {
            save(number, &mut random);
            if number % 3 == 0 {
                world.remove(&format!("app/.agents/skills/s{number}"));
            }
        }
        describe(&world, &format!("round-{round}"), "description: fox");
        let expected = ranking(&mut world.serve());
        while ranking(&mut server) != expected {
            server.next_change();
        }
    }
}

#[test]
fn a_huge_query_is_searched_by_its_start() {
    let world = World::new();
    describe(&world, "ship", "description: Deploys");
    describe(&world, "undo", "description: Reverts");
    let query = format!("deploy {} revert", "好é ".repeat(100_000));
    assert_eq!(found(&mut world.serve(), json!({"query": query})), ["ship"]);
}
