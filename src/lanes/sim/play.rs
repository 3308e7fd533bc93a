//! Playing a game with no specs, and listing what went wrong in it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::call::Limits;
use super::e2e::SETTLING_TIME;
use super::judge::Judge;
use super::{Simulator, Stage};
use crate::engine::{Arrival, Context, Entry, GAP_MESSAGE, Happening, RealmId, Scope};
use crate::event::{Failure, Finding, FindingKind, Gap, Playthrough, Printed};
use crate::vm;

/// A wait counts as endless after as long as Roblox gives `WaitForChild` before it warns.
const ENDLESS_SECONDS: f64 = 5.0;
/// The real-time limit applies to each stretch of this many virtual seconds.
const STRETCH: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Request {
    pub players: usize,
    pub seconds: f64,
}

/// Something that went wrong, before it has been traced to a file.
#[derive(PartialEq, Eq, Hash)]
struct Raw {
    kind: FindingKind,
    message: String,
    traceback: String,
}

impl Simulator {
    pub fn play(&self, stage: &Stage, request: Request) -> Result<Playthrough, String> {
        self.engine.allow(stage.settings.memory_limit.bytes(), Duration::MAX, None);
        self.engine.with_world(stage.options("play"), |scope| {
            let mut found = Vec::new();
            if let Some(traceback) = run(scope, stage, request, &mut found)? {
                let message = Limits::of(stage.settings).overrun(scope);
                found.push((None, Raw { kind: FindingKind::Error, message, traceback }));
            }
            Ok(review(scope, stage, found))
        })
    }
}

/// Gives the traceback of the code that was running if time ran out.
fn run(
    scope: &Scope,
    stage: &Stage,
    request: Request,
    waits: &mut Vec<(Option<RealmId>, Raw)>,
) -> vm::Result<Option<String>> {
    let timed_out = std::cell::OnceCell::new();
    let limited = |body: &mut dyn FnMut() -> vm::Result<()>| {
        if timed_out.get().is_some() {
            return Ok(());
        }
        let (result, stopped_at) = scope.world.watchdog().limit(stage.settings.test_timeout.0, body);
        _ = stopped_at.map(|traceback| timed_out.set(traceback));
        result
    };
    limited(&mut || scope.boot().inspect(|()| scope.pass_time(SETTLING_TIME)))?;
    (0..request.players).try_for_each(|_| limited(&mut || scope.join(Arrival::default()).map(drop)))?;
    let mut left = request.seconds;
    while left > 0.0 && timed_out.get().is_none() {
        limited(&mut || {
            scope.pass_time(left.min(STRETCH));
            Ok(())
        })?;
        left -= STRETCH;
    }

    // A thread that waits for a module is held up by whatever that module waits for.
    let parked = scope.parked_for(ENDLESS_SECONDS.min(request.seconds)).into_iter().rev();
    waits.extend(parked.filter(|(_, reason)| !reason.ends_with("to finish loading")).map(|(thread, reason)| {
        let raw = Raw {
            kind: FindingKind::Wait,
            message: format!("still waiting for {reason}"),
            traceback: thread.traceback(),
        };
        (Some(Context::of(&thread).realm), raw)
    }));

    limited(&mut || {
        let is_closed = Rc::new(Cell::new(false));
        let flag = is_closed.clone();
        scope.shut_down(move |_| flag.set(true))?;
        scope.run_until(f64::INFINITY, || is_closed.get());
        Ok(())
    })?;
    Ok(timed_out.into_inner())
}

fn review(scope: &Scope, stage: &Stage, others: Vec<(Option<RealmId>, Raw)>) -> Playthrough {
    let (journal, script_named) = (scope.world.journal.borrow(), |chunk: &str| scope.script_named(chunk));
    let judge = Judge::new(stage, &script_named, &journal);
    let (mut output, mut raws) = (Vec::new(), Vec::new());
    for Entry { context, what } in journal.iter() {
        let (kind, message, traceback) = match what {
            // The error that a gap raises is listed once, as the gap.
            Happening::Error { message, traceback } if !message.contains(GAP_MESSAGE) => {
                (FindingKind::Error, message, traceback)
            }
            Happening::Gap { member, traceback, .. } => (FindingKind::Gap, member, traceback),
            Happening::Printed { kind, text } => {
                let text = [format!("[{}] ", scope.in_realm(context.realm).realm_name()).as_bytes(), text].concat();
                output.push(Printed { is_warning: kind.is_warning(), text });
                continue;
            }
            _ => continue,
        };
        raws.push((Some(context.realm), Raw { kind, message: message.clone(), traceback: traceback.clone() }));
    }

    // Each client runs the same scripts, so one finding stands for all that share a message and a line.
    let (mut findings, mut positions) = (IndexMap::new(), FxHashMap::default());
    for (realm, raw) in raws.into_iter().chain(others) {
        let position = *positions.entry(raw).or_insert_with_key(|raw| {
            let failure = trace(&judge, raw)?;
            let place = failure.location.as_ref().map(|at| (at.file.clone(), at.line));
            let entry = findings.entry((raw.kind, failure.message.clone(), place));
            let position = entry.index();
            entry.or_insert(Finding { kind: raw.kind, failure, realms: Vec::new(), count: 0 });
            Some(position)
        });
        if let Some(position) = position {
            let finding: &mut Finding = &mut findings[position];
            let name = realm.map(|realm| scope.in_realm(realm).realm_name()).filter(|it| !finding.realms.contains(it));
            finding.realms.extend(name);
            finding.count += 1;
        }
    }
    Playthrough { findings: findings.into_values().collect(), output }
}

/// Nothing, for a gap that the settings tolerate.
fn trace(judge: &Judge, Raw { kind, message, traceback }: &Raw) -> Option<Failure> {
    if *kind != FindingKind::Gap {
        return Some(judge.locate(message, traceback));
    }
    let gap = Gap { member: message.clone(), location: judge.locator.innermost(traceback) };
    (!judge.is_tolerated(&gap)).then(|| Failure { message: gap.member, location: gap.location, ..Failure::default() })
}
