//! HTTP as registries need it: TLS unless told otherwise, bounded answers, and retries.

use std::error::Error as _;
use std::io::{self, Read};
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{HeaderName, RETRY_AFTER};
use reqwest::{Method, StatusCode, Url, redirect};
use serde_json::Value;

use crate::error::Error;
use crate::load::http;
use crate::load::offline::{self, is_loopback};

/// Lists the registries, as `HOST[:PORT]` joined by commas, that may be spoken to without TLS.
pub const PLAIN_HTTP_VARIABLE: &str = "OLMKIT_PLAIN_HTTP";

const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Why an exchange with a registry failed.
#[derive(Clone, Debug)]
pub struct Failure {
    pub reason: String,
    pub help: Option<String>,
    pub is_about_a_certificate: bool,
    /// Set if trying again may work: the least time to wait.
    pause: Option<Duration>,
}

pub type Attempt<T> = Result<T, Failure>;

impl Failure {
    pub fn lasting(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), help: None, is_about_a_certificate: false, pause: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// An answer that is not the expected one, with the registry's own explanation.
    pub fn refusal(response: Response) -> Self {
        let status = response.status();
        let asked = header(&response, RETRY_AFTER).and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
        let passes = matches!(status.as_u16(), 408 | 429 | 500 | 502 | 503 | 504);
        let body = read_at_most(response, 1 << 16).unwrap_or_default();
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let said = body["errors"][0]["message"].as_str().map(|said| format!(" ({said})")).unwrap_or_default();
        let help = match status {
            StatusCode::NOT_FOUND => Some("check the repository and the tag"),
            StatusCode::FORBIDDEN => Some("check that your account has this right on the repository"),
            _ if passes => Some("try again later; the command is safe to repeat"),
            _ => None,
        };
        Self {
            reason: format!("the registry answered {status}{said}"),
            help: help.map(str::to_owned),
            is_about_a_certificate: false,
            pause: passes.then(|| asked.unwrap_or_default()),
        }
    }

    fn broken(reason: String, passes: bool) -> Self {
        let help = "check the registry's address and the network; the command is safe to repeat";
        Self { pause: passes.then_some(Duration::ZERO), ..Self::lasting(reason).with_help(help) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { help: error.help().map(str::to_owned), ..Self::lasting(error.message()) }
    }
}

/// The address is left out, as its query may hold a signature.
impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        let reason = cause.map_or_else(|| error.to_string(), ToString::to_string);
        if let Some((fault, help)) = http::certificate_fault(&error) {
            Self { is_about_a_certificate: true, ..Self::lasting(fault).with_help(help) }
        } else if error.is_connect() {
            Self::broken(format!("cannot connect: {reason}"), !error.is_timeout())
        } else if error.is_redirect() || error.is_builder() {
            Self::lasting(reason)
        } else {
            Self::broken(format!("the connection broke: {reason}"), true)
        }
    }
}

/// Runs `step` until it works or fails for good. It must be safe to repeat from its start.
pub fn retry<T>(mut step: impl FnMut() -> Attempt<T>) -> Attempt<T> {
    let mut attempt = 1;
    loop {
        match step() {
            Err(Failure { pause: Some(asked), .. }) if attempt < ATTEMPTS && asked <= LONGEST_PAUSE => {
                std::thread::sleep(asked.max(FIRST_PAUSE * 2u32.pow(attempt - 1)));
                attempt += 1;
            }
            Err(failure) if attempt > 1 && failure.pause.is_some() => {
                return Err(Failure { reason: format!("{}, after {attempt} attempts", failure.reason), ..failure });
            }
            outcome => return outcome,
        }
    }
}

/// A request to `url`, which is refused if it would go unencrypted without leave.
pub fn request(method: Method, url: &Url, plain_http: bool) -> Attempt<RequestBuilder> {
    offline::check(url.as_str(), "that")?;
    if url.scheme() != "https" && !plain_http && !allows_plain_http(url) {
        return Err(Failure::lasting(format!("the registry refers to {}, which has no TLS", url.authority()))
            .with_help(format!("to allow that, list the host in {PLAIN_HTTP_VARIABLE}")));
    }
    Ok(client(is_loopback(url.as_str()))?.request(method, url.clone()))
}

pub fn allows_plain_http(url: &Url) -> bool {
    let listed = std::env::var(PLAIN_HTTP_VARIABLE).unwrap_or_default();
    is_loopback(url.as_str()) || listed.split(',').any(|host| host.trim().eq_ignore_ascii_case(url.authority()))
}

fn client(loopback: bool) -> Attempt<&'static Client> {
    static CLIENTS: [OnceLock<Result<Client, String>>; 2] = [OnceLock::new(), OnceLock::new()];
    let built = CLIENTS[usize::from(loopback)].get_or_init(|| {
        let builder = http::client(loopback)?.redirect(redirect::Policy::custom(follow));
        builder.timeout(Duration::from_secs(120)).build().map_err(|error| Failure::from(error).reason)
    });
    built.as_ref().map_err(Failure::lasting)
}

fn follow(attempt: redirect::Attempt<'_>) -> redirect::Action {
    let was_secure = attempt.previous().last().is_some_and(|url| url.scheme() == "https");
    if was_secure && attempt.url().scheme() != "https" && !allows_plain_http(attempt.url()) {
        attempt.error("the registry redirects to an address without TLS")
    } else {
        http::follow(attempt)
    }
}

pub fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

pub fn successful(response: Response) -> Attempt<Response> {
    if response.status().is_success() { Ok(response) } else { Err(Failure::refusal(response)) }
}

pub fn body(response: Response, limit: u64) -> Attempt<Vec<u8>> {
    read_at_most(response, limit).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => Failure::lasting(format!("the answer is too long: {error}")),
        _ => Failure::broken("the connection broke in the middle of an answer".to_owned(), true),
    })
}

pub fn read_at_most(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it has more than the {limit} bytes expected"),
        ));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_plain_without_being_asked() {
        let is_refused = |url: &str, asked| request(Method::GET, &url.parse().unwrap(), asked).is_err();
        for url in ["http://127.0.0.1:5000", "http://localhost", "http://[::1]:5000", "https://example.com"] {
            assert!(!is_refused(url, false), "{url}");
        }
        for url in ["http://example.com", "http://localhost.example.com", "http://127.0.0.1.example.com"] {
            assert!(is_refused(url, false) && !is_refused(url, true), "{url}");
        }
    }
}
