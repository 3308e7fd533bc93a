//! Jest's options, and what to make of one that perilune does not read.

/// Jest's options that a spec's world reads for itself.
pub const OPTIONS: [&str; 8] = [
    "clearMocks",
    "resetMocks",
    "restoreMocks",
    "resetModules",
    "testTimeout",
    "oldFunctionSpying",
    "mockDataModel",
    "snapshotFormat",
];

/// Jest's options that choose tests or prepare them, and that nothing here stands for.
const UNSUPPORTED: [&str; 19] = [
    "automock",
    "env",
    "fakeTimers",
    "filter",
    "globals",
    "moduleNameMapper",
    "preset",
    "roots",
    "runner",
    "testEnvironment",
    "testEnvironmentOptions",
    "timers",
    "globalSetup",
    "globalTeardown",
    "root",
    "rootDir",
    "test",
    "testNamePattern",
    "testPathPattern",
];

/// The options that are read, and that choose tests, set them up or judge them.
const DECISIVE: [&str; 15] = [
    "collectCoverage",
    "collectCoverageFrom",
    "coveragePathIgnorePatterns",
    "coverageThreshold",
    "exclude",
    "extends",
    "include",
    "projects",
    "rojoProject",
    "setupFiles",
    "setupFilesAfterEnv",
    "snapshotSerializers",
    "testMatch",
    "testPathIgnorePatterns",
    "testRegex",
];

/// What to say of an option, after its name.
pub struct Unread {
    pub remark: String,
    /// Whether a run without it could pass wrongly.
    pub matters: bool,
}

impl Unread {
    pub fn of(key: &str, is_false: bool) -> Self {
        let slips = |known: &&str| strsim::damerau_levenshtein(&key.to_lowercase(), &known.to_lowercase());
        let nearest = DECISIVE.into_iter().chain(OPTIONS).chain(UNSUPPORTED).min_by_key(slips);
        // Two slips make one short word into another, as `root` into `port`.
        let meant = nearest.filter(|it| slips(it) <= if it.len() > 6 { 2 } else { 1 } && *it != key);
        match meant {
            _ if UNSUPPORTED.contains(&key) && !is_false => Self { remark: "cannot be honoured".into(), matters: true },
            Some(meant) => Self { remark: format!("is not an option; did you mean `{meant}`?"), matters: true },
            None => Self { remark: "has no effect".into(), matters: false },
        }
    }
}
