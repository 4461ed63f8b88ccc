//! Code actions, and the one command that they use.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tower_lsp::ls_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, Command, Range, TextEdit, WorkspaceEdit,
};

use super::analysis::checks::{self, Cure};
use super::analysis::spelling::Speller;
use super::analysis::switch::{self, Switch};
use super::diagnostics;
use super::document::Document;
use super::sessions::View;
use crate::model::error::{ErrorCode, Result};

/// Its arguments are a sidecar method and that method's params.
pub const APPLY_SWITCH: &str = "skillcar.applySwitch";

pub fn within(document: &Document, view: &View, range: Range) -> Vec<CodeActionOrCommand> {
    let mut ranges = document.text.ranges();
    let (mut actions, mut switches) = (Vec::new(), HashSet::new());
    for note in checks::check(document, &view.catalog, document.text.span(range), &mut Speller::default()) {
        let diagnostic = diagnostics::of_note(&note, &mut ranges);
        let replace = |range, new| {
            Some(WorkspaceEdit::new([(document.uri.clone(), vec![TextEdit::new(range, new)])].into()))
        };
        for (rank, cure) in note.cures.into_iter().enumerate() {
            let (title, edit, command) = match cure {
                Cure::Fix(fix) => (fix.title, replace(ranges.of(&fix.span), fix.replacement), None),
                Cure::Reference(new) => (format!("Change to {new}"), replace(diagnostic.range, new), None),
                Cure::Switch(it) if switches.insert(it.title.clone()) => {
                    (it.title.clone(), None, Some(command(it, view)))
                }
                Cure::Switch(_) => continue,
            };
            let action = CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic.clone()]),
                // An editor may apply a preferred action unseen, which no switch should be.
                is_preferred: Some(rank == 0 && edit.is_some()),
                edit,
                command,
                ..CodeAction::default()
            };
            actions.push(action.into());
        }
    }
    actions
}

fn command(Switch { title, method, mut params }: Switch, view: &View) -> Command {
    if let Some(session) = &view.session {
        params["session"] = json!(session);
    }
    Command::new(title, APPLY_SWITCH.into(), Some(vec![json!(method), params]))
}

/// The sidecar method and params that a `workspace/executeCommand` with these params stands for.
pub fn command_call(params: Option<&str>) -> Result<(String, Box<RawValue>)> {
    #[derive(Deserialize)]
    struct Execution {
        command: String,
        arguments: (String, Box<RawValue>),
    }
    let execution = params.and_then(|params| serde_json::from_str::<Execution>(params).ok());
    let known =
        execution.filter(|it| it.command == APPLY_SWITCH && switch::METHODS.contains(&&*it.arguments.0));
    known.map(|it| it.arguments).ok_or_else(|| {
        ErrorCode::InvalidParams
            .because(format!("command: give {APPLY_SWITCH}, with the arguments from a code action"))
    })
}
