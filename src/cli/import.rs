//! `skillcar import`.

use serde::Serialize;

use super::args::Import;
use super::failure::{Failure, Outcome, success_if};
use super::table;
use super::workspace::Workspace;
use crate::protocol::Change;
use crate::store::import::{Outcome as Fate, Row};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    dry_run: bool,
    rows: Vec<Row>,
    #[serde(flatten)]
    change: Change,
}

pub fn run(workspace: &Workspace, Import { tool, file, dry_run }: Import) -> Outcome {
    let console = workspace.console;
    let (rows, change) =
        workspace.engine.import(tool, &workspace.absolute(&file)?, dry_run).map_err(|error| {
            // What is malformed here is the file, not the command.
            if error.code.is_malformed() { Failure::Refused(error.message) } else { error.into() }
        })?;
    let report = Report { dry_run, rows, change };
    let [imported, kept, skipped] = [Fate::Imported, Fate::Kept, Fate::Skipped]
        .map(|fate| report.rows.iter().filter(|row| row.outcome == fate).count());
    console.show(&report, || {
        let rows =
            report.rows.iter().cloned().map(|row| {
                [row.outcome.to_string(), row.workspace.unwrap_or_default(), row.item, row.detail]
            });
        table::print(console, ["OUTCOME", "WORKSPACE", "ITEM", "DETAIL"], rows);
        let ending = match &report.change.file {
            Some(file) => format!("Saved in {file}"),
            None if dry_run => "This was a dry run; nothing was written.".into(),
            None => "Nothing changed.".into(),
        };
        console.line(format!("{imported} imported, {kept} kept, {skipped} skipped. {ending}"));
    });
    success_if(skipped == 0)
}
