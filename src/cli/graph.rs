//! `olmkit graph`.

use std::path::PathBuf;

use olmkit::internal::graph::{GraphFormat, GraphOptions, graph};

use super::output::{self, Outcome};

/// Show a package's upgrade graph, with the edges that fail
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit graph bundles/kettle --from 0.1.0")]
pub struct Args {
    /// A package, or one of its bundles
    #[arg(value_name = "DIR")]
    dir: PathBuf,
    /// Show the route of a cluster that was installed at this release, and where it sticks
    #[arg(long, value_name = "VERSION")]
    from: Option<String>,
    /// The channel that this cluster follows [default: one that has the release; on OLM v1, all]
    #[arg(long, value_name = "NAME", requires = "from")]
    channel: Option<String>,
    /// The OLM whose refusals and choice of successor to show
    #[arg(long, value_name = "PLATFORM", value_parser = ["olm-v0", "olm-v1"])]
    platform: Option<String>,
    #[command(flatten)]
    config: super::generate::ConfigArgs,
    /// An earlier release or a package of them, beside those in DIR
    #[arg(long, value_name = "PATH")]
    previous: Vec<PathBuf>,
    /// How to write the graph
    #[arg(long, value_enum, default_value = "text")]
    format: GraphFormat,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let Args { dir, from, channel, platform, config, previous, format } = args;
    let graph = graph(&GraphOptions { dir, previous, from, channel, platform, config: config.file, format })?;
    Ok(output::print(|out| graph.write(format, out)))
}
