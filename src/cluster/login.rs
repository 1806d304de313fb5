//! The kubeconfig's user, turned into a token or a client certificate.
//!
//! kube would run a credential plugin three times for one connection, and keep the line break of a token file.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::load::folder::read_file;
use crate::load::offline;
use crate::load::tls::ClientIdentity;

/// Leaves in `user` only what goes into headers, and gives the client certificate, if there is one.
pub fn resolve(user: &mut AuthInfo) -> Result<Option<ClientIdentity>> {
    if let Some(path) = user.token_file.take().filter(|_| user.token.is_none()) {
        let bytes = read_file(Path::new(&path)).map_err(Error::io("read the token file", &path))?;
        user.token = Some(encoding_rs::UTF_8.decode(&bytes).0.trim().into());
    }
    let key_data = user.client_key_data.as_ref().map(ExposeSecret::expose_secret);
    let certificate = pem("client-certificate", user.client_certificate_data.as_deref(), &user.client_certificate)?;
    let own = identity(certificate, pem("client-key", key_data, &user.client_key)?, "the kubeconfig")?;
    let has_header = user.token.is_some() || user.username.is_some();
    let Some(plugin) = user.exec.take().filter(|_| !has_header) else { return Ok(own) };
    let program = plugin.command.as_deref().unwrap_or_default();
    let status = run(&plugin, program)?;
    let field = |key: &str| status[key].as_str().filter(|text| !text.is_empty());
    let source = format!("the credential plugin `{program}`");
    let given =
        identity(field("clientCertificateData").map(Into::into), field("clientKeyData").map(Into::into), &source)?;
    user.token = field("token").map(Into::into);
    if given.is_none() && user.token.is_none() {
        return Err(Error::new(format!("{source} gave neither a token nor a client certificate"))
            .with_help("run it by hand; it must print an ExecCredential"));
    }
    Ok(given.or(own))
}

fn pem(key: &str, data: Option<&str>, file: &Option<String>) -> Result<Option<Vec<u8>>> {
    match (data.filter(|data| !data.is_empty()), file) {
        (Some(data), _) => STANDARD
            .decode(data.replace(['\r', '\n'], ""))
            .map(Some)
            .map_err(|_| Error::new(format!("the kubeconfig's `{key}-data` is not base64"))),
        (None, Some(path)) => read_file(Path::new(path)).map(Some).map_err(Error::io("read the client's file", path)),
        (None, None) => Ok(None),
    }
}

fn identity(certificate: Option<Vec<u8>>, key: Option<Vec<u8>>, source: &str) -> Result<Option<ClientIdentity>> {
    match (certificate, key) {
        (Some(certificate), Some(key)) => Ok(Some(ClientIdentity { certificate, key })),
        (None, None) => Ok(None),
        _ => Err(Error::new(format!("{source} gives only one of a client certificate and its key"))),
    }
}

/// The `status` of the ExecCredential that the plugin prints. Its arguments and output may be secret, and are never
/// shown. What it writes to standard error, such as a link to log in with, goes to the user.
fn run(plugin: &ExecConfig, program: &str) -> Result<Value> {
    let failed = |how: String| Error::new(format!("the kubeconfig's credential plugin `{program}` {how}"));
    let is_interactive = plugin.interactive_mode != Some(ExecInteractiveMode::Never) && io::stdin().is_terminal();
    if plugin.interactive_mode == Some(ExecInteractiveMode::Always) && !is_interactive {
        return Err(failed("needs a terminal".to_owned()).with_help("run olmkit in one, or choose another `--context`"));
    }
    let mut request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential"});
    request["spec"]["interactive"] = is_interactive.into();
    if let Some(cluster) = &plugin.cluster {
        request["spec"]["cluster"] = json!(cluster);
    }
    let mut command = Command::new(program);
    command
        .args(plugin.args.iter().flatten())
        .envs(plugin.env.iter().flatten().filter_map(|entry| entry.get("name").zip(entry.get("value"))))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(Stdio::inherit());
    offline::confine(&mut command);
    let output = command.output().map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => failed("is not installed".to_owned())
            .with_help(plugin.install_hint.as_deref().map_or("install it, or put its folder on PATH", str::trim)),
        _ => failed(format!("cannot be run: {cause}")),
    })?;
    if !output.status.success() {
        return Err(failed(format!("failed ({})", output.status)).with_help("log in again, as you would for kubectl"));
    }
    let (answer, name) = (crate::yaml::parse(&output.stdout).ok().map(Arc::new), Path::new(program).into());
    Ok(answer.and_then(|tree| Some(tree.documents(&name).next()?.get("status").to_json())).unwrap_or_default())
}
