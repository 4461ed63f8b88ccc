use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

use super::*;
use crate::connect::entries::{self, Entry};
use crate::testing::seeded;

const JSON_FILES: &[&str] = &[
    "",
    "// c1\n",
    "{}",
    r#"{"a":1,"skills":{"disabled":["mine"]}}"#,
    "{\r\n\t\"skills\": { // c1\r\n\t\t\"disabled\": [\r\n\t\t\t\"pdf\", // c2\r\n\t\t],\r\n\t}, /* c3 */\r\n}\r\n",
    "{\n    \"flags\": {\"x\": true /* c1 */, \"y\": false},\n    \"note\": \"mine\" // c2\n}\n",
    r#"{"flags": {"x": 1}, "flags": {"y": 2}, "big": 1.0e3}"#,
];
const TOML_FILES: &[&str] = &[
    "",
    "# c1\n",
    "a = 1 # c1\n[skills] # c2\ndisabled = [\n  \"pdf\", # c3\n]\n",
    "note = '''\nmine\n''' # c1\r\nflags.x = true\r\n\r\n# c2\r\n[[skills.config]]\r\npath = 'mine'\r\n",
    "skills = { config = [{ path = \"mine\" }] }\nwhen = 2020-01-01\n[flags]\ny = false",
];

fn some_entries() -> impl Strategy<Value = Vec<Entry>> {
    let all = vec![
        Entry::items(&["skills", "disabled"], ["pdf", "a \"quoted\" // name"]),
        Entry::items(&["skills", "config"], [json!({"path": "C:\\a b", "enabled": false})]),
        Entry::members(&["flags"], [("x", false), ("y", false), ("kit@market", true)]),
        Entry::members(&["deep", "er"], [("one", json!({"list": [1, 2]}))]),
        Entry::text(&["note"], "\n\n# ''' \"\"\" \u{7f} [x]".into()),
    ];
    subsequence(all, 0..=5)
}

fn some_file() -> impl Strategy<Value = (Format, &'static str)> {
    prop_oneof![(Just(Format::Json), select(JSON_FILES)), (Just(Format::Toml), select(TOML_FILES))]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_run_of_edits_keeps_the_users_values_and_comments(
        (format, original) in some_file(),
        rounds in prop::collection::vec(some_entries(), 1..4),
    ) {
        let (mut text, mut own) = (original.to_owned(), Vec::new());
        for wanted in rounds.iter().chain([&Vec::new()]) {
            let mut target = format.parse(&text).unwrap();
            entries::take_out(&mut target, &own);
            prop_assert_eq!(&target, &format.parse(original).unwrap());
            own = entries::add(&mut target, wanted).unwrap();
            text = format.edit(&text, &target).unwrap();
            prop_assert_eq!(&format.parse(&text).unwrap(), &target, "{}", text);
            prop_assert_eq!(&format.edit(&text, &target).unwrap(), &text);
            for comment in ["c1", "c2", "c3"] {
                prop_assert_eq!(text.matches(comment).count(), original.matches(comment).count(), "{}", text);
            }
        }
    }
}

#[test]
fn new_json_follows_the_files_indentation_and_line_endings() {
    let edited = Format::Json.edit("{\r\n\t\"a\": 1\r\n}", &json!({"a": 1, "b": {"c": [2]}})).unwrap();
    assert_eq!(edited, "{\r\n\t\"a\": 1,\r\n\t\"b\": {\r\n\t\t\"c\": [\r\n\t\t\t2\r\n\t\t]\r\n\t}\r\n}");
}

#[test]
fn a_comment_beside_a_removed_entry_stays() {
    let json = Format::Json.edit(r#"{"ours": [/* why */ "x"]}"#, &json!({})).unwrap();
    assert_eq!(json, r#"{"ours": [/* why */]}"#);
    let toml = Format::Toml.edit("a = 1\n\n# above\n[ours]\nx = 1 # beside\n", &json!({"a": 1})).unwrap();
    assert_eq!(toml, "a = 1\n# above\n# beside\n");
}

#[test]
fn a_toml_comment_does_not_move_past_a_later_table() {
    let text = "a = 1\n# a = 2\n\n[[ours.rows]]\nx = 1\n\n[later]\nb = 1\nours = 1 # beside\n[last]\n";
    let edited = Format::Toml.edit(text, &json!({"a": 1, "later": {"b": 1}, "last": {}})).unwrap();
    assert_eq!(edited, "a = 1\n# a = 2\n\n[later]\nb = 1\n# beside\n[last]\n");
}

#[test]
fn a_yaml_list_is_never_left_without_a_value() {
    let filled = Format::YamlList.edit("# mine\n[]\n", &json!(["# mine", "- ours"])).unwrap();
    assert_eq!(filled, "# mine\n- ours\n");
    assert_eq!(Format::YamlList.edit(&filled, &json!(["# mine"])).unwrap(), "# mine\n[]\n");
    for other in ["[a, b]", "key: 1", "  - indented", "- a\n...\n"] {
        assert!(Format::YamlList.parse(other).is_err(), "{other}");
    }
}
