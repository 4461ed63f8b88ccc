//! The keys of a settings file.

pub const SKILLS: &str = "skills";
pub const DISABLED: &str = "disabled";
pub const ENABLED: &str = "enabled";
pub const ADDITIONAL_ROOTS: &str = "additionalRoots";
pub const DEFAULT_DISABLED: &str = "defaultDisabled";
pub const USER_ONLY: &str = "userOnly";
pub const PROFILES: &str = "profiles";
pub const PROFILE: &str = "profile";
pub const INSTALLED_PLUGINS: &str = "installedPlugins";
pub const DIRECTORIES: &str = "directories";
pub const FOLDERS: &str = "folders";
pub const WATCH: &str = "watch";
pub const KEYS: [&str; 11] = [
    DISABLED,
    ENABLED,
    DEFAULT_DISABLED,
    USER_ONLY,
    PROFILES,
    PROFILE,
    ADDITIONAL_ROOTS,
    INSTALLED_PLUGINS,
    DIRECTORIES,
    FOLDERS,
    WATCH,
];

/// The keys that can keep a skill off. A mistake in one of them makes the file unreadable.
pub const RESTRICTIONS: &[&str] = &[DISABLED, DEFAULT_DISABLED, USER_ONLY, PROFILE, ADDITIONAL_ROOTS];
