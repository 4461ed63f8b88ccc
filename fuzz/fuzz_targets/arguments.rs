//! Arguments are cut from the message as typed, and inserted literally, in one pass.

#![no_main]

use libfuzzer_sys::fuzz_target;
use skillcar::fuzzing::arguments::{self, Folders, MAX_BODY_BYTES, Values};
use skillcar::fuzzing::mentions::mentions;

/// Stands for a value, to show where it lands.
const MARK: &str = "\u{e000}";

fuzz_target!(|input: &str| {
    // The first line is the message, and the rest is the skill's body.
    let (message, body) = input.split_once('\n').unwrap_or((input, input));

    let found = mentions(input, |_, _| true);
    let known: Vec<_> = found.iter().filter(|mention| !mention.in_code_span).collect();
    let all = arguments::of_mentions(input, &known);
    assert_eq!(all.len(), known.len());
    for (mention, arguments) in known.iter().zip(all) {
        assert!(arguments == arguments.trim() && input[mention.after..].trim_start().starts_with(arguments));
    }

    let names = ["file".to_owned(), "to".to_owned()];
    for names in [None, Some(&names[..])] {
        let fill = |body, skill| {
            let folders = Folders { skill, workspace: "/app", extension: None };
            arguments::fill(body, &Values { arguments: message, names, folders }).ok()
        };
        assert_eq!(fill("$ARGUMENTS", "").as_deref(), Some(message));
        let (Some(filled), Some(marked)) = (fill(body, message), fill(body, MARK)) else { continue };
        assert!(filled.len() <= MAX_BODY_BYTES && (body.contains(['$', '{']) || filled == body));
        if !input.contains(MARK) {
            assert_eq!(filled, marked.replace(MARK, message), "inserted text was read again");
        }
    }
});
