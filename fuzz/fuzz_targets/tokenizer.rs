//! References are well formed and in order, and no body can break out of the wrapper.

#![no_main]

use libfuzzer_sys::fuzz_target;
use skillcar::fuzzing::mentions::{mentions, typed_at};
use skillcar::fuzzing::wrapper::{self, Wrapped};
use skillcar::model::{name, skill};

fn is_known(_namespace: Option<&str>, name: &str) -> bool {
    name == "pdf"
}

fuzz_target!(|text: &str| {
    let mut reached = 0;
    for mention in mentions(text, is_known) {
        assert!(reached <= mention.span.start && mention.span.end <= mention.after);
        assert!(text.is_char_boundary(mention.after) && name::is_valid(mention.name));
        assert_eq!(text[mention.span.clone()], skill::reference(mention.namespace, mention.name));
        reached = mention.span.end;
    }

    for offset in [text.floor_char_boundary(text.len() / 2), text.len()] {
        if let Some(typed) = typed_at(text, offset) {
            assert!(typed.span.start < offset && offset <= typed.span.end);
            assert!(
                text[typed.span].starts_with(['/', '／', '、', '・']) && text[..offset].ends_with(typed.name)
            );
        }
    }

    let wrapped = wrapper::wrap(&Wrapped { reference: "/pdf", base_dir: text, arguments: text, body: text });
    assert!(mentions(&wrapped, is_known).is_empty(), "a reference escaped the wrapper");
});
