//! Makes what real clients send acceptable to the stricter LSP types.

use serde_json::{Value, json};

use super::uri;

/// The params to hand to the language server in place of those that came with `method`.
pub fn normalise_params(method: &str, params: Option<Value>) -> Option<Value> {
    if method == "shutdown" {
        return None;
    }
    let mut params = params.filter(|params| !is_nothing(params)).unwrap_or_else(|| json!({}));
    if let Some(fields) = params.as_object_mut().filter(|_| method == "initialize") {
        fields.retain(|_, value| !is_nothing(value));
        fields.entry("capabilities").or_insert_with(|| json!({}));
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

/// Lua encodes an empty table as a list.
fn is_nothing(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

fn mend_uri(value: Option<&mut Value>) {
    if let Some(Value::String(sent)) = value {
        *sent = uri::mend(sent).as_str().to_owned();
    }
}
