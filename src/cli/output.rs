//! What the commands share: output flags, standard output, the progress bar and exit codes.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use olmkit::{Format, Progress, Report, Severity};

/// The exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Clean = 0,
    Findings = 1,
    CouldNotRun = 2,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    #[value(alias = "terminal")]
    Text,
    Json,
    Sarif,
    Github,
    #[value(alias = "md")]
    Markdown,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
enum Threshold {
    Error,
    Warning,
    Note,
}

#[derive(clap::Args)]
pub struct FormatArgs {
    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: FormatName,
    /// Write the result to a file too, as in sarif=olmkit.sarif
    #[arg(long, value_name = "FORMAT=FILE", value_parser = format_and_file)]
    also_write: Vec<(FormatName, PathBuf)>,
    /// Show every finding, change and input object
    #[arg(long, short)]
    verbose: bool,
}

fn format_and_file(text: &str) -> Result<(FormatName, PathBuf), String> {
    let (name, file) = text.split_once('=').ok_or("write it as FORMAT=FILE, such as `sarif=olmkit.sarif`")?;
    let unknown = |_| format!("`{name}` is not text, json, sarif, github, markdown or html");
    Ok((FormatName::from_str(name, false).map_err(unknown)?, file.into()))
}

impl FormatArgs {
    fn format(&self, name: FormatName) -> Format {
        match name {
            FormatName::Text if self.verbose => Format::Verbose,
            FormatName::Text => Format::Terminal,
            FormatName::Json => Format::Json,
            FormatName::Sarif => Format::Sarif,
            FormatName::Github => Format::Github,
            FormatName::Markdown => Format::Markdown,
            FormatName::Html => Format::Html,
        }
    }

    /// Whether a format that draws upgrade graphs is asked for.
    pub fn wants_graphs(&self) -> bool {
        self.also_write.iter().map(|(name, _)| name).chain([&self.format]).any(|name| matches!(name, FormatName::Html))
    }

    pub fn print(&self, report: &Report) -> Outcome {
        let mut outcome = print(|out| report.write(self.format(self.format), out));
        for (name, path) in &self.also_write {
            let mut plain = anstream::StripStream::new(Vec::new());
            let written =
                report.write(self.format(*name), &mut plain).and_then(|()| fs::write(path, plain.into_inner()));
            if let Err(error) = written {
                let _ = writeln!(io::stderr(), "error: cannot write {}: {error}", path.display());
                outcome = Outcome::CouldNotRun;
            }
        }
        outcome
    }

    /// Prints the report, and gives the exit code for a run that `fails` or not.
    pub fn finish(&self, report: &Report, fails: bool) -> Outcome {
        self.print(report).max(if fails { Outcome::Findings } else { Outcome::Clean })
    }
}

#[derive(clap::Args)]
pub struct ReportArgs {
    #[command(flatten)]
    format: FormatArgs,
    /// The lowest severity that makes the exit code 1
    #[arg(long, value_enum, default_value = "error", value_name = "SEVERITY")]
    fail_on: Threshold,
}

impl ReportArgs {
    pub fn wants_graphs(&self) -> bool {
        self.format.wants_graphs()
    }

    pub fn threshold(&self) -> Severity {
        match self.fail_on {
            Threshold::Error => Severity::Error,
            Threshold::Warning => Severity::Warning,
            Threshold::Note => Severity::Note,
        }
    }

    /// Prints the report and judges it.
    pub fn finish(&self, report: &Report) -> Outcome {
        self.format.finish(report, report.fails(self.threshold()))
    }
}

/// Writes to standard output, without colour unless that is a terminal. A closed pipe is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    // The colour filter hands on a line at a time, so it needs a buffer on each side.
    let colour = anstream::AutoStream::choice(&io::stdout());
    let raw: Box<dyn Write> = Box::new(BufWriter::with_capacity(1 << 16, io::stdout()));
    let mut out = BufWriter::with_capacity(1 << 16, anstream::AutoStream::new(raw, colour));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "error: cannot write to standard output: {error}");
            Outcome::CouldNotRun
        }
        _ => Outcome::Clean,
    }
}

/// A bar on standard error that shows only on a terminal, and goes when the result is dropped.
pub fn progress(unit: &str) -> Progress {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    if let Ok(style) = ProgressStyle::with_template(&format!("{{bar:40}} {{pos}}/{{len}} {unit}")) {
        bar.set_style(style);
    }
    Progress::new(move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    })
}
