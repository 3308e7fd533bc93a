//! `HttpService`'s requests, which a test's own functions answer. They never reach a network.

use std::rc::Rc;

use crate::engine::cloud::meter::Meter;
use crate::engine::core::world::Scope;
use crate::engine::datatypes::enum_arg;
use crate::engine::dom::payload::{self, Payload};
use crate::engine::dom::reflection::{Api, EnumItem};
use crate::engine::dom::value::{Text, Value};
use crate::event::Gap;
use crate::vm::{FromLua, Kind, Ref, Result, Ret, fail};

const METHODS: [&str; 8] = ["GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "TRACE", "PATCH"];
const LOCKED_HEADERS: [&str; 3] = ["Content-Length", "Roblox-Id", "User-Agent"];
const OPEN_CLOUD: &str = "https://apis.roblox.com/";
const REQUESTS_A_MINUTE: usize = 500;
const OPEN_CLOUD_REQUESTS_A_MINUTE: usize = 2500;

#[derive(Default)]
struct Sent {
    open_cloud: Meter,
    others: Meter,
}

/// A URL, or a prefix and `*`, with the function that answers it. The newest is last.
#[derive(Default)]
struct Routes(Vec<(Text, Rc<Ref>)>);

struct Request {
    url: Text,
    method: String,
    headers: Vec<(Text, Payload)>,
    body: Option<Text>,
}

pub fn bind(api: &mut Api) {
    api.class("HttpService")
        .method("RequestAsync", |scope, _| {
            scope.expect(2, Kind::Table)?;
            let Some(url) = option(scope, "Url")? else { return fail("RequestAsync: Url must be a string") };
            let (method, body) = (option(scope, "Method")?.unwrap_or_else(|| "GET".into()), option(scope, "Body")?);
            if option::<f64>(scope, "Timeout")?.is_some_and(|seconds| seconds <= 0.0) {
                return fail("RequestAsync: Timeout must be greater than zero");
            }
            if option::<EnumItem>(scope, "Compress")?.is_some_and(|item| item.owner.name() != "HttpCompression") {
                return fail("RequestAsync: Compress must be an Enum.HttpCompression");
            }
            send(scope, Request { url, method, body, headers: headers(scope, scope.push_field(2, "Headers"))? }, false)
        })
        .method("GetAsync", |scope, _| {
            send(
                scope,
                Request { url: scope.arg(2)?, method: "GET".into(), headers: headers(scope, 4)?, body: None },
                true,
            )
        })
        .method("PostAsync", |scope, _| {
            let mut headers = headers(scope, 6)?;
            headers.push(("Content-Type".into(), content_type(scope)?.into()));
            send(scope, Request { url: scope.arg(2)?, method: "POST".into(), headers, body: Some(scope.arg(3)?) }, true)
        });
}

/// A field of the dictionary that `RequestAsync` takes.
fn option<T: for<'a> FromLua<'a>>(scope: &Scope, name: &str) -> Result<Option<T>> {
    let slot = scope.push_field(2, name);
    match scope.read(slot) {
        None if scope.kind(slot) != Kind::Nil => {
            fail(format!("RequestAsync: {name} must be a {}, got {}", T::EXPECTED, scope.type_name(slot)))
        }
        value => Ok(value),
    }
}

fn content_type(scope: &Scope) -> Result<&'static str> {
    let is_given = scope.opt::<Value>(4)?.is_some();
    Ok(match if is_given { enum_arg(scope, 4, "HttpContentType")?.name() } else { "" } {
        "ApplicationXml" => "application/xml",
        "ApplicationUrlEncoded" => "application/x-www-form-urlencoded",
        "TextPlain" => "text/plain",
        "TextXml" => "text/xml",
        _ => "application/json",
    })
}

fn headers(scope: &Scope, index: i32) -> Result<Vec<(Text, Payload)>> {
    let is_text = |(_, value): &(Text, Payload)| matches!(value, Payload::Value(Value::Text(_)));
    match (index <= scope.top()).then(|| payload::copy(scope, index)).transpose()? {
        None | Some(Payload::Value(Value::Nil)) => Ok(Vec::new()),
        Some(Payload::Array(items)) if items.is_empty() => Ok(Vec::new()),
        Some(Payload::Dictionary(entries)) if entries.iter().all(is_text) => Ok(entries),
        _ => fail("headers must be a dictionary of strings"),
    }
}

