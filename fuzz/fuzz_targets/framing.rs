//! Any bytes give the same frames however they are split, and any body survives being framed.

#![no_main]

use std::io::{BufRead, BufReader};

use libfuzzer_sys::fuzz_target;
use skillcar::fuzzing::framing;

const LIMIT: usize = 4096;

/// The bodies up to the end of the input or its first error.
fn frames(mut input: impl BufRead) -> (Vec<Vec<u8>>, Option<String>) {
    let mut bodies = Vec::new();
    loop {
        match framing::read_frame(&mut input, LIMIT) {
            Ok(Some(body)) => bodies.push(body),
            end => return (bodies, end.err().map(|error| error.to_string())),
        }
    }
}

fuzz_target!(|bytes: &[u8]| {
    let (bodies, error) = frames(bytes);
    assert!(bodies.iter().all(|body| body.len() <= LIMIT));
    assert!(bodies.iter().map(Vec::len).sum::<usize>() <= bytes.len());
    assert_eq!(frames(BufReader::with_capacity(1, bytes)), (bodies.clone(), error.clone()));

    let stream = [framing::header(bytes.len()).as_bytes(), bytes, bytes].concat();
    let (framed, framed_error) = frames(stream.as_slice());
    if bytes.len() <= LIMIT {
        assert_eq!((framed[0].as_slice(), &framed[1..], framed_error), (bytes, &bodies[..], error));
    } else {
        assert!(framed.is_empty() && framed_error.is_some());
    }
});
