//! `olmkit generate`.

use std::path::PathBuf;

use olmkit::GenerateOptions;
use olmkit::internal::init::Overrides;

use super::output::{Outcome, ReportArgs};

/// Render one bundle from upstream's manifests
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  flux install --export | olmkit generate bundles/flux 2.8.8 --from - --target openshift"
)]
pub struct Args {
    /// The package's folder, which holds olmkit.yaml. With --check, also a bundle or a folder of packages
    dir: PathBuf,
    /// The version to render [default with --check: the newest]
    #[arg(required_unless_present = "check")]
    version: Option<String>,
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    source: SourceArgs,
    /// Where to write the bundle [default: the configuration's `out`, else DIR/VERSION]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if the existing bundle differs
    #[arg(long)]
    check: bool,
    /// With --check, run the configuration's source command
    #[arg(long)]
    allow_command: bool,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
pub struct ConfigArgs {
    /// The configuration to use [default: the package's olmkit.yaml]
    #[arg(id = "config", long = "config", value_name = "FILE")]
    pub file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct SourceArgs {
    /// The manifests, in place of the configured source: a file, a folder, a kustomization, a chart, a URL or -
    #[arg(long, value_name = "SRC")]
    pub from: Vec<PathBuf>,
    /// The namespace to suggest, in place of the configured one
    #[arg(long, short, value_name = "NS")]
    pub namespace: Option<String>,
    /// Targets of the configuration to turn on
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',')]
    pub targets: Vec<String>,
    #[command(flatten)]
    overrides: OverrideArgs,
}

#[derive(clap::Args)]
struct OverrideArgs {
    /// The operator's image, or that of a container or a RELATED_IMAGE_ variable. May be repeated
    #[arg(long = "image", value_name = "[NAME=]IMAGE")]
    images: Vec<String>,
    /// The channels, in place of the configured ones
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    channels: Vec<String>,
    /// The default channel; "" names none
    #[arg(long, value_name = "NAME")]
    default_channel: Option<String>,
    /// The release that this one replaces, as a version or a CSV's name; "" for none
    #[arg(long, value_name = "RELEASE")]
    replaces: Option<String>,
    /// A value for {{ NAME }} in the configuration. May be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = name_and_value)]
    variables: Vec<(String, String)>,
    /// A label for the bundle image alone. May be repeated
    #[arg(long = "image-label", value_name = "NAME=VALUE", value_parser = name_and_value)]
    image_labels: Vec<(String, String)>,
    /// Replace each image's tag by its digest
    #[arg(long, visible_alias = "use-image-digests", overrides_with = "no_pin")]
    pin: bool,
    /// Keep the tags, although the configuration says `images.pin`
    #[arg(long)]
    no_pin: bool,
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl SourceArgs {
    pub fn overrides(&self) -> Overrides {
        let (args, mut overrides) = (&self.overrides, Overrides::default());
        overrides.images.clone_from(&args.images);
        // A Makefile passes an empty list where its variable is not set.
        overrides.channels = args.channels.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect();
        overrides.default_channel.clone_from(&args.default_channel);
        overrides.replaces.clone_from(&args.replaces);
        overrides.variables = args.variables.iter().cloned().collect();
        overrides.image_labels = args.image_labels.iter().cloned().collect();
        overrides.pin = (args.pin || args.no_pin).then_some(args.pin);
        overrides
    }
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let mut options = GenerateOptions::default();
    options.dir = args.dir;
    options.config = args.config.file;
    options.version = args.version;
    options.overrides = args.source.overrides();
    options.from = args.source.from;
    options.namespace = args.source.namespace;
    options.targets = args.source.targets;
    options.out = args.out;
    options.check = args.check;
    options.allow_command = args.allow_command;
    Ok(args.report.finish(&olmkit::generate(&options)?))
}
