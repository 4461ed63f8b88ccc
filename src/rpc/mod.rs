//! The sidecar's methods, one to a line. [`Scheduling`] says which kind to give a new one.

mod results;
mod table;

pub use self::results::EncodedResult;
use self::table::Scheduling::{Background, Detached, Inline, Session, Write};
pub use self::table::{AcceptedWrite, Handler, MethodTable, Scheduling};
use crate::engine::Engine;
use crate::protocol;

/// The table that `skillcar serve` and `skillcar call` both answer from.
pub fn methods() -> MethodTable {
    let mut table = MethodTable::default();
    table.add::<protocol::ServerStatus>(Background, Engine::status);
    table.add::<protocol::SessionOpen>(Session, Engine::open_session);
    table.add::<protocol::SessionUpdate>(Session, Engine::update_session);
    table.add::<protocol::SessionClose>(Session, Engine::close_session);

    table.add_encoded::<protocol::CatalogList>(Background, results::list);
    table.add::<protocol::CatalogComplete>(Inline, Engine::complete);
    table.add::<protocol::CatalogPrompt>(Background, Engine::prompt);
    table.add::<protocol::CatalogSearch>(Detached, Engine::search);
    table.add::<protocol::CatalogExplain>(Background, Engine::explain);

    table.add::<protocol::InvocationResolve>(Background, Engine::resolve);
    table.add::<protocol::InvocationLoad>(Background, Engine::load);
    table.add::<protocol::InvocationVerify>(Background, Engine::verify);

    table.add::<protocol::SourceAdd>(Write, Engine::add_source);

    table.add::<protocol::RootList>(Background, Engine::list_roots);
    table.add::<protocol::RootAdd>(Write, Engine::add_root);
    table.add::<protocol::RootUpdate>(Write, Engine::update_root);
    table.add::<protocol::RootMove>(Write, Engine::move_root);
    table.add::<protocol::RootRemove>(Write, Engine::remove_root);

    table.add::<protocol::AgentList>(Background, Engine::list_agents);

    table.add::<protocol::ExtensionList>(Background, Engine::list_extensions);
    table.add::<protocol::ExtensionAdd>(Write, Engine::add_extension);
    table.add::<protocol::ExtensionUpdate>(Write, Engine::update_extension);
    table.add::<protocol::ExtensionRemove>(Write, Engine::remove_extension);
    table.add::<protocol::ExtensionSetActivation>(Write, Engine::set_activation);
    table.add::<protocol::ExtensionGetState>(Background, Engine::extension_state);
    table.add::<protocol::ExtensionSetState>(Write, Engine::set_extension_state);
    table.add_without_waiting::<protocol::ExtensionSetState, _>(Engine::accept_extension_state);
    table.add::<protocol::ExtensionClearState>(Write, Engine::clear_extension_state);
    table.add::<protocol::OperationGet>(Inline, Engine::operation);

    table.add::<protocol::SwitchSet>(Write, Engine::set_switches);
    table.add::<protocol::ProfileList>(Background, Engine::list_profiles);
    table.add::<protocol::ProfileUse>(Write, Engine::use_profile);
    table.add::<protocol::ProfileSave>(Write, Engine::save_profile);
    table.add::<protocol::ProfileRemove>(Write, Engine::remove_profile);
    table.add::<protocol::AgentConnect>(Write, Engine::connect_agents);
    table.add::<protocol::AgentsSync>(Write, Engine::sync_agents);
    table.add::<protocol::AgentDisconnect>(Write, Engine::disconnect_agents);
    table.add::<protocol::SettingsSetSkills>(Write, Engine::set_skills);
    table.add::<protocol::SettingsSetAdditionalRoots>(Write, Engine::set_additional_roots);
    table
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_method_of_the_protocol_has_a_handler() {
        let table = super::methods();
        for method in crate::protocol::METHOD_NAMES {
            assert!(table.get(method, None).is_some(), "{method}");
        }
    }
}
