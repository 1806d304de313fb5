//! Blocking JSON requests, with bounded retries and time-outs.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::time::Duration;

use http::{Method, Request, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::connection;
use super::kubeconfig::{self, ClusterChoice};
use crate::error::{Error, Result};
use crate::limits;
use crate::load::http::without_credentials;
use crate::load::tls::Distrust;

pub const JSON: &str = "application/json";

/// How long the server has to show that it is there.
const CONTACT: Duration = Duration::from_secs(7);
/// A little over the server's own limit on a request, so that its explanation arrives first.
const ANSWER: Duration = Duration::from_secs(65);
/// As in the Go client.
const THROTTLED_RETRIES: u32 = 10;
const FAULT_RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(150);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Why one request gave nothing to go by.
#[derive(Clone, Debug)]
pub enum RequestFailure {
    /// With the server's explanation.
    Status(StatusCode, String),
    Connection(String),
    /// The server's certificate was refused.
    Distrusted(Distrust, String),
    TimedOut(Duration),
    TooLarge,
    Malformed(String),
}

pub type Answer<T> = std::result::Result<T, RequestFailure>;

impl RequestFailure {
    pub fn is(&self, status: StatusCode) -> bool {
        matches!(self, Self::Status(found, _) if *found == status)
    }
}

impl fmt::Display for RequestFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status, message) if message.is_empty() => write!(f, "the server answered {status}"),
            Self::Status(status, message) => write!(f, "the server answered {status}: {message}"),
            Self::Connection(cause) | Self::Distrusted(_, cause) => f.write_str(cause),
            Self::TimedOut(limit) => write!(f, "no answer within {} s", limit.as_secs()),
            Self::TooLarge => write!(f, "the answer is larger than {} MiB", limits::FILE_BYTES >> 20),
            Self::Malformed(cause) => write!(f, "the answer is not what an API server sends: {cause}"),
        }
    }
}

struct ApiCall<'a> {
    method: Method,
    path: &'a str,
    accept: &'a str,
    body: Vec<u8>,
}

impl<'a> ApiCall<'a> {
    fn get(path: &'a str, accept: &'a str) -> Self {
        Self { method: Method::GET, path, accept, body: Vec::new() }
    }
}

