//! The two directions of a pipe or a connection, which several threads may use in turn.

use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::Mutex;

use super::binding::{Bytes, Object, explain, userdata};
use super::io::{Ends, wait_for};
use crate::engine::{Functions, Scope};
use crate::vm::{Lua, Result, Ret, fail};

const DEFAULT_READ_SIZE: usize = 1024;
/// No system hands over more in one read.
const MAX_READ_SIZE: usize = 16 << 20;

/// Empty once it has been closed.
pub struct Half<T>(Arc<Mutex<Option<T>>>);

impl<T> Clone for Half<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Half<T> {
    pub fn new(half: T) -> Self {
        Self(Arc::new(Mutex::new(Some(half))))
    }

    pub async fn lock(&self) -> tokio::sync::MutexGuard<'_, Option<T>> {
        self.0.lock().await
    }

    /// A stream that some thread is using counts as open.
    pub fn is_open(&self) -> bool {
        self.0.try_lock().map_or(true, |half| half.is_some())
    }

    pub fn end(&self) {
        if let Ok(mut half) = self.0.try_lock() {
            *half = None;
        }
    }
}

#[derive(Clone)]
pub struct Reader(pub Half<Box<dyn AsyncRead + Send + Unpin>>);
userdata!(Reader, "ChildProcessReader");

#[derive(Clone)]
pub struct Writer(pub Half<Box<dyn AsyncWrite + Send + Unpin>>);
userdata!(Writer, "ChildProcessWriter");

impl Reader {
    pub fn new(source: impl AsyncRead + Send + Unpin + 'static) -> Self {
        Self(Half::new(Box::new(source)))
    }

    /// Gives at most as many bytes as argument 2 says, or `at_end`.
    pub fn read(self, lua: &Lua, at_end: Option<Bytes>) -> Result<Ret> {
        let size = lua.opt(2)?.unwrap_or(DEFAULT_READ_SIZE).clamp(1, MAX_READ_SIZE);
        wait_for(&Scope::of(lua)?, Ends::Perhaps, || "something to read".into(), async move {
            let (mut source, mut bytes) = (self.0.lock().await, Vec::with_capacity(size));
            if let Some(source) = &mut *source {
                source.take(size as u64).read_buf(&mut bytes).await.map_err(explain("read"))?;
            }
            if bytes.is_empty() {
                source.take();
                return Ok(at_end);
            }
            Ok(Some(Bytes(bytes)))
        })
    }
}

impl Object for Reader {
    const METHODS: Functions = &[
        ("read", |lua| lua.arg::<Self>(1)?.read(lua, None)),
        ("readToEnd", |lua| {
            let this: Self = lua.arg(1)?;
            wait_for(&Scope::of(lua)?, Ends::Perhaps, || "the end of a child's output".into(), async move {
                let (mut source, mut bytes) = (this.0.lock().await, Vec::new());
                if let Some(source) = &mut *source {
                    source.read_to_end(&mut bytes).await.map_err(explain("read"))?;
                }
                source.take();
                Ok(Bytes(bytes))
            })
        }),
    ];
}

impl Writer {
    pub fn new(sink: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        Self(Half::new(Box::new(sink)))
    }

    /// Writes argument 2.
    pub fn write(self, lua: &Lua) -> Result<Ret> {
        let Bytes(bytes) = lua.arg(2)?;
        wait_for(&Scope::of(lua)?, Ends::Perhaps, || "room to write".into(), async move {
            let Some(sink) = &mut *self.0.lock().await else { return fail("cannot write: it has been closed") };
            sink.write_all(&bytes).await.map_err(explain("write"))?;
            sink.flush().await.map_err(explain("write"))
        })
    }

    pub fn close(self, lua: &Lua) -> Result<Ret> {
        wait_for(&Scope::of(lua)?, Ends::Perhaps, || "room to write".into(), async move {
            // If the other side has gone, there is nothing left to close.
            if let Some(mut sink) = self.0.lock().await.take() {
                _ = sink.shutdown().await;
            }
            Ok(())
        })
    }
}

impl Object for Writer {
    const METHODS: Functions =
        &[("write", |lua| lua.arg::<Self>(1)?.write(lua)), ("close", |lua| lua.arg::<Self>(1)?.close(lua))];
}
