//! `olmkit image`.

use std::path::PathBuf;

use olmkit::Format;
use olmkit::internal::image;
use serde_json::json;

use super::output::{self, Outcome};

/// Build or push a bundle's image, with no container engine
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit image push bundles/flux/2.8.8 ghcr.io/example/flux-bundle:2.8.8")]
pub struct Args {
    #[command(subcommand)]
    action: ImageCommand,
}

#[derive(clap::Subcommand)]
enum ImageCommand {
    /// Write the image as an OCI layout, and print its digest
    #[command(after_help = "Example:\n  olmkit image build bundles/flux/2.8.8 --out flux-bundle")]
    Build {
        /// The folder of one release
        bundle: PathBuf,
        /// The folder for the layout; a layout that is there is replaced
        #[arg(long, short, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        config: super::generate::ConfigArgs,
        #[command(flatten)]
        digest: DigestArgs,
    },
    /// Push the image with the login that Docker or Podman has stored, and print its digest
    #[command(after_help = "Example:\n  olmkit image push bundles/flux/2.8.8 ghcr.io/example/flux-bundle:2.8.8")]
    Push {
        /// The folder of one release
        bundle: PathBuf,
        /// Where to push it, as REGISTRY/REPOSITORY:TAG
        #[arg(value_name = "REF")]
        reference: String,
        /// Allow a registry without TLS; one on loopback is always allowed
        #[arg(long)]
        plain_http: bool,
        #[command(flatten)]
        config: super::generate::ConfigArgs,
        #[command(flatten)]
        digest: DigestArgs,
    },
}

/// The formats of a command whose result is more than a report.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

impl TextOrJson {
    pub fn of_report(self) -> Format {
        if self == Self::Json { Format::Json } else { Format::Terminal }
    }
}

#[derive(clap::Args)]
pub struct DigestArgs {
    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    pub format: TextOrJson,
}

impl DigestArgs {
    pub fn print(&self, digest: &str, place: &str) -> Outcome {
        output::print(|out| match self.format {
            TextOrJson::Text => writeln!(out, "{digest}"),
            TextOrJson::Json => writeln!(out, "{:#}", json!({"digest": digest, "image": place})),
        })
    }
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    Ok(match args.action {
        ImageCommand::Build { bundle, out, config, digest } => {
            digest.print(&image::build(&bundle, config.file.as_deref(), &out)?, &out.to_string_lossy())
        }
        ImageCommand::Push { bundle, reference, plain_http, config, digest } => {
            digest.print(&image::push(&bundle, config.file.as_deref(), &reference, plain_http)?, &reference)
        }
    })
}
