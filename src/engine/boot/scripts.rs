//! Running `Script`s and `LocalScript`s, and stopping them.
//!
//! Each thread and connection carries the number of the run that it descends from. Stopping a run
//! only marks it, and nothing that carries its number is resumed again.

use rustc_hash::FxHashMap;

use super::placement::should_run;
use crate::engine::context::{Context, FIRST_SERVER, MAX_LABEL};
use crate::engine::modules::ModuleId;
use crate::engine::reflection::Api;
use crate::engine::tree::Instance;
use crate::engine::world::{Phase, Scope};

#[derive(Default)]
struct Running(FxHashMap<Instance, u32>);

pub fn bind(api: &mut Api) {
    api.class("BaseScript")
        .after_change("Disabled", |scope, this, _| {
            reconsider(scope, this);
            Ok(())
        })
        .after_change("RunContext", |scope, this, _| {
            stop(scope, this);
            reconsider(scope, this);
            Ok(())
        });
}

impl Scope<'_> {
    /// Whether the Script, the game or the realm that a thread belongs to has stopped. The driver
    /// runs in the first server, and outlives the game there.
    #[inline]
    pub fn has_stopped(&self, context: Context) -> bool {
        let realm = &self.world.realms.borrow()[usize::from(context.realm)];
        realm.phase.get() == Phase::Closed && (context.is_boot || context.realm != FIRST_SERVER)
            || context.script != 0 && self.world.stopped_runs.borrow()[context.script as usize - 1]
    }
}

/// Starts and stops the scripts under `root`, after it has moved or changed.
#[inline]
pub fn reconsider(scope: &Scope, root: Instance) {
    if matches!(scope.realm.phase.get(), Phase::Idle | Phase::Closed) {
        return;
    }
    let is_script = |instance: &Instance| matches!(scope.class_of(*instance).name, "Script" | "LocalScript");
    let scripts: Vec<_> = scope.tree().subtree(root).filter(is_script).collect();
    for script in scripts {
        if should_run(scope, script) {
            scope.defer_here(move |scope| start(scope, script));
        } else if scope.parent_of(script).is_some() || scope.get(script, "Disabled").unwrap_or(false) {
            // One whose own parent is nil carries on, says the `Script` page.
            stop(scope, script);
        }
    }
}

pub fn stop(scope: &Scope, script: Instance) {
    if scope.realm.phase.get() != Phase::Idle
        && let Some(run) = scope.realm.states.get::<Running>().borrow_mut().0.remove(&script)
    {
        scope.world.stopped_runs.borrow_mut()[run as usize - 1] = true;
    }
}

fn new_run(scope: &Scope) -> u32 {
    let mut runs = scope.world.stopped_runs.borrow_mut();
    runs.push(false);
    runs.len() as u32
}

fn start(scope: &Scope, script: Instance) {
    let running = scope.realm.states.get::<Running>();
    if running.borrow().0.contains_key(&script) || !should_run(scope, script) {
        return;
    }
    let run = new_run(scope);
    let context = Context { realm: scope.realm.id, is_boot: true, script: run, ..Context::default() };
    if run >= MAX_LABEL {
        return scope.report_error(
            Context { script: 0, ..context },
            "too many scripts have started".into(),
            String::new(),
        );
    }
    scope.assign_vm(script, run, || new_run(scope));
    running.borrow_mut().0.insert(script, run);
    match scope.push_script(&ModuleId::Instance(script)) {
        Ok(()) => {
            let thread = scope.new_thread();
            context.apply(&thread);
            scope.wake(&thread, 0);
        }
        Err(syntax_error) => scope.report_error(context, syntax_error, String::new()),
    }
}
