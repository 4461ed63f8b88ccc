//! Code actions, and the one command that they use.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tower_lsp::ls_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, Command, Range, TextEdit, WorkspaceEdit,
};

use super::analysis::checks::{self, QuickFix};
use super::analysis::spelling::SuggestionCache;
use super::analysis::switch::{self, SwitchOnCall};
use super::diagnostics;
use super::document::Document;
use super::sessions::SessionCatalog;
use crate::model::error::{ErrorCode, Result};

/// The command's arguments are a sidecar method and that method's params.
pub const APPLY_SWITCH: &str = "skillcar.applySwitch";

/// The quick fixes for the problems that touch `range`.
pub fn within(document: &Document, session: &SessionCatalog, range: Range) -> Vec<CodeActionOrCommand> {
    let mut ranges = document.text.ranges();
    let (mut actions, mut switches) = (Vec::new(), HashSet::new());
    for problem in
        checks::check(document, &session.catalog, document.text.span(range), &mut SuggestionCache::default())
    {
        let diagnostic = diagnostics::of_problem(&problem, &mut ranges);
        let replace = |range, new| {
            Some(WorkspaceEdit::new([(document.uri.clone(), vec![TextEdit::new(range, new)])].into()))
        };
        for (rank, fix) in problem.fixes.into_iter().enumerate() {
            let (title, edit, command) = match fix {
                QuickFix::Edit(fix) => (fix.title, replace(ranges.of(&fix.span), fix.replacement), None),
                QuickFix::Switch(it) if switches.insert(it.title.clone()) => {
                    (it.title.clone(), None, Some(command(it, session)))
                }
                QuickFix::Switch(_) => continue,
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

fn command(SwitchOnCall { title, method, mut params }: SwitchOnCall, session: &SessionCatalog) -> Command {
    params["session"] = json!(session.session);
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
