//! `perilune doctor`.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::{fs, thread};

use serde_json::{Value, json};

use super::{Computer, passing};
use crate::support::{Project, Run};

#[test]
fn it_shows_what_a_run_would_use() {
    let computer = Computer::new(passing(), "");
    let run = computer.run(&["doctor"]).exits(0).has("ok       project  default.project.json");
    run.has("1, of which 0 e2e").has("to use it: run `perilune plugin install`").has("no API key");
    computer.install_plugin();
    let run = computer.run(&["doctor", "--studio-path", &computer.path("studio")]).exits(0);
    run.has("ok       studio").has("ok       plugin").has("engine   studio-cli");
    assert_eq!(computer.count("launched"), 0);
}

#[test]
fn each_problem_has_a_fix() {
    let computer = Computer::new(Project::game(), "");
    computer.install_plugin();
    fs::write(computer.path("plugins/Perilune.rbxm"), "older").unwrap();
    let run = computer.run(&["doctor", "--studio-path", "gone", "--backend", "open-cloud"]).exits(1);
    let run = run.has("PROBLEM  specs").has("PROBLEM  studio").has("from another version").has("PROBLEM  cloud");
    assert_eq!(run.text.matches("fix: ").count(), 4);
    Computer::new(passing().file("default.project.json", "{"), "").run(&["doctor"]).exits(1).has("PROBLEM  project");
}

#[test]
fn the_engine_is_probed_whatever_the_project_holds() {
    let probe = |fault| {
        let computer = Computer::new(Project::with_test("error('not ours')"), fault);
        computer.run(&["doctor", "--engine", "--studio-path", &computer.path("studio")])
    };
    probe("").passes(7).has("a script can start Play");
    probe("Play refused").exits(3).has("Play cannot be started");
}

fn with_key(description: Value, upload: &str) -> Run {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = passing()
        .settings(&format!("[cloud]\nuniverse-id = 7\nplace-id = 8\nupload = '{upload}'"))
        .env("ROBLOX_OPEN_CLOUD_API_KEY", "the-key")
        .env("PERILUNE_OPEN_CLOUD_URL", &format!("http://{}", server.local_addr().unwrap()));
    thread::spawn(move || {
        let (mut stream, mut request) = (server.accept().unwrap().0, Vec::new());
        while !request.ends_with(br#"{"apiKey":"the-key"}"#) {
            let mut byte = [0];
            stream.read_exact(&mut byte).unwrap();
            request.extend(byte);
        }
        assert!(request.starts_with(b"POST /api-keys/v1/introspect "));
        let body = description.to_string();
        write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    });
    Computer::new(project, "").run(&["doctor"]).lacks("the-key")
}

#[test]
fn the_key_must_have_each_scope_for_that_universe() {
    let key = |universe, is_expired| {
        let name = "universe.place.luau-execution-session";
        let scope = json!({ "name": name, "operations": ["write"], "universeIds": [universe] });
        json!({ "enabled": true, "expired": is_expired, "scopes": [scope] })
    };
    with_key(key("7", false), "bundle").exits(0).has("the key has universe.place.luau-execution-session:write");
    with_key(key("*", false), "place").exits(1).has("lacks universe-places:write");
    with_key(key("77", false), "bundle").exits(1).has("lacks universe.place.luau-execution-session:write");
    with_key(key("7", true), "bundle").exits(1).has("has expired");
}
