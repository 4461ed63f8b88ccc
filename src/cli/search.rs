//! `skillcar search`.

use std::process::ExitCode;

use super::args::Search;
use super::failure::Outcome;
use super::table::{self, summary};
use super::workspace::Workspace;
use crate::model::skill::Caller;
use crate::protocol::{Matched, SearchParams, SearchRow};

/// A long query has dozens of words in a body, and the heaviest few explain the match.
const WORDS_SHOWN_PER_FIELD: usize = 3;

pub fn search(Workspace { engine, console, .. }: &Workspace, search: Search) -> Outcome {
    let found = engine.search(SearchParams {
        session: None,
        query: search.query.join(" "),
        caller: search.as_user.then_some(Caller::User),
        limit: search.limit,
        explain: Some(search.snippets || !console.wants_json()),
    })?;
    console.show(&found, || {
        let last_column = if search.snippets { "SNIPPET" } else { "DESCRIPTION" };
        let rows = found.skills.iter().map(|row| cells(row, search.snippets));
        table::print(console, ["SKILL", "SCORE", "MATCHED", last_column], rows);
        if found.skills.is_empty() {
            console.note("No skill matches.");
        }
    });
    Ok(ExitCode::SUCCESS)
}

fn cells(SearchRow { skill, score, matched }: &SearchRow, shows_snippet: bool) -> [String; 4] {
    let matched = matched.clone().unwrap_or_default();
    let words = words_by_field(&matched);
    let text = if shows_snippet { matched.snippet.unwrap_or_default() } else { summary(&skill.description) };
    [skill.reference.clone(), format!("{:.2}", score.0), words, text]
}

/// Gives text such as `name: pdf; body: scanned, tables`.
fn words_by_field(Matched { name, description, body, .. }: &Matched) -> String {
    let mut fields = Vec::new();
    for (field, words) in [("name", name), ("description", description), ("body", body)] {
        if !words.is_empty() {
            let shown = &words[..words.len().min(WORDS_SHOWN_PER_FIELD)];
            let more = if shown.len() < words.len() { ", …" } else { "" };
            fields.push(format!("{field}: {}{more}", shown.join(", ")));
        }
    }
    fields.join("; ")
}
