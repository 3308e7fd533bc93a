//! A `WebStreamClient`: a real WebSocket, on a thread of its own.

use std::io::ErrorKind;
use std::net::TcpStream;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread;
use std::time::Duration;

use tungstenite::{Error, Message};

pub struct Socket {
    pub outgoing: Sender<String>,
    /// `o` once it has opened, `m` and then a message, and `c` once it has closed.
    pub events: Receiver<String>,
}

impl Socket {
    pub fn dial(url: String) -> Self {
        let ((outgoing, to_send), (announce, events)) = (channel(), channel());
        thread::spawn(move || {
            relay(&url, &to_send, &announce);
            _ = announce.send("c".into());
        });
        Self { outgoing, events }
    }
}

fn relay(url: &str, to_send: &Receiver<String>, announce: &Sender<String>) -> Option<()> {
    // Here `localhost` is IPv6 only, so it reaches nothing.
    let port: u16 = url.strip_prefix("ws://127.0.0.1:")?.parse().ok()?;
    let (mut socket, _) = tungstenite::client(url, TcpStream::connect(("127.0.0.1", port)).ok()?).ok()?;
    socket.get_ref().set_read_timeout(Some(Duration::from_millis(5))).ok()?;
    announce.send("o".into()).ok()?;
    loop {
        match to_send.try_recv() {
            Ok(frame) => socket.send(Message::Text(frame)).ok()?,
            Err(TryRecvError::Disconnected) => return None,
            Err(TryRecvError::Empty) => match socket.read() {
                Ok(message) => announce.send(format!("m{}", message.into_text().ok()?)).ok()?,
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {}
                Err(_) => return None,
            },
        }
    }
}
