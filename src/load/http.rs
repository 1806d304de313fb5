//! Downloads.

use std::error::Error as _;
use std::time::Duration;

use reqwest::redirect;

use super::folder::read_bounded;
use super::offline;
use crate::error::{Error, Result};

/// Chooses the TLS implementation. Call it before building any HTTP client.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds on every platform")]
pub fn init_tls() {
    // An error means that one is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// The body at `url`, following redirects.
pub fn download(url: &str) -> Result<Vec<u8>> {
    init_tls();
    let shown = without_credentials(url);
    offline::check(url, &format!("downloading {shown}"))?;
    let failed = |error: reqwest::Error| {
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        let reason = cause.map_or_else(|| error.to_string(), ToString::to_string);
        Error::new(format!("cannot download {shown}: {reason}"))
            .with_help("check the address and the network, or download the file and pass it with `--from`")
    };
    let client = reqwest::blocking::Client::builder()
        .user_agent(concat!("olmkit/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
        .timeout(Duration::from_secs(60))
        .redirect(redirect::Policy::custom(follow));
    // A proxy would be a connection to another host.
    let client = if offline::is_on() { client.no_proxy() } else { client };
    let response = client.build().and_then(|client| client.get(url).send()).map_err(failed)?;
    if !response.status().is_success() {
        return Err(Error::new(format!("cannot download {shown}: the server answered {}", response.status()))
            .with_help("check the address, and that this version is published"));
    }
    read_bounded(response, 0).map_err(Error::io("download", shown))
}

/// Follows a redirect, unless there were too many or offline mode forbids it.
pub(super) fn follow(attempt: redirect::Attempt<'_>) -> redirect::Action {
    const REDIRECTS: usize = 10;
    if attempt.previous().len() > REDIRECTS {
        return attempt.error("the server redirects in a circle");
    }
    match offline::check(attempt.url().as_str(), "a redirect") {
        Ok(()) => attempt.follow(),
        Err(refused) => attempt.error(refused.message().to_owned()),
    }
}

/// The address as it may be shown.
pub fn without_credentials(url: &str) -> String {
    let Ok(mut parsed) = reqwest::Url::parse(url) else { return url.to_owned() };
    let _ = (parsed.set_username(""), parsed.set_password(None));
    parsed.set_query(None);
    parsed.into()
}
