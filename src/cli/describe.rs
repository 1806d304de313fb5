//! `olmkit rules`, `explain`, `schema` and `completions`.

use std::io::{self, Write};

use olmkit::internal::describe;

use super::output::{Outcome, print};

/// List every rule
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit rules --format json")]
pub struct Rules {
    /// How to write the list
    #[arg(long, value_enum, default_value = "text")]
    format: ListFormat,
    /// Only the rules of one family, such as `upgrades`
    #[arg(long, value_name = "NAME")]
    family: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ListFormat {
    Text,
    Json,
    Markdown,
}

/// Say what a rule finds and how to fix it, with an example
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit explain upgrade-stored-version-removed")]
pub struct Explain {
    /// A rule id
    rule: String,
}

/// Print the JSON Schema of olmkit.yaml
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit schema > olmkit.schema.json")]
pub struct SchemaArgs {}

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit completions bash > ~/.local/share/bash-completion/completions/olmkit")]
pub struct Completions {
    shell: clap_complete::Shell,
}

pub fn rules(args: &Rules) -> olmkit::Result<Outcome> {
    let rules = describe::rules_of(args.family.as_deref())?;
    Ok(print(|out| match args.format {
        ListFormat::Json => write_json(&rules, out),
        ListFormat::Markdown => out.write_all(describe::reference(&rules, args.family.as_deref()).as_bytes()),
        ListFormat::Text => rules.iter().try_for_each(|rule| {
            writeln!(out, "{:<42} {:<15} {:<7} {}", rule.id, rule.suite.name(), rule.severity, rule.summary)
        }),
    }))
}

pub fn explain(args: &Explain) -> olmkit::Result<Outcome> {
    let rule = olmkit::rule(&args.rule)?;
    Ok(print(|out| {
        writeln!(out, "{} ({}, suite {})\n", rule.id, rule.severity, rule.suite.name())?;
        out.write_all(describe::explain(rule).as_bytes())
    }))
}

pub fn schema() -> Outcome {
    print(|out| write_json(&olmkit::internal::schema(), out))
}

pub fn completions(args: &Completions) -> Outcome {
    // The generator panics when a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::command(), "olmkit", &mut script);
    print(|out| out.write_all(&script))
}

fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
