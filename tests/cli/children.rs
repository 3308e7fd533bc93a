//! No process that a spec or a runner started outlives the run.

use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use crate::support::{PERILUNE, Project};

const NAMES: &str = "local process = require('@lune/process') local perilune = process.env.PERILUNE";
/// It lives until the test closes its connection, unless something ends it.
const GRANDCHILD: &str = "local stream = require('@lune/net').tcp.connect('127.0.0.1', tonumber(process.env.PORT))
    print('connected') stream:read()";
const CHILD: &str = "local grandchild = process.create(perilune, { 'run', 'grandchild.luau' })
    assert(grandchild.stdout:read()) print('started')
    if process.args[1] == 'stay' then grandchild:status() end
    process.exit(0)";

struct Grandchildren(TcpListener);

impl Grandchildren {
    fn of(project: Project) -> (Project, Self) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let project = project.env("PORT", &listener.local_addr().unwrap().port().to_string()).env("PERILUNE", PERILUNE);
        let project = project.file("child.luau", format!("{NAMES} {CHILD}"));
        (project.file("grandchild.luau", format!("{NAMES} {GRANDCHILD}")), Self(listener))
    }

    fn next(&self) -> TcpStream {
        self.0.accept().unwrap().0
    }
}

#[track_caller]
fn assert_ends(mut grandchild: TcpStream) {
    // Only so that a fault ends the test. macOS refuses it on a connection that has been reset.
    _ = grandchild.set_read_timeout(Some(Duration::from_secs(60)));
    let read = grandchild.read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(read, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{read:?}");
}

fn spec(body: &str) -> (Project, Grandchildren) {
    Grandchildren::of(Project::with_test(&format!("{NAMES} {body}")))
}

#[test]
fn what_a_specs_child_leaves_behind_is_ended_and_named() {
    let (project, grandchildren) = spec("assert(process.exec(perilune, { 'run', 'child.luau' }).ok)");
    project.test(&[]).passes(1).has(&format!("a process that {PERILUNE} started was left running"));
    assert_ends(grandchildren.next());
}

#[test]
fn a_child_that_is_left_is_ended_with_its_own() {
    let (project, grandchildren) = spec("process.create(perilune, { 'run', 'child.luau', 'stay' }).stdout:read()");
    project.test(&[]).passes(1).has(&format!("the process {PERILUNE} was left running"));
    assert_ends(grandchildren.next());
}

#[test]
fn a_child_that_another_thread_waits_for_is_ended_and_named() {
    let (project, _grandchildren) = spec("task.spawn(process.exec, perilune, { 'run', 'grandchild.luau' })");
    project.test(&[]).passes(1).has(&format!("the process {PERILUNE} was left running"));
}

#[test]
fn a_timeout_names_what_was_awaited() {
    let (project, _grandchildren) = spec("process.exec(perilune, { 'run', 'grandchild.luau' })");
    let run = project.test(&["--test-timeout", "1"]);
    run.fails_with(&format!("waiting for the process {PERILUNE}")).lacks("left running");
}

fn runner(argument: &str) -> (Project, Grandchildren) {
    let command = [PERILUNE, "run", "{file}", argument];
    Grandchildren::of(Project::empty().settings(&format!("[[runners]]\nfiles = ['child.luau']\ncommand = {command:?}")))
}

#[test]
fn what_a_runner_started_ends_with_it() {
    let (project, grandchildren) = runner("leave");
    project.test(&[]).passes(1);
    assert_ends(grandchildren.next());
}

#[test]
fn what_a_runner_started_ends_when_perilune_is_killed() {
    let (project, grandchildren) = runner("stay");
    let mut perilune = project.command("", &["test"]).stdout(Stdio::null()).spawn().unwrap();
    let grandchild = grandchildren.next();
    perilune.kill().and_then(|()| perilune.wait()).unwrap();
    assert_ends(grandchild);
}

#[test]
fn what_a_spec_started_ends_when_perilune_is_killed() {
    // The second child has exited by then, and has left its own behind.
    for (argument, afterwards) in [("stay", ""), ("leave", "process.exec(perilune, { 'run', 'grandchild.luau' })")] {
        let (project, grandchildren) =
            spec(&format!("process.exec(perilune, {{ 'run', 'child.luau', '{argument}' }}) {afterwards}"));
        let mut perilune = project.command("", &["test"]).stdout(Stdio::null()).spawn().unwrap();
        let started = Vec::from_iter((0..if afterwards.is_empty() { 1 } else { 2 }).map(|_| grandchildren.next()));
        perilune.kill().and_then(|()| perilune.wait()).unwrap();
        started.into_iter().for_each(assert_ends);
    }
}

#[test]
#[cfg(unix)]
fn a_runner_that_stops_its_whole_group_is_still_ended() {
    let settings = "[[runners]]\nfiles = ['a.txt']\ncommand = ['sh', '-c', 'kill -s STOP 0']\ntimeout = 0.2";
    Project::empty().file("a.txt", "").settings(settings).test(&[]).fails_with("0.2 seconds");
}
