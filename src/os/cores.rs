//! The processor's cores: how many there are, and starting a thread on one that is free.
#![cfg_attr(target_os = "linux", expect(unsafe_code, reason = "these system calls have no safe binding"))]

use std::io;
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::{Builder, JoinHandle};

/// Asking reads several files.
pub fn core_count() -> NonZeroUsize {
    static COUNT: LazyLock<NonZeroUsize> =
        LazyLock::new(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));
    *COUNT
}

/// Starts a thread that is to run beside the caller, and is then free to use any core.
pub fn spawn_on_another_core<T: Send + 'static>(
    builder: Builder,
    body: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let moved = Arc::new(OnceLock::new());
    let awaited = moved.clone();
    let thread = builder.spawn(move || {
        // During the move it has a core too few, which it must not count or pass on to a child.
        awaited.wait();
        body()
    })?;
    #[cfg(target_os = "linux")]
    move_off_this_core(&thread);
    _ = moved.set(());
    Ok(thread)
}

/// Linux may queue a new thread behind its busy creator for some milliseconds, while another core is idle.
#[cfg(target_os = "linux")]
fn move_off_this_core<T>(thread: &JoinHandle<T>) {
    use std::os::unix::thread::JoinHandleExt;

    const SIZE: usize = size_of::<libc::cpu_set_t>();
    // SAFETY: a set is plain bits, each call is given its size, and the handle keeps the thread's id valid.
    unsafe {
        let (mut allowed, own) = (std::mem::zeroed(), libc::sched_getcpu());
        if libc::sched_getaffinity(0, SIZE, &mut allowed) == 0 && (0..8 * SIZE as i32).contains(&own) {
            let mut others = allowed;
            libc::CPU_CLR(own as usize, &mut others);
            libc::pthread_setaffinity_np(thread.as_pthread_t() as libc::pthread_t, SIZE, &others);
            libc::pthread_setaffinity_np(thread.as_pthread_t() as libc::pthread_t, SIZE, &allowed);
        }
    }
}
