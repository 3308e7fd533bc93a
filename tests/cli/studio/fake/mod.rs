//! A fake Studio: this test binary, started again by a script. It opens the place that it is given,
//! and runs the real plugin and harness in our simulator. `studio.luau` is the rest of it.

mod socket;
mod world;

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::json;

use world::Window;

/// Nothing that the fake starts lives longer, even if a test fails.
const LIFETIME: Duration = Duration::from_secs(240);
const TAKES_A_VALUE: [&str; 4] = ["--task", "--localPlaceFile", "--runScriptFile", "--outputFile"];

/// The executable. Like Studio, it ignores a polite request to end.
pub fn script() -> String {
    let tests = env::current_exe().unwrap();
    let entry = "--exact studio::fake::main --ignored --nocapture";
    format!(
        "#!/bin/sh\ntrap '' TERM HUP\nulimit -v 8000000 2>/dev/null\nexec '{}' {entry} -- \"$@\"\n",
        tests.display()
    )
}

fn log() -> PathBuf {
    env::var_os("FAKE_STUDIO_LOG").expect("only the tests of this folder start the fake").into()
}

fn note(line: &str) {
    let mut file = fs::File::options().create(true).append(true).open(log()).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
}

#[test]
#[ignore = "not a test, but where the fake Studio starts"]
fn main() {
    let arguments: Vec<_> = env::args().skip_while(|argument| argument != "--").skip(1).collect();
    let mut fault = env::var("FAKE_STUDIO_FAULT").unwrap_or_default();
    if let Some(once) = fault.strip_prefix("once ") {
        fault = if log().exists() { String::new() } else { once.into() };
    }
    thread::spawn(|| {
        thread::sleep(LIFETIME);
        process::exit(1);
    });
    match &*arguments {
        [open, plugin, name] if open == "open" => {
            let facts = json!({ "fault": fault, "name": name });
            Window { place: None, plugin: Some(fs::read(plugin).unwrap()), facts }.edit().unwrap();
        }
        _ => run_script(arguments, &fault),
    }
}

fn start_child(is_in_own_group: bool) {
    let mut command = Command::new("sleep");
    if is_in_own_group {
        command.process_group(0);
    }
    note(&format!("process {}", command.arg(LIFETIME.as_secs().to_string()).spawn().map(|it| it.id()).unwrap()));
}

fn run_script(arguments: Vec<String>, fault: &str) {
    note(&format!("launched {}\nprocess {}", arguments.join(" "), process::id()));
    assert!(!env::vars().any(|(_, value)| value == "the-key"), "Studio was given the Open Cloud key");
    start_child(false);
    let (mut arguments, mut given) = (arguments.into_iter(), BTreeMap::new());
    while let Some(flag) = arguments.next().filter(|_| fault != "unknown argument") {
        let value = TAKES_A_VALUE.contains(&&*flag).then(|| arguments.next().unwrap());
        assert!(value.is_some() || ["--quitAfterExecution", "--disableLoadUserPlugins"].contains(&&*flag), "{flag}");
        given.insert(flag, value.unwrap_or_default());
    }
    match fault {
        "exit" | "unknown argument" => process::exit(0),
        "hang" | "orphans" => start_child(true),
        "flood" => (0..20_000).for_each(|line| println!("{line:100}")),
        "slow update" => thread::sleep(Duration::from_secs(1)),
        _ => {}
    }
    if fault == "hang" {
        note("hanging");
        thread::sleep(LIFETIME);
    }

    assert!(given["--task"] == "RunScript" && given.contains_key("--disableLoadUserPlugins"));
    let path = |flag: &str| match given[flag].strip_prefix("Z:") {
        Some(under_wine) => under_wine.replace('\\', "/"),
        None => given[flag].clone(),
    };
    let (place, script) = (path("--localPlaceFile"), fs::read_to_string(path("--runScriptFile")).unwrap());
    let lock = format!("{place}.lock");
    assert!(Path::new(&place).is_absolute());
    fs::File::create_new(&lock).expect("a stale lock crashes Studio");

    let place = (fault != "blank place").then(|| fs::read(place).unwrap());
    let facts = json!({ "fault": fault, "name": "place.rbxl", "script": script });
    let error = if fault == "only the echo" { None } else { Window { place, plugin: None, facts }.edit().err() };
    if fault == "late output" {
        thread::sleep(LIFETIME);
    }
    fs::write(path("--outputFile"), format!("> {script}{}\n", error.unwrap_or_default()).replace('\n', "\r\n"))
        .unwrap();
    note("closing");
    if fault != "lock never freed" {
        note("freed the lock");
        fs::remove_file(lock).unwrap();
    }
    if matches!(fault, "linger" | "lock never freed") {
        thread::sleep(LIFETIME);
    }
}
