//! Headers as people write them, and what must hold for any text.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::*;
use crate::model::problem::ProblemCode::{self, *};

fn file(fields: &str) -> String {
    format!("---\n{fields}\n---\n# Body\n")
}

/// A sound header with `fields` added.
fn with(fields: &str) -> String {
    file(&format!("name: pdf\ndescription: Reads PDFs\n{fields}"))
}

fn codes(reading: &Reading) -> Vec<ProblemCode> {
    reading.findings.iter().map(|finding| finding.code).collect()
}

#[track_caller]
fn loaded(text: &str, expected: &[ProblemCode]) -> Header {
    let reading = read(text, "pdf");
    assert_eq!(codes(&reading), expected, "{text}");
    reading.header.expect(text)
}

#[test]
fn descriptions_are_read_as_their_authors_meant() {
    let cases: &[(&str, &str, &[ProblemCode])] = &[
        ("Check two things: speed and cost", "Check two things: speed and cost", &[UnquotedValue]),
        ("\"Go\" means deploy", "\"Go\" means deploy", &[UnquotedValue]),
        ("@x's `y`", "@x's `y`", &[UnquotedValue]),
        ("!important stuff", "!important stuff", &[UnquotedValue]),
        ("Use when: a\n  or b\n\n  or #3\n# note", "Use when: a or b\nor #3", &[UnquotedValue]),
        ("\n  Use when: a\n  or b", "Use when: a or b", &[UnquotedValue]),
        (">-\n  Outer\n  text\nmetadata:\n  description: inner", "Outer text", &[]),
        ("|\n  One\n  paths: two\n  ---\n", "One\npaths: two\n---", &[]),
        ("'It''s' # note", "It's", &[]),
        ("1.50", "1.50", &[]),
        ("[a,  b]", "[a,  b]", &[]),
        ("Fix issue #12 now", "Fix issue", &[DescriptionCut]),
        ("Write C# code", "Write C# code", &[]),
        ("old\ndescription: new", "new", &[DuplicateKey]),
        ("", "Body", &[MissingDescription]),
        ("\n  - a", "Body", &[MissingDescription, InvalidField]),
    ];
    for (typed, description, expected) in cases {
        assert_eq!(
            loaded(&file(&format!("name: pdf\ndescription: {typed}")), expected).description,
            (*description).into()
        );
    }
}

#[test]
fn lengths_count_characters() {
    loaded(&file(&format!("name: pdf\ndescription: {}", "字".repeat(1024))), &[]);
    loaded(&file(&format!("name: pdf\ndescription: {}", "字".repeat(1025))), &[LongDescription]);
}

#[test]
fn a_name_falls_back_to_the_folder() {
    let cases: &[(&str, &str, Option<&str>, &[ProblemCode])] = &[
        ("name: 2048", "2048", Some("2048"), &[]),
        ("NAME: 数据", "数据", Some("数据"), &[]),
        ("name: Data Tools", "data-tools", Some("data-tools"), &[InvalidName]),
        ("name: ops:ship", "ops:ship", Some("ops-ship"), &[InvalidName]),
        ("name: ops:ship", "ship", Some("ship"), &[InvalidName]),
        ("name: cafe\u{301}", "café", Some("cafe\u{301}"), &[]),
        ("name: other", "pdf", Some("other"), &[NameMismatch]),
        ("name: PDF", "pdf", Some("PDF"), &[NonstandardName]),
        ("", "pdf", Some("pdf"), &[MissingName]),
        ("", "my skill", None, &[MissingName]),
        ("name: a b", "my skill", None, &[InvalidName]),
    ];
    for (field, folder, name, expected) in cases {
        let reading = read(&file(&format!("{field}\ndescription: d")), folder);
        assert_eq!(codes(&reading), *expected, "{field}");
        assert_eq!(reading.header.map(|header| header.name).as_deref(), *name);
    }
}

