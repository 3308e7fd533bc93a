//! The process's allocator, which counts what each thread holds.
//!
//! A world lives on one thread, so one count covers both its Luau heap and what the engine keeps for it.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::OnceLock;

use mimalloc::MiMalloc;

const BOUNDLESS: isize = isize::MAX / 2;

thread_local! {
    /// How many more bytes this thread may hold.
    static ROOM: Cell<isize> = const { Cell::new(BOUNDLESS) };
}

/// Never refuses: a thread that has no room left is stopped by its watchdog.
pub struct Allocator;

pub(super) fn room() -> usize {
    ROOM.get().try_into().unwrap_or(0)
}

pub(super) fn set_room(bytes: usize) {
    ROOM.set(bytes.min(BOUNDLESS as usize) as isize);
}

/// Making data that all workers share.
pub trait Share<T> {
    /// As `get_or_init`, but what `make` allocates counts against no file's memory limit. Otherwise the first file to need
    /// it would pay for it, and if that stopped the file's thread, every other worker would wait for it for ever.
    fn get_or_share(&self, make: impl FnOnce() -> T) -> &T;
}

impl<T> Share<T> for OnceLock<T> {
    #[inline(always)]
    fn get_or_share(&self, make: impl FnOnce() -> T) -> &T {
        self.get_or_init(|| {
            let _restored = scopeguard::guard(ROOM.replace(BOUNDLESS), |room| ROOM.set(room));
            make()
        })
    }
}

#[inline]
fn take(bytes: usize) {
    let room = ROOM.get().wrapping_sub_unsigned(bytes);
    ROOM.set(room);
    if room < 0 {
        super::watchdog::run_out_of_memory(room.unsigned_abs());
    }
}

#[inline]
fn give_back(bytes: usize) {
    ROOM.set(ROOM.get().wrapping_add_unsigned(bytes));
}

// SAFETY: here and in each block below, every call goes on to mimalloc unchanged, and counting
// neither allocates nor unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout.size());
        // SAFETY: see above.
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        take(layout.size());
        // SAFETY: see above.
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        give_back(layout.size());
        // SAFETY: see above.
        unsafe { MiMalloc.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        give_back(layout.size());
        take(size);
        // SAFETY: see above.
        unsafe { MiMalloc.realloc(block, layout, size) }
    }
}
