//! Ctrl-C, kills, panics, full disks, read-only projects, closed pipes and damaged state.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{PERILUNE, Project, Run};

#[cfg(unix)]
#[test]
fn ctrl_c_reports_what_finished_and_exits_2() {
    Project::with_test("")
        .file(
            "src/b.spec.luau",
            "return { a = function() while true do end end, b = function() while true do end end }",
        )
        .file("src/c.spec.luau", "return { a = print }")
        .interrupt_after_first_line(&["test", "-v", "--workers", "1", "--test-timeout", "600"])
        .ends(2, "INCOMPLETE  1 passed, 0 failed")
        .has("cancelled: 2 of 3 spec files did not finish");
}

#[cfg(unix)]
#[test]
fn a_second_ctrl_c_ends_a_run_that_cannot_finish_its_report() {
    use std::io::Read;
    let project = Project::with_test("print(string.rep('x', 1e6))");
    let mut child = project.command("", &["test", "-v"]).stdout(Stdio::piped()).spawn().unwrap();
    // The rest is never read, so the report stays stuck on the pipe.
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 1000]).unwrap();
    while child.try_wait().unwrap().is_none() {
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    }
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let project = Project::with_test("print(string.rep('x', 1e6)) error('no')");
    for (command, code) in [("test", 1), ("list", 0), ("engine", 0), ("schema", 0), ("completions bash", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command("", &Vec::from_iter(command.split(' ')));
        let run = Run::from(command.stdout(writer).stderr(Stdio::piped()).output().unwrap());
        assert_eq!(run.exits(code).text, "");
    }
}

/// A write past `ulimit -f` kills the process there and then, or fails as on a full disk if the signal is ignored.
#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_in_the_middle_of_a_write_leaves_the_old_file() {
    const KILLED: &str = "ulimit -c 0; ulimit -f 0";
    const FULL: &str = "trap '' XFSZ; ulimit -f 0";
    const SNAPSHOT: &str = "src/__snapshots__/a.spec.snap.lua";
    let spec = |value| format!("it('a', function() expect({value}).toMatchSnapshot() end)");
    let project = Project::with_jest().jest_spec("src/a.spec.luau", &spec(1));
    project.test(&[]).passes(1);
    project.run_in("", &["init"]).exits(0);
    let project =
        project.jest_spec("src/a.spec.luau", &spec(2)).file("needs-engine.txt", "# ours\n").file(".luaurc", "{}");
    let files = || [SNAPSHOT, "needs-engine.txt", ".luaurc", "perilune.toml"].map(|path| project.read(path));
    let before = files();
    for shell in [FULL, KILLED] {
        for args in [&["test", "-u"][..], &["test", "--update-needs-engine"], &["init"], &["init", "--force"]] {
            project.run_after(shell, args).lacks("unexpected argument");
            assert_eq!(files(), before, "{shell} {args:?}");
        }
    }
    project.run_after(FULL, &["test", "-u"]).exits(1).has("saving snapshots").has(SNAPSHOT);
    project.test(&["-u"]).has("snapshots: 1 updated");
}

#[test]
fn damaged_state_is_rebuilt() {
    let failing = || Project::with_test("error('no')").file("src/b.spec.luau", "return { b = function() end }");
    let with_folder = failing();
    fs::create_dir_all(with_folder.path(".perilune/failures.json")).unwrap();
    let cut = failing().file(".perilune/failures.json", b"{\"src\xff").file(".perilune/.gitignore", "");
    for project in [cut, failing().file(".perilune", "a file"), with_folder] {
        project.test(&[]).ends(1, "FAILED  1 passed, 1 failed");
        project.test(&["--only-failed"]).fails_with("no");
        assert_eq!(project.read(".perilune/.gitignore"), "*\n");
    }
}

#[test]
fn a_build_that_hangs_is_stopped_at_the_time_limit() {
    let build = format!("build = '\"{PERILUNE}\" run hang.luau'");
    Project::with_test("")
        .file("hang.luau", "require('@lune/task').wait(3600)")
        .settings(&build)
        .test(&["--run-timeout", "0.2"])
        .ends(2, "INCOMPLETE  0 passed, 0 failed")
        .has("hang.luau` was running when the run reached its time limit of 0.2 seconds");
}

