//! Reading the source, and generating the bundle in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use super::{Build, Job};
use crate::config::lock::{self, Lock};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::fix::{Fix, NewValue, Place};
use crate::finding::rule::{Rule, Suite};
use crate::generate::{self, Request};
use crate::load::git::Git;
use crate::load::{assets, image, source};
use crate::olm::range::Range;
use crate::olm::{Bundle, File};
use crate::report::Report;
use crate::rules::generation::input::{IMAGES_UNCHANGED, SOURCE_STANDS_IN};
use crate::rules::policy::Policy;
use crate::text::list;

impl Build {
    /// Generates the bundle in memory. There is none after a stop.
    pub fn render(&mut self) -> Result<(Report, Option<Bundle>)> {
        Policy::new(&self.config)?;
        let Some(package) = self.config.settings.package.clone() else {
            return Err(Error::new("the configuration names no package")
                .at(self.config.node())
                .with_help("add `package: NAME`"));
        };
        let mut assets = assets::read(&self.config, &BTreeMap::new())?;
        assets.current = self.current().cloned();
        assets.follows = self.record.as_ref().and_then(|record| record.follows.clone());
        let (mut manifests, mut findings) = match self.manifests.clone() {
            Some(read) => read,
            None => self.read_source().map(|read| self.manifests.insert(read).clone())?,
        };
        manifests.extend(assets.kept_crds());

        let created_at = self.created_at()?;
        let run = |lock: &Lock| {
            generate::generate(&Request {
                config: &self.config,
                package: &package,
                version: &self.version,
                manifests: &manifests,
                assets: &assets,
                history: &self.package,
                lock,
                created_at: created_at.as_deref(),
            })
        };
        let mut output = run(&self.lock)?;
        if let Some(first) = output.unpinned.first().filter(|_| !output.findings.has_errors()) {
            if let Job::Check { .. } = self.order.job {
                return Err(Error::new(format!("{} has no digest for {first}", lock::FILE_NAME))
                    .with_help("run `olmkit generate` to pin it"));
            } else if self.order.job != Job::Try {
                let digest = |reference: &String| Ok((reference.clone(), image::resolve_digest(reference)?));
                let mut lock = self.lock.clone();
                lock.images.extend(output.unpinned.par_iter().map(digest).collect::<Result<Vec<_>>>()?);
                output = run(&lock)?;
                self.lock = lock;
            }
        }

        let mut report = Report { bundles: 1, objects: Some(output.objects), ..Report::default() };
        let bundle = match output.findings.has_errors() {
            true => None,
            false => {
                self.place_dockerfile(&mut output.files)?;
                Some(self.store.bundle(&self.out, output.files))
            }
        };
        findings.append(output.findings);
        let is_release = self.order.job == Job::Release;
        if let Some(bundle) = bundle.as_ref().filter(|_| is_release) {
            self.compare_images(bundle, &mut findings);
        }
        findings.list.iter_mut().for_each(|finding| finding.bundle = Some(self.out.as_path().into()));
        // A stop has its own ways forward, and is never merely hidden.
        if let Some(bundle) = &bundle {
            let mut policy = Policy::new(&self.config)?;
            report.allowed = policy.apply(&mut findings, std::slice::from_ref(bundle));
            let was_tried = |rule: &Rule, versions: Option<&Range>| {
                (rule.suite == Suite::Generate && (is_release || *rule != IMAGES_UNCHANGED))
                    && versions.is_none_or(|range| range.contains(&self.version))
            };
            policy.report_unused(was_tried, &mut findings);
        }
        report.add(findings);
        keep_sources(&mut report, &manifests);
        if self.flags != self.order.flags {
            let flags = self.flags.to_arguments().join(" ");
            report.actions.push(format!("{} remembers that {} is made with `{flags}`.", lock::FILE_NAME, self.version));
        }
        Ok((report, bundle))
    }

