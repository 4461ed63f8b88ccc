//! Works out which of the crate's files import which, from their tokens.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a path. A file is known by the path of its module, such as `["lsp", "rename"]`.
pub type ItemPath = Vec<String>;

const DEFINING_KEYWORDS: [&str; 7] = ["struct", "enum", "trait", "type", "fn", "const", "static"];

/// What one file defines and names. Its `tests` module is left out.
#[derive(Default)]
struct SourceFile {
    definitions: BTreeSet<String>,
    /// The paths of its `use` items, each under the name that it binds.
    bindings: BTreeMap<String, ItemPath>,
    /// The modules from which it takes `*`.
    globs: Vec<ItemPath>,
    /// Every path that it uses. A `pub use` alone is no use, since it only passes a name on.
    paths: BTreeSet<ItemPath>,
    /// The children that only tests compile. Using one is no import.
    test_modules: BTreeSet<String>,
}

impl SourceFile {
    fn read(&mut self, stream: TokenStream) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let words: Vec<_> = tokens.iter().map(word).collect();
        let word_at = |at: usize| words.get(at).map_or("", String::as_str);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let previous = word_at(at.wrapping_sub(1));
            match (token, word_at(at)) {
                (_, "mod") if word_at(at + 1) == "tests" => at += 2,
                (_, "mod") => {
                    if at > 0 && tokens[at - 1].to_string().replace(' ', "") == "[cfg(test)]" {
                        self.test_modules.insert(words[at + 1].clone());
                    }
                    at += 1;
                }
                // `use<'a>` is a bound, and no import.
                (_, "use") if word_at(at + 1) != "<" => {
                    let length = words[at..].iter().position(|word| word == ";").unwrap();
                    let is_public = previous == "pub" || word_at(at.wrapping_sub(2)) == "pub";
                    self.read_use(Vec::new(), &tokens[at + 1..at + length], is_public);
                    at += length;
                }
                (TokenTree::Group(group), _) => self.read(group.stream()),
                (TokenTree::Ident(_), name) if DEFINING_KEYWORDS.contains(&previous) => {
                    self.definitions.insert(name.into());
                }
                (TokenTree::Ident(_), name) if previous != "." => {
                    let mut path = vec![name.to_owned()];
                    while [word_at(at + 1), word_at(at + 2)] == [":", ":"]
                        && matches!(tokens.get(at + 3), Some(TokenTree::Ident(_)))
                    {
                        at += 3;
                        path.push(words[at].clone());
                    }
                    // A lone word in lower case may be a variable that is named like a module.
                    if path.len() > 1 || name.starts_with(char::is_uppercase) || word_at(at + 1) == "(" {
                        self.paths.insert(path);
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }

    /// Reads `a::b as c`, `a::*` or `a::{b, c}`, which stands inside the braces after `path`.
    fn read_use(&mut self, mut path: ItemPath, tokens: &[TokenTree], is_public: bool) {
        let mut alias = None;
        for (at, token) in tokens.iter().enumerate() {
            match (token, word(token).as_str()) {
                (TokenTree::Group(group), _) => {
                    let inner: Vec<_> = group.stream().into_iter().collect();
                    for tree in inner.split(|token| word(token) == ",").filter(|tree| !tree.is_empty()) {
                        self.read_use(path.clone(), tree, is_public);
                    }
                    return;
                }
                (_, "*") => return self.globs.push(path),
                (_, "as") => {
                    alias = Some(word(&tokens[at + 1]));
                    break;
                }
                (_, "self") if !path.is_empty() => {}
                (TokenTree::Ident(_), name) => path.push(name.into()),
                _ => {}
            }
        }
        if !is_public {
            self.paths.insert(path.clone());
        }
        self.bindings.insert(alias.unwrap_or_else(|| path.last().unwrap().clone()), path);
    }
}

/// The text of a token, or the opening bracket of a group.
fn word(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => "(".into(),
        TokenTree::Group(_) => "{".into(),
        other => other.to_string(),
    }
}

/// The files of a crate.
pub struct Crate(BTreeMap<ItemPath, SourceFile>);

impl Crate {
    /// Takes the path of each file below `src`, and its text.
    pub fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let read = |(path, text): (String, String)| {
            let segments = path.trim_end_matches(".rs").split(['/', '\\']);
            let module = segments.filter(|segment| !["mod", "lib"].contains(segment)).map(String::from);
            let mut file = SourceFile::default();
            file.read(text.parse().unwrap());
            (module.collect(), file)
        };
        Self(files.into_iter().map(read).collect())
    }

