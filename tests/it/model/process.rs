//! One real process with a session on each workspace, and the checks that hold it to the model.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::reference::{Model, View, WORKSPACES, Word};
use crate::support::{Server, World, column, with};

pub struct Process {
    pub server: Server,
    sessions: BTreeMap<Word, Value>,
    receipt: Option<Receipt>,
}

struct Receipt {
    token: Value,
    workspace: Word,
    versions: Vec<u64>,
    /// The serials of the roots that gave a skill.
    roots: Vec<u64>,
}

fn version(text: &Value) -> u64 {
    text.as_str().unwrap().parse().unwrap()
}

impl Process {
    pub fn start(world: &World, model: &Model) -> Self {
        let mut server = Server::spawn(world.command());
        server.initialize(json!({"capabilities": {}}));
        let sessions = WORKSPACES.map(|it| (it, server.open_session(&world.path(it)))).into();
        let mut process = Self { server, sessions, receipt: None };
        WORKSPACES.into_iter().for_each(|workspace| process.update_session(world, model, workspace));
        process
    }

    /// Gives the workspace's session the trust and cwd that it has in the model.
    pub fn update_session(&mut self, world: &World, model: &Model, workspace: Word) {
        let params = json!({"trusted": model.is_trusted(workspace), "cwd": world.path(model.cwd(workspace))});
        self.ask(workspace, "session/update", params).unwrap();
    }

    /// The result, or the refusal's reason or else its code.
    pub fn ask(&mut self, workspace: Word, method: &str, params: Value) -> Result<Value, String> {
        let params = with(json!({"session": self.sessions[workspace]}), params);
        self.server.try_call(method, params).map_err(|error| {
            let word = error["data"]["reason"].as_str().or(error["data"]["code"].as_str());
            word.map_or_else(|| error.to_string(), str::to_owned)
        })
    }

    pub fn load(&mut self, workspace: Word, reference: &str, caller: Word) -> Result<u64, String> {
        let loaded = self.ask(workspace, "invocation/load", json!({"skill": reference, "caller": caller}))?;
        Ok(version(&loaded["skill"]["body"]))
    }

    pub fn check_receipt(&mut self, model: &Model) {
        let Some(Receipt { token, workspace, versions, roots }) = self.receipt.take() else { return };
        let usable: Vec<_> = model.outcomes(workspace, "user").into_values().flatten().collect();
        let verdict = self.ask(workspace, "invocation/verify", json!({"receipt": token})).unwrap();
        let has_root = |serial: &u64| model.roots(workspace).iter().any(|root| root.serial == *serial);
        assert_eq!(
            verdict["valid"],
            versions.iter().all(|it| usable.contains(it)) && roots.iter().all(has_root),
            "{versions:?}: {verdict}"
        );
    }

    pub fn view(&mut self, workspace: Word) -> View {
        let list = self.ask(workspace, "catalog/list", json!({"all": true})).unwrap();
        let rows = list["skills"].as_array().unwrap().iter().map(|row| {
            let text = |field| row[field].as_str().map(str::to_owned);
            let standing = (text("reference").unwrap(), text("disabledReason"), text("shadowedBy").is_some());
            (version(&row["description"]), standing)
        });
        let broken = column(&list["problems"], "code").into_iter().filter(|code| *code == "invalid_policy");
        View { rows: rows.collect(), broken_files: broken.count() }
    }

    pub fn check_roots(&mut self, workspace: Word, model: &Model) {
        let listed = self.ask(workspace, "root/list", json!({})).unwrap();
        let listed = listed["roots"].as_array().unwrap().iter();
        let listed = listed.map(|it| json!([it["aliasId"], it["access"], it["skillsEnabled"], it["state"]]));
        let expected = model.roots(workspace).iter().map(|root| {
            let state = if model.missing.contains(root.place) { "missing" } else { "available" };
            json!([root.alias_id, root.access, root.is_on, state])
        });
        assert_eq!(Value::from_iter(listed), Value::from_iter(expected));
    }

    /// Completion offers exactly what the user may use, and all of it resolves.
    pub fn check_offers(&mut self, workspace: Word, model: &Model) {
        let offered = self.ask(workspace, "catalog/complete", json!({"text": "/"})).unwrap();
        let messages = json!([{"source": "user", "text": column(&offered["items"], "insertText").concat()}]);
        let resolved = self.ask(workspace, "invocation/resolve", json!({"messages": messages})).unwrap();
        let references = column(&resolved["skills"], "reference");
        assert_eq!(references, column(&offered["items"], "reference"));

        let versions: Vec<_> =
            resolved["skills"].as_array().unwrap().iter().map(|it| version(&it["body"])).collect();
        let gave_one = |alias_id| references.iter().any(|it| it.starts_with(&format!("/{alias_id}:")));
        let roots =
            model.roots(workspace).iter().filter(|it| gave_one(&it.alias_id)).map(|it| it.serial).collect();
        let outcomes = model.outcomes(workspace, "user");
        let usable =
            outcomes.iter().filter_map(|(reference, outcome)| Some((reference.as_str(), outcome.ok()?)));
        assert_eq!(BTreeMap::from_iter(references.into_iter().zip(versions.clone())), usable.collect());
        self.receipt = Some(Receipt { token: resolved["receipt"].clone(), workspace, versions, roots });
    }
}