fn send(scope: &Scope, Request { url, method, headers, body }: Request, wants_only_body: bool) -> Result<Ret> {
    if scope.is_client() {
        return fail("Http requests can only be executed by game server");
    }
    let matches = |pattern: &[u8]| pattern.strip_suffix(b"*").map_or(*pattern == *url, |start| url.starts_with(start));
    let route = scope.world.states.get::<Routes>().borrow().0.iter().rfind(|(pattern, _)| matches(pattern)).cloned();
    let Some((_, responder)) = route else { return fail("Http requests are not enabled. Enable via game settings") };
    if !url.starts_with(b"http://") && !url.starts_with(b"https://") {
        return fail(format!("{url} must use http or https"));
    }
    if !METHODS.contains(&&*method) {
        return fail(format!("{method} is not an HTTP method"));
    }
    if body.is_some() && matches!(&*method, "GET" | "HEAD") {
        return fail(format!("a {method} request cannot have a body"));
    }
    let is_locked = |name: &Text| LOCKED_HEADERS.iter().any(|locked| name.eq_ignore_ascii_case(locked.as_bytes()));
    if let Some((name, _)) = headers.iter().find(|(name, _)| is_locked(name)) {
        return fail(format!("Header \"{name}\" is not allowed"));
    }
    check_destination(scope, &String::from_utf8_lossy(&url), &headers)?;
    check_rate(scope, &url)?;
    let request = Payload::dictionary([
        ("Url", url.into()),
        ("Method", method.as_str().into()),
        ("Headers", Payload::Dictionary(headers)),
        ("Body", body.into()),
    ]);
    scope.answer_with(|| {
        scope.push(&*responder);
        payload::push_all(scope, &[request, wants_only_body.into()])
    })
}

/// Checks the URL and the headers against the limitations on Roblox's `cloud-services/http-service` page.
fn check_destination(scope: &Scope, url: &str, headers: &[(Text, Payload)]) -> Result<()> {
    let authority = url.split(['/', '?', '#']).nth(2).unwrap_or_default().to_ascii_lowercase();
    let (host, port) = authority.rsplit_once(':').unwrap_or((&authority, ""));
    let gap = |case| Err(scope.gap(Gap::of("HttpService", scope.function_name()).when(case)));
    if port.parse().is_ok_and(|port: u16| port == 1194 || port < 1024 && port != 80 && port != 443) {
        return gap("to a blocked port");
    }
    let Some(path) = url.strip_prefix(OPEN_CLOUD) else {
        let is_robloxs = host == "roblox.com" || host.ends_with(".roblox.com");
        return if is_robloxs { gap("to Roblox, other than Open Cloud") } else { Ok(()) };
    };
    if path.split('?').next().is_some_and(|path| path.contains("..")) {
        return fail("the path of an Open Cloud request cannot contain \"..\"");
    }
    match headers.iter().find(|(name, _)| !name.eq_ignore_ascii_case(b"content-type")) {
        Some((name, _)) if name.eq_ignore_ascii_case(b"x-api-key") => fail("the x-api-key header must be a Secret"),
        Some((name, _)) => fail(format!("Header \"{name}\" is not allowed in an Open Cloud request")),
        None => Ok(()),
    }
}

fn check_rate(scope: &Scope, url: &[u8]) -> Result<()> {
    let sent = scope.realm.states.get::<Sent>();
    let Sent { open_cloud, others } = &mut *sent.borrow_mut();
    let (meter, limit, kind) = if url.starts_with(OPEN_CLOUD.as_bytes()) {
        (open_cloud, OPEN_CLOUD_REQUESTS_A_MINUTE, "Open Cloud requests")
    } else {
        (others, REQUESTS_A_MINUTE, "requests")
    };
    if meter.admits(scope, 1, limit) { Ok(()) } else { fail(format!("Number of {kind} exceeded limit")) }
}

pub fn add_route(scope: &Scope) -> Result<Ret> {
    scope.expect(2, Kind::Function)?;
    scope.world.states.get::<Routes>().borrow_mut().0.push((scope.arg(1)?, Rc::new(scope.hold(2))));
    scope.ret(())
}
