//! A registry whose certificate is self-signed, and so its own authority.

use crate::services::registry::Registry;
use crate::support::{Run, Sandbox, kettle};

#[test]
fn a_self_signed_certificate_is_taken_once_it_is_trusted_and_only_for_its_names() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    for name in ["own", "other"] {
        let args = format!(
            "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=registry -addext subjectAltName=IP:127.0.0.1 \
             -addext basicConstraints=critical,CA:TRUE -keyout {name}.key -out {name}.crt"
        );
        Run::of(sandbox.program("openssl").args(args.split(' '))).exits(0);
    }
    let registry = Registry::start_with_tls(&sandbox.path("own.crt"), &sandbox.path("own.key"));
    let push = |reference: &str, trusted: &str| {
        Run::of(sandbox.command(&["image", "push", "kettle/1.0.0", reference]).env("SSL_CERT_FILE", trusted))
    };
    let reference = registry.reference("kettle:1");
    push(&reference, "other.crt").exits(2).says("certificate").says("set SSL_CERT_FILE");
    push(&reference.replace("127.0.0.1", "localhost"), "own.crt").exits(2).says("is for another name");
    let digest = push(&reference, "own.crt").exits(0).stdout;
    let crane = Run::of(sandbox.program("crane").args(["digest", &reference]).env("SSL_CERT_FILE", "own.crt"));
    assert_eq!(crane.exits(0).stdout, digest);
}
