//! An edit of readable settings has its effect, has no other, and is a no-op the second time.

#![no_main]

use libfuzzer_sys::fuzz_target;
use skillcar::fuzzing::edit::{Switch, set_additional_roots, set_skills};
use skillcar::fuzzing::parse::{self, SkillSettings};
use skillcar::model::name;

const NAME: &str = "pdf";

fn read(text: &str) -> Option<SkillSettings> {
    parse::parse(text, false).settings
}

/// Whether `disabled` and `enabled` hold the name, and the settings without it.
fn split(mut settings: SkillSettings) -> ([bool; 2], SkillSettings) {
    let held = [&mut settings.disabled, &mut settings.enabled]
        .map(|list| list.extract_if(.., |entry| name::key(entry) == NAME).count() > 0);
    (held, settings)
}

fn check(text: &str) {
    let Some(before) = read(text) else { return };
    let outcomes = [
        (Switch::Disabled, [true, false]),
        (Switch::Enabled, [false, true]),
        (Switch::Default, [false, false]),
    ];
    for (switch, held) in outcomes {
        let edited = set_skills(text, &[(NAME, switch)]).unwrap();
        assert_eq!(split(read(&edited).unwrap()), (held, split(before.clone()).1));
        assert_eq!(set_skills(&edited, &[(NAME, switch)]).unwrap(), edited);
        assert!(edited.matches("//").count() >= text.matches("//").count(), "a comment was lost");
    }
    let edited = set_additional_roots(text, false).unwrap();
    assert_eq!(read(&edited), Some(SkillSettings { additional_roots: Some(false), ..before }));
}

fuzz_target!(|text: &str| {
    check(text);
    check(&format!("{{\"skills\": {{{text}}}}}"));
    check(&format!("{{\"skills\": {{\"enabled\": [{text}]}}}}"));
});
