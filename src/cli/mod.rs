//! The command line: one file a command.

mod catalog;
mod describe;
mod diff;
mod doctor;
mod fix;
mod gate;
mod generate;
mod graph;
mod image;
mod init;
mod migrate;
mod output;
mod preflight;
mod release;
mod render;
mod submit;
mod subscription;
mod validate;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use output::Outcome;

/// Turns Kubernetes manifests into OLM operator bundles, and proves that they install and upgrade.
#[derive(Parser)]
#[command(name = "olmkit", version, max_term_width = 100)]
#[command(after_help = "Exit codes: 0 clean, 1 findings at or above --fail-on, 2 could not run.")]
struct Cli {
    /// Refuse every connection but to loopback [env: OLMKIT_OFFLINE]
    #[arg(long, global = true)]
    offline: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Init(init::Args),
    Generate(generate::Args),
    Release(release::Args),
    Validate(validate::Args),
    Fix(fix::Args),
    Render(render::Args),
    Diff(diff::Args),
    Gate(gate::Args),
    Graph(graph::Args),
    Image(image::Args),
    Catalog(catalog::Args),
    Submit(submit::Args),
    Subscription(subscription::Args),
    Preflight(preflight::Args),
    Doctor(doctor::Args),
    Migrate(migrate::Args),
    Rules(describe::Rules),
    Explain(describe::Explain),
    Schema(describe::SchemaArgs),
    Completions(describe::Completions),
}

/// The commands, by the job that they help with.
const JOBS: &[(&str, &[&str])] = &[
    ("Make a bundle", &["init", "generate", "release", "fix"]),
    ("Check a bundle", &["validate", "render", "graph", "diff", "gate"]),
    ("Publish it", &["image", "catalog", "submit"]),
    ("Install and run it", &["subscription", "preflight", "doctor", "migrate"]),
    ("Look things up", &["rules", "explain", "schema", "completions"]),
];

/// clap lists subcommands under one heading, so the overview has a template of its own.
fn command() -> clap::Command {
    let command = Cli::command();
    let heading = *command.get_styles().get_header();
    let line = |name: &&str| Some(format!("  {name:<13} {}\n", command.find_subcommand(name)?.get_about()?));
    let section = |(job, names): &(&str, &[&str])| {
        format!("{heading}{job}:{heading:#}\n{}\n", names.iter().filter_map(line).collect::<String>())
    };
    let jobs: String = JOBS.iter().map(section).collect();
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{jobs}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}

pub fn run() -> ExitCode {
    let Cli { offline, command } = Cli::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit());
    if offline {
        olmkit::internal::go_offline();
    }
    let outcome = match command {
        Command::Init(args) => init::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Release(args) => release::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Render(args) => render::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Gate(args) => Ok(gate::run(args)),
        Command::Graph(args) => graph::run(args),
        Command::Image(args) => image::run(args),
        Command::Catalog(args) => catalog::run(args),
        Command::Submit(args) => submit::run(args),
        Command::Subscription(args) => subscription::run(args),
        Command::Preflight(args) => preflight::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Migrate(args) => migrate::run(args),
        Command::Rules(args) => describe::rules(&args),
        Command::Explain(args) => describe::explain(&args),
        Command::Schema(_) => Ok(describe::schema()),
        Command::Completions(args) => Ok(describe::completions(&args)),
    };
    let outcome = outcome.unwrap_or_else(|error| {
        // If standard error is closed too, the exit code is all that is left.
        let _ = olmkit::internal::write_error(&error, &mut anstream::stderr());
        Outcome::CouldNotRun
    });
    ExitCode::from(outcome as u8)
}