struct Reply {
    status: StatusCode,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

impl Reply {
    fn into_body(self) -> Answer<Vec<u8>> {
        if self.status.is_success() {
            return Ok(self.body);
        }
        let status = parse(&self.body).unwrap_or_default();
        let plain = String::from_utf8_lossy(&self.body);
        let message = status["message"].as_str().unwrap_or_else(|| plain.lines().next().unwrap_or_default());
        Err(RequestFailure::Status(self.status, message.chars().take(500).collect()))
    }
}

/// A cluster that has answered.
pub struct Client {
    inner: RefCell<kube::Client>,
    config: kube::Config,
    refreshed: Cell<bool>,
    /// Set once the server is gone or refuses the credentials, so that what is left fails at once.
    lost: OnceCell<RequestFailure>,
    /// Taken only when the client is dropped.
    runtime: Option<Runtime>,
}

impl Client {
    pub fn connect(target: &ClusterChoice) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| Error::new(format!("cannot start the network runtime: {error}")))?;
        let config = runtime.block_on(kubeconfig::load(target))?;
        let inner = runtime.block_on(async { connection::open(&config) })?;
        let (refreshed, lost) = Default::default();
        let client = Self { inner: inner.into(), config, refreshed, lost, runtime: Some(runtime) };
        let server = client.server();
        match client.probe() {
            Err(RequestFailure::Distrusted(fault, cause)) => {
                Err(Error::new(format!("cannot trust the cluster at {server}: {cause}"))
                    .with_help(connection::remedy(fault)))
            }
            Err(failure) => Err(Error::new(format!("cannot reach the cluster at {server}: {failure}"))),
            Ok(StatusCode::UNAUTHORIZED) if client.get("/version").is_err() => {
                Err(Error::new(format!("the cluster at {server} does not accept the credentials"))
                    .with_help("log in again, or choose another `--context`"))
            }
            Ok(_) => Ok(client),
        }
    }

    /// The address, as it may be shown.
    pub fn server(&self) -> String {
        without_credentials(&self.config.cluster_url.to_string()).trim_end_matches('/').to_owned()
    }

    /// `default` if the context names none.
    pub fn context_namespace(&self) -> &str {
        &self.config.default_namespace
    }

    pub fn get(&self, path: &str) -> Answer<Value> {
        parse(&self.get_bytes(path, JSON)?)
    }

    /// `None` if there is no such object.
    pub fn find(&self, path: &str) -> Answer<Option<Value>> {
        match self.get(path) {
            Err(failure) if failure.is(StatusCode::NOT_FOUND) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub fn get_bytes(&self, path: &str, accept: &str) -> Answer<Vec<u8>> {
        self.send(&ApiCall::get(path, accept))
    }

    /// Sends a merge patch, which must be safe to repeat.
    pub fn patch(&self, path: &str, patch: &Value) -> Answer<Value> {
        parse(&self.send(&ApiCall {
            method: Method::PATCH,
            path,
            accept: JSON,
            body: patch.to_string().into_bytes(),
        })?)
    }

    fn probe(&self) -> Answer<StatusCode> {
        self.send_once(&ApiCall::get("/version", JSON), CONTACT).map(|reply| reply.status)
    }

    fn send(&self, call: &ApiCall<'_>) -> Answer<Vec<u8>> {
        let (mut throttled, mut faults) = (0, 0);
        loop {
            if let Some(failure) = self.lost.get() {
                return Err(failure.clone());
            }
            let reply = self.send_once(call, ANSWER);
            let is_fault = match &reply {
                Ok(reply) => reply.status.is_server_error(),
                Err(failure) => matches!(failure, RequestFailure::Connection(_)),
            };
            let pause = match &reply {
                Ok(reply) if reply.status == StatusCode::UNAUTHORIZED && self.refresh() => Duration::ZERO,
                Ok(reply) if reply.status == StatusCode::TOO_MANY_REQUESTS && throttled < THROTTLED_RETRIES => {
                    throttled += 1;
                    reply.retry_after.unwrap_or(FIRST_PAUSE * throttled)
                }
                _ if is_fault && faults < FAULT_RETRIES => {
                    faults += 1;
                    FIRST_PAUSE * faults * faults
                }
                _ => {
                    let body = reply.and_then(Reply::into_body).inspect_err(|failure| self.note_if_lost(failure));
                    // Credentials that have worked may expire in their turn.
                    self.refreshed.set(self.refreshed.get() && body.is_err());
                    return body;
                }
            };
            std::thread::sleep(pause.min(LONGEST_PAUSE));
        }
    }

    fn note_if_lost(&self, failure: &RequestFailure) {
        let unanswered = matches!(failure, RequestFailure::Connection(_) | RequestFailure::TimedOut(_));
        if failure.is(StatusCode::UNAUTHORIZED) || (unanswered && self.probe().is_err()) {
            self.lost.get_or_init(|| failure.clone());
        }
    }

    /// Reads the credentials again, which reruns a credential plugin. It works once for each refusal.
    fn refresh(&self) -> bool {
        let _entered = self.runtime.as_ref().map(Runtime::enter);
        !self.refreshed.replace(true) && connection::open(&self.config).map(|fresh| self.inner.replace(fresh)).is_ok()
    }

    fn send_once(&self, call: &ApiCall<'_>, limit: Duration) -> Answer<Reply> {
        let mut request = Request::builder()
            .method(&call.method)
            .uri(call.path)
            .header(header::ACCEPT, call.accept)
            .header(header::USER_AGENT, concat!("olmkit/", env!("CARGO_PKG_VERSION")));
        if call.method == Method::PATCH {
            request = request.header(header::CONTENT_TYPE, "application/merge-patch+json");
        }
        let broken = |error: &(dyn std::error::Error + 'static)| match Distrust::of(error) {
            Some(fault) => RequestFailure::Distrusted(fault, root_cause(error)),
            None => RequestFailure::Connection(root_cause(error)),
        };
        let request = request.body(call.body.clone().into()).map_err(|error| broken(&error))?;
        let client = self.inner.borrow().clone();
        let exchange = async {
            let (head, body) = client.send(request).await.map_err(|error| broken(&error))?.into_parts();
            let body = Limited::new(body, limits::FILE_BYTES as usize).collect().await;
            let body =
                body.map_err(|e| if e.is::<LengthLimitError>() { RequestFailure::TooLarge } else { broken(&*e) })?;
            let seconds = head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            Ok(Reply {
                status: head.status,
                retry_after: seconds.map(Duration::from_secs),
                body: body.to_bytes().into(),
            })
        };
        let bounded = async { tokio::time::timeout(limit, exchange).await.ok() };
        self.runtime
            .as_ref()
            .and_then(|runtime| runtime.block_on(bounded))
            .unwrap_or(Err(RequestFailure::TimedOut(limit)))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // A runtime that is simply dropped waits for a name lookup that hangs.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

pub fn parse(bytes: &[u8]) -> Answer<Value> {
    serde_json::from_slice::<serde_json::Map<_, _>>(bytes)
        .map(Value::Object)
        .map_err(|error| RequestFailure::Malformed(error.to_string()))
}

pub fn root_cause(error: &dyn std::error::Error) -> String {
    let deepest = std::iter::successors(error.source(), |&cause| cause.source()).last();
    deepest.map_or_else(|| error.to_string(), ToString::to_string)
}
