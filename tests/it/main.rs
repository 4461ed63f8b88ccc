//! Behaviour, tested through the real binary and real files. One module to a topic.

mod repository;
mod support;

mod agents;
mod architecture;
mod arguments;
#[cfg(target_os = "linux")]
mod back_pressure;
mod catalog;
mod check;
mod cli;
mod cli_switches;
mod client;
mod completion;
mod confinement;
mod connect;
mod connection;
mod encodings;
mod explain;
mod extension_state;
mod extension_state_operations;
mod extensions;
mod faults;
mod following;
mod generations;
#[cfg(unix)]
mod guide;
mod headers;
mod import;
mod installed_plugins;
mod invocation;
mod invocation_checks;
mod isolation;
mod layouts;
mod limits;
mod lsp;
mod mcp;
mod meant_restrictions;
mod model;
mod pick;
mod platforms;
mod profiles;
mod prompt;
mod protocol_manual;
mod reload;
mod reload_random;
mod roots;
mod roots_availability;
#[cfg(debug_assertions)]
mod scheduling;
mod search;
mod session_options;
mod sessions;
mod settings;
mod state_file;
mod switch_properties;
mod switch_set;
mod trust;
mod typed_text;
mod watching;
