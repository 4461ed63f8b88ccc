//! What matters to this server of what the editor can do.

use serde_json::Value;

/// The editor's abilities. One that says nothing of Markdown or of workspace edits is taken to have them.
#[derive(Debug, Clone, Copy, Default)]
pub struct ClientSupport {
    pub markdown_in_completion: bool,
    pub markdown_in_hover: bool,
    pub versioned_edits: bool,
    pub moves_files: bool,
    /// Whether it asks the user about an edit that is marked as needing confirmation.
    pub confirms_edits: bool,
}

impl ClientSupport {
    /// Reads the plain JSON of `capabilities`, so that a value from a later LSP does no harm.
    pub fn of(capabilities: &Value) -> Self {
        let lists =
            |list: &Value, word: &str| list.as_array().is_some_and(|it| it.iter().any(|it| it == word));
        let has_markdown = |formats: &Value| formats.is_null() || lists(formats, "markdown");
        let (document, edit) = (&capabilities["textDocument"], &capabilities["workspace"]["workspaceEdit"]);
        let moves_files = edit.is_null() || lists(&edit["resourceOperations"], "rename");
        let versioned_edits = moves_files || edit["documentChanges"] == true;
        Self {
            markdown_in_completion: has_markdown(
                &document["completion"]["completionItem"]["documentationFormat"],
            ),
            markdown_in_hover: has_markdown(&document["hover"]["contentFormat"]),
            versioned_edits,
            moves_files,
            confirms_edits: versioned_edits && edit["changeAnnotationSupport"].is_object(),
        }
    }
}
