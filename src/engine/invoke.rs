//! `invocation/*`: a batch of skills is read, checked again, and delivered whole or not at all.

use std::collections::HashMap;
use std::path::Path;

use super::confirm::RetryOrFail;
use super::refresh::Recheck;
use super::session::{Session, Snapshot};
use super::state::Engine;
use crate::advice;
use crate::catalog::Lookup;
use crate::disk::fault;
use crate::host::Grant;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::name;
use crate::model::skill::{Caller, Reason};
use crate::protocol::{
    LoadParams, LoadResult, Loaded, Reference, Resolution, ResolveParams, Verdict, VerifyParams,
};
use crate::text::mentions::Mention;
use crate::text::{arguments, utf16};

const MAX_SKILLS_PER_BATCH: usize = 32;
/// Suggestions cost a pass over the catalog, and a pasted log may hold thousands of unknown words.
const MAX_REFERENCES_WITH_SUGGESTIONS: usize = 16;

impl Engine {
    pub fn resolve(&self, ResolveParams { session, messages }: ResolveParams) -> Result<Resolution> {
        let session = self.sessions.get(session.as_deref())?;
        self.until_fresh(&session, |snapshot| {
            let mut batch = Batch::new(self, snapshot, Caller::User);
            let mut references = Vec::new();
            for (index, message) in messages.iter().enumerate().filter(|(_, it)| it.source == "user") {
                batch.resolve_message(index, &message.text, &mut references)?;
            }
            let (generation, receipt) = batch.issue_receipt(&session)?;
            Ok(Resolution { generation, references, skills: batch.skills, receipt })
        })
    }

    pub fn load(&self, params: LoadParams) -> Result<LoadResult> {
        let expected =
            params.expect_path.as_ref().map(|it| self.dirs.absolute("expectPath", it)).transpose()?;
        let session = self.sessions.get(params.session.as_deref())?;
        self.until_fresh(&session, |snapshot| {
            let mut batch = Batch::new(self, snapshot, params.caller);
            let lookup = snapshot.catalog.find_to_load(&params.skill);
            if let Err(reason) = batch.add(lookup, params.arguments.as_deref().unwrap_or_default().trim())? {
                return Err(
                    advice::refusal_to_load(&snapshot.catalog, &params.skill, params.caller, reason).into()
                );
            }
            let skill = batch.skills.remove(0);
            if expected.as_ref().is_some_and(|expected| expected != Path::new(&skill.path)) {
                let message =
                    format!("{} is now the skill at {}; list the skills again", params.skill, skill.path);
                return Err(Error { reason: Some(Reason::Stale), ..ErrorCode::Stale.because(message) }.into());
            }
            if params.preview == Some(true) {
                let generation = self.confirm_again(&session, snapshot, &batch.grants)?.catalog.generation;
                return Ok(LoadResult { generation, skill, receipt: None });
            }
            let (generation, receipt) = batch.issue_receipt(&session)?;
            Ok(LoadResult { generation, skill, receipt: Some(receipt) })
        })
    }

    pub fn verify(&self, VerifyParams { session, receipt }: VerifyParams) -> Result<Verdict> {
        let session = self.sessions.get(session.as_deref())?;
        let grants = session.grants_of(&receipt);
        self.until_fresh(&session, |snapshot| {
            for grant in grants.as_deref().unwrap_or_default() {
                self.confirm(snapshot, snapshot.catalog.find(&grant.id))?;
            }
            let latest = &self.refresh(&session, Recheck::Config).catalog;
            let reason = match &grants {
                Some(grants) => grants.iter().find_map(|grant| grant.check(latest).err()),
                None => Some(Reason::Stale),
            };
            Ok(Verdict { generation: latest.generation, valid: reason.is_none(), reason })
        })
    }
}

/// The skills of one request, read from one snapshot.
struct Batch<'a> {
    engine: &'a Engine,
    snapshot: &'a Snapshot,
    caller: Caller,
    skills: Vec<Loaded>,
    grants: Vec<Grant>,
    /// What became of each reference, by its key. A skill that is named twice loads once.
    outcomes: HashMap<String, Reference>,
}

impl<'a> Batch<'a> {
    fn new(engine: &'a Engine, snapshot: &'a Snapshot, caller: Caller) -> Self {
        Self { engine, snapshot, caller, skills: Vec::new(), grants: Vec::new(), outcomes: HashMap::new() }
    }