#[test]
fn spans_are_bytes_of_the_given_text() {
    let text = "\r\n--- \r\ndescription: é: ü\r\nname: 'pdf'\r\n---\t\r\nBody";
    let reading = read(text, "pdf");
    assert!(reading.has_header && reading.declares_name_and_description);
    assert_eq!(&text[reading.name_span.unwrap()], "pdf");
    assert_eq!(&text[reading.findings[0].span.clone()], "é: ü");
    assert_eq!(&text[reading.body_start..], "Body");
    assert_eq!(&text[span(text).unwrap()], "description: é: ü\r\nname: 'pdf'\r\n");
    assert_eq!((span("---\nna"), span("Body")), (Some(4..6), None));
}

#[test]
fn hints_and_arguments_are_read_as_typed() {
    assert_eq!(loaded(&with("argument-hint: [a] [b]"), &[UnquotedValue]).argument_hint.unwrap(), "[a] [b]");
    assert_eq!(loaded(&with("argumentHint: [file] # c"), &[]).argument_hint.unwrap(), "[file]");
    assert_eq!(loaded(&with("When-To-Use: often"), &[]).when_to_use.unwrap(), "often");
    assert_eq!(loaded(&with("arguments: a  b"), &[]).arguments.unwrap(), ["a", "b"]);
    assert_eq!(loaded(&with("arguments: [a, b]"), &[]).arguments.unwrap(), ["a", "b"]);
    assert_eq!(loaded(&with("arguments: {a: b}"), &[InvalidField]).arguments, Some(vec![]));
}

#[test]
fn the_stricter_policy_wins_in_any_spelling() {
    let cases: &[(&str, (bool, bool), &[ProblemCode])] = &[
        ("user-invocable: ON", (true, true), &[]),
        ("user-invokable: false", (false, true), &[]),
        ("disable_model_invocation: yes", (true, false), &[]),
        ("modelInvocable: '0'", (true, false), &[]),
        ("userInvocable: no\nuser-invocable: true", (false, true), &[ConflictingPolicy]),
        ("modelInvocable: true\ndisable-model-invocation: 1", (true, false), &[ConflictingPolicy]),
        ("a: \"open\nuser-invocable: false", (false, true), &[UnquotedValue]),
        ("a: &a {user-invocable: no}\n<<: *a\nb: c: d", (false, true), &[UnquotedValue]),
        ("paths: 'a{'", (true, false), &[InvalidPaths]),
        ("paths: {a: b}", (true, false), &[InvalidPaths]),
        ("paths: a\nPaths: b", (true, false), &[InvalidPaths]),
        ("paths: [*.go]", (true, false), &[InvalidPaths, UnquotedValue]),
        ("paths: !vendor", (true, false), &[InvalidPaths, UnquotedValue]),
    ];
    for (fields, policy, expected) in cases {
        let header = loaded(&with(fields), expected);
        assert_eq!((header.user_invocable, header.model_invocable), *policy, "{fields}");
    }
}

#[test]
fn a_stray_restriction_holds_before_and_after_its_fix() {
    let (no_model, no_user) = ((true, false), (false, true));
    let cases = [
        (with("disable-model-invocaton: true"), no_model, MisspeltKey),
        (with("disabled_model_invocation: 'yes' # why"), no_model, MisspeltKey),
        (with("disable-model-invoke: always"), no_model, MisspeltKey),
        (with("enable-model-invocation: false"), no_model, MisspeltKey),
        (with("enable-model-invocation: true"), (true, true), MisspeltKey),
        (with("user-invocabel: false"), no_user, MisspeltKey),
        (with("disable-user-invocation: true"), no_user, MisspeltKey),
        (with("metadata:\n  user-invocable: false"), no_user, MisplacedPolicy),
        (with("metadata: {host: {disableModelInvocaton: 'true'}}"), no_model, MisplacedPolicy),
        (with("policy:\n  allow_implicit_invocation: false"), no_model, MisplacedPolicy),
        (with("when_to_use: >\n  Often\n  disable-model-invocation: true\n"), no_model, MisplacedPolicy),
        (with("---\ndisable-model-invocation: true"), no_model, MisplacedPolicy),
        (with("---\n\n---\ntags:\n- a\nuser-invocable: no"), no_user, MisplacedPolicy),
        (format!("---\n{}", with("disable-model-invocation: true")), no_model, DoubledDelimiter),
        (format!("---\n\n---\n{}", with("user-invocable: false")), no_user, DoubledDelimiter),
    ];
    for (text, policy, code) in cases {
        for mut text in [text.replace('\n', "\r\n"), text] {
            let header = loaded(&text, &[code]);
            assert_eq!((header.user_invocable, header.model_invocable), policy, "{text}");
            let fix = read(&text, "pdf").findings.remove(0).fix.expect(&text);
            text.replace_range(fix.span, &fix.replacement);
            assert_eq!(loaded(&text, &[]), header);
        }
    }
}

