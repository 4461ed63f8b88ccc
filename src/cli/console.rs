//! All that commands print. Whatever the text, no control character in it reaches the terminal.

use std::cell::RefCell;
use std::env;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use serde::Serialize;

use crate::text::plain;

const BUFFER_BYTES: usize = 64 << 10;

/// Printing never fails, so that a reader who leaves early changes neither the work nor the status.
pub struct Console {
    wants_json: bool,
    /// The first error takes the stream's place.
    output: RefCell<io::Result<BufWriter<Stdout>>>,
}

impl Console {
    pub fn new(wants_json: bool) -> Self {
        Self { wants_json, output: RefCell::new(Ok(BufWriter::with_capacity(BUFFER_BYTES, io::stdout()))) }
    }

    pub fn wants_json(&self) -> bool {
        self.wants_json
    }

    pub fn wants_colour(&self) -> bool {
        let is_refused = env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty());
        io::stdout().is_terminal() && !is_refused && env::var_os("TERM").is_some_and(|it| it != "dumb")
    }

    /// Prints `result` if JSON was asked for, and otherwise lets `readable` speak.
    pub fn show(&self, result: &impl Serialize, readable: impl FnOnce()) {
        if self.wants_json { self.json(result) } else { readable() }
    }

    /// Indented for a person, on one line for a program.
    pub fn json(&self, value: &impl Serialize) {
        let is_for_person = io::stdout().is_terminal();
        let json =
            if is_for_person { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
        self.write_line(&plain::json_for_terminal(&json.expect("results have only text for keys")));
    }

    /// Exactly one line, so that a name or a path cannot forge another.
    pub fn line(&self, line: impl AsRef<str>) {
        self.write_line(&single_line(line.as_ref()));
    }

    /// Text whose own line breaks count.
    pub fn text(&self, text: &str) {
        if !text.is_empty() {
            self.write_line(&plain::for_terminal(text.strip_suffix('\n').unwrap_or(text)));
        }
    }

    /// The one exception: text with colours, whose parts the caller has made plain.
    pub fn styled(&self, text: &str) {
        self.write_line(text);
    }

    /// A remark on standard error, in order with what was printed before it.
    pub fn note(&self, line: impl AsRef<str>) {
        self.flush();
        let _ = writeln!(io::stderr(), "{}", single_line(line.as_ref()));
    }

    /// Returns whether the output still has a reader.
    pub fn flush(&self) -> bool {
        self.attempt(Write::flush);
        self.output.borrow().is_ok()
    }

    /// The error that cut the output short, unless its reader merely left.
    pub fn finish(&self) -> io::Result<()> {
        self.flush();
        match self.output.replace(Err(io::ErrorKind::BrokenPipe.into())) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(()),
        }
    }

    fn write_line(&self, line: &str) {
        self.attempt(|output| writeln!(output, "{line}"));
    }

    fn attempt(&self, action: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        let mut output = self.output.borrow_mut();
        if let Ok(Err(error)) = output.as_mut().map(action) {
            *output = Err(error);
        }
    }
}

fn single_line(text: &str) -> String {
    plain::for_terminal(text).replace('\n', "\\n")
}

/// "1 skill", "2 skills".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn on_off(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}