    fn resolve_message(
        &mut self,
        message: usize,
        text: &str,
        references: &mut Vec<Reference>,
    ) -> Result<(), RetryOrFail> {
        let catalog = &self.snapshot.catalog;
        let mentions = catalog.mentions(text).into_iter().filter(|mention| !mention.in_code_span);
        let mentions: Vec<_> =
            mentions.map(|it| (catalog.find_reference(it.namespace, it.name), it)).collect();
        let known: Vec<_> =
            mentions.iter().filter(|(lookup, _)| is_known(*lookup)).map(|(_, it)| it).collect();
        let mut all_arguments = arguments::of_mentions(text, &known).into_iter();

        let mut counter = utf16::Counter::new(text);
        for (lookup, mention) in &mentions {
            let arguments = if is_known(*lookup) { all_arguments.next().unwrap_or_default() } else { "" };
            let reference = &text[mention.span.clone()];
            let key = name::key(reference);
            if !self.outcomes.contains_key(key.as_ref()) {
                let outcome = self.resolve_mention(*lookup, mention, arguments)?;
                self.outcomes.insert(key.to_string(), outcome);
            }
            let (start, end) = (counter.at(mention.span.start), counter.at(mention.span.end));
            let outcome = self.outcomes[key.as_ref()].clone();
            references.push(Reference { message, start, end, reference: reference.to_owned(), ..outcome });
        }
        Ok(())
    }

    /// What becomes of one reference. The result does not yet say where the reference stands.
    fn resolve_mention(
        &mut self,
        lookup: Lookup<'_>,
        mention: &Mention<'_>,
        arguments: &str,
    ) -> Result<Reference, RetryOrFail> {
        let catalog = &self.snapshot.catalog;
        let suggests =
            !is_known(lookup) && self.outcomes.len() < MAX_REFERENCES_WITH_SUGGESTIONS + self.skills.len();
        let suggestions =
            suggests.then(|| advice::suggestions(catalog, mention.namespace, mention.name, self.caller));
        let id = self.add(lookup, arguments)?;
        // An unknown bare word may be a path, and a reserved name is the host's own command.
        let is_worth_telling = match id {
            Ok(_) | Err(Reason::Reserved) => false,
            Err(_) => is_known(lookup) || mention.namespace.is_some(),
        };
        Ok(Reference {
            detail: is_worth_telling.then(|| advice::describe(catalog, lookup, self.caller)),
            reason: id.as_ref().err().copied(),
            id: id.ok(),
            suggestions: suggestions.filter(|near| !near.is_empty()),
            ..Reference::default()
        })
    }

    /// Returns the id of the skill that was added, or the reason why the caller may not use it.
    fn add(&mut self, lookup: Lookup<'_>, arguments: &str) -> Result<Result<String, Reason>, RetryOrFail> {
        // A refusal is confirmed too, because the file may have been mended a moment ago.
        let opened = self.engine.confirm(self.snapshot, lookup)?;
        let (skill, opened) = match (lookup.usable_by(self.caller), opened) {
            (Ok(skill), Some(opened)) => (skill, opened),
            (usable, _) => return Ok(Err(usable.err().unwrap_or(Reason::NotFound))),
        };
        if self.skills.len() == MAX_SKILLS_PER_BATCH {
            let message = format!("one turn loads at most {MAX_SKILLS_PER_BATCH} skills; name fewer");
            return Err(ErrorCode::LimitExceeded.because(message).into());
        }
        self.skills.push(crate::delivery::render(skill, self.caller, &opened, arguments)?);
        self.grants.push(Grant::new(skill, self.caller));
        let _ = fault::point("load");
        Ok(Ok(skill.id()))
    }

    /// Checks every skill again, and returns the generation and the receipt.
    fn issue_receipt(&self, session: &Session) -> Result<(u64, String), RetryOrFail> {
        self.engine.confirm_again(session, self.snapshot, &self.grants)?;
        session.issue_receipt(&self.grants).ok_or(RetryOrFail::Retry(None))
    }
}

fn is_known(lookup: Lookup<'_>) -> bool {
    !matches!(lookup, Lookup::NotFound(_))
}