/// Only a development build can be asked to panic.
#[cfg(debug_assertions)]
#[test]
fn a_panic_fails_only_its_file_and_exits_70() {
    let bug = "pcall(collectgarbage, \"perilune's own bug\")";
    let project =
        Project::with_test(bug).file("src/b.spec.luau", "return { b = function() end }").file("main.luau", bug);
    project
        .test(&["--workers", "1"])
        .exits(70)
        .has("FAILED  1 passed, 1 failed")
        .has("perilune crashed: as asked")
        .has("please report it, with this spec")
        .has("misc.rs:");
    project.run_in("", &["run", "--place", ".", "main.luau"]).exits(70).has("please report it");
}

fn snapshot_spec(value: u32) -> String {
    format!("it('a', function() expect(string.rep('{value}', 1e4)).toMatchSnapshot() end)")
}

#[test]
fn a_kill_at_any_moment_leaves_each_snapshot_whole() {
    const FILES: usize = 12;
    let with_value = |project, value| {
        let add =
            |project: Project, number| project.jest_spec(&format!("src/{number}.spec.luau"), &snapshot_spec(value));
        (0..FILES).fold(project, add)
    };
    let mut project = with_value(Project::with_jest(), 10);
    project.test(&[]).passes(FILES);
    // Each run is killed a file later than the last, while it is saving the next ones.
    for (lines, value) in (0..FILES).zip(11..) {
        project = with_value(project, value);
        let mut child = project.command("", &["test", "-u", "-v"]).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).lines().take(lines).for_each(drop);
        child.kill().unwrap();
        child.wait().unwrap();
        for number in 0..FILES {
            let text = project.read(&format!("src/__snapshots__/{number}.spec.snap.lua"));
            let holds = |value: u32| text.contains(&format!("\"{}\"", value.to_string().repeat(10_000)));
            assert!((10..=value).any(holds) && text.trim_end().ends_with("return exports"), "{text}");
        }
    }
    project.test(&["-u"]).passes(FILES);
    project.env("CI", "1").test(&[]).passes(FILES);
}

#[cfg(unix)]
#[test]
fn a_read_only_project_runs_and_is_left_as_it_was() {
    use std::os::unix::process::CommandExt;
    use std::process::Command;
    const SNAPSHOT: &str = "src/__snapshots__/a.spec.snap.lua";
    const NOBODY: u32 = 65534;

    let project = Project::with_jest().jest_spec("src/a.spec.luau", &snapshot_spec(1));
    project.test(&[]).passes(1);
    let project = project
        .jest_spec("src/a.spec.luau", &snapshot_spec(2))
        .file("src/b.spec.luau", "return { b = function() end }")
        .settings("# ours");
    _ = fs::remove_dir_all(project.path(".perilune"));
    let here = |program: &str, args: &[&str]| {
        assert!(Command::new(program).args(args).current_dir(project.path("")).status().unwrap().success());
    };
    // Permissions do not bind root, and another user may not be able to reach the build folder.
    here("cp", &[PERILUNE, ".binary"]);
    here("chmod", &["-R", "a=rX", "."]);
    let run = |args: &[&str]| {
        let mut command = Command::new(project.path(".binary"));
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.env_clear().env("HOME", project.path("")).env("PERILUNE_STUDIO_PATH", "false");
        Run::from(command.args(args).current_dir(project.path("")).output().unwrap())
    };
    let files = || [SNAPSHOT, "perilune.toml"].map(|path| project.read(path));
    let before = files();
    let [passing, failing, updating, init] =
        [&["test", "src/b.spec.luau"][..], &["test"], &["test", "-u"], &["init", "--force"]].map(run);
    here("chmod", &["-R", "u+w", "."]);

    passing.passes(1);
    failing.ends(1, "FAILED  1 passed, 1 failed").has("snapshot");
    updating.exits(1).has("saving snapshots").has(SNAPSHOT).has("Permission denied");
    init.exits(64).has("Permission denied");
    assert_eq!(files(), before);
    assert!(!project.path(".perilune").exists());
}
