//! Checks how Studio is found, hidden and ended on Windows, or under Wine. Copies of this program play Studio.
//!
//! It writes to the current user's registry and credentials, so `scripts/check-windows` gives it a Wine prefix of its own.

mod cookie;
mod fake;
#[path = "../../../src/os"]
pub mod os {
    mod process_tree;
    pub mod studio;

    pub use process_tree::ProcessTree;
}
#[path = "../../../src/lanes/roblox/studio/system/mod.rs"]
pub mod system;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, thread};

use os::studio::{Install, plugin_folder, user_folder};
use system::{Launch, Process};
use winreg::RegKey;
use winreg::enums::HKEY_CURRENT_USER;

const AWKWARD: [&str; 4] = ["two words", r#"a "quote\" here"#, r"ends in\", ""];

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("host") => {
            let _studio = launch(arguments[1].as_ref(), true);
            thread::sleep(fake::LIFETIME);
        }
        Some(role) => fake::play(role, arguments[1].as_ref(), &arguments[2..]),
        None => {
            cookie::is_found_in_each_store();
            finds_studio();
            hides_and_ends_studio();
        }
    }
}

fn data() -> PathBuf {
    user_folder().unwrap()
}

fn add_build(root: &Path, version: &str, program: &str, age: u64) -> PathBuf {
    let path = root.join("Versions").join(version).join(program);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::copy(env::current_exe().unwrap(), &path).unwrap();
    File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(age))
        .unwrap();
    path
}

fn register(key: &str, name: &str, path: &Path) {
    RegKey::predef(HKEY_CURRENT_USER).create_subkey(key).unwrap().0.set_value(name, &path.as_os_str()).unwrap();
}

fn finds_studio() {
    let (found, studio) = (|| Install::find().map(|install| install.program), "RobloxStudioBeta.exe");
    add_build(&data().join("Roblox"), "player", "RobloxPlayerBeta.exe", 0);
    register(r"Software\Roblox\RobloxStudio", "ContentFolder", &data().join(r"Roblox\Versions\gone\content"));
    assert_eq!(found(), None, "a stale registry entry and the Player are not Studio");

    let fork = add_build(&data().join("Fishstrap"), "a", studio, 0);
    assert_eq!(found(), Some(fork));
    let moved = add_build(&data().join("elsewhere"), "a", studio, 0);
    let key = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Bloxstrap";
    register(key, "InstallLocation", &data().join("elsewhere"));
    assert_eq!(found(), Some(moved));

    let newer = add_build(&data().join("Roblox"), "a", studio, 100);
    let older = add_build(&data().join("Roblox"), "vérsion 二", studio, 200);
    assert_eq!(found(), Some(newer));
    register(r"Software\Roblox\RobloxStudio", "ContentFolder", &older.with_file_name("content"));
    assert_eq!(found(), Some(older));
    assert_eq!(plugin_folder(), Some(data().join(r"Roblox\Plugins")));
    println!("ok: finds Studio");
}

fn new_folder(name: &str) -> PathBuf {
    let folder = data().join(name);
    fs::create_dir_all(&folder).unwrap();
    folder.canonicalize().unwrap()
}

fn launch(folder: &Path, is_hidden: bool) -> Process {
    let install = Install::find().unwrap();
    let arguments = ["studio".into(), install.spell(folder)].into_iter().chain(AWKWARD.map(Into::into)).collect();
    let environment = env::vars_os().chain([("GIVEN".into(), "é".into())]).collect();
    Process::start(&Launch { install: &install, arguments, environment, is_hidden, folder }).unwrap()
}

fn hides_and_ends_studio() {
    let users = new_folder("the user's");
    let mut unrelated = Command::new(Install::find().unwrap().program).arg("child").arg(&users).spawn().unwrap();
    let visible = fake::report(&users, "child").desktop;

    for (name, is_hidden) in [("hïdden 一", true), ("headed", false)] {
        let folder = new_folder(name);
        let mut process = launch(&folder, is_hidden);
        let (studio, child) = (fake::report(&folder, "studio"), fake::report(&folder, "child"));
        let expected = if is_hidden { name } else { &visible };
        assert_eq!([&studio.desktop, &child.desktop], [expected; 2]);
        assert_eq!(studio.given, format!("{:?} {AWKWARD:?} é", data().join(name)));
        assert!(!process.has_exited() && fake::is_running(&folder, "studio") && fake::is_running(&folder, "child"));
        drop(process);
        fake::wait_until("both have ended", || {
            !fake::is_running(&folder, "studio") && !fake::is_running(&folder, "child")
        });
        fs::remove_dir_all(&folder).unwrap();
        println!("ok: Studio and its child ran on the desktop {expected:?}, and ended");
    }

    let folder = new_folder("orphans");
    let mut host = Command::new(env::current_exe().unwrap()).arg("host").arg(&folder).spawn().unwrap();
    fake::report(&folder, "child");
    host.kill().and_then(|()| host.wait()).unwrap();
    fake::wait_until("orphans have ended", || {
        !fake::is_running(&folder, "studio") && !fake::is_running(&folder, "child")
    });
    assert!(fake::is_running(&users, "child"));
    unrelated.kill().and_then(|()| unrelated.wait()).unwrap();
    println!("ok: Studio ends when its launcher is killed, and the user's own does not");
}
