//! `generate`.

use std::path::{Path, PathBuf};

use super::build::{self, Build, Job, Order};
use crate::config;
use crate::config::lock::{Flags, Overrides};
use crate::error::{Error, Result};
use crate::load::{assets, discover};
use crate::report::Report;
use crate::rules::{Options, Purpose};

/// What [`generate`] renders, and where to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GenerateOptions {
    /// The package's folder, which holds `olmkit.yaml`. With `check`, also a bundle, or a folder with packages below it.
    pub dir: PathBuf,
    /// In the place of the `olmkit.yaml` in `dir`.
    pub config: Option<PathBuf>,
    /// The version to render. With `check`, the default is the newest.
    pub version: Option<String>,
    /// Files, folders, URLs or `-`, in the place of the configured source.
    pub from: Vec<PathBuf>,
    /// In the place of the configured namespace.
    pub namespace: Option<String>,
    /// The configuration's targets to turn on.
    pub targets: Vec<String>,
    /// What this run changes in the configuration.
    pub overrides: Overrides,
    /// The default is the configuration's `out`, else the version's folder in the package.
    pub out: Option<PathBuf>,
    /// Write nothing, and report where the existing bundle differs.
    pub check: bool,
    /// With `check`, run the configured source command.
    pub allow_command: bool,
}

/// Renders a bundle, or one for each variant, replacing what is there. After an error finding, nothing is written.
///
/// ```no_run
/// let mut options = olmkit::GenerateOptions::default();
/// options.dir = "bundles/kettle".into();
/// options.version = Some("0.4.0".to_owned());
/// for object in olmkit::generate(&options)?.objects.unwrap_or_default() {
///     println!("{} {}: {}", object.kind, object.name, object.fate.name());
/// }
/// # Ok::<(), olmkit::Error>(())
/// ```
pub fn generate(options: &GenerateOptions) -> Result<Report> {
    let GenerateOptions { dir, config, version, from, namespace, targets, overrides, out, check, allow_command } =
        options.clone();
    let job = if check { Job::Check { may_run_command: allow_command } } else { Job::Generate };
    let flags = Flags { targets, namespace, overrides };
    let order = Order { dir, config, version, from, out, flags, job, previous: Vec::new() };
    let orders = if check { checks_at(order)? } else { vec![order] };

    let (mut report, mut rendered) = (Report::default(), Vec::new());
    for order in &orders {
        for mut build in Build::open(order)? {
            let (mut own, bundle) = build.render()?;
            if let Some(bundle) = &bundle {
                let purpose = Purpose::Generate { joins_package: build.joins_package };
                own.merge(build.check(bundle, &Options { purpose, ..Options::default() })?.0);
                if check {
                    build.report_drift(bundle, &mut own);
                }
            }
            report.merge(own);
            rendered.extend(bundle.filter(|_| !check).map(|bundle| (build, bundle)));
        }
    }
    if orders.is_empty() {
        report.actions.push(format!("Nothing in {} is generated, so nothing can drift.", options.dir.display()));
    } else if !check && build::has_errors(&report) {
        report.actions.push("Nothing was written.".to_owned());
    } else {
        for (build, bundle) in &rendered {
            build.replace(bundle, &mut report)?;
            report.actions.push(format!("Wrote {}.", bundle.dir.display()));
        }
    }
    Ok(report.finish())
}

/// What a drift check of a path means: the package that it is, the one that made the bundle that it is, or each
/// package below it that has a source and a bundle.
fn checks_at(order: Order) -> Result<Vec<Order>> {
    let has_config = |dir: &Path| dir.join(config::FILE_NAME).exists();
    let is_bundle = discover::is_bundle(&order.dir) && !has_config(&order.dir);
    let is_specific = order.config.is_some() || order.version.is_some() || order.out.is_some();
    if has_config(&order.dir) || !order.dir.is_dir() || (is_specific && !is_bundle) {
        return Ok(vec![order]);
    }
    let mut orders: Vec<Order> = Vec::new();
    let nothing = |_| Error::new(format!("there is no {}", order.dir.join(config::FILE_NAME).display()));
    let help = "name a package's folder, a bundle, or a folder with packages below it";
    for found in discover::packages(std::slice::from_ref(&order.dir)).map_err(|error| nothing(error).with_help(help))? {
        let Some(written) = assets::written_config_of(&found, order.config.as_deref())? else { continue };
        if !written.generates() {
            continue;
        }
        let newest =
            found.asked.iter().max_by_key(|dir| crate::olm::version::tolerant(&dir.file_name()?.to_string_lossy()));
        let targets = match order.flags.targets[..] {
            [] => assets::target_of(&written, &found).into_iter().collect(),
            _ => order.flags.targets.clone(),
        };
        orders.push(Order {
            dir: written.dir(),
            config: order.config.clone(),
            out: newest.cloned(),
            flags: Flags { targets, ..order.flags.clone() },
            ..order.clone()
        });
    }
    Ok(orders)
}
