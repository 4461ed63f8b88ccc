//! `invocation/*`: a batch of skills is read, checked again, and delivered whole or not at all.

use std::collections::HashMap;
use std::path::Path;

use super::confirm::Setback;
use super::session::Claim;
use super::{Engine, Recheck};
use crate::catalog::{Catalog, Lookup, Namespace, Owner, Row};
use crate::discovery::{OpenedSkill, Resources};
use crate::disk::fault;
use crate::header;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::name;
use crate::model::skill::{Caller, Reason};
use crate::protocol::{
    LoadParams, LoadResult, Loaded, Reference, Resolution, ResolveParams, Role, Verdict, VerifyParams,
};
use crate::text::arguments::{self, Values};
use crate::text::utf16;
use crate::text::wrapper::{self, Wrapped};

const MAX_SKILLS_PER_BATCH: usize = 32;
const MAX_RESOURCES: usize = 100;
/// Each costs a pass over the catalog, and a pasted log may hold thousands of unknown words.
const MAX_REFERENCES_WITH_SUGGESTIONS: usize = 16;

impl Engine {
    pub fn resolve(&self, ResolveParams { session, messages }: ResolveParams) -> Result<Resolution> {
        self.until_fresh(session.as_deref(), |catalog| {
            let mut batch = Batch::new(self, catalog, Caller::User);
            let mut references = Vec::new();
            for (index, message) in messages.iter().enumerate().filter(|(_, it)| it.source == "user") {
                batch.resolve_message(index, &message.text, &mut references)?;
            }
            let (generation, receipt) = self.seal(session.as_deref(), catalog, &batch.claims, true)?;
            Ok(Resolution {
                generation,
                references,
                skills: batch.skills,
                receipt: receipt.unwrap_or_default(),
            })
        })
    }

    pub fn load(&self, params: LoadParams) -> Result<LoadResult> {
        let session = params.session.as_deref();
        let expected =
            params.expect_path.as_ref().map(|it| self.dirs.absolute("expectPath", it)).transpose()?;
        self.until_fresh(session, |catalog| {
            let mut batch = Batch::new(self, catalog, params.caller);
            let lookup = catalog.find(&params.skill);
            if let Err(reason) = batch.add(lookup, params.arguments.as_deref().unwrap_or_default().trim())? {
                return Err(unavailable(catalog, &params.skill, params.caller, reason));
            }
            let skill = batch.skills.remove(0);
            if expected.as_ref().is_some_and(|expected| expected != Path::new(&skill.path)) {
                let message =
                    format!("{} is now the skill at {}; list the skills again", params.skill, skill.path);
                return Err(Error { reason: Some(Reason::Stale), ..ErrorCode::Stale.because(message) }.into());
            }
            let (generation, receipt) =
                self.seal(session, catalog, &batch.claims, params.preview != Some(true))?;
            Ok(LoadResult { generation, skill, receipt })
        })
    }

    pub fn verify(&self, VerifyParams { session, receipt }: VerifyParams) -> Result<Verdict> {
        let session = session.as_deref();
        let claims = self.core.lock().refresh(session, Recheck::Switches)?.claims_of(&receipt);
        self.until_fresh(session, |catalog| {
            for claim in claims.iter().flat_map(|claims| claims.iter()) {
                self.confirm(catalog, catalog.find(&claim.id))?;
            }
            let latest = self.catalog(session, Recheck::Switches)?;
            let checked = claims
                .as_ref()
                .ok_or(Reason::Stale)
                .and_then(|it| it.iter().try_for_each(|it| it.check(&latest)));
            Ok(Verdict { generation: latest.generation, valid: checked.is_ok(), reason: checked.err() })
        })
    }

    /// Makes every check again now that all reading is done. Returns the generation and the receipt.
    pub(super) fn seal(
        &self,
        session: Option<&str>,
        catalog: &Catalog,
        claims: &[Claim],
        wants_receipt: bool,
    ) -> Result<(u64, Option<String>), Setback> {
        for claim in claims {
            self.confirm(catalog, catalog.find(&claim.id))?;
        }
        // Under one lock, so that any later revocation names these skills.
        let mut core = self.core.lock();
        let session = core.refresh(session, Recheck::Switches)?;
        let is_same = |claim: &Claim| {
            let reference = |it: &Catalog| it.find(&claim.id).skill().map(|skill| skill.reference.clone());
            claim.check(&session.catalog).is_ok() && reference(catalog) == reference(&session.catalog)
        };
        if !claims.iter().all(is_same) {
            return Err(Setback::Stale(None));
        }
        Ok((session.catalog.generation, wants_receipt.then(|| session.issue_receipt(claims))))
    }
}

pub(super) fn unavailable(catalog: &Catalog, wanted: &str, caller: Caller, reason: Reason) -> Setback {
    let message = format!("{wanted}: {}", catalog.describe(catalog.find(wanted), caller));
    Error { reason: Some(reason), ..ErrorCode::SkillUnavailable.because(message) }.into()
}

