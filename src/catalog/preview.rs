//! What a catalog would be with other switches. The files stay the same, so this costs little.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Catalog, Inputs, SkillView, TouchedPaths};
use crate::model::decision::Scope;
use crate::settings::Edit;

impl Catalog {
    /// This catalog once its lists are edited, and the overrides of these extensions and skills are gone.
    pub fn with_changes(&self, edits: &[(Scope, Edit)], cleared_overrides: &[(String, String)]) -> Self {
        let mut inputs = Inputs::clone(&self.inputs);
        for (scope, edit) in edits {
            let layer = inputs.settings.layers.iter_mut().find(|layer| layer.scope == *scope);
            if let (Some(layer), Edit::List(list, edit)) = (layer, edit) {
                layer.edit_list(*list, edit);
            }
        }
        for (id, key) in cleared_overrides {
            if let Some(input) = inputs.extensions.iter_mut().find(|input| input.extension.id == *id) {
                Arc::make_mut(input).overrides.remove(key);
            }
        }
        self.with_inputs(inputs)
    }

    pub fn with_profile(&self, name: &str) -> Self {
        let mut inputs = Inputs::clone(&self.inputs);
        inputs.settings.session_profile = Some(name.to_owned());
        self.with_inputs(inputs)
    }

    fn with_inputs(&self, inputs: Inputs) -> Self {
        let scans: HashMap<_, _> = self.sources().map(|it| (Arc::as_ptr(&it.source), &it.scan)).collect();
        let scan_of = |source| scans.get(&Arc::as_ptr(source)).map(|&scan| scan.clone()).unwrap_or_default();
        let scans = inputs.sources().map(scan_of).collect();
        let catalog = Self::build(Arc::new(inputs), scans, &mut TouchedPaths::default());
        Self { generation: self.generation, open_gates: self.open_gates.clone(), ..catalog }
    }
}

impl<'a> SkillView<'a> {
    /// The same skill in a preview of its catalog.
    pub fn in_catalog(self, preview: &'a Catalog) -> Self {
        let namespace = preview.counterpart(self.namespace).expect("a preview has the same namespaces");
        Self { catalog: preview, namespace, ..self }
    }
}
