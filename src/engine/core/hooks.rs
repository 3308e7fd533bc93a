//! How a lower layer tells the layers above it that something has happened, without naming them.
//!
//! The lower layer declares a `static` list beside the code that it concerns, and calls each function in it. A higher
//! layer adds its own function in its `bind`, which runs once for the whole process. What concerns only one class, or
//! one of its members, is registered with that class instead: see `dom/reflection/api.rs`.

use std::sync::OnceLock;

const CAPACITY: usize = 4;

/// Functions of the type `F`, in the order that they were added.
pub struct Hooks<F>([OnceLock<F>; CAPACITY]);

impl<F: Copy> Hooks<F> {
    pub const fn new() -> Self {
        Self([const { OnceLock::new() }; CAPACITY])
    }

    pub fn add(&self, hook: F) {
        assert!(self.0.iter().any(|slot| slot.set(hook).is_ok()), "a list of hooks is full: raise its CAPACITY");
    }

    #[inline(always)]
    pub fn each(&self) -> impl Iterator<Item = F> {
        self.0.iter().map_while(|slot| slot.get().copied())
    }
}
