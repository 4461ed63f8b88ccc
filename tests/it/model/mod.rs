//! Three real processes take seeded random steps, and after each must answer as a small model does.
//!
//! `SKILLCAR_MODEL_STEPS` and `SKILLCAR_MODEL_SEED` choose a longer or another run.

mod lists;
mod process;
mod reference;
mod steps;
mod switching;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use serde_json::json;

use self::process::Process;
use self::reference::{EXTENSIONS, MAIN, Model, PACKAGES, ROOTS, WORKSPACES, WORKTREE, Word};
use self::steps::{Actor, Step};
use crate::support::World;
use crate::support::observe::count_from;

const PROCESSES: usize = 3;
/// Reading the notifications waits for the watches, so doing it at each step would hide races.
const STEPS_BETWEEN_DRAINS: u64 = 32;
const STEPS_BETWEEN_REPORTS: u64 = 500;

#[test]
fn three_processes_agree_with_the_model_after_every_step() {
    let (steps, seed) = (count_from("SKILLCAR_MODEL_STEPS", 300), count_from("SKILLCAR_MODEL_SEED", 1));
    let mut run = Run::new(seed);
    for serial in 0..steps {
        let (workspace, before) = (WORKSPACES[run.rng.usize(..WORKSPACES.len())], run.model.clone());
        let step =
            Actor { world: &run.world, model: &mut run.model, rng: &mut run.rng, workspace, serial }.act();
        let checked = catch_unwind(AssertUnwindSafe(|| {
            run.perform(workspace, &step);
            run.model.settle_worktree(workspace);
            run.check(&step, &before);
        }));
        assert!(checked.is_ok(), "seed {seed}, step {serial} in {workspace}: {step}\n{:?}", run.model);
        if serial % STEPS_BETWEEN_DRAINS == 0 {
            run.processes.iter_mut().for_each(|process| drop(process.server.changes()));
        }
        let done = serial + 1;
        if done % STEPS_BETWEEN_REPORTS == 0 || done == steps {
            println!("{done} steps from seed {seed}; loads by outcome: {:?}", run.loads);
        }
    }
}

struct Run {
    processes: [Process; PROCESSES],
    world: World,
    model: Model,
    rng: Rng,
    loads: BTreeMap<Word, u64>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let world = World::new();
        WORKSPACES.iter().chain(&PACKAGES).chain(&ROOTS).for_each(|place| drop(world.folder(place)));
        EXTENSIONS.iter().for_each(|name| drop(world.extension(name, &[], json!({}))));
        world.worktree(MAIN, WORKTREE);
        // This gives the main checkout choices for good, so that the worktree always has some to follow.
        world.ok("profile save unused");
        let model = Model { is_following: true, ..Model::default() };
        let processes = std::array::from_fn(|_| Process::start(&world, &model));
        Self { processes, world, model, rng: Rng::with_seed(seed), loads: BTreeMap::new() }
    }

    fn perform(&mut self, workspace: Word, step: &Step) {
        let process = &mut self.processes[self.rng.usize(..PROCESSES)];
        match step {
            Step::Request { method, params, expected } => {
                assert_eq!(
                    process.ask(workspace, method, params.clone()).map(drop),
                    expected.map_err(String::from)
                );
            }
            Step::Switch(switch) => {
                let params = json!({"skills": [{"skill": switch.skill, "state": switch.state}], "scope": switch.scope});
                let result = process.ask(workspace, "switch/set", params).unwrap();
                self.model.check_switch(&self.world, workspace, switch, &result);
            }
            Step::SessionUpdate => {
                for process in &mut self.processes {
                    process.update_session(&self.world, &self.model, workspace);
                }
            }
            Step::Restart => *process = Process::start(&self.world, &self.model),
            Step::Saved(_) | Step::Edited(_) | Step::Created(_) => {}
        }
    }

    fn check(&mut self, step: &Step, before: &Model) {
        let has_own_choices =
            self.world.stored_state()["workspaces"].get(self.world.shown(WORKTREE)).is_some();
        assert_eq!(has_own_choices, !self.model.is_following);
        self.rng.shuffle(&mut self.processes);
        // These come first, while no watcher and no list has had the chance to help.
        if !matches!(step, Step::Created(_)) {
            self.processes[0].check_receipt(&self.model);
            self.check_loads(before);
        }
        for process in &mut self.processes {
            for workspace in WORKSPACES {
                let expected = self.model.view(workspace);
                while matches!(step, Step::Edited(_) | Step::Created(_))
                    && process.view(workspace) != expected
                {
                    process.server.next_change();
                }
                assert_eq!(process.view(workspace), expected, "in {workspace}");
            }
            let workspace = WORKSPACES[self.rng.usize(..WORKSPACES.len())];
            process.check_receipt(&self.model);
            process.check_roots(workspace, &self.model);
            process.check_offers(workspace, &self.model);
        }
    }

    /// Loads, in every process, each reference whose outcome the step changed.
    fn check_loads(&mut self, before: &Model) {
        for workspace in WORKSPACES {
            let caller = if self.rng.bool() { "user" } else { "model" };
            let (then, now) = (before.outcomes(workspace, caller), self.model.outcomes(workspace, caller));
            let references: BTreeSet<_> = then.keys().chain(now.keys()).collect();
            for reference in references.into_iter().filter(|it| then.get(*it) != now.get(*it)) {
                let expected = now.get(reference).copied().unwrap_or(Err("not_found"));
                for process in &mut self.processes {
                    let outcome = process.load(workspace, reference, caller);
                    assert_eq!(
                        outcome,
                        expected.map_err(String::from),
                        "{reference} for the {caller} in {workspace}"
                    );
                    *self.loads.entry(expected.err().unwrap_or("loaded")).or_default() += 1;
                }
            }
        }
    }
}
