//! Answering a registry's challenge, with a password or with a token from its token service.

use reqwest::blocking::{RequestBuilder, Response};
use reqwest::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use reqwest::{Method, StatusCode, Url};
use serde_json::Value;

use super::credentials::{self, Credentials, Secret};
use super::oci::DOCUMENT_BYTES;
use super::registry::Permission;
use super::transport::{self, Attempt, Failure};

/// What is known about the user's standing with one repository.
pub struct Session {
    host: String,
    path: String,
    access: Permission,
    plain_http: bool,
    /// Looked up at the first challenge, so that an open registry never runs a helper.
    credentials: Option<Credentials>,
    token: Option<String>,
}

impl Session {
    pub fn new(host: &str, path: &str, access: Permission, plain_http: bool) -> Self {
        Self { host: host.to_owned(), path: path.to_owned(), access, plain_http, credentials: None, token: None }
    }

    pub fn sign(&self, request: RequestBuilder) -> RequestBuilder {
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => self.with_password(request),
        }
    }

    fn secret(&self) -> Option<&Secret> {
        self.credentials.as_ref().map(|credentials| &credentials.secret)
    }

    fn with_password(&self, request: RequestBuilder) -> RequestBuilder {
        match self.secret() {
            Some(Secret::Password { user, password }) => request.basic_auth(user, Some(password)),
            _ => request,
        }
    }

    pub fn log_in(&mut self, challenge: &Response) -> Attempt<()> {
        if self.credentials.is_none() {
            self.credentials = credentials::find(&self.host, &self.path)?;
        }
        let headers = challenge.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
        let mut challenges = headers.flat_map(|header| http_auth::parse_challenges(header).unwrap_or_default());
        if let Some(bearer) = challenges.find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer")) {
            let parameter = |name: &str| {
                bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, it)| it.to_unescaped())
            };
            let realm = parameter("realm").and_then(|realm| realm.parse().ok());
            let realm = realm.ok_or_else(|| Failure::lasting("the registry asks for a token but not from where"))?;
            self.token = Some(self.fetch_token(realm, parameter("service"))?);
        }
        Ok(())
    }

    fn fetch_token(&self, realm: Url, service: Option<String>) -> Attempt<String> {
        let actions = if self.access == Permission::Push { "pull,push" } else { "pull" };
        let mut asking = realm.clone();
        asking.query_pairs_mut().append_pair("scope", &format!("repository:{}:{actions}", self.path));
        asking.query_pairs_mut().extend_pairs(service.map(|service| ("service", service)));
        let request = if let Some(Secret::IdentityToken(token)) = self.secret() {
            let grant = [("grant_type", "refresh_token"), ("client_id", "olmkit"), ("refresh_token", token)];
            asking.query_pairs_mut().extend_pairs(grant);
            transport::request(Method::POST, &realm, self.plain_http)?
                .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
                .body(asking.query().unwrap_or_default().to_owned())
        } else {
            self.with_password(transport::request(Method::GET, &asking, self.plain_http)?)
        };
        let response = request.send()?;
        if matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return Err(self.denied());
        }
        let answer = transport::body(transport::successful(response)?, DOCUMENT_BYTES)?;
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        let token = ["token", "access_token"].iter().find_map(|key| answer[key].as_str().filter(|it| !it.is_empty()));
        token.map(str::to_owned).ok_or_else(|| Failure::lasting("the registry's token service gave no token"))
    }

    pub fn denied(&self) -> Failure {
        let reason = match &self.credentials {
            Some(credentials) => format!("the registry refuses the credentials from {}", credentials.origin),
            None => format!("the registry wants a login, and no credentials for {} were found", self.host),
        };
        let host = &self.host;
        Failure::lasting(reason)
            .with_help(format!("check the repository's name, then run `docker login {host}` or `podman login {host}`"))
    }

    /// A registry may repeat in its error message what it was sent.
    pub fn redact(&self, text: String) -> String {
        let secrets = self.secret().into_iter().flat_map(Secret::spellings).chain(self.token.clone());
        secrets.filter(|secret| !secret.is_empty()).fold(text, |text, secret| text.replace(&secret, "[hidden]"))
    }
}
