//! One-line forms of the steps that most scenarios about switches share.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Server, World, column};

impl World {
    /// Replaces the settings file of `scope` with these `skills` settings.
    pub fn set_settings(&self, scope: &str, skills: Value) -> PathBuf {
        let file = match scope {
            "system" => "system/settings.json",
            "systemDefaults" => "system/system-defaults.json",
            "user" => "own/settings.json",
            "workspace" => "app/.skillcar/settings.json",
            other => panic!("there is no scope {other}"),
        };
        self.write(file, json!({"skills": skills}).to_string())
    }

    /// A server without watches, so that what a request sees is owed to its own checks.
    pub fn serve_unwatched(&self) -> Server {
        self.set_settings("systemDefaults", json!({"watch": "poll"}));
        let mut server = self.serve();
        server.changes();
        server
    }

    pub fn stored_state(&self) -> Value {
        serde_json::from_str(&self.read("own/state.json")).unwrap()
    }

    /// The workspace's personal scope, or null if it has none.
    pub fn personal(&self) -> Value {
        self.stored_state()["workspaces"][self.shown("app")]["skills"].clone()
    }

    /// Makes `folder` a linked worktree of the repository `main`, as `git worktree add` does.
    pub fn worktree(&self, main: &str, folder: &str) {
        let own = format!("{main}/.git/worktrees/{}", folder.replace('/', "-"));
        self.write(&format!("{own}/HEAD"), "ref: refs/heads/topic\n");
        self.write(&format!("{own}/commondir"), "../..\n");
        self.write(&format!("{folder}/.git"), format!("gitdir: {}\n", self.shown(&own)));
    }

    /// Changes the state file behind every server's back.
    pub fn edit_stored_state(&self, edit: impl FnOnce(&mut Value)) {
        let mut state = self.stored_state();
        edit(&mut state);
        self.write("own/draft", state.to_string());
        self.rename("own/draft", "own/state.json");
    }
}

impl Server {
    /// Opens a trusted session, and returns its id.
    #[track_caller]
    pub fn open_session(&mut self, origin: &Path) -> Value {
        self.call("session/open", json!({"trusted": true, "origin": origin}))["session"].take()
    }

    #[track_caller]
    pub fn references_in(&mut self, session: &Value) -> Vec<String> {
        let list = self.call("catalog/list", json!({"session": session}));
        column(&list["skills"], "reference").into_iter().map(str::to_owned).collect()
    }

    #[track_caller]
    pub fn current_generation(&mut self) -> u64 {
        self.call("catalog/list", json!({}))["generation"].as_u64().unwrap()
    }

    /// The first row of the management list with this reference.
    #[track_caller]
    pub fn row(&mut self, reference: &str) -> Value {
        let list = self.call("catalog/list", json!({"all": true}));
        let row = list["skills"].as_array().unwrap().iter().find(|row| row["reference"] == reference);
        row.unwrap_or_else(|| panic!("no {reference} in {list}")).clone()
    }

    #[track_caller]
    pub fn listed_problems(&mut self) -> Value {
        self.call("catalog/list", json!({}))["problems"].take()
    }

    /// The references that completion offers at the end of `text`.
    #[track_caller]
    pub fn offers(&mut self, text: &str) -> Vec<String> {
        let offered = self.call("catalog/complete", json!({"text": text}));
        column(&offered["items"], "reference").into_iter().map(str::to_owned).collect()
    }

    /// `loaded`, or the reason why the user may not load `skill`.
    #[track_caller]
    pub fn outcome(&mut self, skill: &str) -> String {
        self.load(skill, "user").map_or_else(|reason| reason, |_| "loaded".into())
    }

    /// Loads `skill` for the user.
    #[track_caller]
    pub fn receipt_for(&mut self, skill: &str) -> Value {
        self.call("invocation/load", json!({"skill": skill, "caller": "user"}))["receipt"].take()
    }

    /// `valid`, or the reason why `receipt` is not.
    #[track_caller]
    pub fn verdict(&mut self, receipt: &Value) -> String {
        let verdict = self.call("invocation/verify", json!({"receipt": receipt}));
        assert_eq!(verdict["valid"], verdict.get("reason").is_none(), "{verdict}");
        verdict["reason"].as_str().unwrap_or("valid").to_owned()
    }

    /// Returns the root.
    #[track_caller]
    pub fn edit_root(&mut self, root: &str, mut fields: Value) -> Value {
        fields["root"] = root.into();
        self.call("root/update", fields)["root"].take()
    }

    /// Returns the extension.
    #[track_caller]
    pub fn install(&mut self, path: &Path) -> Value {
        self.call("extension/add", json!({"path": path}))["extension"].take()
    }

    /// Sets one entry in the workspace's settings.
    #[track_caller]
    pub fn switch_skill(&mut self, name: &str, state: &str) -> Value {
        self.call("settings/setSkills", json!({"skills": [{"name": name, "state": state}]}))
    }

    #[track_caller]
    pub fn override_skills(&mut self, extension: &str, states: &[(&str, &str)]) -> Value {
        self.call("extension/setState", state_batch(extension, states))
    }

    /// The rows of `extension/getState`.
    #[track_caller]
    pub fn skill_states(&mut self, extension: &str) -> Value {
        self.call("extension/getState", json!({"extension": extension}))["skills"].take()
    }
}

/// The params of `extension/setState` for pairs of a name and a state.
pub fn state_batch(extension: &str, states: &[(&str, &str)]) -> Value {
    let skills: Vec<_> = states.iter().map(|(name, state)| json!({"name": name, "state": state})).collect();
    json!({"extension": extension, "update": {"skills": skills}})
}

/// `params` with `fields` added.
pub fn with(mut params: Value, fields: Value) -> Value {
    params.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    params
}

/// The value under `field` in each element of a JSON array, with null where there is none.
#[track_caller]
pub fn pluck(rows: &Value, field: &str) -> Value {
    rows.as_array()
        .unwrap_or_else(|| panic!("not an array: {rows}"))
        .iter()
        .map(|it| it[field].clone())
        .collect()
}

pub const NONE: [&str; 0] = [];
