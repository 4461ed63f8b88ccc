//! An editor, as far as the server can tell.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Server, World};

/// The workspace.
pub const APP: &str = "my app [v2] 项目";
/// Registered as `b` by [`Editor::with_root`].
pub const ROOT: &str = "库 [id] b";
/// Marks the cursor in a text.
const CURSOR: char = '‸';

pub fn app(file: &str) -> String {
    format!("{APP}/{file}")
}

pub fn skill_file(repository: &str, name: &str) -> String {
    format!("{repository}/.agents/skills/{name}/SKILL.md")
}

pub fn crlf(text: &str) -> String {
    text.replace('\n', "\r\n")
}

/// The workspace has `/review`, and the root `/b:deploy` and `/b:rollback`.
pub fn world() -> World {
    let world = World::new();
    world.folder(&app(".git"));
    world.skill(APP, "review");
    world.skill_with(ROOT, "deploy", "argument-hint: \"[env]\"");
    world.skill(ROOT, "rollback");
    world
}

pub struct Editor<'a> {
    pub server: Server,
    world: &'a World,
    buffers: HashMap<PathBuf, String>,
    version: i64,
}

impl<'a> Editor<'a> {
    pub fn start(world: &'a World, params: Value) -> Self {
        let mut server = Server::spawn(world.command());
        server.initialize(params);
        Self { server, world, buffers: HashMap::new(), version: 0 }
    }

    pub fn with_root(world: &'a World) -> Self {
        Self::with_capabilities(world, json!({}))
    }

    pub fn with_capabilities(world: &'a World, capabilities: Value) -> Self {
        let mut editor =
            Self::start(world, json!({"rootUri": raw_uri(world, APP), "capabilities": capabilities}));
        editor.server.call("root/add", json!({"path": world.path(ROOT), "aliasId": "b"}));
        editor
    }

    /// Returns the params that name the document and the cursor.
    pub fn open(&mut self, file: &str, marked: &str) -> Value {
        let marked = crlf(marked);
        let (text, uri) = (marked.replace(CURSOR, ""), raw_uri(self.world, file));
        self.version += 1;
        let item = json!({"uri": uri, "languageId": "markdown", "version": self.version, "text": text});
        self.server.notify("textDocument/didOpen", json!({"textDocument": item}));
        self.buffers.insert(self.world.path(file), text);
        let before = marked.split(CURSOR).next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"textDocument": {"uri": uri}, "position": {"line": before.matches('\n').count(), "character": character}})
    }

    /// Replaces `[line, character, line, character]`.
    pub fn edit(&mut self, file: &str, [a, b, c, d]: [usize; 4], new: &str) {
        let range = json!({"start": {"line": a, "character": b}, "end": {"line": c, "character": d}});
        let text = self.buffers.get_mut(&self.world.path(file)).unwrap();
        *text = edited(text, &[json!({"range": range, "newText": new})]);
        self.version += 1;
        let document = json!({"uri": raw_uri(self.world, file), "version": self.version});
        let params = json!({"textDocument": document, "contentChanges": [{"range": range, "text": new}]});
        self.server.notify("textDocument/didChange", params);
    }

    /// Opens the document, and calls `textDocument/<method>` at its cursor.
    #[track_caller]
    pub fn ask(&mut self, method: &str, file: &str, marked: &str) -> Value {
        let params = self.open(file, marked);
        self.server.call(&format!("textDocument/{method}"), params)
    }

    #[track_caller]
    pub fn labels(&mut self, file: &str, marked: &str) -> Vec<String> {
        let list = self.ask("completion", file, marked);
        crate::support::column(&list["items"], "label").into_iter().map(str::to_owned).collect()
    }

    /// The buffer, or else the file.
    pub fn text(&self, file: &str) -> String {
        self.text_at(&self.world.path(file))
    }

    fn text_at(&self, path: &PathBuf) -> String {
        self.buffers.get(path).cloned().unwrap_or_else(|| std::fs::read_to_string(path).unwrap())
    }

    /// What `range` covers in `file`.
    pub fn covered(&self, file: &str, range: &Value) -> String {
        let text = self.text(file);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// A location as its file and the text that it covers.
    pub fn located(&self, location: &Value) -> (String, String) {
        let path = path_of(&location["uri"]);
        let parts: Vec<_> =
            path.strip_prefix(self.world.path("")).unwrap().iter().map(|it| it.to_str().unwrap()).collect();
        (parts.join("/"), self.covered(&parts.join("/"), &location["range"]))
    }

    /// The next diagnostics for `file`, which must be the last one that was opened or edited.
    #[track_caller]
    pub fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        let (path, version) = (self.world.path(file), self.version);
        let mut message = self.server.receive(|it| {
            it["method"] == "textDocument/publishDiagnostics"
                && path_of(&it["params"]["uri"]) == path
                && it["params"]["version"] == version
        });
        serde_json::from_value(message["params"]["diagnostics"].take()).unwrap()
    }

    /// The same, each as `code: covered text`.
    #[track_caller]
    pub fn marks(&mut self, file: &str) -> Vec<String> {
        let mark = |editor: &Self, it: &Value| {
            format!("{}: {}", it["code"].as_str().unwrap(), editor.covered(file, &it["range"]))
        };
        self.diagnostics(file).iter().map(|it| mark(self, it)).collect()
    }

    /// Applies a workspace edit and saves what it touched.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
            self.save_edited(&json!(uri), edits);
        }
        for change in edit["documentChanges"].as_array().into_iter().flatten() {
            if change["kind"] == "rename" {
                std::fs::rename(path_of(&change["oldUri"]), path_of(&change["newUri"])).unwrap();
            } else {
                self.save_edited(&change["textDocument"]["uri"], &change["edits"]);
            }
        }
    }

    fn save_edited(&mut self, uri: &Value, edits: &Value) {
        let path = path_of(uri);
        let text = edited(&self.text_at(&path), edits.as_array().unwrap());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        self.buffers.remove(&path);
    }
}

pub fn raw_uri(world: &World, file: &str) -> String {
    format!("{}/{file}", world.uri("").trim_end_matches('/'))
}

/// The `workspaceFolders` for these folders.
pub fn folders(world: &World, names: &[&str]) -> Value {
    names.iter().map(|name| json!({"uri": raw_uri(world, name)})).collect()
}

pub fn path_of(uri: &Value) -> PathBuf {
    url::Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap()
}

/// `text` after text edits, which must ascend.
pub fn edited(text: &str, edits: &[Value]) -> String {
    edits.iter().rev().fold(text.to_owned(), |mut result, edit| {
        let span = offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
        result.replace_range(span, edit["newText"].as_str().unwrap());
        result
    })
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|field| position[field].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<_> = text[start..].encode_utf16().take(character).collect();
    start + String::from_utf16(&units).unwrap().len()
}
