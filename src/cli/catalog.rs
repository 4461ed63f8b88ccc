//! The commands that only read: `list`, `complete`, `resolve`, `why`, `search` and `prompt`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::process::ExitCode;

use super::args::{List, SortOrder};
use super::console::{Console, count};
use super::failure::{Outcome, success_if};
use super::table::{self, summary};
use super::workspace::Workspace;
use crate::model::problem::{Problem, Severity};
use crate::model::skill::{Caller, Reason, Skill};
use crate::protocol::{
    Candidate, CompleteParams, Completions, ExplainParams, ListParams, Message, PromptNames, PromptParams,
    ResolveParams,
};

const MAX_ERRORS_SHOWN: usize = 3;

pub fn list(Workspace { engine, console, origin }: &Workspace, List { all, agent, sort }: List) -> Outcome {
    let mut list = engine.list(ListParams { all: Some(all), agent, ..ListParams::default() })?;
    if sort == SortOrder::Tokens {
        list.skills.sort_by_key(|skill| Reverse(skill.listed_tokens()));
    }
    console.show(&list, || {
        let rows = list.skills.iter().map(|skill| {
            let about = match &skill.shadowed_by {
                Some(_) => skill.path.clone(),
                None => summary(&skill.description),
            };
            let name = skill.agent_name.as_ref().unwrap_or(&skill.reference).clone();
            let tokens = Some(skill.listed_tokens()).filter(|&it| it > 0).map(|it| it.to_string());
            [name, skill.source.kind.to_string(), state_of(skill), tokens.unwrap_or_default(), about]
        });
        table::print(console, ["SKILL", "SOURCE", "STATE", "TOKENS", "DESCRIPTION"], rows);
        if list.skills.is_empty() {
            let hint =
                if all { "add one at .agents/skills/NAME/SKILL.md" } else { "--all adds those that are off" };
            console.note(format!("No skills to list in {}; {hint}.", origin.display()));
        } else {
            let tokens: usize = list.skills.iter().map(|skill| skill.listed_tokens()).sum();
            let skills = count(list.skills.len(), "skill");
            console.line(format!("{skills}, about {} in each request to the model.", count(tokens, "token")));
        }
        mention_problems(console, list.problems.as_deref().unwrap_or_default());
    });
    Ok(ExitCode::SUCCESS)
}

fn state_of(skill: &Skill) -> String {
    match (skill.refusal(Caller::User), skill.refusal(Caller::Model)) {
        (None, None) => "on".into(),
        (None, Some(Reason::PathGated)) => "path-gated".into(),
        (None, Some(_)) => "user-only".into(),
        (Some(_), None) => "model-only".into(),
        (Some(Reason::Shadowed), _) => "shadowed".into(),
        (Some(reason), Some(_)) => format!("off:{reason}"),
    }
}

/// An error means that skills are missing from the list, which must not pass in silence.
fn mention_problems(console: &Console, problems: &[Problem]) {
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error);
    for error in errors.take(MAX_ERRORS_SHOWN) {
        console.note(format!("error: {}: {}", error.location(), error.message));
    }
    if !problems.is_empty() {
        console.note(format!("Found {}; run `skillcar check`.", count(problems.len(), "problem")));
    }
}

pub fn complete(
    Workspace { engine, console, .. }: &Workspace,
    text: String,
    limit: Option<usize>,
) -> Outcome {
    let completions = engine.complete(CompleteParams { text, limit, ..CompleteParams::default() })?;
    console.show(&completions, || {
        print_completions(console, &completions);
        if completions.start.is_none() {
            console.note("The text does not end in a reference; one starts with a slash, as in /api:de");
        } else if completions.more {
            console.note("There are more; type on, or raise --limit.");
        } else if completions.items.is_empty() {
            console.note("No skill matches.");
        }
    });
    Ok(ExitCode::SUCCESS)
}

pub fn print_completions(console: &Console, completions: &Completions) {
    let rows = completions.items.iter().map(|item| {
        let hint = item.argument_hint.as_deref().unwrap_or_default();
        [item.reference.clone(), summary(hint), summary(&item.description)]
    });
    table::print(console, ["SKILL", "ARGUMENTS", "DESCRIPTION"], rows);
}

pub fn resolve(workspace: &Workspace, text: String) -> Outcome {
    let console = workspace.console;
    let messages = vec![Message { source: "user".into(), text }];
    let resolution = workspace.engine.resolve(ResolveParams { session: None, messages })?;
    console.show(&resolution, || {
        resolution.skills.iter().for_each(|skill| console.text(&skill.content));
        if resolution.references.is_empty() {
            console.note("The text holds no reference, such as /name or /alias:name.");
        }
    });
    let mut refused = HashSet::new();
    for mention in resolution.references.iter().filter(|mention| mention.reason.is_some()) {
        if refused.insert(&mention.reference) {
            console.note(workspace.describe(&mention.reference)?);
            suggest(console, mention.suggestions.as_deref().unwrap_or_default());
        }
    }
    success_if(refused.is_empty())
}

pub fn why(Workspace { engine, console, origin }: &Workspace, name: String) -> Outcome {
    let explanation = engine.explain(ExplainParams { session: None, name: name.clone() })?;
    console.show(&explanation, || {
        for Candidate { reference, path, usable, reason, detail, agent_notes, .. } in &explanation.candidates
        {
            let verdict = if *usable { "usable" } else { "not usable" };
            let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
            console.line(format!("{}: {verdict}{reason}", reference.as_ref().unwrap_or(&name)));
            path.iter().chain([detail]).for_each(|line| console.line(format!("  {line}")));
            for note in agent_notes.iter().flatten() {
                console.line(format!("  {} {}", note.agent, note.detail));
            }
        }
        if explanation.candidates.is_empty() {
            console.line(format!("{name}: the workspace {} has no such skill", origin.display()));
        }
        if !explanation.candidates.iter().any(|candidate| candidate.usable) {
            suggest(console, &explanation.suggestions);
        }
    });
    success_if(!explanation.candidates.is_empty())
}

fn suggest(console: &Console, references: &[String]) {
    if !references.is_empty() {
        console.note(format!("Did you mean {}?", references.join(" or ")));
    }
}

pub fn prompt(
    Workspace { engine, console, .. }: &Workspace,
    budget: Option<usize>,
    ids: bool,
    query: Option<String>,
) -> Outcome {
    let prompt = engine.prompt(PromptParams {
        session: None,
        budget,
        names: ids.then_some(PromptNames::Id),
        query,
    })?;
    console.show(&prompt, || {
        console.text(&prompt.text);
        if !(prompt.shortened.is_empty() && prompt.omitted.is_empty()) {
            console.note(format!(
                "To fit the budget: {} shortened, {} omitted.",
                count(prompt.shortened.len(), "description"),
                count(prompt.omitted.len(), "skill")
            ));
        }
    });
    Ok(ExitCode::SUCCESS)
}
