//! Ordering playtests from a Studio that has dialled, and waiting for their reports.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};

use super::link::{Link, random_id};
use crate::cancellation::Cancellation;
use crate::config::{DataModel, Problem, Studio};
use crate::lanes::real::{self, Batch, Mode, Stop};

const DOCTOR_HINT: &str = "run it again, or run `perilune doctor --engine` to see what works in this Studio";

pub enum Fault {
    /// None of the user's code has run, so it is safe to try again.
    NeverStarted(Problem),
    Stopped(Stop),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::NeverStarted(problem) => Self::Broke(problem),
            Fault::Stopped(stop) => stop,
        }
    }
}

pub fn broke(message: impl Into<String>) -> Fault {
    Fault::Stopped(Stop::Broke(Problem::new(message, DOCTOR_HINT)))
}

pub fn heed(cancellation: &Cancellation) -> Result<(), Fault> {
    if cancellation.is_requested() { Err(Fault::Stopped(Stop::Cancelled)) } else { Ok(()) }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Edit,
    Run,
    Play,
}

/// The specs of one playtest, as the harness's requests.
pub struct Playtest {
    pub start: Start,
    server: Option<String>,
    client: Option<String>,
}

#[derive(Deserialize)]
struct Answer {
    /// Absent if the playtest never learnt it.
    id: Option<String>,
    #[serde(flatten)]
    news: News,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum News {
    Started,
    Finished { reports: Vec<String> },
    Refused { reason: String },
    Failed { reason: String },
}

impl Playtest {
    /// One for the whole batch, or one for each job if they are to be isolated.
    pub fn all(batch: &Batch, is_isolated: bool, data_model: DataModel) -> Vec<Self> {
        let (server, client) = (batch.jobs(false), batch.jobs(true));
        let start = match (batch.mode, data_model) {
            (Mode::Play, _) => Start::Play,
            (Mode::Idle, DataModel::Server) => Start::Run,
            (Mode::Idle, DataModel::Edit) => Start::Edit,
        };
        let request = |jobs: &[usize]| (!jobs.is_empty()).then(|| batch.request(jobs));
        let of = |server: &[usize], client: &[usize]| Self { start, server: request(server), client: request(client) };
        if !is_isolated {
            return vec![of(&server, &client)];
        }
        server.chunks(1).map(|job| of(job, &[])).chain(client.chunks(1).map(|job| of(&[], job))).collect()
    }

    fn order(&self, id: &str, port: u16, settings: &Studio) -> Value {
        let mode = match self.start {
            Start::Edit => "edit",
            Start::Run => "run",
            Start::Play => "play",
        };
        let seconds = settings.boot_timeout.0.as_secs_f64();
        json!({
            "id": id, "port": port, "mode": mode, "secondsToJoin": seconds, "server": self.server, "client": self.client,
        })
    }

    /// `meanwhile` is called again and again with the playtest's id, until it has ended.
    pub fn run(
        &self,
        link: &mut Link,
        port: u16,
        settings: &Studio,
        mut meanwhile: impl FnMut(&str) -> Result<(), Fault>,
    ) -> Result<Vec<String>, Fault> {
        let (id, mut since, mut has_started) = (random_id(), Instant::now(), false);
        link.send(&self.order(&id, port, settings)).map_err(broke)?;
        loop {
            meanwhile(&id)?;
            match link.poll::<Answer>().map_err(broke)? {
                Some(Answer { id: Some(other), .. }) if other != id => {
                    return Err(broke("Studio sent the result of another run"));
                }
                Some(Answer { news, .. }) => match news {
                    News::Started => (since, has_started) = (Instant::now(), true),
                    News::Finished { reports } => return Ok(reports),
                    News::Refused { reason } => return Err(Fault::Stopped(real::unmarked(&reason))),
                    News::Failed { reason } => return Err(broke(format!("Studio could not run the specs: {reason}"))),
                },
                None if has_started && since.elapsed() > settings.run_timeout.0 => {
                    let message = format!("the playtest had not ended after {:?}", settings.run_timeout.0);
                    let hint = "look for a loop that never yields, or raise `run-timeout` under [studio]";
                    return Err(Fault::Stopped(Stop::Broke(Problem::new(message, hint))));
                }
                None if !has_started && since.elapsed() > settings.boot_timeout.0 => {
                    let message = format!("Studio had not started the playtest after {:?}", settings.boot_timeout.0);
                    return Err(Fault::NeverStarted(Problem::new(message, "raise `boot-timeout` under [studio]")));
                }
                None => {}
            }
        }
    }
}
