//! Parallel Luau, on one thread.
//!
//! A script under an `Actor` has that actor's own modules and `_G`, as if in a VM of its own. A
//! parallel phase is deferred work that is refused whatever Roblox's thread safety tags forbid.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::context::Context;
use super::scheduler::Queue;
use super::states::States;
use super::world::Scope;
use crate::engine::dom::reflection::has_thread_safety_tag;
use crate::engine::dom::tree::Instance;
use crate::vm::{Error, Lua, Result, Ret, fail};

struct Vm {
    actor: Instance,
    /// The actor's modules belong to this run, which never stops, so that they outlive the script that required them.
    lasting_run: u32,
    states: States,
}

#[derive(Default)]
struct Vms {
    by_actor: FxHashMap<Instance, Rc<Vm>>,
    by_run: FxHashMap<u32, Rc<Vm>>,
}

impl Scope<'_> {
    /// Puts a run of a script into the VM of the nearest actor above it, if there is one.
    pub(in crate::engine) fn assign_vm(&self, script: Instance, run: u32, new_run: impl FnOnce() -> u32) {
        let tree = self.tree();
        if let Some(actor) = tree.ancestry(Some(script)).find(|&it| tree.node(it).class.name == "Actor") {
            let vms = self.realm.states.get::<Vms>();
            let Vms { by_actor, by_run } = &mut *vms.borrow_mut();
            let new_vm = || Rc::new(Vm { actor, lasting_run: new_run(), states: States::default() });
            let vm = by_actor.entry(actor).or_insert_with(new_vm);
            by_run.extend([(run, vm.clone()), (vm.lasting_run, vm.clone())]);
        }
    }

    fn vm_of(&self, context: Context) -> Option<Rc<Vm>> {
        if context.script == 0 {
            return None;
        }
        let vms = self.realm.states.existing::<Vms>()?;
        vms.borrow().by_run.get(&context.script).cloned()
    }

    /// The context for work that outlives the script that started it, and stays in its VM.
    pub(in crate::engine) fn outliving(&self, context: Context) -> Context {
        Context { script: self.vm_of(context).map_or(0, |vm| vm.lasting_run), ..context }
    }

    /// State that Roblox keeps for each Luau VM: the running actor's, or else the realm's.
    pub(in crate::engine) fn vm_state<T: Default + 'static>(&self) -> Rc<RefCell<T>> {
        self.vm_of(Context::current(self)).map_or_else(|| self.realm.states.get(), |vm| vm.states.get())
    }

    /// The running script's actor. With no actor, it is an error that names the native function that was called.
    pub(in crate::engine) fn own_actor(&self) -> Result<Instance> {
        match self.vm_of(Context::current(self)) {
            Some(vm) => Ok(vm.actor),
            None => fail(format!("{} can only be called by a script that is under an Actor", self.function_name())),
        }
    }

    /// Defers a job. When actors have deferred too long a chain of work to each other, it waits for the next frame
    /// instead.
    pub(in crate::engine) fn in_next_phase(&self, job: impl FnOnce(&Scope) + 'static) {
        match self.defer_overflow() {
            Some(_) => self.after(Queue::Task, 0.0, move |scope, _| job(scope)),
            None => self.defer(job),
        }
    }

    /// Refuses something in a parallel phase, unless it `is_safe`.
    #[inline(always)]
    pub(in crate::engine) fn check_phase(
        &self,
        verb: &str,
        name: impl AsRef<[u8]>,
        is_safe: impl FnOnce() -> bool,
    ) -> Result<()> {
        if Context::current(self).is_parallel && !is_safe() {
            return Err(unsafe_in_parallel(verb, name.as_ref()));
        }
        Ok(())
    }

    #[inline]
    pub(in crate::engine) fn check_parallel_call(&self, instance: Instance, method: &str) -> Result<()> {
        self.check_phase("call", method, || has_thread_safety_tag(self.class_of(instance), "m", method))
    }

    #[inline(always)]
    pub(in crate::engine) fn check_parallel_read(&self, instance: Instance, property: &str) -> Result<()> {
        self.check_phase("read", property, || !has_thread_safety_tag(self.class_of(instance), "p", property))
    }
}

#[cold]
fn unsafe_in_parallel(verb: &str, name: &[u8]) -> Error {
    Error::Message(format!("{} is not safe to {verb} in parallel", name.escape_ascii()))
}

/// `task.desynchronize` and `task.synchronize`.
pub fn enter_phase(lua: &Lua, is_parallel: bool) -> Result<Ret> {
    let (scope, context) = (Scope::of(lua)?, Context::current(lua));
    scope.own_actor()?;
    if context.is_parallel == is_parallel {
        return lua.ret(());
    }
    let thread = scope.yielding_thread()?;
    Context { is_parallel, ..context }.apply(&thread);
    scope.in_next_phase(move |scope| scope.wake(&thread, 0));
    Ok(Ret::Yield)
}
