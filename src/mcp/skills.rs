//! The skills extension (`io.modelcontextprotocol/skills`) and the resources behind it.
//!
//! A host passes these to its model, so they act as the model. Digests are worked out for the
//! entries asked for, from the bytes on disk, and are never kept.

use std::path::Path;

use rmcp::model::{
    GetSkillResult, ListResourcesResult, ListSkillsResult, ReadResourceResult, Resource, SKILL_MD,
    Skill as Entry, SkillFrontmatter, SkillResource, SkillResources,
};
use sha2::{Digest, Sha256};

use super::address::{self, Address};
use super::{listed, media, page};
use crate::catalog::{Catalog, SkillView};
use crate::delivery::{Resources, read_resource};
use crate::discovery::OpenedSkill;
use crate::disk::ReadError;
use crate::engine::{Engine, Recheck};
use crate::header::{self, Portable};
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::skill::Caller;
use crate::text::plain;

/// The extension's limits for one skill.
const MAX_FILES: usize = 512;
const MAX_BYTES: u64 = 16 << 20;
/// This bounds both the reading that a page of entries takes and its size.
const FILES_PER_PAGE: usize = 500;

pub fn list(engine: &Engine, cursor: Option<String>) -> Result<ListSkillsResult> {
    let catalog = engine.catalog(None, Recheck::Folders)?;
    let skills = page::after(&catalog, cursor.as_deref(), listed::is_for_model)?;
    let (entries, next_cursor) = page::fill(skills, FILES_PER_PAGE, |skill| {
        match engine.inspect(None, &skill.reference(), Caller::Model, entry).flatten() {
            Ok((entry, files)) => (Some(entry), files),
            Err(error) => {
                tracing::warn!("left out of skills/list: {}", plain::for_terminal(&error.message));
                (None, 1)
            }
        }
    });
    let skills = entries.into_iter().flatten().collect();
    Ok(ListSkillsResult { skills, next_cursor, ..ListSkillsResult::default() })
}

pub fn get(engine: &Engine, uri: &str) -> Result<GetSkillResult> {
    let (reference, _) = address::parse(uri).ok_or_else(|| not_served(uri))?;
    let (entry, _) = engine.inspect(None, &reference, Caller::Model, entry)??;
    if entry.uri == uri { Ok(GetSkillResult::new(entry)) } else { Err(not_served(uri)) }
}

/// Lists each skill's `SKILL.md`, for clients without the extension.
pub fn list_resources(engine: &Engine, cursor: Option<String>) -> Result<ListResourcesResult> {
    let catalog = engine.catalog(None, Recheck::Folders)?;
    let skills = page::after(&catalog, cursor.as_deref(), listed::is_for_model)?;
    let (resources, next_cursor) = page::fill(skills, page::ROWS, |skill| {
        let address = Address::of(&skill.reference());
        let resource = Resource::new(address.skill_uri(), address.name)
            .with_title(skill.reference())
            .with_description(plain::one_line(header::standard_description(&skill.header.description)));
        (resource.with_mime_type(media::MARKDOWN), 1)
    });
    Ok(ListResourcesResult { resources, next_cursor, ..ListResourcesResult::default() })
}

/// The fields from which the list of resources is made, so that two catalogs can be compared.
pub fn listed_fields(catalog: &Catalog) -> impl Iterator<Item = (String, &str)> {
    let advertised = catalog.skills().filter(|skill| listed::is_for_model(*skill));
    advertised.map(|skill| (skill.reference(), &*skill.header.description))
}

pub fn read(engine: &Engine, uri: &str) -> Result<ReadResourceResult> {
    let (reference, path) = address::parse(uri).ok_or_else(|| not_served(uri))?;
    let bytes = engine.inspect(None, &reference, Caller::Model, |skill, opened| match path.as_str() {
        SKILL_MD => Ok(skill_file(skill, &Address::of(&skill.reference()), opened).text.into_bytes()),
        path => read_resource(skill, Caller::Model, Path::new(path)),
    })?;
    let bytes = bytes.map_err(|cause| ErrorCode::InvalidParams.because(format!("{uri}: {cause}")))?;
    Ok(ReadResourceResult::new(vec![media::contents(uri, &bytes)]))
}

fn skill_file(skill: SkillView<'_>, address: &Address, opened: &OpenedSkill) -> Portable {
    header::portable(&opened.text(), &address.name, &skill.header.description)
}

/// Makes a skill's entry, and counts its files.
fn entry(skill: SkillView<'_>, opened: &OpenedSkill) -> Result<(Entry, usize)> {
    let address = Address::of(&skill.reference());
    let Portable { text, mut fields } = skill_file(skill, &address, opened);
    let files = manifest(&address, skill, &text).ok_or_else(|| {
        ErrorCode::LimitExceeded.because(format!(
            "{} is over the extension's limit of {MAX_FILES} files or {} MiB; use the load_skill tool",
            skill.reference(),
            MAX_BYTES >> 20
        ))
    })?;
    let mut take = |key| fields.shift_remove(key).and_then(|it| it.as_str().map(str::to_owned));
    let mut frontmatter =
        SkillFrontmatter::new(take("name").unwrap_or_default(), take("description").unwrap_or_default());
    frontmatter.extra = fields;
    let count = files.len();
    Ok((Entry::new(address.skill_uri(), frontmatter, SkillResources::Files(files)), count))
}

/// Describes every file that can be served. The result is `None` past the limits.
fn manifest(address: &Address, skill: SkillView<'_>, skill_text: &str) -> Option<Vec<SkillResource>> {
    let paths: Vec<_> = Resources::of(skill, Caller::Model).take(MAX_FILES).collect();
    if paths.len() == MAX_FILES {
        return None;
    }
    let describe = |path: &str, bytes: &[u8]| {
        let digest = format!("sha256:{}", hex::encode(Sha256::digest(bytes)));
        SkillResource::new(address.uri(path), digest, bytes.len() as u64)
    };
    let mut files = vec![describe(SKILL_MD, skill_text.as_bytes())];
    let mut room = MAX_BYTES.checked_sub(files[0].size)?;
    for path in paths {
        match read_resource(skill, Caller::Model, Path::new(&path)) {
            Ok(bytes) => {
                room = room.checked_sub(bytes.len() as u64)?;
                files.push(describe(&path, &bytes));
            }
            Err(ReadError::TooLarge { .. }) => return None,
            // Reading it as a resource fails too, and gives the cause.
            Err(_) => {}
        }
    }
    Some(files)
}

fn not_served(uri: &str) -> Error {
    ErrorCode::UnknownSkill.because(format!("no skill is served at {uri}; use a URI from skills/list"))
}
