//! Reads the configuration files, each after those on which it depends.

use std::sync::Arc;

use super::files::InputFiles;
use super::sources::SourceFinder;
use crate::agents::{Environment, Setups, Workspace};
use crate::catalog::{Inputs, SessionOptions};
use crate::connect::OwnEntries;
use crate::disk::{AppDirs, ConfigFiles, Watchdog};
use crate::settings::{Settings, checkout};
use crate::store::StateView;

/// What a process needs in order to read any session's inputs.
pub struct InputReader<'a> {
    pub dirs: &'a AppDirs,
    pub environment: &'a Environment,
    pub config_files: &'a ConfigFiles,
    pub watchdog: &'a Watchdog,
}

impl InputReader<'_> {
    /// `earlier` is what the session last read, if it is not new.
    pub fn read(&self, options: &SessionOptions, earlier: Option<&Inputs>) -> (Inputs, InputFiles) {
        let (origin, reader) = (&*options.origin, self.config_files.reader());
        let state = StateView::new(reader.read(&self.dirs.state_file()), origin);
        let personal = state.personal_layer(origin);
        let mut settings = Settings::read(&reader, self.dirs, origin, options.trusted, personal);
        settings.session_profile = options.profile.clone().or(settings.session_profile);
        let checkout =
            earlier.and_then(|it| checkout::keep_settings(&reader, origin, &it.settings, &mut settings));
        let own_entries = OwnEntries::read(self.dirs, origin, &reader);
        let agents = Setups::read(Workspace {
            environment: self.environment,
            reader: &reader,
            connected: &Vec::from_iter(state.connected_agents(origin).into_keys()),
            without_own_entries: &|path, document| own_entries.without(path, document),
            watchdog: self.watchdog,
            cwd: if options.cwd.starts_with(origin) { &options.cwd } else { origin },
            origin,
            trusted: options.trusted,
            agent: options.agent,
        });
        let finder = SourceFinder { dirs: self.dirs, watchdog: self.watchdog, state: state.state(), options };
        let inputs = finder.inputs(settings, Arc::new(agents), earlier);
        (inputs, InputFiles { state, versions: reader.into_versions(), checkout })
    }
}
