//! What one run has been asked to do, and no settings file can say.

use super::Pattern;

#[derive(Clone, Default)]
pub struct RunOptions {
    /// Whether this run is one package's part of a workspace's, which writes the report files.
    pub is_package: bool,
    /// Whether to ask the engine again, instead of trusting its earlier passes.
    pub is_fresh: bool,
    /// Whether each spec runs in both the simulator and a real engine.
    pub audits: bool,
    /// Whether the `CI` variable is set.
    pub ci: bool,
    pub updates_snapshots: bool,
    /// If there is one, only the tests that it matches run.
    pub test_names: Option<Pattern>,
    /// Whether every test is skipped, to learn its name.
    pub only_lists: bool,
    /// Whether to find each test's line and id, and send an event as it starts. That takes time, so few runs ask.
    pub describes_tests: bool,
}
