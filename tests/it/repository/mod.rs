//! Whole repositories: adding them, reading their manifests, checking them and finding their strays.

mod add;
mod check;
mod manifests;
mod strays;

use crate::support::{Run, World};

impl World {
    /// Writes a `SKILL.md` into each folder, named after that folder.
    fn skills_at(&self, folders: &[&str]) {
        for folder in folders {
            let name = folder.rsplit('/').next().unwrap();
            let text = format!("---\nname: {name}\ndescription: About {name}\n---\nBody in {folder}.\n");
            self.write(&format!("{folder}/SKILL.md"), text);
        }
    }

    /// Runs the `skillcar add` command that `detail` advises, undoing its quoting as a shell would.
    #[track_caller]
    fn follow_advice(&self, detail: &str) {
        let (_, rest) =
            detail.split_once("`skillcar add ").unwrap_or_else(|| panic!("no advice in {detail}"));
        let typed = rest.strip_suffix('`').unwrap();
        let quoted = typed.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        assert!(quoted.is_some() || !typed.contains([' ', '\'']), "{typed} needs quotes");
        let path = quoted.map_or(typed.to_owned(), |path| path.replace(r"'\''", "'"));
        let run = Run::from(self.run(&["add", &path]));
        assert_eq!(run.status, 0, "{run:#?}");
    }
}
