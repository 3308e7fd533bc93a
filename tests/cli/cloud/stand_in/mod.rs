//! A strict Open Cloud on loopback, with a second host for its presigned links, and faults on demand.

mod schema;
mod service;
mod task;
mod wire;

use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

pub use schema::Call;
use serde_json::Value;
pub use service::{KEY, MARKER, PLACE, PLAYER_DATA, Service, UNIVERSE};
pub use wire::Reply;
use wire::Request;

use crate::fuzz::Mutator;
use crate::support::Project;

pub const ALWAYS: usize = usize::MAX;

#[derive(Clone)]
pub enum Fault {
    /// In place of acting.
    Answer(Reply),
    ResetBefore,
    ResetAfter,
    /// No answer, for as long as the client waits.
    Stall,
    CutShort,
    Edit(fn(&mut Value)),
    /// Damage to the body, chosen by this seed.
    Mutate(u64),
    Header(&'static str, &'static str),
    /// Something that the user does while perilune waits.
    Meanwhile(Arc<dyn Fn() + Send + Sync>),
}

struct State {
    service: Service,
    calls: Vec<Call>,
    faults: Vec<(Call, usize, Fault)>,
    violations: Vec<String>,
}

pub struct Cloud {
    url: String,
    state: Arc<Mutex<State>>,
}

impl Cloud {
    pub fn start() -> Self {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [url, storage_url] =
            listeners.each_ref().map(|listener| format!("http://{}", listener.local_addr().unwrap()));
        let (calls, faults, violations) = Default::default();
        let state = Arc::new(Mutex::new(State { service: Service::new(storage_url), calls, faults, violations }));
        for (listener, is_storage) in listeners.into_iter().zip([false, true]) {
            let state = state.clone();
            thread::spawn(move || {
                for stream in listener.incoming().flatten() {
                    let state = state.clone();
                    thread::spawn(move || answer(&state, &stream, is_storage));
                }
            });
        }
        Self { url, state }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    #[cfg(target_os = "linux")]
    pub fn socket(&self) -> std::net::SocketAddr {
        self.url.trim_start_matches("http://").parse().unwrap()
    }

    /// Points a project here, and gives it neither a key nor ids.
    pub fn address(&self, project: Project) -> Project {
        project.env("PERILUNE_OPEN_CLOUD_URL", &self.url)
    }

    pub fn set_up(&self, project: Project) -> Project {
        let project = self.address(project).env("ROBLOX_OPEN_CLOUD_API_KEY", KEY);
        project.env("PERILUNE_UNIVERSE_ID", &UNIVERSE.to_string()).env("PERILUNE_PLACE_ID", &PLACE.to_string())
    }

    pub fn inject(&self, call: Call, times: usize, fault: Fault) {
        self.state().faults.push((call, times, fault));
    }

    pub fn lift_faults(&self) {
        self.state().faults.clear();
    }

    pub fn count(&self, call: Call) -> usize {
        self.state().calls.iter().filter(|&&made| made == call).count()
    }

    pub fn is_untouched(&self) -> bool {
        self.state().calls.is_empty()
    }

    pub fn with<T>(&self, act: impl FnOnce(&mut Service) -> T) -> T {
        act(&mut self.state().service)
    }
}

impl Drop for Cloud {
    fn drop(&mut self) {
        if !thread::panicking() {
            assert_eq!(self.state().violations, Vec::<String>::new());
        }
    }
}

fn answer(state: &Mutex<State>, mut stream: &TcpStream, is_storage: bool) {
    let Some(request) = Request::read(stream) else { return };
    let mut state = state.lock().unwrap();
    let checked = schema::check(&request).and_then(|(operation, numbers)| {
        let has_key = request.headers.values().any(|value| value.contains(KEY));
        match (is_storage, matches!(operation.call, Call::SendInput | Call::Download)) {
            (true, _) if has_key => Err("the key went to another host".into()),
            (true, false) | (false, true) => Err("the wrong host".into()),
            _ => Ok((operation, numbers)),
        }
    });
    let (operation, numbers) = match checked {
        Ok(checked) => checked,
        Err(why) => {
            state.violations.push(format!("{} {}: {why}", request.method, request.path));
            return Reply::error(400, "INVALID_ARGUMENT", &why).write(stream);
        }
    };
    state.calls.push(operation.call);
    let due = state.faults.iter_mut().find(|(call, times, _)| *call == operation.call && *times > 0);
    let fault = due.map(|(_, times, fault)| {
        *times -= 1;
        fault.clone()
    });
    let mut reply = match &fault {
        Some(Fault::Answer(reply)) => reply.clone(),
        Some(Fault::ResetBefore) => return,
        Some(Fault::Stall) => {
            drop(state);
            return drop(stream.read(&mut [0]));
        }
        _ => state.service.serve(operation, &numbers, &request),
    };
    match fault {
        Some(Fault::ResetAfter) => return,
        Some(Fault::Meanwhile(act)) => act(),
        Some(Fault::CutShort) => reply.body.truncate(reply.body.len() / 2),
        Some(Fault::Mutate(seed)) => {
            let mut value = serde_json::from_slice(&reply.body).unwrap();
            Mutator::new(seed).json(&mut value);
            reply.body = value.to_string().into_bytes();
        }
        Some(Fault::Header(name, value)) => reply = reply.with(name, value),
        Some(Fault::Edit(edit)) => {
            let mut value = serde_json::from_slice(&reply.body).unwrap();
            edit(&mut value);
            reply.body = value.to_string().into_bytes();
        }
        _ => {}
    }
    reply.write(stream);
}
