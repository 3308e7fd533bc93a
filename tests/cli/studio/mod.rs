//! Both Studio lanes, against a fake Studio.

mod attached;
mod direct;
mod doctor;
mod fake;
mod launched;
mod uncaught;
mod verdicts;

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::support::{Project, Run};

const CLIENT_SPEC: &str = "tests/e2e/client/SeenSpec.luau";
const IN_STUDIO: &str = "game:GetService('RunService'):IsStudio()";

fn passing() -> Project {
    Project::with_test("assert(game:GetService('RunService'):IsStudio())")
}

fn on_a_client() -> Project {
    Project::game().file(CLIENT_SPEC, "return { seen = function() task.wait(3) assert(game.Players.LocalPlayer) end }")
}

pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn is_running(process: &str) -> bool {
    // Linux need not have `ps`. A process's state follows its name, which is in brackets.
    if cfg!(target_os = "linux") {
        let facts = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
        return facts.rsplit_once(") ").is_some_and(|(_, rest)| !rest.starts_with('Z'));
    }
    let state = Command::new("ps").args(["-o", "stat=", "-p", process]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|&letter| letter != b'Z')
}

fn signal(name: &str, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

/// A project on a computer of its own, with the fake Studio installed.
struct Computer {
    project: Project,
    home: TempDir,
    fault: String,
}

/// A Studio that the user has open.
struct Open(Child);

impl Drop for Open {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Computer {
    fn new(project: Project, fault: &str) -> Self {
        let home = tempfile::Builder::new().prefix("perilune's é 二").tempdir().unwrap();
        let computer = Self { project, home, fault: fault.into() };
        fs::create_dir(computer.path("temp")).unwrap();
        computer.add_program("studio", &fake::script());
        computer
    }

    fn path(&self, name: &str) -> String {
        self.home.path().join(name).to_str().unwrap().into()
    }

    /// `cp` writes it, since a file that one of our threads holds open cannot be run by another.
    fn add_program(&self, name: &str, script: &str) {
        let draft = self.path("draft");
        fs::write(&draft, script).unwrap();
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
        assert!(Command::new("cp").args([draft, self.path(name)]).status().unwrap().success());
    }

    fn prepare(&self, mut command: Command) -> Command {
        let places = [("HOME", ""), ("XDG_DATA_HOME", "data"), ("TMPDIR", "temp"), ("FAKE_STUDIO_LOG", "log")];
        command.envs(places.map(|(name, path)| (name, self.path(path)))).env("FAKE_STUDIO_FAULT", &self.fault);
        command.env("PATH", format!("{}:/usr/bin:/bin", self.path("")));
        // Only here does a home of its own hide a real Studio.
        if cfg!(target_os = "linux") {
            command.env_remove("PERILUNE_STUDIO_PATH");
        }
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, args: &[&str]) -> Child {
        self.prepare(self.project.command("", args)).spawn().unwrap()
    }

    fn run(&self, args: &[&str]) -> Run {
        self.finish(self.start(args))
    }

    /// Also checks that no process and no temporary file is left.
    fn finish(&self, child: Child) -> Run {
        let run = child.wait_with_output().unwrap().into();
        let log = self.log();
        let processes = || log.lines().filter_map(|line| line.strip_prefix("process "));
        wait_until("Studio's processes have ended", || !processes().any(is_running));
        wait_until("the temporary files are gone", || fs::read_dir(self.path("temp")).unwrap().next().is_none());
        run
    }

    fn start_launched(&self, args: &[&str]) -> Child {
        self.start(&[&["test", "--backend", "studio-cli", "--studio-path", &self.path("studio")], args].concat())
    }

    fn launched(&self, args: &[&str]) -> Run {
        self.finish(self.start_launched(args))
    }

    fn attached(&self, args: &[&str]) -> Run {
        self.run(&[&["test", "--backend", "studio"], args].concat())
    }

    /// On three ports that nothing else has, so that the plugin dials only this computer's perilune. Gives the first.
    fn install_plugin(&self) -> u16 {
        static TAKEN: AtomicU16 = AtomicU16::new(0);
        let next = || 10_000 + (std::process::id() % 100) as u16 * 150 + TAKEN.fetch_add(3, Ordering::Relaxed);
        let is_free = |first: &u16| (*first..first + 3).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
        let port = std::iter::repeat_with(next).find(is_free).unwrap();
        self.run(&["plugin", "install", "--folder", &self.path("plugins"), "--port", &port.to_string()]).exits(0);
        port
    }

    fn open(&self, name: &str) -> Open {
        let mut command = self.prepare(Command::new(self.path("studio")));
        command
            .args(["open", &self.path("plugins/Perilune.rbxm"), name])
            .stdout(Stdio::null())
            .stderr(Stdio::inherit());
        let open = Open(command.spawn().unwrap());
        self.await_note(&format!("dialled from {name}"));
        open
    }

    fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    fn count(&self, note: &str) -> usize {
        self.log().lines().filter(|line| line.starts_with(note)).count()
    }

    fn await_note(&self, note: &str) {
        wait_until(note, || self.count(note) > 0);
    }
}

fn escalating(computer: &Computer) -> Run {
    computer.run(&["test", "-v", "--studio-path", &computer.path("studio")])
}

/// These cases mostly wait, so they do it together.
fn together<T: Sync>(cases: &[T], check: impl Fn(&T) + Sync) {
    std::thread::scope(|threads| cases.iter().for_each(|case| _ = threads.spawn(|| check(case))));
}
