//! The rules of `docs/architecture.md` and `docs/promises.md` that a program can hold.

mod imports;

use std::fs;
use std::path::{Path, PathBuf};

use self::imports::Crate;

const FRONTS: [&str; 3] = ["rpc", "lsp", "mcp"];

fn in_checkout(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The text of a module, whether it is a file or a folder.
fn source_of(module: &Path) -> String {
    let files = ignore::Walk::new(module).chain(ignore::Walk::new(module.with_extension("rs"))).flatten();
    files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}

fn library() -> Crate {
    let top = in_checkout("src");
    let files = ignore::Walk::new(&top).flatten().map(ignore::DirEntry::into_path);
    Crate::new(files.filter(|file| file.extension().is_some_and(|it| it == "rs")).map(|file| {
        (file.strip_prefix(&top).unwrap().display().to_string(), fs::read_to_string(&file).unwrap())
    }))
}

#[test]
fn a_module_imports_only_those_above_it_and_no_front_imports_another() {
    let root = fs::read_to_string(in_checkout("src/lib.rs")).unwrap();
    let declared = root.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    let order: Vec<_> = declared.chain(["main"]).collect();
    let rank = |module: &str| order.iter().position(|it| *it == module).expect(module);
    let library = library();
    for (file, imported) in library.imports() {
        let Some(module) = file.first() else { continue };
        for other in imported.iter().filter_map(|it| it.first()).filter(|other| *other != module) {
            let are_fronts = FRONTS.contains(&module.as_str()) && FRONTS.contains(&other.as_str());
            assert!(rank(other) < rank(module) && !are_fronts, "{} imports {other}", file.join("/"));
        }
    }
    let first_front = FRONTS.map(rank).into_iter().min().unwrap();
    for name in ["tokio", "tower_lsp", "jsonrpsee", "rmcp"] {
        for file in library.users_of(name) {
            assert!(rank(&file[0]) >= first_front, "{} uses {name}", file.join("/"));
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let cycles = library().cycles();
    assert!(cycles.is_empty(), "move what these files share into a file of its own: {cycles:#?}");
}

#[test]
fn every_test_that_a_promise_names_exists() {
    let page = fs::read_to_string(in_checkout("docs/promises.md")).unwrap();
    let named: Vec<_> =
        page.split('`').skip(1).step_by(2).filter_map(|span| span.rsplit_once("::")).collect();
    assert!(!named.is_empty());
    for (module, test) in named {
        let source = source_of(&in_checkout("tests/it").join(module.replace("::", "/")));
        assert!(source.contains(&format!("fn {test}(")), "there is no test {module}::{test}");
    }
}
