//! One repository, through the OCI distribution API.
//!
//! This is not `oci-client`, which reads manifests without a bound, hides `Retry-After` and has no identity tokens.

use std::cell::{OnceCell, RefCell};
use std::fmt;

use reqwest::blocking::{RequestBuilder, Response};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, LOCATION};
use reqwest::{Method, StatusCode, Url};

use super::auth::Session;
use super::oci::{self, Descriptor};
use super::transport::{self, Attempt, Failure, header, successful};
use crate::error::{Error, Result};
use crate::k8s::image::{ImageRef, is_digest};

/// Marks a reference as one, as skopeo spells it.
pub(super) const SCHEME: &str = "docker://";
pub(super) const DOCKER_HUB: &str = "docker.io";
const CONTENT_DIGEST: HeaderName = HeaderName::from_static("docker-content-digest");

#[derive(Clone, Copy, PartialEq)]
pub enum Permission {
    Pull,
    Push,
}

pub struct Repository {
    reference: String,
    /// `https://HOST/`.
    origin: Url,
    path: String,
    target: String,
    access: Permission,
    plain_http: bool,
    /// The origin with the scheme that it turned out to speak.
    reached: OnceCell<Url>,
    session: RefCell<Session>,
}

impl Repository {
    /// Connects only when first used. `plain_http` allows a registry that has no TLS.
    pub fn open(reference: &str, access: Permission, plain_http: bool) -> Result<Self> {
        let reference = reference.strip_prefix(SCHEME).unwrap_or(reference);
        let invalid = |why: &str| {
            // What stands before an `@` that starts no digest may be a password.
            let shown = reference.rsplit_once('@').filter(|(_, rest)| !rest.starts_with("sha"));
            let shown = shown.map_or_else(|| reference.to_owned(), |(_, rest)| format!("…@{rest}"));
            Error::new(format!("`{shown}` is not an image reference: {why}"))
                .with_help("write it as REGISTRY/REPOSITORY:TAG, with no scheme and no credentials")
        };
        let image = ImageRef::parse(reference).map_err(invalid)?;
        let host = image.host.filter(|&host| host != "index.docker.io").unwrap_or(DOCKER_HUB);
        let is_official = host == DOCKER_HUB && !image.path.contains('/');
        let path = if is_official { format!("library/{}", image.path) } else { image.path.to_owned() };
        let server = if host == DOCKER_HUB { "registry-1.docker.io" } else { host };
        Ok(Self {
            origin: format!("https://{server}/").parse().map_err(|_| invalid("the registry is not an address"))?,
            session: RefCell::new(Session::new(host, &path, access, plain_http)),
            reference: reference.to_owned(),
            target: image.digest.or(image.tag).unwrap_or("latest").to_owned(),
            reached: OnceCell::new(),
            path,
            access,
            plain_http,
        })
    }

    /// The digest of the reference, else its tag.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// A manifest by tag or digest, and the digest that the registry claims for it.
    pub(super) fn manifest(&self, name: &str) -> Result<(Vec<u8>, Option<String>)> {
        self.attempt(|| {
            let response = successful(self.ask_for_manifest(name)?)?;
            let claimed = header(&response, CONTENT_DIGEST).filter(|digest| is_digest(digest)).map(str::to_owned);
            Ok((transport::body(response, oci::DOCUMENT_BYTES)?, claimed))
        })
    }

    pub(super) fn has_target(&self) -> Result<bool> {
        self.attempt(|| match self.ask_for_manifest(&self.target)? {
            response if response.status() == StatusCode::NOT_FOUND => Ok(false),
            response => successful(response).map(|_| true),
        })
    }

    fn ask_for_manifest(&self, name: &str) -> Attempt<Response> {
        let accepted = [oci::INDEX, oci::MANIFEST, oci::DOCKER_INDEX, oci::DOCKER_MANIFEST].join(", ");
        self.send(Method::GET, &self.url("manifests", name)?, |request| request.header(ACCEPT, &accepted))
    }

    pub(super) fn blob(&self, blob: &Descriptor) -> Result<Vec<u8>> {
        self.attempt(|| {
            let response = self.send(Method::GET, &self.url("blobs", &blob.digest)?, |request| request)?;
            transport::body(successful(response)?, blob.size)
        })
    }

