//! The three tools, which act as the model, and the words that tell the model of them.
//!
//! A tool ignores arguments that it does not know, since Gemini CLI adds some of its own.

use std::path::Path;

use rmcp::model::{
    CallToolRequestParams, CallToolResult, ContentBlock, JsonObject, ListToolsResult, SKILL_MD, Tool,
    ToolAnnotations,
};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use super::{listed, media, parse_arguments};
use crate::catalog::{Catalog, SkillView};
use crate::delivery;
use crate::delivery::read_resource;
use crate::discovery::{MAX_SKILL_BYTES, OpenedSkill};
use crate::disk::{self, ReadError};
use crate::engine::{Engine, Recheck};
use crate::model::error::{ErrorCode, Result};
use crate::model::skill::Caller;
use crate::protocol::{PromptNames, SearchParams};
use crate::text::listing::{self, Entry};

const SEARCH: &str = "search_skills";
const LOAD: &str = "load_skill";
const READ: &str = "read_skill_file";

const RESULTS_BUDGET: usize = 8000;

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// A few words about the task.
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct Load {
    /// As listed: `/name` or `/namespace:name`.
    skill: String,
    /// Text for the skill to work on.
    // Not every model's API takes a nullable type, though some models send null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    arguments: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// As listed: `/name` or `/namespace:name`.
    skill: String,
    /// Relative to the skill's folder, such as `references/api.md`.
    path: String,
}

pub fn list(engine: &Engine, client: Client) -> Result<ListToolsResult> {
    let catalog = engine.catalog(None, Recheck::Folders)?;
    Ok(ListToolsResult::with_all_items(vec![
        tool::<Search>(SEARCH, search_description(&catalog, client)),
        tool::<Load>(LOAD, "Loads a skill's instructions. Follow them for the task at hand.".to_owned()),
        tool::<Read>(READ, "Reads a text file or an image from a skill's own folder.".to_owned()),
    ]))
}

fn tool<Arguments: JsonSchema + 'static>(name: &'static str, description: String) -> Tool {
    // Without this, Claude Code shows the model a tool's name alone until the model asks for more.
    let always_load = JsonObject::from_iter([("anthropic/alwaysLoad".to_owned(), true.into())]);
    Tool::new(name, description, JsonObject::new())
        .with_meta(always_load.into())
        .with_input_schema::<Arguments>()
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
}

/// The listing comes last, so that a client which cuts the description cuts only that.
pub fn search_description(catalog: &Catalog, client: Client) -> String {
    let purpose = "Searches all the user's skills, and gives their descriptions.";
    let listing = if client.hides_tools() { String::new() } else { listing_for(catalog, client) };
    format!("{purpose} Pass the one that fits to {LOAD}.{listing}")
}

/// The server's instructions. They start briefly, because Codex may keep only 250 characters.
pub fn instructions(engine: &Engine, client: Client) -> Result<String> {
    let mut text =
        format!("Before a task, look for the user's skill for it with {SEARCH}, and follow it with {LOAD}.");
    if client.needs_listing_in_instructions() {
        text += &listing_for(&*engine.catalog(None, Recheck::Folders)?, client);
    }
    Ok(text)
}

/// The listing, as it follows a sentence. It is empty if there is nothing to list.
fn listing_for(catalog: &Catalog, client: Client) -> String {
    let listing =
        delivery::prompt(catalog, &[], listed::is_for_model, Some(client.budget), PromptNames::Reference);
    let omitted = match listing.omitted.len() {
        0 => String::new(),
        count => format!(" {count} more are not listed here."),
    };
    format!("{omitted}\n\n{}", listing.text).trim_end().to_owned()
}

/// A refusal is a result, so that the model reads it. Only an unknown tool is an error.
pub fn call(engine: &Engine, request: CallToolRequestParams) -> Result<CallToolResult> {
    let arguments = request.arguments;
    let outcome = match &*request.name {
        SEARCH => parse_arguments(arguments).and_then(|it| search(engine, it)),
        LOAD => parse_arguments(arguments).and_then(|it| load(engine, it)),
        READ => parse_arguments(arguments).and_then(|it| read(engine, &it)),
        other => {
            let message = format!("there is no tool \"{other}\"; use {SEARCH}, {LOAD} or {READ}");
            return Err(ErrorCode::InvalidParams.because(message));
        }
    };
    Ok(outcome.map_or_else(
        |it| CallToolResult::error(vec![ContentBlock::text(it.message)]),
        CallToolResult::success,
    ))
}

fn search(engine: &Engine, Search { query }: Search) -> Result<Vec<ContentBlock>> {
    let skills = engine.search(SearchParams { query, ..SearchParams::default() })?.skills;
    if skills.is_empty() {
        return Ok(vec![ContentBlock::text("No skill matches. Try other words, or go on without one.")]);
    }
    let entries: Vec<_> = (skills.iter())
        .map(|skill| Entry {
            label: &skill.reference,
            description: &skill.description,
            when_to_use: None,
            source: (skill.source.kind, None),
        })
        .collect();
    Ok(vec![ContentBlock::text(listing::listing(&entries, entries.len(), Some(RESULTS_BUDGET)).text)])
}

fn load(engine: &Engine, Load { skill, arguments }: Load) -> Result<Vec<ContentBlock>> {
    let loaded = super::load(engine, skill, Caller::Model, arguments)?;
    let mut content = vec![ContentBlock::text(loaded.content)];
    if !loaded.resources.is_empty() {
        // Escaped, so that no file's name can pass for a tag.
        let files = json!(loaded.resources).to_string().replace('<', "\\u003c");
        content.push(ContentBlock::text(format!("Files for {READ}: {files}")));
    }
    Ok(content)
}

fn read(engine: &Engine, Read { skill, path }: &Read) -> Result<Vec<ContentBlock>> {
    let content =
        engine.inspect(None, skill, Caller::Model, |skill, opened| file_content(skill, opened, path))?;
    content.map(|it| vec![it]).map_err(|cause| ErrorCode::InvalidParams.because(format!("{path}: {cause}")))
}

fn file_content(skill: SkillView<'_>, opened: &OpenedSkill, path: &str) -> Result<ContentBlock, ReadError> {
    if path == SKILL_MD {
        return Ok(ContentBlock::text(opened.text()));
    }
    let bytes = read_resource(skill, Caller::Model, Path::new(path))?;
    // It goes into the model's context, so it gets no more room than a skill.
    if bytes.len() as u64 > MAX_SKILL_BYTES {
        return Err(ReadError::TooLarge { limit: MAX_SKILL_BYTES });
    }
    match media::image_type(path) {
        Some(image_type) => Ok(ContentBlock::image(media::base64(&bytes), image_type)),
        None => Ok(ContentBlock::text(disk::decode(&bytes)?.0)),
    }
}
