//! Downloads.

use std::error::Error as _;
use std::time::Duration;

use reqwest::blocking::{Client, ClientBuilder};
use reqwest::redirect;

use super::folder::read_bounded;
use super::offline;
use super::tls::{self, Distrust, Trust};
use crate::error::{Error, Result};

/// Chooses the TLS implementation. Call it before building any HTTP client.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds on every platform")]
pub fn init_tls() {
    // An error means that one is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// What downloads and registries share. Loopback never goes through a proxy.
pub(super) fn client(for_loopback: bool) -> std::result::Result<ClientBuilder, String> {
    let builder = Client::builder()
        .tls_backend_preconfigured(tls::client_config(Trust::System, None)?)
        .user_agent(concat!("olmkit/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10));
    Ok(if for_loopback { builder.no_proxy() } else { builder })
}

/// What is wrong and what mends it, if the server's certificate is the cause of `error`.
pub(super) fn certificate_fault(error: &reqwest::Error) -> Option<(&'static str, &'static str)> {
    Some(match Distrust::of(error)? {
        Distrust::Authority => (
            "no trusted authority has signed the server's certificate",
            "set SSL_CERT_FILE to a PEM file with the authority's certificate, or the server's own if it is self-signed",
        ),
        Distrust::Name => (
            "the server's certificate is for another name",
            "use a host name that the certificate lists, or give the server one that lists this name",
        ),
        Distrust::Dates => (
            "the server's certificate has expired, or is not valid yet",
            "renew the certificate, or set this machine's clock",
        ),
        Distrust::Unfit => (
            "the server's certificate is not trusted, or not meant for a server",
            "if it is self-signed, set SSL_CERT_FILE to a PEM file that holds it; otherwise have it issued anew",
        ),
    })
}

/// The body at `url`, following redirects.
pub fn download(url: &str) -> Result<Vec<u8>> {
    let shown = without_credentials(url);
    offline::check(url, &format!("downloading {shown}"))?;
    let cannot = |reason: &str| Error::new(format!("cannot download {shown}: {reason}"));
    let failed = |error: reqwest::Error| {
        if let Some((fault, help)) = certificate_fault(&error) {
            return cannot(fault).with_help(help);
        }
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        cannot(&cause.map_or_else(|| error.to_string(), ToString::to_string))
            .with_help("check the address and the network, or download the file and pass it with `--from`")
    };
    let client = client(offline::is_loopback(url)).map_err(|why| cannot(&why))?;
    let client = client.timeout(Duration::from_secs(60)).redirect(redirect::Policy::custom(follow));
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