    /// Uploads a blob unless the repository has it. An upload that breaks starts again in a new session.
    pub fn put_blob(&self, blob: &Descriptor, bytes: &[u8]) -> Result<()> {
        self.attempt(|| {
            if self.send(Method::HEAD, &self.url("blobs", &blob.digest)?, |request| request)?.status().is_success() {
                return Ok(());
            }
            let uploads = self.url("blobs", "uploads/")?;
            let started = successful(self.send(Method::POST, &uploads, |request| request.body(""))?)?;
            let mut url = header(&started, LOCATION)
                .and_then(|location| started.url().join(location).ok())
                .ok_or_else(|| Failure::lasting("the registry gave no address for the upload"))?;
            url.query_pairs_mut().append_pair("digest", &blob.digest);
            self.put(&url, "application/octet-stream", bytes).map(drop)
        })
    }

    /// Stores a manifest under a tag or its digest. All that it refers to must be there already.
    pub fn put_manifest(&self, name: &str, manifest: &Descriptor, bytes: &[u8]) -> Result<()> {
        self.attempt(|| {
            let response = self.put(&self.url("manifests", name)?, &manifest.media_type, bytes)?;
            match header(&response, CONTENT_DIGEST) {
                Some(stored) if stored != oci::digest_like(stored, bytes) => {
                    Err(Failure::lasting(format!("the registry stored {stored} in place of {}", manifest.digest)))
                }
                _ => Ok(()),
            }
        })
    }

    fn put(&self, url: &Url, media_type: &str, bytes: &[u8]) -> Attempt<Response> {
        successful(
            self.send(Method::PUT, url, |request| request.header(CONTENT_TYPE, media_type).body(bytes.to_vec()))?,
        )
    }

    fn attempt<T>(&self, step: impl FnMut() -> Attempt<T>) -> Result<T> {
        transport::retry(step).map_err(|failure| {
            let verb = if self.access == Permission::Push { "push" } else { "pull" };
            let reason = self.session.borrow().redact(failure.reason);
            let error = Error::new(format!("cannot {verb} {self}: {reason}"));
            failure.help.into_iter().fold(error, Error::with_help)
        })
    }

    fn url(&self, collection: &str, name: &str) -> Attempt<Url> {
        let mut url = self.reach()?.clone();
        url.set_path(&format!("/v2/{}/{collection}/{name}", self.path));
        Ok(url)
    }

    /// Where plain HTTP is allowed, TLS is still tried first.
    fn reach(&self) -> Attempt<&Url> {
        if let Some(url) = self.reached.get() {
            return Ok(url);
        }
        let ping = |origin: &Url| -> Attempt<StatusCode> {
            let mut url = origin.clone();
            url.set_path("/v2/");
            Ok(transport::request(Method::GET, &url, true)?.send()?.status())
        };
        let mut origin = self.origin.clone();
        if (self.plain_http || transport::allows_plain_http(&origin))
            && let Err(with_tls) = ping(&origin)
        {
            // A server that shows a certificate speaks TLS, and is not tried without.
            if with_tls.is_about_a_certificate {
                return Err(with_tls);
            }
            let _ = origin.set_scheme("http");
            // This is how a server that wants TLS answers, so the first failure is the one to tell.
            if ping(&origin)? == StatusCode::BAD_REQUEST {
                return Err(with_tls);
            }
        }
        Ok(self.reached.get_or_init(|| origin))
    }

    /// Sends a request, and once more after logging in if the registry asks for that.
    fn send(&self, method: Method, url: &Url, fill: impl Fn(RequestBuilder) -> RequestBuilder) -> Attempt<Response> {
        let home = self.reach()?.origin();
        let once = || -> Attempt<Response> {
            let request = fill(transport::request(method.clone(), url, self.plain_http)?);
            // Uploads and redirects may lead to other hosts, which must neither get credentials nor ask for them.
            Ok(if url.origin() == home { self.session.borrow().sign(request) } else { request }.send()?)
        };
        let asks =
            |response: &Response| response.status() == StatusCode::UNAUTHORIZED && response.url().origin() == home;
        let first = once()?;
        if !asks(&first) {
            return Ok(first);
        }
        self.session.borrow_mut().log_in(&first)?;
        let second = once()?;
        if asks(&second) { Err(self.session.borrow().denied()) } else { Ok(second) }
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reference)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_references_mean_docker_hub() {
        for (reference, origin, path, target) in [
            ("nginx", "https://registry-1.docker.io/", "library/nginx", "latest"),
            ("docker://index.docker.io/team/app:1", "https://registry-1.docker.io/", "team/app", "1"),
            ("example.com:8443/app:2", "https://example.com:8443/", "app", "2"),
        ] {
            let repository = Repository::open(reference, Permission::Pull, false).unwrap();
            assert_eq!((repository.origin.as_str(), &*repository.path, repository.target()), (origin, path, target));
        }
    }
}
