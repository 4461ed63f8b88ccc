//! What a catalog would be with other switches. The files stay the same, so this costs little.

use std::sync::Arc;

use crate::catalog::{Catalog, Inputs, SkillView};
use crate::model::decision::Scope;
use crate::settings::Edit;

/// The catalog as it would be after the edits. Each of `cleared_overrides` is an extension's id and a
/// skill's key.
pub fn with_changes(
    catalog: &Catalog,
    edits: &[(Scope, Edit)],
    cleared_overrides: &[(String, String)],
) -> Catalog {
    let mut inputs = Inputs::clone(&catalog.inputs);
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
    catalog.with_inputs(inputs)
}

pub fn with_profile(catalog: &Catalog, name: &str) -> Catalog {
    let mut inputs = Inputs::clone(&catalog.inputs);
    inputs.settings.session_profile = Some(name.to_owned());
    catalog.with_inputs(inputs)
}

/// The same skill in a preview of its catalog.
pub fn skill_in<'a>(preview: &'a Catalog, skill: SkillView<'a>) -> SkillView<'a> {
    let namespace = preview.counterpart(skill.namespace).expect("a preview has the same namespaces");
    SkillView { catalog: preview, namespace, ..skill }
}