#[test]
fn a_stray_restriction_beats_a_proper_permission() {
    let cases =
        [("disable-model-invocaton: 1", MisspeltKey), ("metadata: {model-invocable: 0}", MisplacedPolicy)];
    for (stray, code) in cases {
        let text = with(&format!("disable-model-invocation: false\n{stray}"));
        assert!(!loaded(&text, &[code]).model_invocable);
        assert_eq!(read(&text, "pdf").findings[0].fix, None);
    }
}

#[test]
fn opencodes_switch_keeps_a_skill_from_the_model_with_no_warning() {
    for (value, allowed) in [("false", false), ("'false'", false), ("maybe", false), ("true", true)] {
        let header = loaded(&with(&format!("metadata:\n  opencode/autoinvoke: {value}")), &[]);
        assert_eq!((header.user_invocable, header.model_invocable), (true, allowed), "{value}");
    }
}

#[test]
fn what_only_resembles_a_mistake_changes_nothing() {
    for text in [
        with("description_zh: 读\nnames: [a]\ndisallowed-tools: Bash\nmodel: small\nnote: a"),
        with("metadata:\n  user-invocable: true\n  path: a"),
        with("commands:\n  inner:\n    user-invocable: false"),
        with("when_to_use: |\n  user-invocable: false\n  hides a skill"),
        with("") + "disable-model-invocation: true\n",
        with("---\n```yaml\nuser-invocable: false\n```"),
    ] {
        let header = loaded(&text, &[]);
        assert!(header.user_invocable && header.model_invocable, "{text}");
    }
    assert_eq!(
        &*loaded("---\n---\nName: a tool\n", &[MissingName, MissingDescription]).description,
        "Name: a tool"
    );
}

#[test]
fn any_other_misspelt_key_gets_a_fix() {
    for (typed, meant) in
        [("argument-hints", "argument-hint"), ("alowed_tools", "allowed-tools"), ("path", "paths")]
    {
        let text = with(&format!("{typed}: a"));
        assert!(loaded(&text, &[MisspeltKey]).model_invocable);
        let fix = read(&text, "pdf").findings.remove(0).fix.unwrap();
        assert_eq!((&text[fix.span], &*fix.replacement), (typed, meant));
    }
    assert!(!loaded(&with("path: 'src/**'"), &[MisspeltKey]).model_invocable);
    loaded(&file("name: pdf\ndescripton: d"), &[MissingDescription, MisspeltKey]);
}

#[test]
fn allowed_tools_are_a_list_or_separated_outside_parentheses() {
    for typed in ["Read, Bash(git add:*, b)", "Read Bash(git add:*, b)", "[Read, 'Bash(git add:*, b)']"] {
        let tools = allowed_tools(&with(&format!("allowed-tools: {typed}")));
        assert_eq!(tools.unwrap(), ["Read", "Bash(git add:*, b)"]);
    }
    assert_eq!(allowed_tools(&with("")), None);
}

