//! What holds of `switch/set` for any mix of scopes and spellings, over seeded random settings.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::observe::count_from;
use crate::support::{Server, World};

const REFERENCES: [&str; 7] =
    ["/pdf", "/ship", "/api:pdf", "/api:plan", "/suite:pdf", "/suite:ship", "/off:pdf"];
const ENTRIES: [&str; 16] = [
    "pdf",
    " PDF ",
    "/pdf",
    "ship",
    "api:pdf",
    "/API:plan",
    "suite:ship",
    "*",
    "p*",
    "/*",
    "api:*",
    "*:pdf",
    "!/api:pdf",
    "!suite:*",
    "!ship",
    "gone",
];
const LISTS: [&str; 4] = ["disabled", "enabled", "defaultDisabled", "userOnly"];
const SCOPES: [&str; 5] = ["system", "systemDefaults", "user", "workspace", "personal"];
const WRITTEN: [&str; 3] = ["own/state.json", "own/settings.json", "app/.skillcar/settings.json"];

/// Whether each skill is on and whether the model may use it, by reference.
type Standings = BTreeMap<String, (bool, bool)>;

struct Case {
    server: Server,
    world: World,
    rng: Rng,
}

impl Case {
    fn new() -> Self {
        let world = World::new();
        for (place, name) in
            [("app", "pdf"), ("home", "ship"), ("api", "pdf"), ("api", "plan"), ("off", "pdf")]
        {
            world.skill(place, name);
        }
        world.extension("suite", &["pdf", "ship"], json!({"skillStates": {"ship": false}}));
        for line in ["root add ../api", "root add ../off", "extension add ../suite"] {
            world.ok(line);
        }
        Self { server: world.serve(), world, rng: Rng::with_seed(count_from("SKILLCAR_SWITCH_SEED", 1)) }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Fills every scope anew, and returns what it wrote.
    fn shuffle(&mut self) -> Value {
        let mut scopes = json!({});
        for scope in SCOPES {
            let mut skills = json!({"profiles": {"work": [self.pick(&ENTRIES), self.pick(&ENTRIES)]}});
            let odds = if scope.starts_with("system") { 16 } else { 4 };
            for list in LISTS {
                let length = if self.rng.u8(..odds) == 0 { self.rng.usize(1..4) } else { 0 };
                skills[list] = json!(self.rng.choose_multiple(ENTRIES, length));
            }
            if self.rng.u8(..12) == 0 {
                skills["profile"] = "work".into();
            }
            scopes[scope] = skills;
        }
        for scope in &SCOPES[..4] {
            self.world.set_settings(scope, scopes[scope].clone());
        }
        scopes["overrides"] =
            self.pick(&[r#"{}"#, r#"{"pdf": false}"#, r#"{"ship": true}"#]).parse().unwrap();
        self.world.edit_stored_state(|state| {
            let id = state["extensions"][0]["id"].as_str().unwrap().to_owned();
            let choices = &mut state["workspaces"][self.world.shown("app")];
            choices["skills"] = scopes["personal"].clone();
            choices["extensions"] = json!({id: {"skills": scopes["overrides"]}});
        });
        scopes
    }

    fn standings(&mut self) -> Standings {
        let list = self.server.call("catalog/list", json!({"all": true}));
        let standing = |row: &Value| {
            (
                row["reference"].as_str().unwrap().to_owned(),
                (row["enabled"] == true, row["modelInvocable"] == true),
            )
        };
        list["skills"].as_array().unwrap().iter().map(standing).collect()
    }

    /// Switches while the root `off` may be off, so that its skill cannot be seen.
    fn set(&mut self, skills: &Value, scope: &str, hides_root: bool) -> Value {
        let switch_root = |case: &mut Self, is_on: bool| {
            case.world.edit_stored_state(|state| {
                state["workspaces"][case.world.shown("app")]["roots"][1]["skillsEnabled"] = is_on.into();
            });
        };
        switch_root(self, !hides_root);
        let result = self.server.call("switch/set", json!({"skills": skills, "scope": scope}));
        switch_root(self, true);
        result
    }

    /// Every entry of the scopes that can be written, as its scope, list and text.
    fn entries(&self) -> Vec<(usize, &'static str, Value)> {
        let file = |path: &str| self.world.read(path).parse::<Value>().unwrap()["skills"].take();
        let scopes = [self.world.personal(), file(WRITTEN[1]), file(WRITTEN[2])];
        let mut entries = Vec::new();
        for (scope, skills) in scopes.iter().enumerate() {
            for list in LISTS {
                entries.extend(
                    skills[list].as_array().into_iter().flatten().map(|it| (scope, list, it.clone())),
                );
            }
        }
        entries
    }
}

fn rounds() -> u64 {
    count_from("SKILLCAR_SWITCH_ROUNDS", 150)
}

#[test]
fn a_switch_has_the_effect_asked_or_says_why_not_and_changes_no_other_skill() {
    let (mut case, mut seen) = (Case::new(), BTreeMap::new());
    for _ in 0..rounds() {
        let (scopes, before) = (case.shuffle(), case.standings());
        let (state, scope) =
            (case.pick(&["on", "on", "off", "userOnly", "default"]), case.pick(&SCOPES[2..]));
        let is_pattern = case.rng.u8(..3) == 0;
        let asked = case.pick(if is_pattern { &["api:*", "s*", "/*", "suite:*"] } else { &REFERENCES[..6] });
        let (skills, hides_root) = (json!([{"skill": asked, "state": state}]), case.rng.bool());
        let entries_before = case.entries();
        let result = case.set(&skills, scope, hides_root);
        let context = format!("{skills} in {scope} gave {result} over {scopes:#}");

        let rows = result["skills"].as_array().unwrap();
        for (reference, now) in case.standings() {
            let Some(row) = rows.iter().find(|row| row["reference"] == reference) else {
                assert_eq!(now, before[&reference], "{reference} changed: {context}");
                continue;
            };
            assert_eq!((row["enabled"] == true, row["modelInvocable"] == true), now, "{context}");
            let is_as_asked = match state {
                "on" => now == (true, true),
                "userOnly" => now == (true, false),
                "off" => !now.0,
                _ => continue,
            };
            assert_eq!(row["detail"].is_null(), is_as_asked, "{reference}: {context}");
            *seen.entry((state, is_as_asked)).or_insert(0) += 1;
        }
        let was_refused = |row: &Value| row["detail"].is_string() && row["enabled"] == false;
        if state != "default" && rows.iter().all(was_refused) {
            assert_eq!(result["files"], json!([]), "{context}");
        }
        if scope != "user" {
            let of_user = |entries: &[(usize, &str, Value)]| {
                json!(Vec::from_iter(entries.iter().filter(|it| it.0 == 1)))
            };
            assert_eq!(of_user(&case.entries()), of_user(&entries_before), "{context}");
        }
        assert_eq!(case.set(&skills, scope, hides_root)["files"], json!([]), "a second time: {context}");
    }
    assert!(seen.len() == 5 && seen.values().all(|count| *count >= 5), "too few of some kind: {seen:?}");
}

#[test]
fn off_and_then_on_leaves_no_entry() {
    let (mut case, mut checked) = (Case::new(), 0);
    for _ in 0..rounds() {
        let (scopes, scope) = (case.shuffle(), case.pick(&SCOPES[2..]));
        let reference = case.pick(&REFERENCES);
        let switch = |state| json!([{"skill": reference, "state": state}]);
        // The skill starts as a switch in this scope would leave it.
        if case.set(&switch("on"), scope, false)["skills"][0]["detail"].is_string() {
            continue;
        }
        let (entries, standings) = (case.entries(), case.standings());
        case.set(&switch("off"), scope, false);
        case.set(&switch("on"), scope, false);
        let spelt_alike = |(scope, list, entry): &(usize, &'static str, Value)| {
            (*scope, *list, entry.as_str().unwrap().trim().to_lowercase().replace('/', ""))
        };
        let known: Vec<_> = entries.iter().map(spelt_alike).collect();
        let left: Vec<_> = case.entries().iter().map(spelt_alike).filter(|it| !known.contains(it)).collect();
        assert_eq!(left, [], "{reference} in {scope} over {scopes:#}");
        assert_eq!(case.standings(), standings, "{reference} in {scope} over {scopes:#}");
        checked += 1;
    }
    assert!(checked > rounds() / 3, "only {checked} skills could be switched on");
}

#[test]
fn the_command_that_why_gives_has_the_effect() {
    let (mut case, mut followed) = (Case::new(), 0);
    for _ in 0..rounds() {
        let (scopes, reference) = (case.shuffle(), case.pick(&REFERENCES));
        let why = case.server.call("catalog/explain", json!({"name": reference}));
        let detail = why["candidates"][0]["detail"].as_str().unwrap();
        let scope = if detail.contains("`skillcar enable --user ") { "user" } else { "personal" };
        let was_on = case.standings()[reference].0;
        case.set(&json!([{"skill": reference, "state": "on"}]), scope, false);
        let (is_on, is_for_model) = case.standings()[reference];
        let is_lifted = if was_on { is_for_model } else { is_on };
        if !detail.starts_with("it is on") {
            assert_eq!(
                is_lifted,
                detail.contains("`skillcar enable "),
                "{reference}: {detail} over {scopes:#}"
            );
            followed += u64::from(is_lifted);
        }
    }
    assert!(followed > rounds() / 5, "only {followed} skills had a command");
}
