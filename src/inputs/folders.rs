//! Looks at the folder of a root or an extension. Each check is a watchdog job, because the folder may hang.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::agents;
use crate::catalog::SessionOptions;
use crate::discovery::Source;
use crate::disk::{self, Job};
use crate::model::root::Availability;
use crate::repository::root_source;
use crate::settings::Settings;
use crate::store::{Manifest, StoredExtension, StoredRoot};

/// What the disk says of a root's or an extension's folder.
pub(super) struct FolderState {
    pub availability: Availability,
    /// Where the path leads, if anywhere.
    pub real: Option<PathBuf>,
    /// Why the folder is not available.
    pub detail: Option<String>,
    pub manifest: Option<Manifest>,
    pub source: Option<Arc<Source>>,
}

/// `earlier` is the source that the root had with the same settings. It is kept if its folder is still there.
pub(super) fn root_job(
    stored: &StoredRoot,
    settings: &Settings,
    options: &SessionOptions,
    earlier: Option<Arc<Source>>,
) -> Job<FolderState> {
    let path = PathBuf::from(&stored.path);
    let is_on = stored.skills_enabled && settings.additional_roots();
    if !is_on && !options.checks_disabled_roots && !path.starts_with(&options.origin) {
        // A root that is off gives no skills, so it is taken to be there without a look.
        return Job::new(Path::new(&stored.path), move || FolderState::available(path));
    }
    let (stored_folders, settings) = (stored.folders.clone(), settings.clone());
    Job::new(Path::new(&stored.path), move || {
        let _ = disk::fault::point("root");
        if let Some(source) = earlier.filter(|it| is_on && it.is_in_place()) {
            return FolderState { source: Some(source), ..FolderState::available(path) };
        }
        let folder = FolderState::of(&path);
        let source = (is_on && folder.availability == Availability::Available)
            .then(|| Arc::new(root_source(&path, agents::skill_folders(&settings, &path), &stored_folders)));
        FolderState { source, ..folder }
    })
}

pub(super) fn extension_job(stored: &StoredExtension) -> Job<FolderState> {
    let owned = stored.clone();
    Job::new(Path::new(&stored.path), move || {
        let path = Path::new(&owned.path);
        let folder = FolderState::of(path);
        if folder.availability != Availability::Available {
            return folder;
        }
        match owned.read_manifest() {
            Ok(manifest) => {
                let source = Some(Arc::new(Source::of_manifest(path, &manifest)));
                FolderState { manifest: Some(manifest), source, ..folder }
            }
            Err(cause) => FolderState { availability: Availability::Invalid, detail: Some(cause), ..folder },
        }
    })
}

impl FolderState {
    fn of(path: &Path) -> Self {
        let (availability, shown) = (disk::availability(path), path.display());
        let (real, detail) = match availability {
            Availability::Missing => {
                (None, Some(format!("there is no folder at {shown}; bring it back, or remove the entry")))
            }
            Availability::Redirected => (
                disk::real_path(path).ok(),
                Some(format!(
                    "{shown} now leads somewhere else; bring the folder back, or register its real path"
                )),
            ),
            Availability::Available | Availability::Invalid => (Some(path.to_owned()), None),
        };
        Self { availability, real, detail, manifest: None, source: None }
    }

    fn available(path: PathBuf) -> Self {
        Self {
            availability: Availability::Available,
            real: Some(path),
            detail: None,
            manifest: None,
            source: None,
        }
    }

    pub fn unresponsive(path: &Path) -> Self {
        let detail = Some(disk::unresponsive(path));
        Self { availability: Availability::Missing, real: None, detail, manifest: None, source: None }
    }
}
