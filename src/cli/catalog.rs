//! `olmkit catalog`.

use std::path::PathBuf;

use olmkit::internal::catalog::{self, BuildOptions, BundleFormat, CatalogOptions, Destination, Syntax};
use olmkit::{Format, Report, Severity};

use super::image::DigestArgs;
use super::output::{self, Outcome, ReportArgs};

/// Render, check or build a file-based catalog
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  olmkit catalog render bundles/flux --out catalog && olmkit catalog validate catalog"
)]
pub struct Args {
    #[command(subcommand)]
    action: CatalogCommand,
}

#[derive(clap::Subcommand)]
enum CatalogCommand {
    Render(Render),
    Validate(Validate),
    Build(BuildArgs),
}

/// Print the catalog of packages, bundle images or a template, or the entry of one bundle
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    olmkit catalog render bundles/flux --image-template 'example.com/{{ package }}:{{ version }}'")]
struct Render {
    /// Bundles, packages, folders of packages and bundle images; or one catalog template
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Start from this catalog, an image or a folder, and add the releases that it lacks
    #[arg(long, visible_alias = "from-index", value_name = "CATALOG", conflicts_with = "into")]
    from: Option<PathBuf>,
    #[command(flatten)]
    config: super::generate::ConfigArgs,
    /// The bundles' images; it may use package, name, version and digest [default: the configuration's]
    #[arg(long, value_name = "T")]
    image_template: Option<String>,
    /// What the catalog holds of each bundle [default: as in the catalog that is added to; csv-metadata in a folder
    /// such as v4.17; else object]
    #[arg(long, value_enum, value_name = "FORMAT")]
    bundle_format: Option<BundleFormatName>,
    /// The package's catalog template to take channels from [default: the one for the newest catalog]
    #[arg(long, value_name = "NAME")]
    template: Option<String>,
    /// Write DIR/PACKAGE/catalog.yaml instead of printing
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Add the releases that this catalog lacks, and leave the rest of it as it is
    #[arg(long, value_name = "CATALOG", conflicts_with = "out")]
    into: Option<PathBuf>,
    /// How to write the objects
    #[arg(long, value_enum, default_value = "yaml")]
    format: SyntaxName,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BundleFormatName {
    Object,
    CsvMetadata,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SyntaxName {
    Yaml,
    Json,
}

/// Run the checks of `opm validate`, and the graph rules
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit catalog validate catalogs/v4.19 catalogs/v4.20")]
struct Validate {
    /// A catalog's folder, file or image; each is checked on its own
    #[arg(required = true, value_name = "CATALOG")]
    paths: Vec<PathBuf>,
    /// Another catalog, or a folder of packages, that may meet dependencies
    #[arg(long = "catalog", value_name = "PATH")]
    catalogs: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

/// Check a catalog, build the image that serves it, and print its digest
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit catalog build catalog --push ghcr.io/example/catalog:latest")]
#[command(group = clap::ArgGroup::new("destination").required(true).multiple(true))]
struct BuildArgs {
    /// A catalog's folder or file
    #[arg(value_name = "CATALOG")]
    path: PathBuf,
    /// Write the image to this folder as an OCI layout
    #[arg(long, short, value_name = "DIR", group = "destination")]
    out: Option<PathBuf>,
    /// Push the image to this reference
    #[arg(long, value_name = "REF", group = "destination")]
    push: Option<String>,
    /// An image or OCI layout that holds /bin/opm, or `scratch` for the files alone
    #[arg(long, value_name = "IMAGE", default_value = catalog::OPM_IMAGE)]
    base: String,
    /// Allow registries without TLS; one on loopback is always allowed
    #[arg(long)]
    plain_http: bool,
    #[command(flatten)]
    digest: DigestArgs,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    match args.action {
        CatalogCommand::Render(args) => render(args),
        CatalogCommand::Validate(args) => Ok(args.report.finish(&catalog::validate(&args.paths, &args.catalogs)?)),
        CatalogCommand::Build(args) => build(args),
    }
}

fn render(args: Render) -> olmkit::Result<Outcome> {
    let rendered = catalog::render(&CatalogOptions {
        paths: args.paths,
        from: args.from,
        config: args.config.file,
        image_template: args.image_template,
        bundle_format: args.bundle_format.map(|name| match name {
            BundleFormatName::Object => BundleFormat::Object,
            BundleFormatName::CsvMetadata => BundleFormat::CsvMetadata,
        }),
        template: args.template,
        syntax: match args.format {
            SyntaxName::Yaml => Syntax::Yaml,
            SyntaxName::Json => Syntax::Json,
        },
        destination: args.into.map(Destination::Catalog).or(args.out.map(Destination::Folder)).unwrap_or_default(),
    })?;
    let printed = output::print(|out| out.write_all(rendered.text.as_bytes()));
    Ok(printed.max(aside(&rendered.report)))
}

fn build(BuildArgs { path, out, push, base, plain_http, digest: how }: BuildArgs) -> olmkit::Result<Outcome> {
    let place = push.clone().or_else(|| Some(out.as_ref()?.display().to_string())).unwrap_or_default();
    let (report, digest) = catalog::build(&BuildOptions { path, base, out, push, plain_http })?;
    Ok(match digest {
        Some(digest) => aside(&report).max(how.print(&digest, &place)),
        None => output::print(|out| report.write(how.format.of_report(), out)).max(Outcome::Findings),
    })
}

/// Writes a report to standard error, when standard output is taken, and judges it.
pub fn aside(report: &Report) -> Outcome {
    if report.bundles > 0 || !report.findings.is_empty() {
        let _ = report.write(Format::Terminal, &mut anstream::stderr());
    }
    if report.fails(Severity::Error) { Outcome::Findings } else { Outcome::Clean }
}