    /// For each file, the other files whose items it uses.
    pub fn imports(&self) -> BTreeMap<&ItemPath, BTreeSet<ItemPath>> {
        let imported = |module: &ItemPath| {
            let owners = self.0[module].paths.iter().filter_map(|path| self.owner(module, path));
            owners.filter(|owner| owner != module).collect()
        };
        self.0.keys().map(|module| (module, imported(module))).collect()
    }

    /// The files that name a path in the library `name`.
    pub fn users_of(&self, name: &str) -> impl Iterator<Item = &ItemPath> {
        self.0.iter().filter_map(move |(module, file)| {
            let mut paths = file.paths.iter().chain(file.bindings.values()).chain(&file.globs);
            paths.any(|path| path[0] == name).then_some(module)
        })
    }

    /// For each file that is part of an import cycle, the shortest such cycle, as `a -> b -> a`.
    pub fn cycles(&self) -> BTreeSet<String> {
        let imports = self.imports();
        let shortest_cycle = |start: &ItemPath| {
            let (mut chains, mut seen) = (vec![vec![start]], BTreeSet::new());
            for at in 0.. {
                let chain = chains.get(at)?.clone();
                for next in imports[chain.last()?].iter().filter(|next| seen.insert(*next)) {
                    chains.push([&chain[..], &[next]].concat());
                    if next == start {
                        let names: Vec<_> = chains.pop()?.iter().map(|module| module.join("/")).collect();
                        return Some(names.join(" -> "));
                    }
                }
            }
            None
        };
        self.0.keys().filter_map(shortest_cycle).collect()
    }

    /// The file that defines what `path` means in `module`, or `None` if it is not the crate's.
    fn owner(&self, module: &[String], path: &[String]) -> Option<ItemPath> {
        let file = self.0.get(module)?;
        let Some((first, rest)) = path.split_first() else { return Some(module.into()) };
        let child = [module, &path[..1]].concat();
        match first.as_str() {
            "crate" => self.owner(&[], rest),
            "self" => self.owner(module, rest),
            "super" => self.owner(module.split_last()?.1, rest),
            _ if file.test_modules.contains(first) => None,
            _ if file.definitions.contains(first) && (rest.is_empty() || !self.0.contains_key(&child)) => {
                Some(module.into())
            }
            _ if self.0.contains_key(&child) => self.owner(&child, rest).or(Some(child)),
            _ => match file.bindings.get(first).filter(|target| target[0] != *first) {
                Some(target) => self.owner(module, &[target, rest].concat()),
                None => file.globs.iter().find_map(|glob| {
                    let source =
                        self.owner(module, glob.first().filter(|it| *it != first).and(Some(glob))?)?;
                    self.0[&source].definitions.contains(first).then_some(source)
                }),
            },
        }
    }
}

#[test]
fn imports_are_seen_in_braces_in_expressions_and_through_re_exports() {
    let files = [
        ("lib.rs", "mod a; mod b; pub mod c;"),
        ("a.rs", "use crate::{b::{self, Thing}, c as other}; // crate::comment"),
        ("b/mod.rs", "mod one; mod two; pub use self::one::Thing; pub(crate) use self::two::*;"),
        ("b/one.rs", "pub struct Thing(super::Part);"),
        ("b/two.rs", "use super::Thing; pub struct Part; mod tests { use crate::a; }"),
        ("c.rs", "fn run() { let text = \"crate::a\"; crate::b::Part; }"),
    ];
    let source = Crate::new(files.map(|(path, text)| (path.into(), text.into())));
    let mut edges = Vec::new();
    for (from, targets) in source.imports() {
        edges.extend(targets.iter().map(|to| format!("{} {}", from.join("/"), to.join("/"))));
    }
    assert_eq!(edges, ["a b", "a b/one", "a c", "b/one b/two", "b/two b/one", "c b/two"]);
    assert_eq!(Vec::from_iter(source.cycles()), ["b/one -> b/two -> b/one", "b/two -> b/one -> b/two"]);
}
