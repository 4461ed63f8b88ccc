//! Runs the binary as a person would, and reads what it printed.

use std::process::Output;

use serde_json::Value;

use super::{World, column};

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code().expect("it was not killed"), out, err }
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// The lines of standard output, with the padding of tables taken out.
    pub fn rows(&self) -> Vec<String> {
        self.out.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    }

    /// Asserts that one of the two streams holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in {self:#?}");
        self
    }
}

/// A `line` is the arguments, split at spaces.
impl World {
    #[track_caller]
    pub fn exits(&self, status: i32, line: &str) -> Run {
        let run = Run::from(self.run(&line.split(' ').collect::<Vec<_>>()));
        assert_eq!(run.status, status, "skillcar {line}: {run:#?}");
        run
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        self.exits(0, line)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("--json {line}")).json()
    }

    /// The references that `list` gives.
    #[track_caller]
    pub fn listed(&self) -> Vec<String> {
        column(&self.json("list")["skills"], "reference").into_iter().map(Into::into).collect()
    }

    pub fn shown(&self, relative: &str) -> String {
        self.path(relative).display().to_string()
    }
}
