//! Scripts whose coverage is measured, with their counters taken from `harness/counters.luau`.

use super::HARNESS;
use crate::engine::{Counting, Script, counters_global};

/// A script in ReplicatedFirst may start before the harness has arrived.
fn table(Counting { id, counters, .. }: &Counting) -> String {
    let path = [HARNESS, "harness", "counters"].map(|name| format!(":WaitForChild(\"{name}\")")).concat();
    format!("require(game:GetService(\"ReplicatedStorage\"){path}).of({id},{counters})")
}

/// The source of a script that Roblox itself loads.
pub fn for_original(script: &Script) -> String {
    let Some(counting) = &script.counting else { return script.source.to_owned() };
    counting.source.replacen(&counters_global(counting.id), &table(counting), 1)
}

/// A statement to begin a reloadable copy with, and the code that it wraps. That code's own `require` may be Jest's.
pub fn for_reloadable(script: &Script) -> (String, &str) {
    let Some(counting) = &script.counting else { return (String::new(), &script.source) };
    (format!("local {} = {}; ", counters_global(counting.id), table(counting)), &counting.source)
}
