//! One run of a project at a time uses the engine and writes the cache. The system frees the lock
//! when its process ends, however that happens.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::time::Duration;

use crate::cancellation::Cancellation;
use crate::config::Settings;
use crate::lanes::roblox::Stop;

const FILE: &str = "engine.lock";
const RETRY: Duration = Duration::from_millis(100);

/// Held until the file is dropped.
pub fn take(settings: &Settings, cancellation: &Cancellation) -> Result<File, Stop> {
    let failed = |error| Stop::broke(format!(".perilune/{FILE}: {error}"), "check that the project can be written to");
    let open = |path| File::options().create(true).write(true).truncate(false).open(path);
    let (file, mut has_waited) = (settings.state_path(FILE).and_then(open).map_err(failed)?, false);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) if !std::mem::replace(&mut has_waited, true) => {
                _ = writeln!(std::io::stderr(), "waiting for another run of this project to finish with the engine");
            }
            Err(TryLockError::WouldBlock) if !cancellation.sleep(RETRY) => return Err(Stop::Cancelled),
            Err(TryLockError::WouldBlock) => {}
        }
    }
}
