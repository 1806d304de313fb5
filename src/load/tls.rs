//! TLS for clusters and registries, accepting the certificates that Go programs such as kubectl accept.
//!
//! rustls is stricter than Go in two ways that protect nobody: it refuses a server certificate that is itself among
//! the trusted ones, and it refuses to present an X.509 v1 client certificate.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::der::oid::db::rfc5280::{ANY_EXTENDED_KEY_USAGE, ID_KP_SERVER_AUTH};
use x509_cert::ext::pkix::ExtendedKeyUsage;

use super::http::init_tls;

/// Whose word is taken for a server's identity.
pub enum Trust {
    /// The system's authorities, or those of `SSL_CERT_FILE` and `SSL_CERT_DIR`.
    System,
    /// These certificates, in DER, and no others.
    Only(Vec<Vec<u8>>),
    /// The user has turned verification off.
    Anyone,
}

/// A client certificate with its chain, and its key, both in PEM.
pub struct ClientIdentity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

/// What is wrong with a server's certificate, so that the caller can name the setting that mends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distrust {
    /// No trusted authority has signed it.
    Authority,
    /// It is for another host name.
    Name,
    /// It has expired, or is not valid yet.
    Dates,
    /// It is malformed, or not meant for a server.
    Unfit,
}

impl Distrust {
    /// The fault, if a certificate is the cause of `error`.
    pub fn of(error: &(dyn std::error::Error + 'static)) -> Option<Self> {
        // An I/O error gives as its source not what it wraps, but the source of that.
        let causes = std::iter::successors(Some(error), |&cause| match cause.downcast_ref::<std::io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
            None => cause.source(),
        });
        let rustls::Error::InvalidCertificate(fault) = causes.filter_map(|cause| cause.downcast_ref()).next()? else {
            return None;
        };
        use CertificateError as Fault;
        Some(match fault {
            Fault::UnknownIssuer | Fault::BadSignature => Self::Authority,
            Fault::NotValidForName | Fault::NotValidForNameContext { .. } => Self::Name,
            Fault::Expired | Fault::ExpiredContext { .. } | Fault::NotValidYet | Fault::NotValidYetContext { .. } => {
                Self::Dates
            }
            _ => Self::Unfit,
        })
    }
}

/// The settings of a client. The error says which of its inputs cannot be used.
pub fn client_config(trust: Trust, identity: Option<&ClientIdentity>) -> Result<ClientConfig, String> {
    init_tls();
    let provider = Arc::clone(CryptoProvider::get_default().ok_or("there is no TLS implementation")?);
    let builder = ClientConfig::builder_with_provider(Arc::clone(&provider)).with_safe_default_protocol_versions();
    let builder = builder.map_err(|why| why.to_string())?;
    let verifier = Verifier::new(trust, Arc::clone(&provider))
        .map_err(|why| format!("the certificate authority cannot be used: {why}"))?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let Some(ClientIdentity { certificate, key }) = identity else { return Ok(builder.with_no_client_auth()) };
    let chain: Vec<_> = CertificateDer::pem_slice_iter(certificate).collect::<Result<_, _>>().unwrap_or_default();
    if chain.is_empty() {
        return Err("the client certificate is not a certificate in PEM".to_owned());
    }
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| "the client key is not an unencrypted key in PEM")?;
    let key = provider.key_provider.load_private_key(key).map_err(|why| format!("the client key is unfit: {why}"))?;
    // The certificate is the server's to judge, so it is sent unread.
    Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key)))))
}

#[derive(Debug)]
struct Verifier {
    /// `None` accepts any certificate.
    chains: Option<Arc<dyn ServerCertVerifier>>,
    /// `None` for the system's, which are read only when a chain fails.
    trusted: Option<Vec<CertificateDer<'static>>>,
    provider: Arc<CryptoProvider>,
}

impl Verifier {
    fn new(trust: Trust, provider: Arc<CryptoProvider>) -> Result<Self, Box<dyn std::error::Error>> {
        let (chains, trusted): (Option<Arc<dyn ServerCertVerifier>>, _) = match trust {
            Trust::Anyone => (None, None),
            Trust::System => (Some(Arc::new(rustls_platform_verifier::Verifier::new(Arc::clone(&provider))?)), None),
            Trust::Only(certificates) => {
                let trusted: Vec<_> = certificates.into_iter().map(CertificateDer::from).collect();
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(trusted.iter().cloned());
                let chains =
                    WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(&provider)).build()?;
                (Some(chains), Some(trusted))
            }
        };
        Ok(Self { chains, trusted, provider })
    }

    fn is_trusted(&self, certificate: &CertificateDer<'_>) -> bool {
        match &self.trusted {
            Some(trusted) => trusted.contains(certificate),
            None => rustls_native_certs::load_native_certs().certs.contains(certificate),
        }
    }
}

/// A trusted certificate is a chain by itself. Its dates, purpose and names still count.
fn verify_alone(der: &CertificateDer<'_>, name: &ServerName<'_>, now: UnixTime) -> Result<(), rustls::Error> {
    let certificate = Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding)?;
    let fields = certificate.tbs_certificate();
    if now.as_secs() < fields.validity().not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now.as_secs() > fields.validity().not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    let purposes = fields.get_extension::<ExtendedKeyUsage>().map_err(|_| CertificateError::BadEncoding)?;
    let serves = |purpose| [ID_KP_SERVER_AUTH, ANY_EXTENDED_KEY_USAGE].contains(&purpose);
    if purposes.is_some_and(|(_, purposes)| !purposes.0.into_iter().any(serves)) {
        return Err(CertificateError::InvalidPurpose.into());
    }
    verify_server_name(&ParsedCertificate::try_from(der)?, name)
}

fn is_self_issued(der: &CertificateDer<'_>) -> bool {
    Certificate::from_der(der).is_ok_and(|it| it.tbs_certificate().issuer() == it.tbs_certificate().subject())
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(chains) = &self.chains else { return Ok(ServerCertVerified::assertion()) };
        chains.verify_server_cert(certificate, intermediates, name, ocsp, now).or_else(|refusal| {
            let is_revoked = refusal == CertificateError::Revoked.into();
            if self.is_trusted(certificate) && !is_revoked {
                return verify_alone(certificate, name, now).map(|()| ServerCertVerified::assertion());
            }
            // rustls would complain that it is an authority's certificate, which is not what the user has to mend.
            Err(if is_self_issued(certificate) { CertificateError::UnknownIssuer.into() } else { refusal })
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.chains.is_none() {
            return Ok(HandshakeSignatureValid::assertion());
        }
        crypto::verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.chains.is_none() {
            return Ok(HandshakeSignatureValid::assertion());
        }
        crypto::verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
