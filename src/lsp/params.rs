//! Makes what real clients send acceptable to the stricter LSP types.

use serde_json::{Value, json};

use super::uri;

const USED_IN_INITIALIZE: [&str; 3] = ["rootUri", "workspaceFolders", "initializationOptions"];

/// The params to hand to the language server in place of those that came with `method`.
///
/// The client's `capabilities` are moved, as plain JSON, to `capabilities.experimental`.
pub fn normalise_params(method: &str, params: Option<Value>) -> Option<Value> {
    if method == "shutdown" {
        return None;
    }
    let mut params = params.filter(|params| !is_nothing(params)).unwrap_or_else(|| json!({}));
    if let Some(fields) = params.as_object_mut().filter(|_| method == "initialize") {
        // The types refuse any value that they do not know, so they see only what this server uses.
        let capabilities = json!({"experimental": fields.remove("capabilities")});
        fields.retain(|field, value| USED_IN_INITIALIZE.contains(&field.as_str()) && !is_nothing(value));
        fields.insert("capabilities".into(), capabilities);
    }
    if let Some(context) = params.get_mut("context").filter(|it| it.get("diagnostics").is_some()) {
        // Actions are worked out from the text, and other servers' diagnostics may not parse.
        context["diagnostics"] = json!([]);
    }
    for pointer in ["/rootUri", "/textDocument/uri"] {
        mend_uri(params.pointer_mut(pointer));
    }
    for pointer in ["/workspaceFolders", "/event/added", "/event/removed"] {
        let folders = params.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten();
        for folder in folders.filter_map(Value::as_object_mut) {
            mend_uri(folder.get_mut("uri"));
            folder.entry("name").or_insert_with(|| json!(""));
        }
    }
    Some(params)
}

/// An empty list counts as nothing, because Lua encodes an empty table as one.
fn is_nothing(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

fn mend_uri(value: Option<&mut Value>) {
    if let Some(Value::String(sent)) = value {
        *sent = uri::mend(sent).as_str().to_owned();
    }
}
