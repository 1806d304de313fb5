//! Finding the cluster as kubectl does.

use std::env;
use std::net::IpAddr;
use std::path::PathBuf;

use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use crate::error::{Error, Result};
use crate::text::quoted_list;

/// Which cluster to ask, and about which namespace.
#[derive(Clone, Debug, Default)]
pub struct ClusterChoice {
    /// The default is the files of `KUBECONFIG`, else `~/.kube/config`, else the pod's own account.
    pub kubeconfig: Option<PathBuf>,
    /// The default is the kubeconfig's current context.
    pub context: Option<String>,
    /// The install namespace.
    pub namespace: Option<String>,
}

pub async fn load(target: &ClusterChoice) -> Result<Config> {
    let Some(merged) = read(target)? else {
        return Config::incluster().ok().filter(|_| target.context.is_none()).ok_or_else(|| {
            Error::new("there is no kubeconfig").with_help("pass `--kubeconfig FILE`, or set KUBECONFIG")
        });
    };
    let chosen = target.context.as_ref().or(merged.current_context.as_ref()).filter(|name| !name.is_empty());
    let Some(context) = merged.contexts.iter().find(|context| Some(&context.name) == chosen) else {
        let lacks = chosen.map_or_else(|| "current context".to_owned(), |name| format!("context `{name}`"));
        let help = match quoted_list(merged.contexts.iter().map(|context| &context.name)) {
            known if known.is_empty() => "pass another file with `--kubeconfig`".to_owned(),
            known => format!("choose one with `--context`; it has {known}"),
        };
        return Err(Error::new(format!("the kubeconfig has no {lacks}")).with_help(help));
    };
    let names_a_proxy = merged.clusters.iter().any(|named| {
        context.context.as_ref().is_some_and(|context| context.cluster == named.name)
            && named.cluster.as_ref().is_some_and(|cluster| cluster.proxy_url.is_some())
    });
    let options = KubeConfigOptions { context: Some(context.name.clone()), ..KubeConfigOptions::default() };
    let mut config = Config::from_custom_kubeconfig(merged, &options)
        .await
        .map_err(|error| Error::new(format!("cannot use the kubeconfig: {error}")))?;
    // kubectl never sends loopback traffic to the environment's proxy.
    if !names_a_proxy && config.cluster_url.host().is_some_and(is_loopback) {
        config.proxy_url = None;
    }
    Ok(config)
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The files merged, the first winning. Only one that the user named outright has to exist.
fn read(target: &ClusterChoice) -> Result<Option<Kubeconfig>> {
    let existing = |paths: Vec<PathBuf>| paths.into_iter().filter(|path| path.exists()).collect();
    let paths: Vec<PathBuf> = match (&target.kubeconfig, env::var_os("KUBECONFIG").filter(|list| !list.is_empty())) {
        (Some(path), _) => vec![path.clone()],
        (None, Some(list)) => existing(env::split_paths(&list).collect()),
        (None, None) => existing(env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect()),
    };
    paths.iter().try_fold(None, |merged: Option<Kubeconfig>, path| {
        let next = Kubeconfig::read_from(path).and_then(|next| merged.unwrap_or_default().merge(next));
        next.map(Some).map_err(|error| match error {
            KubeconfigError::ReadConfig(cause, _) => Error::io("read the kubeconfig", path)(cause),
            // The parser's own message quotes the file, which holds credentials.
            KubeconfigError::Parse(cause) => {
                let line = cause.location().map(|at| format!(" (line {})", at.line())).unwrap_or_default();
                Error::new(format!("{} is not a valid kubeconfig{line}", path.display()))
                    .with_help("`kubectl config view` explains what is wrong with it")
            }
            other => Error::new(format!("cannot use the kubeconfig {}: {other}", path.display())),
        })
    })
}
