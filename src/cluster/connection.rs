//! The HTTP stack for one kubeconfig. kube's own takes no TLS settings from outside, so its parts are joined here.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderValue, Uri};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::Config;
use kube::client::ConfigExt;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tower::{BoxError, ServiceBuilder};

use super::client::root_cause;
use super::login;
use crate::error::{Error, Result};
use crate::load::offline;
use crate::load::tls::{self, Distrust, Trust};

/// Reads the credentials, and sends nothing yet. It must be called inside the runtime.
pub fn open(config: &Config) -> Result<kube::Client> {
    for address in config.proxy_url.iter().chain([&config.cluster_url]) {
        offline::check(&address.to_string(), "reading the cluster")?;
    }
    let mut config = config.clone();
    let identity = login::resolve(&mut config.auth_info)?;
    let trust = match config.root_cert.take() {
        _ if config.accept_invalid_certs || config.cluster_url.scheme_str() == Some("http") => Trust::Anyone,
        Some(authorities) => Trust::Only(authorities),
        None => Trust::System,
    };
    let tls = tls::client_config(trust, identity.as_ref()).map_err(unusable)?;
    let name = config.tls_server_name.clone().filter(|name| !name.is_empty()).map(ServerName::try_from);
    let name = name.transpose().map_err(|_| unusable("its `tls-server-name` is not a host name"))?;
    let mut direct = HttpConnector::new();
    direct.enforce_http(false);
    direct.set_nodelay(true);
    match &config.proxy_url {
        None => layered(&config, secured(direct, tls, name)),
        Some(proxy) if matches!(proxy.scheme_str(), Some("http" | "https")) => {
            // The way to the proxy is verified even where the way through it is plain HTTP.
            let to_proxy = match (proxy.scheme_str(), config.cluster_url.scheme_str()) {
                (Some("https"), Some("http")) => tls::client_config(Trust::System, None).map_err(unusable)?,
                _ => tls.clone(),
            };
            let mut tunnel = Tunnel::new(proxy.clone(), secured(direct, to_proxy, None));
            if let Some(header) = proxy_login(proxy) {
                tunnel = tunnel.with_auth(header);
            }
            layered(&config, secured(tunnel, tls, name))
        }
        Some(_) => Err(unusable("its proxy is not an HTTP proxy").with_help("SOCKS proxies are not supported")),
    }
}

/// What to set in the kubeconfig when the server's certificate is refused.
pub fn remedy(fault: Distrust) -> &'static str {
    match fault {
        Distrust::Authority => {
            "set the cluster's `certificate-authority` in the kubeconfig to the file of the authority that signed the \
             server's certificate, or to that certificate if it is self-signed"
        }
        Distrust::Name => {
            "set the cluster's `server` or `tls-server-name` in the kubeconfig to a name in the certificate"
        }
        Distrust::Dates => "check this machine's clock, and have the server's certificate renewed",
        Distrust::Unfit => "have the server's certificate issued again, as X.509 v3 and for server authentication",
    }
}

fn unusable(why: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot use the kubeconfig: {why}"))
}

fn secured<C>(inner: C, tls: ClientConfig, name: Option<ServerName<'static>>) -> HttpsConnector<C> {
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = name {
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    builder.enable_http1().wrap_connector(inner)
}

fn proxy_login(proxy: &Uri) -> Option<HeaderValue> {
    let (login, _) = proxy.authority()?.as_str().rsplit_once('@')?;
    let login: Vec<u8> = percent_encoding::percent_decode_str(login).collect();
    format!("Basic {}", STANDARD.encode(login)).try_into().ok()
}

fn layered(config: &Config, connector: impl Connect + Clone + Send + Sync + 'static) -> Result<kube::Client> {
    let refused = |error: kube::Error| unusable(root_cause(&error));
    // kube panics on a token that cannot be a header.
    let token = config.auth_info.token.as_ref().map(secrecy::ExposeSecret::expose_secret);
    if token.is_some_and(|token| HeaderValue::from_str(token).is_err()) {
        return Err(unusable("its token holds a line break or a control character"));
    }
    let mut builder = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer().map_err(refused)?)
        .layer(config.extra_headers_layer().map_err(refused)?)
        .map_err(BoxError::from)
        .service(builder.pool_timer(TokioTimer::new()).build(connector));
    Ok(kube::Client::new(service, &config.default_namespace))
}
