//! A TLS front for a plain server, and a proxy, both on loopback.
//!
//! `server.pem` is valid for 127.0.0.2 only, until 2120. `root.pem` signed it, with a key that was then thrown away.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/tls/root.pem");
/// On loopback too, but perilune does not keep it from a proxy as it does 127.0.0.1.
pub const CERTIFIED_HOST: &str = "127.0.0.2";

fn serve<F>(host: &str, converse: impl Fn(TcpStream) -> F + Send + 'static) -> SocketAddr
where
    F: Future<Output = std::io::Result<()>> + Send + 'static,
{
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
    let listener = runtime.block_on(TcpListener::bind((host, 0))).unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        runtime.block_on(async {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(stream));
            }
        })
    });
    address
}

/// Listens on `host`, and passes what it decrypts to `backend`.
pub fn secure_front(host: &str, backend: SocketAddr) -> SocketAddr {
    let certificate = CertificateDer::from_pem_slice(include_bytes!("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_slice(include_bytes!("server-key.pem")).unwrap();
    #[expect(deprecated, reason = "it takes the one provider that is built")]
    let config = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate], key).unwrap();
    let acceptor = TlsAcceptor::from(Arc::new(config));
    serve(host, move |stream| {
        let accepted = acceptor.accept(stream);
        async move { copy_bidirectional(&mut accepted.await?, &mut TcpStream::connect(backend).await?).await.map(drop) }
    })
}

pub struct Proxy {
    pub address: SocketAddr,
    /// The head of each request that it has had.
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    /// Whatever it is asked for, it opens a tunnel to `target`.
    pub fn to(target: SocketAddr) -> Self {
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let log = requests.clone();
        let address = serve("127.0.0.1", move |stream| {
            let (log, mut stream, mut head) = (log.clone(), BufReader::new(stream), String::new());
            async move {
                while stream.read_line(&mut head).await? > "\r\n".len() {}
                log.lock().unwrap().push(head);
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                copy_bidirectional(&mut stream, &mut TcpStream::connect(target).await?).await.map(drop)
            }
        });
        Self { address, requests }
    }
}
