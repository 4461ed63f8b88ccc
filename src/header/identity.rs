//! A skill's name and description: as declared, or else from its folder and its body.

use super::document::Document;
use super::fields::Text;
use super::keys::Key;
use super::report::{self, excerpt};
use super::whitespace::{self, BLANKS};
use super::yaml::Style;
use crate::model::lines;
use crate::model::name::{self, RULE as NAME_RULE};
use crate::model::problem::{Finding, ProblemCode};

// The limits of the Agent Skills specification.
pub const STANDARD_NAME_CHARS: usize = 64;
pub const STANDARD_DESCRIPTION_CHARS: usize = 1024;

/// The name to load the skill under. Adds an error if there is none.
pub fn name(
    document: &Document,
    declared: Option<Text>,
    folder: &str,
    findings: &mut Vec<Finding>,
) -> String {
    let span =
        declared.as_ref().map_or(document.layout.first_line.clone(), |it| it.inner_span(document.text));
    let folder = folder.trim();
    let use_folder = || {
        name::is_valid(folder)
            .then(|| report::suggestion("Use the folder's name", span.clone(), folder.to_owned()))
    };
    let name = match declared.map(|declared| declared.value) {
        Some(declared) if name::is_valid(&declared) => {
            if declared != folder && name::key(&declared) != name::key(folder) {
                let message = format!(
                    "The name {} differs from the folder's name {}, which other tools may use or require. \
                     Rename one of them.",
                    excerpt(&declared),
                    excerpt(folder)
                );
                let mismatch = report::warning(ProblemCode::NameMismatch, span.clone(), message);
                findings.push(Finding { fix: use_folder(), ..mismatch });
            }
            declared
        }
        declared if !name::is_valid(folder) => {
            if let Some(name) =
                declared.as_deref().and_then(without_colons).or_else(|| without_colons(folder))
            {
                let message = format!(
                    "In a reference a colon ends the namespace, so this skill is /{name}. Use that as its name \
                     and as its folder's."
                );
                findings.push(report::warning(ProblemCode::InvalidName, span, message));
                return name;
            }
            let code = if declared.is_some() { ProblemCode::InvalidName } else { ProblemCode::MissingName };
            let message = format!(
                "The skill has no usable name, and the folder's name {} cannot be one. Set `name` \
                 to {NAME_RULE}.",
                excerpt(folder)
            );
            findings.push(report::error(code, span, message));
            return String::new();
        }
        Some(_) => {
            let message = format!(
                "This name cannot be typed as a reference, so the folder's name is used: /{folder}. Set `name` \
                 to {NAME_RULE}."
            );
            let invalid = report::warning(ProblemCode::InvalidName, span.clone(), message);
            findings.push(Finding { fix: use_folder(), ..invalid });
            folder.to_owned()
        }
        None => {
            findings.extend(missing_name(document, folder));
            folder.to_owned()
        }
    };
    if !is_standard(&name) {
        let message = format!(
            "Other tools may refuse the name {}. Agent Skills allows up to {STANDARD_NAME_CHARS} lower-case \
             letters, digits and single hyphens; rename the skill to fit.",
            excerpt(&name)
        );
        findings.push(report::warning(ProblemCode::NonstandardName, span, message));
    }
    name
}

/// `typed` with a hyphen for each colon, if that makes it a name.
fn without_colons(typed: &str) -> Option<String> {
    Some(typed.replace(':', "-")).filter(|name| name::is_valid(name))
}

fn is_standard(name: &str) -> bool {
    name::key(name).chars().all(|c| c == '-' || c.is_alphanumeric())
        && !name.contains(char::is_uppercase)
        && !name.contains("--")
        && name.chars().count() <= STANDARD_NAME_CHARS
}

/// The warning for a header that has no name. A file with no header gets [`no_header`] instead.
fn missing_name(document: &Document, folder: &str) -> Option<Finding> {
    document.layout.header.as_ref()?;
    let message = format!("The header has no name, so the folder's name is used. Add `name: {folder}`.");
    let has_empty_name = document.all(Key::Name).next().is_some();
    Some(Finding {
        fix: document.new_field("Add the name", &format!("name: {folder}")).filter(|_| !has_empty_name),
        ..report::warning(ProblemCode::MissingName, document.layout.first_line.clone(), message)
    })
}

/// The description to load the skill with. Adds an error if there is none.
pub fn description(document: &Document, declared: Option<Text>, findings: &mut Vec<Finding>) -> String {
    let Some(declared) = declared else {
        return description_from_body(document, findings);
    };
    findings.extend(cut_by_comment(document.text, &declared));
    let length = declared.value.chars().count();
    if length > STANDARD_DESCRIPTION_CHARS {
        let message = format!(
            "The description has {length} characters, and other tools may refuse more than \
             {STANDARD_DESCRIPTION_CHARS}. Move the detail into the body."
        );
        findings.push(report::warning(ProblemCode::LongDescription, declared.span, message));
    }
    declared.value
}

fn cut_by_comment(text: &str, description: &Text) -> Option<Finding> {
    let after = &text[description.span.end..];
    if description.style != Style::Plain || !after.trim_start_matches(BLANKS).starts_with('#') {
        return None;
    }
    let comment = whitespace::trim(text, lines::rest_of_line(text, description.span.end));
    let whole = description.span.start..comment.end;
    let fix = report::quoting(whole.clone(), &whitespace::fold(&text[whole]));
    let message =
        "YAML reads ` #` as the start of a comment, so the description ends here. Quote it to keep the rest.";
    Some(Finding { fix: Some(fix), ..report::warning(ProblemCode::DescriptionCut, comment, message) })
}

fn description_from_body(document: &Document, findings: &mut Vec<Finding>) -> String {
    let first_line = lines::from(document.text, document.layout.body_start)
        .map(|line| line.text.trim_start().trim_start_matches('#').trim())
        .find(|line| !line.is_empty());
    let span = document.layout.first_line.clone();
    if first_line.is_none() {
        let message =
            "The skill has neither a description nor a body. Add `description` and the instructions.";
        findings.push(report::error(ProblemCode::MissingDescription, span, message));
    } else if document.layout.header.is_some() {
        let message = "The header has no description, so the body's first line is used. Add `description` to \
                       tell the model when to choose this skill.";
        findings.push(report::warning(ProblemCode::MissingDescription, span, message));
    }
    first_line.unwrap_or_default().to_owned()
}

/// The warning for a file that takes both its name and its description from elsewhere.
pub fn no_header(document: &Document, name: &str, description: &str) -> Finding {
    let end = lines::ending(document.text);
    let header = format!("---{end}name: {name}{end}description: {}{end}---{end}", report::quote(description));
    let message = "The file has no header, so the folder's name and the first line stand in for one. Add a \
                   header with `name` and `description`.";
    Finding {
        fix: Some(report::suggestion("Add a header", 0..0, header)),
        ..report::warning(ProblemCode::NoHeader, document.layout.first_line.clone(), message)
    }
}
