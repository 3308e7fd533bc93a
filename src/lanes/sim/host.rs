//! The `Host` of `runtime/host.luau` for the simulator, and its record of the steps that ran.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::{call, modules};
use crate::config::{Pattern, Security, Settings};
use crate::engine::{Context, Origin, RealmId, Scope};
use crate::event::{DeclaredTest, Snapshots, TakenSnapshot, decode};
use crate::vm::{Kind, Lua, Native, Ref, Result, Ret, fail};

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    Blocked,
    Retried,
}

#[derive(Default)]
pub struct RawFailure {
    pub message: String,
    pub traceback: String,
    pub expected: Option<String>,
    pub received: Option<String>,
    pub hint: Option<String>,
}

/// A test, or something shared by tests, such as loading a file. Its threads' origin is its
/// position among the steps, from 1.
pub struct Step {
    /// The spec's position in the job, from 0.
    pub member: usize,
    pub full_name: String,
    pub is_shared: bool,
    /// How long the world's journal was when it began.
    pub journal_start: usize,
    pub started: Instant,
    pub duration: Duration,
    pub status: Status,
    pub failures: Vec<RawFailure>,
}

#[derive(Default)]
pub struct Recording {
    pub steps: Vec<Step>,
    /// For each member, once it has been recognised.
    pub dialects: Vec<Option<String>>,
    pub limits: call::Limits,
    /// Where the specs run.
    pub realm: RealmId,
    /// Each with its member.
    pub snapshots: Vec<(usize, Snapshots)>,
    /// Full names, each with its member.
    pub todo: Vec<(usize, String)>,
    test_names: Option<Pattern>,
    /// The full names that it did not match.
    pub passed_over: BTreeSet<String>,
    /// Whether a script has called `process.exit`, after which none of its threads would run.
    pub has_exited: bool,
    is_plugin: bool,
}

impl Recording {
    pub fn new(settings: &Settings, members: usize) -> Self {
        let limits = call::Limits::of(settings);
        let is_plugin = settings.security == Security::Plugin;
        Self {
            dialects: vec![None; members],
            limits,
            is_plugin,
            test_names: settings.test_names.clone(),
            ..Self::default()
        }
    }

    /// For a thread of the step that is running.
    pub fn context(&self) -> Context {
        let is_preparing = self.steps.last().is_some_and(|step| step.is_shared);
        Context {
            realm: self.realm,
            is_plugin: self.is_plugin,
            is_preparing,
            origin: self.steps.len() as Origin,
            ..Context::default()
        }
    }
}

const FUNCTIONS: [(&str, Native); 13] = [
    ("begin", begin),
    ("finish", finish),
    ("call", call::call),
    ("callWithin", call::call_within),
    ("require", modules::require),
    ("resolve", modules::resolve),
    ("loadChunk", modules::load_chunk),
    ("setPreparing", modules::set_preparing),
    ("keepSnapshots", keep_snapshots),
    ("hasStopped", |lua| lua.ret(Scope::of(lua)?.has_stopped(Context::of(&lua.arg(1)?)))),
    ("matchesName", |lua| {
        let (recording, name) = (Scope::of(lua)?.world.states.get::<Recording>(), text_arg(lua, 1)?);
        let matches = recording.borrow().test_names.as_ref().is_none_or(|pattern| pattern.matches_test(&name));
        recording.borrow_mut().passed_over.extend((!matches).then_some(name));
        lua.ret(matches)
    }),
    ("noteTodo", |lua| {
        let recording = Scope::of(lua)?.world.states.get::<Recording>();
        let member = position_arg(lua, recording.borrow().dialects.len())?;
        recording.borrow_mut().todo.push((member, text_arg(lua, 2)?));
        lua.ret(())
    }),
    ("setDialect", |lua| {
        let recording = Scope::of(lua)?.world.states.get::<Recording>();
        let member = position_arg(lua, recording.borrow().dialects.len())?;
        recording.borrow_mut().dialects[member] = Some(lua.arg(2)?);
        lua.ret(())
    }),
];

pub fn create(lua: &Lua) -> Ref {
    let host = lua.push_table(0, FUNCTIONS.len());
    FUNCTIONS.into_iter().for_each(|(name, body)| lua.set_function(host, name, body));
    super::steering::push(lua);
    lua.store(host, "simulator");
    lua.freeze(host);
    lua.hold_top()
}

/// The first argument, as a position from 0 in a list of `length`.
fn position_arg(lua: &Lua, length: usize) -> Result<usize> {
    lua.arg::<usize>(1)?.checked_sub(1).filter(|&position| position < length).map_or_else(|| fail("no such file"), Ok)
}

fn text_arg(lua: &Lua, index: i32) -> Result<String> {
    lua.arg::<&[u8]>(index).map(decode)
}

fn begin(lua: &Lua) -> Result<Ret> {
    let world = Scope::of(lua)?.world;
    let recording = world.states.get::<Recording>();
    let step = Step {
        member: position_arg(lua, recording.borrow().dialects.len())?,
        full_name: text_arg(lua, 2)?,
        is_shared: lua.arg(3)?,
        journal_start: world.journal.borrow().len(),
        started: Instant::now(),
        duration: Duration::ZERO,
        // A step that never finishes must not pass.
        status: Status::Failed,
        failures: Vec::new(),
    };
    world.watchdog().label(&step.full_name);
    recording.borrow_mut().steps.push(step);
    lua.ret(())
}

fn finish(lua: &Lua) -> Result<Ret> {
    let recording = Scope::of(lua)?.world.states.get::<Recording>();
    let mut recording = recording.borrow_mut();
    let Some(step) = recording.steps.last_mut() else { return fail("no step has begun") };
    step.duration = step.started.elapsed();
    step.status = match lua.arg(1)? {
        "passed" => Status::Passed,
        "skipped" => Status::Skipped,
        "blocked" => Status::Blocked,
        "retried" => Status::Retried,
        _ => Status::Failed,
    };
    if lua.kind(2) == Kind::Table {
        lua.for_each(2, |_, failure| {
            let text = |name| lua.field::<Vec<u8>>(failure, name).map(decode);
            step.failures.push(RawFailure {
                message: text("message").unwrap_or_default(),
                traceback: text("traceback").unwrap_or_default(),
                expected: text("expected"),
                received: text("received"),
                hint: text("hint"),
            });
            Ok(())
        })?;
    }
    lua.ret(())
}

fn keep_snapshots(lua: &Lua) -> Result<Ret> {
    let recording = Scope::of(lua)?.world.states.get::<Recording>();
    let (member, mut snapshots) = (position_arg(lua, recording.borrow().dialects.len())?, Snapshots::default());
    let bytes = |table, name| lua.field::<Vec<u8>>(table, name).unwrap_or_default();
    let full_name = |table| decode(bytes(table, "fullName"));
    lua.for_each(lua.push_field(2, "stored"), |key, text| {
        snapshots.stored.extend(lua.read(key).zip(lua.read(text)));
        Ok(())
    })?;
    lua.for_each(lua.push_field(2, "taken"), |_, it| {
        snapshots.taken.push(TakenSnapshot {
            key: bytes(it, "key"),
            text: bytes(it, "text"),
            full_name: full_name(it),
        });
        Ok(())
    })?;
    lua.for_each(lua.push_field(2, "tests"), |_, test| {
        snapshots.tests.push(DeclaredTest { title: bytes(test, "title"), full_name: full_name(test) });
        Ok(())
    })?;
    recording.borrow_mut().snapshots.push((member, snapshots));
    lua.ret(())
}