#[test]
fn a_refusal_names_its_cause_and_line() {
    let bomb: String =
        (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let cases = [
        (" \n".to_owned(), EmptyFile, 1),
        ("\n---\nname: pdf\n".to_owned(), UnclosedHeader, 2),
        (format!("# Title\n\n{}", with("")), MisplacedHeader, 3),
        (format!("<!-- note -->\n{}", with("")), MisplacedHeader, 2),
        (format!("```yaml\n{}```", with("")), MisplacedHeader, 2),
        (format!(" {}", with("")), MisplacedHeader, 1),
        ("name: pdf\n---\nBody".to_owned(), MisplacedHeader, 1),
        ("---\nname: pdf\n---\n".to_owned(), MissingDescription, 1),
        (with(&format!("a: {}", "b".repeat(64 * 1024))), HeaderTooLarge, 1),
        (with("user-invocable: sometimes"), InvalidPolicy, 4),
        (with("disable-model-invocation:"), InvalidPolicy, 4),
        (with("  disable-model-invocation: true"), InvalidYaml, 4),
        (with("a: b: c\n  paths: src"), InvalidYaml, 5),
        (with("user-invocable:false"), InvalidYaml, 4),
        (with("a: b: c\nmetadata:\n  d: e: f"), InvalidYaml, 6),
        (with("...\nuser-invocable: false"), InvalidYaml, 5),
        (with("a:\n  - 'one\nuser-invocable: false\nb: two'"), InvalidYaml, 6),
        (file("just prose"), InvalidYaml, 2),
        (with(&format!("a: {}", "[".repeat(30_000))), InvalidYaml, 4),
        (with(&format!("a:\n{}b", "- ".repeat(30_000))), InvalidYaml, 5),
        (with(&format!("a0: &a0 x\n{bomb}")), InvalidYaml, 8),
    ];
    for (text, code, line) in cases {
        let reading = read(&text, "pdf");
        assert_eq!((&reading.header, codes(&reading)), (&None, vec![code]), "{text:.200}");
        assert_eq!(reading.findings[0].in_file("f".as_ref(), &text).line, Some(line), "{text:.200}");
    }
}

#[test]
fn a_space_that_only_looks_like_one_is_named_as_the_cause() {
    for space in ['\u{a0}', '\u{3000}'] {
        let reading = read(&with(&format!("license:{space}MIT\nversion: 1")), "pdf");
        assert!(reading.findings[0].message.contains("Type a plain space"), "{:?}", reading.findings);
    }
}

#[test]
fn a_file_without_a_header_loads_despite_rules_and_examples() {
    let text = format!("\n## Reads PDFs\n\n---\nNote: this\n---\n```\n{}```\n", with(""));
    let header = loaded(&text, &[NoHeader]);
    assert_eq!((&*header.name, &*header.description), ("pdf", "Reads PDFs"));
}

#[test]
fn paths_are_a_list_or_separated_by_commas() {
    let cases: &[(&str, &[&str], &[ProblemCode])] = &[
        ("**/*.go # Go", &["**/*.go"], &[UnquotedValue]),
        ("src/*.{a,b}, docs", &["src/*.{a,b}", "docs"], &[]),
        ("['*.a', b]", &["*.a", "b"], &[]),
        ("\n  - **/*.a\n  - b", &["**/*.a", "b"], &[UnquotedValue]),
        ("", &[], &[]),
    ];
    for (typed, paths, expected) in cases {
        assert_eq!(loaded(&with(&format!("paths: {typed}")), expected).paths, *paths);
    }
}

#[test]
fn globs_match_at_any_depth_unless_they_have_a_slash() {
    for (glob, path, expected) in [
        ("*.rs", "a/b/c.rs", true),
        ("src/*.rs", "src/c.rs", true),
        ("src/*.rs", "src/b/c.rs", false),
        ("src/*.rs", "a/src/c.rs", false),
        ("docs/", "a/docs/b/c.md", true),
        ("docs", "docs2/c.md", false),
        ("./docs", "docs/c.md", true),
        ("/docs", "a/docs/c.md", false),
    ] {
        assert_eq!(PathGlobs::new(&[glob.to_owned()]).unwrap().matches(path), expected, "{glob} {path}");
    }
}

#[test]
fn frontmatter_keeps_every_field_and_its_key() {
    let text = file(
        "name: 2048\nargument-hint: [a]\nMy_Key: a: b\nm: {n: 1, f: 1.5, t: true, s: '1', l: [~, 1.2.3]}",
    );
    let nested = json!({"n": 1, "f": 1.5, "t": true, "s": "1", "l": [null, "1.2.3"]});
    let expected = json!({"name": "2048", "argument-hint": "[a]", "My_Key": "a: b", "m": nested});
    assert_eq!(Value::Object(frontmatter(&text)), expected);
}

#[test]
fn fixing_only_adds_quotes() {
    let text = "---\r\nname:  Pdf Tool\r\ndescription: Fix #1 \r\na: \"Go\" on\r\n---\r\nBody: x";
    let expected = "---\r\nname:  Pdf Tool\r\ndescription: \"Fix #1\" \r\na: '\"Go\" on'\r\n---\r\nBody: x";
    assert_eq!(fixed(text, "pdf").unwrap(), expected);
}

#[test]
fn suggested_fixes_remove_their_finding_and_keep_line_endings() {
    for text in ["# A: b\n".to_owned(), file("description: d"), file("name: 'a b'\ndescription: d")] {
        let mut text = text.replace('\n', "\r\n");
        let fix = read(&text, "pdf").findings.remove(0).fix.unwrap();
        text.replace_range(fix.span, &fix.replacement);
        loaded(&text, &[]);
        assert!(!text.replace("\r\n", "").contains('\n'));
    }
}

#[test]
fn an_agent_policy_is_read_or_refused() {
    assert_eq!(allows_implicit_invocation(""), Ok(true));
    assert_eq!(allows_implicit_invocation("interface: {a: b}\npolicy:"), Ok(true));
    assert_eq!(allows_implicit_invocation("---\npolicy:\r\n  allow_implicit_invocation: No"), Ok(false));
    for text in ["a: b\npolicy: off", "policy:\n  allow_implicit_invocation: maybe", "a: b\nc: d: e"] {
        assert!(allows_implicit_invocation(text).unwrap_err().starts_with("line 2: "), "{text}");
    }
}

/// Headers of fields whose values mix words with YAML's punctuation.
fn messy_file() -> impl Strategy<Value = String> {
    const KEYS: &[&str] = &["name", "description", "argument-hint", "paths", "arguments", "a", "b", "  c"];
    const PIECES: &str = "word~word~é字~1~ ~ ~: ~ #~\"~'~[~]~{~}~,~*~&a ~*a~!~|~>~- ~? ~@~\\~\t~\n  ~\n  ~\
                          \n~\u{1}~\u{a0}";
    let field = (select(KEYS), prop::collection::vec(select(Vec::from_iter(PIECES.split('~'))), 0..6))
        .prop_map(|(key, pieces)| format!("{key}: {}", pieces.concat()));
    prop::collection::vec(field, 0..4).prop_map(|fields| file(&fields.join("\n")))
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_text_loads_or_has_a_located_error(text in prop_oneof![messy_file(), "(---\n)?(?s:.{0,40})(\n---)?"]) {
        let reading = read(&text, "pdf");
        let has_error = reading.findings.iter().any(|finding| finding.severity == Severity::Error);
        prop_assert_eq!(reading.header.is_none(), has_error);
        let spans = reading.findings.into_iter().flat_map(|it| [Some(it.span), it.fix.map(|fix| fix.span)]);
        for span in spans.chain([reading.name_span]).flatten() {
            prop_assert!(text.get(span).is_some());
        }
    }

    #[test]
    fn line_endings_change_nothing(text in messy_file(), ending in select(&["\r\n", "\r"][..])) {
        let meaning = |text: &str| {
            let reading = read(text, "pdf");
            (codes(&reading), reading.header, frontmatter(text))
        };
        prop_assert_eq!(meaning(&text), meaning(&text.replace('\n', ending)));
    }

    #[test]
    fn fixing_keeps_the_reading_and_leaves_nothing_to_fix(text in messy_file()) {
        let before = read(&text, "pdf");
        let is_fixable = before.findings.iter().any(|it| it.fix.as_ref().is_some_and(|fix| fix.automatic));
        let after = fixed(&text, "pdf");
        prop_assert_eq!(after.is_some(), is_fixable);
        if let Some(after) = after {
            prop_assert_eq!(fixed(&after, "pdf"), None);
            if !codes(&before).contains(&DescriptionCut) {
                prop_assert_eq!(read(&after, "pdf").header, before.header);
                prop_assert_eq!(frontmatter(&after), frontmatter(&text));
            }
        }
    }

    #[test]
    fn a_restriction_holds_whatever_is_above_it(text in messy_file()) {
        let text = text.replace("\n---\n", "\nuser-invocable: false\nz: \"]}'\n---\n");
        prop_assert!(read(&text, "pdf").header.is_none_or(|header| !header.user_invocable));
    }
}
