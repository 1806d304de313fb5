//! `olmkit rules`, `explain`, `schema` and `completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use olmkit::Rule;

use super::output::{Outcome, print};

/// List every rule
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit rules --format json")]
pub struct Rules {
    /// How to write the list
    #[arg(long, value_enum, default_value = "text")]
    format: ListFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ListFormat {
    Text,
    Json,
    Markdown,
}

/// Say what a rule finds, why it matters and how to fix it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit explain upgrade-stored-version-removed")]
pub struct Explain {
    /// A rule id
    rule: String,
}

/// Print the JSON Schema of olmkit.yaml
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit schema > olmkit.schema.json")]
pub struct Schema {}

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit completions bash > ~/.local/share/bash-completion/completions/olmkit")]
pub struct Completions {
    shell: clap_complete::Shell,
}

pub fn rules(args: &Rules) -> Outcome {
    let rules = olmkit::rules();
    print(|out| match args.format {
        ListFormat::Json => write_json(&rules, out),
        ListFormat::Markdown => write_reference(&rules, out),
        ListFormat::Text => rules.iter().try_for_each(|rule| {
            writeln!(out, "{:<42} {:<15} {:<7} {}", rule.id, rule.suite.name(), rule.severity, rule.summary)
        }),
    })
}

fn write_reference(rules: &[&Rule], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# Rules\n\n<!-- Written by `make docs` from the registry in src/rules. -->\n")?;
    writeln!(out, "[Validation](validation.md) explains suites and severities. `olmkit explain ID` prints one entry.")?;
    for suite in rules.chunk_by(|a, b| a.suite == b.suite) {
        writeln!(out, "\n## Suite `{}`", suite[0].suite.name())?;
        for rule in suite {
            writeln!(
                out,
                "\n### {}\n\n**{}.** {} {}\n\nFix: {}.",
                rule.id, rule.severity, rule.summary, rule.why, rule.help
            )?;
        }
    }
    Ok(())
}

pub fn explain(args: &Explain) -> olmkit::Result<Outcome> {
    let rule = olmkit::rule(&args.rule)?;
    Ok(print(|out| {
        writeln!(out, "{} ({}, suite {})\n", rule.id, rule.severity, rule.suite.name())?;
        writeln!(out, "{}\n\n{}\n\nFix: {}.", rule.summary, rule.why, rule.help)
    }))
}

pub fn schema() -> Outcome {
    print(|out| write_json(&olmkit::internal::schema(), out))
}

pub fn completions(args: &Completions) -> Outcome {
    // The generator panics when a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "olmkit", &mut script);
    print(|out| out.write_all(&script))
}

fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
