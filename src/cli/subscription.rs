//! `olmkit subscription`.

use std::io::{self, Write};
use std::path::PathBuf;

use olmkit::internal::subscription::{self, Catalog, SubscriptionOptions};

use super::output::{self, Outcome};

/// Print the manifests that install a package with OLM v0 or v1
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit subscription bundles/flux | kubectl apply -f -")]
pub struct Args {
    /// A package or a bundle
    dir: PathBuf,
    /// The release to start at [default: the channel's head]
    version: Option<String>,
    /// The OLM to write for: olm-v0 (a Subscription) or olm-v1 (a ClusterExtension)
    #[arg(long, default_value = "olm-v0")]
    platform: String,
    /// The install namespace [default: the configuration's, else the CSV's suggested one, else the package's name]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    /// The channel to follow [default: the release's default channel]
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// Namespaces to watch [default: all if the operator can, else its own]
    #[arg(long = "target-namespace", value_name = "NS", value_delimiter = ',')]
    targets: Vec<String>,
    /// Leave out the OperatorGroup, for a namespace that has one; a second fails every operator there
    #[arg(long, conflicts_with = "targets")]
    no_operator_group: bool,
    /// An account in the namespace for OLM v1 to install as [default: a new one, bound to cluster-admin]
    #[arg(long, value_name = "NAME")]
    service_account: Option<String>,
    /// Make each install and upgrade wait for approval; on OLM v1, pin the version
    #[arg(long)]
    manual: bool,
    /// Subscribe to OpenShift's community catalog rather than OperatorHub.io's
    #[arg(long)]
    openshift: bool,
    /// A CatalogSource or ClusterCatalog of the cluster to subscribe to
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// The namespace of that CatalogSource [default: olm, or openshift-marketplace]
    #[arg(long, value_name = "NS")]
    source_namespace: Option<String>,
    /// Add a CatalogSource or ClusterCatalog for this image, and subscribe to it
    #[arg(long, value_name = "REF", conflicts_with_all = ["openshift", "source", "source_namespace"])]
    catalog_image: Option<String>,
    /// The image was built with `--base scratch`
    #[arg(long, requires = "catalog_image")]
    scratch: bool,
    #[command(flatten)]
    config: super::generate::ConfigArgs,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let catalog = match args.catalog_image {
        Some(reference) => Catalog::Image { reference, is_scratch: args.scratch },
        None => Catalog::Existing { name: args.source, namespace: args.source_namespace, is_openshift: args.openshift },
    };
    let (text, warnings) = subscription::subscription(&SubscriptionOptions {
        dir: args.dir,
        version: args.version,
        namespace: args.namespace,
        channel: args.channel,
        targets: args.targets,
        catalog,
        is_manual: args.manual,
        platform: args.platform,
        has_group: args.no_operator_group,
        installer: args.service_account,
        config: args.config.file,
    })?;
    for warning in warnings {
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
    Ok(output::print(|out| out.write_all(text.as_bytes())))
}
