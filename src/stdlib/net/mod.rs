//! `@lune/net`: HTTP, WebSockets and TCP, as a client and as a server.
//!
//! These are real sockets. Each call parks its thread on the world's runtime (see `stdlib::io`), so the script's other
//! threads go on, and what a spec leaves open is closed with its world.

mod client;
mod message;
mod server;
mod tcp;
mod upgrade;
mod web_socket;

use std::rc::Rc;

use percent_encoding::{percent_decode, percent_encode_byte};

use super::binding::{Object, push_record, set_functions};
use crate::engine::Scope;
use crate::vm::{Lua, Native, Result, Ret, fail};

pub fn push(scope: &Scope) -> Result<()> {
    tcp::Connection::register(scope);
    web_socket::WebSocket::register(scope);
    server::push_stop(scope);
    let stop = Rc::new(scope.hold_top());
    let set_http = |table| {
        let stop = stop.clone();
        scope.set_function(table, "request", client::request);
        scope.set_function(table, "serve", move |lua| server::serve(lua, &stop));
    };
    push_record(scope, |net| {
        set_http(net);
        push_record(scope, set_http);
        scope.store(net, "http");
        set_functions(
            scope,
            net,
            &[("socket", web_socket::connect), ("urlEncode", url_encode), ("urlDecode", url_decode)],
        );
        for (name, connect) in [("tcp", tcp::connect as Native), ("ws", web_socket::connect)] {
            push_record(scope, |group| scope.set_function(group, "connect", connect));
            scope.store(net, name);
        }
    });
    Ok(())
}

fn url_encode(lua: &Lua) -> Result<Ret> {
    let bytes: &[u8] = lua.arg(1)?;
    let mut encoded = Vec::with_capacity(3 * bytes.len());
    // `percent_encode` copies each short run on its own, and takes twice as long.
    for &byte in bytes {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'~') {
            encoded.push(byte);
        } else {
            encoded.extend_from_slice(&percent_encode_byte(byte).as_bytes()[..3]);
        }
    }
    lua.ret(&*encoded)
}

fn url_decode(lua: &Lua) -> Result<Ret> {
    let bytes: Vec<_> = percent_decode(lua.arg(1)?).collect();
    if lua.is_truthy(2) || str::from_utf8(&bytes).is_ok() {
        lua.ret(&*bytes)
    } else {
        fail("the decoded text is not valid UTF-8; pass true to get its bytes")
    }
}
