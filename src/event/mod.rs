//! What a run tells its reporters. Results stay data until one of them prints them.

mod coverage;
mod gap;
mod notes;
mod play;
mod results;
mod summary;

pub use coverage::*;
pub use gap::*;
pub use notes::*;
pub use play::*;
pub use results::*;
pub use summary::*;

/// A test's text as a result holds it: a byte that is not UTF-8 becomes `\xNN`.
pub fn decode(bytes: impl AsRef<[u8]>) -> String {
    if let Ok(text) = str::from_utf8(bytes.as_ref()) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.as_ref().len());
    for chunk in bytes.as_ref().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}

pub enum Event {
    Started {
        files: usize,
        /// Choices that the run made for the user, such as which project to load.
        notes: Vec<String>,
    },
    /// Some file has finished, in whatever order the workers reach them.
    Progressed(Counts),
    /// Sent in the plan's order, so a report does not depend on the number of workers.
    File(FileResult),
    /// What some job ran of the files whose coverage is measured.
    Counted(Vec<Counters>),
    Covered(CoverageSummary),
    Finished(Summary),
}

#[derive(serde::Deserialize)]
pub struct Counters {
    /// Its position among the measured files.
    pub file: usize,
    pub hits: Vec<u64>,
}