/// The skills of one request, read from one catalog.
struct Batch<'a> {
    engine: &'a Engine,
    catalog: &'a Catalog,
    caller: Caller,
    skills: Vec<Loaded>,
    claims: Vec<Claim>,
    /// By reference key: a skill named twice loads once, at its first mention.
    outcomes: HashMap<String, Outcome>,
}

#[derive(Clone)]
struct Outcome {
    id: Result<String, Reason>,
    suggestions: Option<Vec<String>>,
}

impl<'a> Batch<'a> {
    fn new(engine: &'a Engine, catalog: &'a Catalog, caller: Caller) -> Self {
        Self { engine, catalog, caller, skills: Vec::new(), claims: Vec::new(), outcomes: HashMap::new() }
    }

    fn resolve_message(
        &mut self,
        message: usize,
        text: &str,
        references: &mut Vec<Reference>,
    ) -> Result<(), Setback> {
        let catalog = self.catalog;
        let mentions = catalog.mentions(text).into_iter().filter(|mention| !mention.in_code_span);
        let mentions: Vec<_> =
            mentions.map(|it| (catalog.find_reference(it.namespace, it.name), it)).collect();
        let is_known = |lookup: &Lookup<'_>| !matches!(lookup, Lookup::NotFound(_));
        let known: Vec<_> =
            mentions.iter().filter(|(lookup, _)| is_known(lookup)).map(|(_, it)| it).collect();
        let mut all_arguments = arguments::of_mentions(text, &known).into_iter();

        let mut counter = utf16::Counter::new(text);
        for (lookup, mention) in &mentions {
            let arguments = if is_known(lookup) { all_arguments.next().unwrap_or_default() } else { "" };
            let reference = &text[mention.span.clone()];
            let key = name::key(reference);
            if !self.outcomes.contains_key(key.as_ref()) {
                let suggests = !is_known(lookup)
                    && self.outcomes.len() < MAX_REFERENCES_WITH_SUGGESTIONS + self.skills.len();
                let suggestions = suggests.then(|| catalog.suggestions(mention.namespace, mention.name));
                let outcome = Outcome {
                    id: self.add(*lookup, arguments)?,
                    suggestions: suggestions.filter(|it| !it.is_empty()),
                };
                self.outcomes.insert(key.to_string(), outcome);
            }
            let Outcome { id, suggestions } = self.outcomes[key.as_ref()].clone();
            let (start, end) = (counter.at(mention.span.start), counter.at(mention.span.end));
            let (reason, reference) = (id.as_ref().err().copied(), reference.to_owned());
            references.push(Reference { message, start, end, reference, id: id.ok(), reason, suggestions });
        }
        Ok(())
    }

    /// The id of the skill that was added, or the reason why the caller may not use it.
    fn add(&mut self, lookup: Lookup<'_>, arguments: &str) -> Result<Result<String, Reason>, Setback> {
        // A refusal is confirmed too: the file may have been mended a moment ago.
        let opened = self.engine.confirm(self.catalog, lookup)?;
        let (namespace, row, opened) = match (lookup.usable_by(self.caller), opened) {
            (Ok((namespace, row)), Some(opened)) => (namespace, row, opened),
            (usable, _) => return Ok(Err(usable.err().unwrap_or(Reason::NotFound))),
        };
        if self.skills.len() == MAX_SKILLS_PER_BATCH {
            let message = format!("one turn loads at most {MAX_SKILLS_PER_BATCH} skills; name fewer");
            return Err(ErrorCode::LimitExceeded.because(message).into());
        }
        self.skills.push(render(namespace, row, &opened, arguments)?);
        self.claims.push(Claim::new(row, self.caller));
        let _ = fault::point("load");
        Ok(Ok(row.skill.id.clone()))
    }
}

fn render(namespace: &Namespace, row: &Row, opened: &OpenedSkill, arguments: &str) -> Result<Loaded> {
    let (skill, base_dir) = (&row.skill, row.found.base_dir().display().to_string());
    let declared = row.found.header.as_ref().and_then(|header| header.arguments.as_deref());
    let values = Values {
        arguments,
        names: declared.or(skill.argument_hint.as_ref().map(|_| &[][..])),
        skill_dir: &base_dir,
        plugin_root: matches!(namespace.owner(), Owner::Extension(_)).then(|| namespace.owner().place()),
    };
    let text = opened.text();
    // The same skill gives the same text, whichever line endings it was saved with.
    let body =
        text[opened.body_start..].trim().replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n");
    let body = arguments::fill(&body, &values).map_err(|_| {
        let message =
            format!("with its arguments {} would pass the limit of 4 MiB; shorten them", skill.reference);
        ErrorCode::LimitExceeded.because(message)
    })?;
    Ok(Loaded {
        id: skill.id.clone(),
        reference: skill.reference.clone(),
        name: skill.name.clone(),
        path: skill.path.clone(),
        role: Role::User,
        arguments: arguments.to_owned(),
        frontmatter: header::frontmatter(&text),
        content: wrapper::wrap(&Wrapped {
            reference: &skill.reference,
            base_dir: &base_dir,
            arguments,
            body: &body,
        }),
        resources: Resources::of(&row.found).take(MAX_RESOURCES).collect(),
        base_dir,
        body,
    })
}
