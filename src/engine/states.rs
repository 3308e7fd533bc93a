//! State that a service declares for itself, made when it is first used.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Default)]
pub struct States {
    by_type: RefCell<FxHashMap<TypeId, Rc<dyn Any>>>,
    /// The `bit` of each. Hot paths mostly ask for states that do not exist.
    bits: Cell<u128>,
}

#[inline(always)]
fn bit<T: 'static>() -> u128 {
    1 << (FxBuildHasher.hash_one(TypeId::of::<T>()) % 128)
}

impl States {
    pub fn get<T: Default + 'static>(&self) -> Rc<RefCell<T>> {
        self.existing().unwrap_or_else(|| {
            let state = Rc::<RefCell<T>>::default();
            self.by_type.borrow_mut().insert(TypeId::of::<T>(), state.clone());
            self.bits.set(self.bits.get() | bit::<T>());
            state
        })
    }

    #[inline(always)]
    pub fn existing<T: 'static>(&self) -> Option<Rc<RefCell<T>>> {
        (self.bits.get() & bit::<T>() != 0).then(|| self.find())?
    }

    #[inline(never)]
    fn find<T: 'static>(&self) -> Option<Rc<RefCell<T>>> {
        self.by_type.borrow().get(&TypeId::of::<T>())?.clone().downcast().ok()
    }
}
