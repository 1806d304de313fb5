//! `olmkit image`.

use std::path::PathBuf;

use olmkit::internal::image;
use serde_json::json;

use super::output::{self, Outcome};

/// Build or push a bundle's image, with no container engine
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit image push bundles/flux/2.8.8 ghcr.io/example/flux-bundle:2.8.8")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the image as an OCI layout, and print its digest
    #[command(after_help = "Example:\n  olmkit image build bundles/flux/2.8.8 --out flux-bundle")]
    Build {
        /// The folder of one release
        bundle: PathBuf,
        /// The folder for the layout; a layout that is there is replaced
        #[arg(long, short, value_name = "DIR")]
        out: PathBuf,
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
        digest: DigestArgs,
    },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DigestFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
struct DigestArgs {
    /// How to write the digest
    #[arg(long, value_enum, default_value = "text")]
    format: DigestFormat,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let (digest, place, how) = match args.action {
        Action::Build { bundle, out, digest } => (image::build(&bundle, &out)?, out.display().to_string(), digest),
        Action::Push { bundle, reference, plain_http, digest } => {
            (image::push(&bundle, &reference, plain_http)?, reference, digest)
        }
    };
    Ok(output::print(|out| match how.format {
        DigestFormat::Text => writeln!(out, "{digest}"),
        DigestFormat::Json => writeln!(out, "{:#}", json!({"digest": digest, "image": place})),
    }))
}
