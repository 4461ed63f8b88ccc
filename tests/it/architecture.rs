//! The rules of `docs/architecture.md` and `docs/promises.md` that a program can hold.

use std::fs;
use std::path::{Path, PathBuf};

const FRONTS: [&str; 3] = ["rpc", "lsp", "mcp"];

fn in_checkout(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The text of a module, whether it is a file or a folder.
fn source_of(module: &Path) -> String {
    let files = ignore::Walk::new(module).chain(ignore::Walk::new(module.with_extension("rs"))).flatten();
    files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}

#[test]
fn a_module_imports_only_those_above_it_and_no_front_imports_another() {
    let root = fs::read_to_string(in_checkout("src/lib.rs")).unwrap();
    let modules: Vec<_> =
        root.lines().filter_map(|it| it.strip_prefix("pub mod ")?.strip_suffix(';')).collect();
    let first_front = modules.iter().position(|module| FRONTS.contains(module)).unwrap();
    for (position, module) in modules.iter().enumerate() {
        let source = source_of(&in_checkout("src").join(module));
        assert!(!source.is_empty(), "{module} has no source");
        let is_sibling = |other: &str| FRONTS.contains(module) && FRONTS.contains(&other) && other != *module;
        for (_, other) in modules.iter().enumerate().filter(|(at, other)| *at > position || is_sibling(other))
        {
            assert!(!source.contains(&format!("crate::{other}")), "{module} imports {other}");
        }
        for library in ["tokio", "tower_lsp", "jsonrpsee", "rmcp"].iter().filter(|_| position < first_front) {
            assert!(!source.contains(&format!("{library}::")), "{module} uses {library}");
        }
    }
}

#[test]
fn every_test_that_a_promise_names_exists() {
    let page = fs::read_to_string(in_checkout("docs/promises.md")).unwrap();
    let named: Vec<_> = page.split('`').skip(1).step_by(2).filter_map(|span| span.split_once("::")).collect();
    assert!(!named.is_empty());
    for (module, test) in named {
        let source = source_of(&in_checkout("tests/it").join(module));
        assert!(source.contains(&format!("fn {test}(")), "there is no test {module}::{test}");
    }
}
