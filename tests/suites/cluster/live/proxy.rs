//! A small HTTP server on loopback: a proxy that injects faults in front of a real API server, or a webhook.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use reqwest::blocking::Client;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use crate::services::cluster::Cluster;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// With the query.
    pub path: String,
    /// By lower-case name.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub struct Response {
    pub status: u16,
    pub body: Value,
}

impl Response {
    pub fn ok(body: Value) -> Self {
        Self { status: 200, body }
    }

    pub fn fault(status: u16) -> Self {
        Self {
            status,
            body: json!({"kind": "Status", "status": "Failure", "code": status, "message": "injected fault"}),
        }
    }
}

/// A server's settings, from two files in PEM.
pub fn tls(certificate: &Path, key: &Path) -> Arc<ServerConfig> {
    let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
    // Starting the cluster has installed one.
    let provider = Arc::clone(rustls::crypto::CryptoProvider::get_default().unwrap());
    let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    Arc::new(builder.with_no_client_auth().with_single_cert(chain, PrivateKeyDer::from_pem_file(key).unwrap()).unwrap())
}

/// Answers until it is dropped. A handler that gives `None` hangs up.
pub struct Listener {
    pub address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

impl Listener {
    pub fn start(
        tls: Option<Arc<ServerConfig>>,
        handler: impl Fn(Request) -> Option<Response> + Send + Sync + 'static,
    ) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let listener = Self { address: socket.local_addr().unwrap(), stopped: Arc::default() };
        let (stopped, handler) = (Arc::clone(&listener.stopped), Arc::new(handler));
        thread::spawn(move || {
            for stream in socket.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                let (tls, handler) = (tls.clone(), Arc::clone(&handler));
                thread::spawn(move || match tls {
                    Some(tls) => serve(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream), &*handler),
                    None => serve(stream, &*handler),
                });
            }
        });
        listener
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(stream: impl Read + Write, handler: &dyn Fn(Request) -> Option<Response>) -> Option<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let Response { status, body } = handler(read(&mut stream)?)?;
        let body = body.to_string();
        let head = format!("Content-Type: application/json\r\nRetry-After: 0\r\nContent-Length: {}", body.len());
        stream.get_mut().write_all(format!("HTTP/1.1 {status} -\r\n{head}\r\n\r\n{body}").as_bytes()).ok()?;
    }
}

fn read(stream: &mut impl BufRead) -> Option<Request> {
    let mut lines = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: Vec<_> = lines.filter_map(header).collect();
    let length = headers.iter().find(|(name, _)| name == "content-length").map_or(Ok(0), |(_, value)| value.parse());
    let mut body = vec![0; length.ok()?];
    stream.read_exact(&mut body).ok()?;
    let mut words = first.split(' ').map(str::to_owned);
    Some(Request { method: words.next()?, path: words.next()?, headers, body })
}

/// Sends a request on to the API server.
pub type Forward<'a> = &'a dyn Fn(&Request) -> Response;

pub struct Proxy {
    pub kubeconfig: String,
    seen: Arc<Mutex<Vec<Request>>>,
    _listener: Listener,
}

impl Proxy {
    /// `tamper` answers each request of `user`.
    pub fn start(
        cluster: &Cluster,
        user: &str,
        tamper: impl FnMut(Request, Forward<'_>) -> Option<Response> + Send + 'static,
    ) -> Self {
        let client = Client::builder().tls_danger_accept_invalid_certs(true).no_proxy().build().unwrap();
        let upstream = cluster.url.clone();
        let forward = move |request: &Request| {
            let mut sent = client.request(request.method.parse().unwrap(), format!("{upstream}{}", request.path));
            for (name, value) in request.headers.iter().filter(|(name, _)| name != "host") {
                sent = sent.header(name, value);
            }
            let answer = sent.body(request.body.clone()).send().unwrap();
            let status = answer.status().as_u16();
            Response { status, body: serde_json::from_slice(&answer.bytes().unwrap()).unwrap_or_default() }
        };
        let (seen, tamper) = (Arc::<Mutex<Vec<Request>>>::default(), Mutex::new(tamper));
        let log = Arc::clone(&seen);
        let listener = Listener::start(None, move |request| {
            log.lock().unwrap().push(request.clone());
            tamper.lock().unwrap()(request, &forward)
        });
        Self {
            kubeconfig: cluster.kubeconfig_for(user, &format!("http://{}", listener.address)),
            seen,
            _listener: listener,
        }
    }

    /// Answers `status` to every request whose path holds `text`.
    pub fn failing(cluster: &Cluster, user: &str, text: &'static str, status: u16) -> Self {
        Self::start(cluster, user, move |request, forward| {
            Some(if request.path.contains(text) { Response::fault(status) } else { forward(&request) })
        })
    }

    pub fn seen(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}

/// The request with pages of `items`, so that a short list has a middle.
pub fn in_pages_of(items: usize, request: &Request) -> Request {
    Request { path: request.path.replace("limit=500", &format!("limit={items}")), ..request.clone() }
}
