//! Generates the TypeScript client's types, and fails when the committed ones are behind.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

use super::{CatalogChanged, Handshake, InitializationOptions};

pub(super) struct Module {
    config: Config,
    declarations: BTreeMap<String, String>,
    methods: String,
}

impl Module {
    pub(super) fn method<P: TS + 'static, R: TS + 'static>(&mut self, name: &str) {
        self.visit::<P>();
        self.visit::<R>();
        let (params, result) = (P::name(&self.config), R::name(&self.config));
        writeln!(self.methods, "  \"{name}\": {{ params: {params}; result: {result} }};").unwrap();
    }
}

impl TypeVisitor for Module {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() || self.declarations.contains_key(&T::ident(&self.config)) {
            return;
        }
        let declaration = format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.declarations.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}

#[test]
fn the_typescript_types_are_current() {
    let config = Config::new().with_large_int("number");
    let mut module = Module { config, declarations: BTreeMap::new(), methods: String::new() };
    super::declare_methods(&mut module);
    module.visit::<CatalogChanged>();
    module.visit::<Handshake>();
    module.visit::<InitializationOptions>();

    let types: String = module.declarations.into_values().collect();
    let generated = format!(
        "// Generated from src/protocol by `UPDATE_GENERATED=1 cargo test --lib`. Do not edit.\n\n\
         {types}export interface Methods {{\n{}}}\n",
        module.methods
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("editors/typescript/src/protocol.ts");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(committed == generated, "run `UPDATE_GENERATED=1 cargo test --lib`");
}
