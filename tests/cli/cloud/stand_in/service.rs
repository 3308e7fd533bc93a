//! What Open Cloud does with a well-formed request.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::schema::{Call, OPERATIONS, Operation};
use super::task::{self, Ended};
use super::wire::{Reply, Request};

pub const KEY: &str = "s3cret-test-key";
pub const UNIVERSE: usize = 11;
pub const PLACE: usize = 22;
pub const MARKER: &str = "Perilune/test-universe";
pub const PLAYER_DATA: &str = "Players/coins";
const MAX_UNFINISHED_TASKS: usize = 10;
const LOG_PAGE: usize = 2;

struct Task {
    path: String,
    ended: Ended,
    is_seen_to_end: bool,
}

#[derive(Default)]
pub struct Service {
    pub storage_url: String,
    /// The data store entries that last between tasks. `false` is none.
    pub stored: Value,
    pub are_stores_down: bool,
    pub is_http_enabled: bool,
    pub versions: Vec<Vec<u8>>,
    /// The version that an unpinned task boots, if not the newest.
    pub booted: Option<usize>,
    /// Slots that other runs' tasks have yet to give back. One comes back after each refusal.
    pub held_slots: usize,
    inputs: Vec<(u64, Option<Vec<u8>>)>,
    tasks: Vec<Task>,
    in_window: HashMap<Call, usize>,
}

impl Service {
    pub fn new(storage_url: String) -> Self {
        let stored = json!({ MARKER: UNIVERSE.to_string(), PLAYER_DATA: false });
        Self { storage_url, stored, versions: vec![task::host_place()], ..Self::default() }
    }

    /// As if other keys of the same owner had just made all the calls of this minute.
    pub fn spend_rate_limits(&mut self) {
        self.in_window =
            OPERATIONS.iter().filter(|it| it.per_minute < usize::MAX).map(|it| (it.call, it.per_minute)).collect();
    }

    pub fn serve(&mut self, operation: &Operation, numbers: &[usize], request: &Request) -> Reply {
        let used = self.in_window.entry(operation.call).or_default();
        *used += 1;
        if *used > operation.per_minute {
            // A minute here lasts until the client has been told to wait.
            *used = 0;
            return Reply::error(429, "RESOURCE_EXHAUSTED", "too many requests").with("x-ratelimit-reset", "0.1");
        }
        let last = numbers.last().copied().unwrap_or_default();
        match operation.call {
            Call::SendInput => match &mut self.inputs[last] {
                (size, bytes) if *size == request.body.len() as u64 => {
                    *bytes = Some(request.body.clone());
                    Reply::new(200, "")
                }
                _ => Reply::new(400, "<Error>the size does not match</Error>"),
            },
            Call::Download => Reply::new(200, self.tasks[last].ended.output.clone()),
            _ if request.header("x-api-key") != KEY => {
                let message = format!("Invalid API Key {}", request.header("x-api-key"));
                Reply::new(401, json!({ "errors": [{ "code": 0, "message": message }] }).to_string())
            }
            _ if numbers.iter().zip([UNIVERSE, PLACE]).any(|(given, known)| *given != known) => not_found(),
            Call::Universe => Reply::json(&json!({ "displayName": "Obby (tests)" })),
            Call::Introspect => {
                let scope = json!({ "name": "universe.place.luau-execution-session", "operations": ["write"] });
                Reply::json(&json!({ "enabled": true, "expired": false, "scopes": [scope] }))
            }
            Call::CreateInput => {
                let (number, size) = (self.inputs.len(), request.json()["size"].as_u64().unwrap());
                self.inputs.push((size, None));
                let path = format!("universes/{UNIVERSE}/luau-execution-session-task-binary-inputs/{number}");
                Reply::json(
                    &json!({ "path": path, "size": size, "uploadUri": format!("{}/inputs/{number}", self.storage_url) }),
                )
            }
            Call::SavePlace if rbx_binary::from_reader(&*request.body).is_err() => Reply::new(400, "not a place"),
            Call::SavePlace => {
                self.versions.push(request.body.clone());
                Reply::new(200, json!({ "versionNumber": self.versions.len() }).to_string())
                    .with("content-type", "text/plain")
            }
            Call::Create => self.create(self.booted.unwrap_or(self.versions.len()), &request.json()),
            Call::CreatePinned => self.create(last, &request.json()),
            Call::Poll => self.poll(last),
            Call::Logs => {
                let lines = self.tasks[last].ended.ending["logs"].as_array().unwrap();
                let first = request.query.get("pageToken").map_or(0, |token| token["a+b&".len()..].parse().unwrap());
                let end = lines.len().min(first + LOG_PAGE);
                let next = if end < lines.len() { format!("a+b&{end}") } else { String::new() };
                Reply::json(
                    &json!({ "luauExecutionSessionTaskLogs": [{ "messages": lines[first..end] }], "nextPageToken": next }),
                )
            }
        }
    }

    fn create(&mut self, version: usize, body: &Value) -> Reply {
        let Some(place) = self.versions.get(version - 1) else { return not_found() };
        let input = body["binaryInput"].as_str().map(|path| path.rsplit('/').next().unwrap().parse::<usize>().unwrap());
        let input = input.map(|number| self.inputs[number].1.as_deref());
        if input == Some(None) || body["enableBinaryOutput"] != true {
            return Reply::error(400, "INVALID_ARGUMENT", "the input was never uploaded");
        } else if self.tasks.iter().filter(|task| !task.is_seen_to_end).count() + self.held_slots
            >= MAX_UNFINISHED_TASKS
        {
            self.held_slots = self.held_slots.saturating_sub(1);
            return Reply::error(429, "RESOURCE_EXHAUSTED", "too many unfinished tasks");
        }
        let timeout: f64 = body["timeout"].as_str().unwrap_or("300s").trim_end_matches('s').parse().unwrap();
        let facts = json!({
            "universe": UNIVERSE, "version": version, "timeout": timeout, "stored": self.stored, "areStoresDown": self.are_stores_down,
        });
        let ended = task::run(place, input.flatten(), self.is_http_enabled, body["script"].as_str().unwrap(), facts);
        self.stored = ended.ending["stored"].clone();
        let number = self.tasks.len();
        let path =
            format!("universes/{UNIVERSE}/places/{PLACE}/versions/{version}/luau-execution-sessions/s/tasks/{number}");
        self.tasks.push(Task { path: path.clone(), ended, is_seen_to_end: false });
        Reply::json(&json!({ "path": path, "state": "QUEUED" }))
    }

    fn poll(&mut self, number: usize) -> Reply {
        let Task { path, ended: Ended { ending, .. }, is_seen_to_end } = &mut self.tasks[number];
        *is_seen_to_end = true;
        let output = format!("{}/outputs/{number}", self.storage_url);
        let mut task = match ending.get("error") {
            Some(error) => json!({ "state": "FAILED", "error": error }),
            None => {
                json!({ "state": "COMPLETE", "output": { "results": ending["results"] }, "binaryOutputUri": output })
            }
        };
        let now = json!(chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true));
        (task["path"], task["createTime"], task["updateTime"]) = (json!(path), now.clone(), now);
        Reply::json(&task)
    }
}

fn not_found() -> Reply {
    Reply::error(404, "NOT_FOUND", "there is no such thing")
}
