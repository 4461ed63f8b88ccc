//! `skillcar check`: problems as a compiler shows them.

use std::env;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::args::Check;
use super::console::{Console, count};
use super::failure::{Failure, Outcome, success_if};
use super::workspace::Workspace;
use crate::check::{self, AnnotatedProblem, Boundaries, CheckTarget, Excerpt, FixReport};
use crate::model::problem::Severity;
use crate::text::plain;

#[derive(Serialize)]
struct Report<'a> {
    skills: usize,
    errors: usize,
    warnings: usize,
    /// The problems that remain after any fixes.
    problems: Vec<AnnotatedProblem<'a>>,
    #[serde(flatten)]
    fixes: FixReport,
}

/// `open` is called again after a fix, so that the report is of the files as they now are.
pub fn run<'a>(open: impl Fn() -> Result<Workspace<'a>, Failure>, options: Check) -> Outcome {
    let workspace = open()?;
    let paths: Vec<_> =
        options.paths.iter().map(|path| workspace.absolute(path)).collect::<Result<_, _>>()?;
    let mut target = scan(&workspace, &paths)?;
    let session = workspace.catalog()?;
    let boundaries = Boundaries::new(&session, &workspace.engine.dirs().home, &paths);
    let fixes = if options.fix { check::fix(&target, &session, &boundaries)? } else { FixReport::default() };
    if !fixes.fixed.is_empty() {
        target = scan(&open()?, &paths)?;
    }

    let errors = target.problems.iter().filter(|problem| problem.severity == Severity::Error).count();
    let report = Report {
        skills: target.skill_count(),
        errors,
        warnings: target.problems.len() - errors,
        problems: check::annotate(&target.problems, &boundaries),
        fixes,
    };
    workspace.console.show(&report, || print(workspace.console, &report, options.fix));
    success_if(errors == 0 && report.fixes.failed.is_empty() && !(options.strict && report.warnings > 0))
}

fn scan(workspace: &Workspace, paths: &[PathBuf]) -> Result<CheckTarget, Failure> {
    let session = workspace.catalog()?;
    if paths.is_empty() {
        return Ok(CheckTarget::of_session(&session));
    }
    CheckTarget::of_paths(paths, &session, workspace.engine.dirs()).map_err(Failure::Refused)
}

fn print(console: &Console, report: &Report, has_fixed: bool) {
    let renderer = if console.wants_colour() { Renderer::styled() } else { Renderer::plain() };
    let cwd = env::current_dir().unwrap_or_default();
    let short = |path: &str| {
        let below = Path::new(path).strip_prefix(&cwd).ok().and_then(Path::to_str);
        plain::one_line(below.filter(|below| !below.is_empty()).unwrap_or(path)).into_owned()
    };
    for annotated in &report.problems {
        console.styled(&renderer.render(&[group(annotated, short(&annotated.problem.path))]));
        console.line("");
    }

    let FixReport { fixed, withheld, failed } = &report.fixes;
    fixed.iter().for_each(|path| console.line(format!("Fixed {}", short(path))));
    for unfixed in withheld.iter().chain(failed) {
        console.line(format!("Did not fix {}: {}", short(&unfixed.path), unfixed.cause));
    }
    let fixable =
        report.problems.iter().filter(|it| it.fix.as_ref().is_some_and(|fix| fix.automatic)).count();
    let offer = if fixable == 0 || has_fixed { String::new() } else { format!(" --fix mends {fixable}.") };
    console.line(format!(
        "Checked {}: {}, {}.{offer}",
        count(report.skills, "skill"),
        count(report.errors, "error"),
        count(report.warnings, "warning")
    ));
}

/// Every text is made plain here, because the rendering is printed with its colours.
fn group(AnnotatedProblem { problem, fix, excerpt }: &AnnotatedProblem, path: String) -> Group<'static> {
    let level = if problem.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title =
        level.primary_title(plain::one_line(&problem.message).into_owned()).id(problem.code.to_string());
    let group = match (excerpt, problem.line.map(|line| line as usize)) {
        (Some(Excerpt { before, marked, after }), Some(line)) => {
            let parts = [before, marked, after].map(|part| plain::for_terminal(part));
            let mark = AnnotationKind::Primary.span(parts[0].len()..parts[0].len() + parts[1].len());
            title.element(Snippet::source(parts.concat()).line_start(line).path(path).annotation(mark))
        }
        (None, Some(line)) => title.element(Origin::path(path).line(line)),
        (_, None) => title.element(Origin::path(path)),
    };
    group.elements(fix.iter().map(|fix| {
        let how = if fix.automatic { " (--fix does this)" } else { "" };
        Level::HELP.message(format!("{}{how}", plain::one_line(&fix.title)))
    }))
}
