//! Sharing out the world's journal among the steps that ran.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::floods::{self, Output};
use super::host::{Status, Step};
use super::judge::Judge;
use crate::engine::{Context, Entry, Happening, Instance, TEST_SERVICE_PREFIX};
use crate::event::{Failure, Gap};

pub const IN_THE_BACKGROUND: &str = "a background thread";
pub const MAX_DROPS_SHOWN: usize = 10;

/// What the journal says of one step.
#[derive(Default)]
pub struct Findings {
    pub output: Output,
    /// Errors in threads that it started.
    pub errors: Vec<Failure>,
    /// Errors in handlers of remotes, which fail it in every dialect.
    pub handler_errors: Vec<Failure>,
    /// What fails nothing, such as an error in one of the game's own scripts.
    pub warnings: Vec<Failure>,
    /// What remotes lost, as hints.
    pub dropped: Vec<String>,
    /// Whether it used `network` or `world`, and so could not run in Roblox.
    pub has_steered: bool,
    pub gap: Option<Gap>,
    /// A gap here that also covers every later test.
    pub lasting_gap: Option<Gap>,
    /// By the instance whose played touch would make up for it. For `None`, any would.
    missed_touches: IndexMap<Option<Instance>, Gap>,
    /// Whose touches it played.
    touched: FxHashSet<Instance>,
    pub never_fires: Vec<String>,
    /// Those of them that it had fired itself.
    pub requested: FxHashSet<String>,
}

pub fn read(judge: &Judge, steps: &[Step]) -> Vec<Findings> {
    let mut findings: Vec<_> = steps.iter().map(|_| Findings::default()).collect();
    // A game's script may raise the same error every frame.
    let mut seen = FxHashSet::default();
    // Errors that a RemoteFunction's callback has sent to its invoker, which may not catch them.
    let mut answered = FxHashSet::default();
    for (position, Entry { context, what }) in judge.journal.iter().enumerate().filter(|_| !steps.is_empty()) {
        // The boot of an e2e spec's game counts as part of the first step.
        let during = steps.partition_point(|step| step.journal_start <= position).saturating_sub(1);
        let owner = (context.origin as usize).checked_sub(1).unwrap_or(during);
        match what {
            Happening::Printed { kind, text } => {
                let printer = if steps[owner].is_shared { during } else { owner };
                let is_warning = kind.is_warning();
                findings[printer].output.push(is_warning, text);
            }
            Happening::Error { message, traceback } => {
                // What fails after the last step that ran counts against that step.
                let ran = steps[..=owner].iter().rposition(|step| step.status != Status::Skipped);
                let found = &mut findings[ran.filter(|_| context.origin == 0).unwrap_or(owner)];
                let (errors, place) = match context {
                    _ if context.is_remote || answered.contains(message) => {
                        (&mut found.handler_errors, "the handler of a remote")
                    }
                    Context { is_boot: true, origin: 0, .. } => (&mut found.warnings, "one of the game's scripts"),
                    _ => (&mut found.errors, IN_THE_BACKGROUND),
                };
                if !context.is_boot || seen.insert((owner, message, traceback)) {
                    floods::push_error(errors, message, |message| {
                        let mut failure = judge.locate(message, traceback);
                        failure.hints.extend(uncaught_hint(message, place));
                        failure
                    });
                }
            }
            // Only a step's first gap is told, and a loop may catch millions.
            Happening::Gap { is_lasting, .. }
                if findings[owner].gap.is_some()
                    && findings[during].gap.is_some()
                    && (!is_lasting || findings[during].lasting_gap.is_some()) => {}
            Happening::Gap { member, traceback, is_lasting } => {
                let gap = Gap { member: member.clone(), location: judge.locator.innermost(traceback) };
                if !judge.is_tolerated(&gap) {
                    if *is_lasting {
                        findings[during].lasting_gap.get_or_insert_with(|| gap.clone());
                    }
                    findings[owner].gap.get_or_insert_with(|| gap.clone());
                    findings[during].gap.get_or_insert(gap);
                }
            }
            Happening::MissedTouch { member, reached } => {
                let gap = Gap { member: member.clone(), location: None };
                if !findings[during].missed_touches.contains_key(reached) && !judge.is_tolerated(&gap) {
                    findings[during].missed_touches.insert(*reached, gap);
                }
            }
            Happening::NeverFires { member } => findings[during].never_fires.push(member.clone()),
            Happening::Requested { member, instance } => {
                findings[during].touched.extend(instance.filter(|_| member.ends_with(".Touched")));
                findings[during].requested.insert(member.clone());
            }
            Happening::Dropped { .. } if findings[owner].dropped.len() >= MAX_DROPS_SHOWN => {}
            Happening::Dropped { what, traceback } => {
                let sender = judge.locator.failure("", traceback).location;
                let place = sender.map(|at| format!(" (sent at {}:{})", at.file, at.line));
                findings[owner].dropped.push(format!("{what}{}", place.unwrap_or_default()));
            }
            Happening::LeftRunning { what, traceback } => {
                let message = format!("{what} was left running, and has been ended");
                findings[owner].warnings.push(judge.locator.failure(&message, traceback));
            }
            Happening::Steered => findings[owner].has_steered = true,
            Happening::PassedOn { message, .. } if context.is_remote && !context.is_boot => {
                _ = answered.insert(message)
            }
            Happening::LoadFailed { .. } | Happening::PassedOn { .. } => {}
        }
    }
    count_missed_touches(steps, &mut findings);
    carry_to_retries(steps, &mut findings);
    findings
}

/// Nothing for what `TestService` reported, which was never raised.
pub fn uncaught_hint(message: &str, place: &str) -> Option<String> {
    (!message.starts_with(TEST_SERVICE_PREFIX)).then(|| format!("this was raised in {place}, with nothing to catch it"))
}

/// A gap in one attempt at a test stands, however the next one ends.
fn carry_to_retries(steps: &[Step], findings: &mut [Findings]) {
    for (position, step) in steps.iter().enumerate().filter(|(_, step)| step.status == Status::Retried) {
        let next = (position + 1..steps.len()).find(|&next| steps[next].full_name == step.full_name);
        if let Some(Ok([earlier, later])) = next.map(|next| findings.get_disjoint_mut([position, next])) {
            later.gap = earlier.gap.take().or(later.gap.take());
            later.has_steered |= earlier.has_steered;
            later.errors.splice(..0, earlier.errors.drain(..));
            later.handler_errors.splice(..0, earlier.handler_errors.drain(..));
            later.output.lines.splice(..0, earlier.output.lines.drain(..));
        }
    }
}

/// A touch that a test plays stands for the one that physics would have made, also in the steps that it shares.
fn count_missed_touches(steps: &[Step], findings: &mut [Findings]) {
    let touched_by_any = findings.iter().flat_map(|found| &found.touched).copied().collect();
    for (step, found) in steps.iter().zip(findings) {
        let touched = if step.is_shared { &touched_by_any } else { &found.touched };
        let is_played = |reached: Option<Instance>| reached.map_or(!touched.is_empty(), |it| touched.contains(&it));
        let missed = found.missed_touches.drain(..).find(|&(reached, _)| !is_played(reached));
        found.gap = found.gap.take().or(missed.map(|(_, gap)| gap));
    }
}
