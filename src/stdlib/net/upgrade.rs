//! Turning a request to `net.serve` into a WebSocket, as RFC 6455 describes.

use hyper::header::{CONNECTION, HeaderName, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE};
use hyper::upgrade::OnUpgrade;
use hyper::{HeaderMap, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio_tungstenite::WebSocketStream;
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::Role;

use super::web_socket::WebSocket;

pub fn is_asked_for(headers: &HeaderMap) -> bool {
    let lists = |name: HeaderName, word: &[u8]| {
        let mut words = headers.get_all(name).into_iter().flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
        words.any(|listed| listed.trim_ascii().eq_ignore_ascii_case(word))
    };
    lists(CONNECTION, b"upgrade") && lists(UPGRADE, b"websocket")
}

/// The response that agrees, unless the request is malformed.
pub fn agreement<Body: Default>(headers: &HeaderMap) -> Option<Response<Body>> {
    if headers.get(SEC_WEBSOCKET_VERSION)? != "13" {
        return None;
    }
    let response = Response::builder()
        .status(StatusCode::SWITCHING_PROTOCOLS)
        .header(CONNECTION, "upgrade")
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_ACCEPT, derive_accept_key(headers.get(SEC_WEBSOCKET_KEY)?.as_bytes()));
    response.body(Body::default()).ok()
}

/// Waits until the agreement has been sent.
pub async fn finish(upgrade: OnUpgrade) -> Option<WebSocket> {
    let connection = TokioIo::new(upgrade.await.ok()?);
    Some(WebSocket::new(WebSocketStream::from_raw_socket(connection, Role::Server, None).await))
}