    /// `--from`, else what the release was made from if that is still there, else the configured source.
    fn read_source(&self) -> Result<(Vec<File>, Findings)> {
        let (config, mut findings) = (&self.config, Findings::default());
        let locate = |text: &String| if source::is_url(text) { text.into() } else { config.dir().join(text) };
        let mut from: Vec<PathBuf> = self.record.iter().flat_map(|record| &record.from).map(locate).collect();
        if !self.order.from.is_empty() || !from.iter().all(|it| it.exists() || source::is_url(&it.to_string_lossy())) {
            from.clone_from(&self.order.from);
        }
        if !from.is_empty() {
            return Ok((source::named(&from, config)?, findings));
        }
        let (settings, node) = (config.settings.source.clone().unwrap_or_default(), config.node().get("source"));
        if settings.piped {
            let message = "the source is only a copy of what was piped to `init`";
            let help = "pass today's manifests with `--from`, or name a `kustomize`, `chart` or `url` as the source; \
                        if you keep this file up to date, remove `piped`";
            if let Job::Check { .. } = self.order.job {
                return Err(Error::new(format!("{message}, so it cannot show drift"))
                    .at(node.get("piped"))
                    .with_help(help));
            }
            findings.add(&SOURCE_STANDS_IN, node.get("piped"), message).help(help);
        }
        let is_first = self.package.bundles.iter().all(|bundle| bundle.version() >= Some(&self.version));
        let mut local = settings.paths.iter().chain(&settings.chart).chain(&settings.kustomize);
        if let Some(missing) = local.find(|path| !config.dir().join(path).exists())
            && let Some(initial) = settings.initial.as_ref().filter(|it| it.0 != self.version)
            && (is_first || self.order.job != Job::Release)
        {
            let message =
                format!("there is no {missing}, so {} is made from the manifests of {}", self.version, initial.0);
            findings.add(&SOURCE_STANDS_IN, node, message);
            let config = self.written.clone().for_run(&self.flags, &initial.0)?;
            return Ok((source::configured(&config, &initial.0, false)?, findings));
        }
        let may_run = self.order.job != Job::Check { may_run_command: false };
        Ok((source::configured(config, &self.version, may_run)?, findings))
    }

    /// Reports a release that runs nothing but what the one before it ran.
    fn compare_images(&self, bundle: &Bundle, findings: &mut Findings) {
        fn images(bundle: &Bundle) -> BTreeSet<&str> {
            let containers = bundle.csv().into_iter().flat_map(|csv| csv.deployments()).flat_map(|it| it.containers());
            containers.map(|container| container.get("image").str()).collect()
        }
        let earlier = self.package.bundles.iter().rfind(|it| it.version().is_some_and(|it| *it < self.version));
        let Some(earlier) = earlier.filter(|earlier| images(bundle).is_subset(&images(earlier))) else { return };
        let entry = NewValue::fields([
            ("rule", json!(IMAGES_UNCHANGED.id)),
            ("version", json!(self.version.to_string())),
            ("reason", json!("only the packaging changes")),
        ]);
        let fix = Fix::choice("say that the same images are meant")
            .append(Place::file(&self.config.path()).at("allow"), entry);
        let message = format!("{} runs the same images as {}: {}", self.version, earlier.label(), list(images(bundle)));
        let help = format!("{}. If this is meant, add to olmkit.yaml:\n{}", IMAGES_UNCHANGED.help, fix.snippet());
        findings.add(&IMAGES_UNCHANGED, self.config.node().get("source"), message).help(help).fix(fix);
    }

    /// For `createdAt`. The clock is never read, so that the same input gives the same bytes.
    ///
    /// It is `SOURCE_DATE_EPOCH`. In a single folder, a version then keeps its time, and a new one has the last commit's.
    fn created_at(&self) -> Result<Option<String>> {
        let timestamp = |text: &str| jiff::Timestamp::from_second(text.trim().parse().ok()?).ok();
        if let Some(text) = std::env::var("SOURCE_DATE_EPOCH").ok().filter(|text| !text.is_empty()) {
            let invalid = || Error::new(format!("SOURCE_DATE_EPOCH is `{text}`, not a number of seconds"));
            return Ok(Some(timestamp(&text).ok_or_else(invalid)?.to_string()));
        }
        if let Some(csv) = self.current().and_then(Bundle::csv) {
            return Ok(csv.annotations().get("createdAt").as_str().map(str::to_owned));
        }
        let Some(git) = self.single.as_deref().and_then(|dir| Git::open(dir).ok()) else { return Ok(None) };
        let seconds = git.answer(&["log", "-1", "--no-show-signature", "--format=%ct"])?;
        Ok(seconds.as_deref().and_then(timestamp).map(|time| time.to_string()))
    }
}

/// Keeps the text of manifests that may have come from a pipe, a URL or a command.
pub fn keep_sources(report: &mut Report, files: &[File]) {
    report.sources.extend(files.iter().filter_map(|file| Some((Arc::clone(&file.path), Arc::clone(file.content()?)))));
}
