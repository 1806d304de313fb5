//! Writing a bundle, with the Dockerfile and the lock that go with it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Build, Job};
use crate::config::lock::{self, Lock, Record};
use crate::error::{Error, Result};
use crate::k8s::Object;
use crate::load::{Store, assets, discover, folder, http, source};
use crate::olm::{Bundle, File};
use crate::publish::bundle::DOCKERFILE;
use crate::publish::{self, atomic};
use crate::report::Report;
use crate::text::quoted_list;
use crate::yaml;

impl Build {
    /// Works out the Dockerfile outside a single folder: the configured one, which takes the place of the bundle's own,
    /// or one beside the folder that copies from it.
    pub(super) fn place_dockerfile(&mut self, files: &mut BTreeMap<String, Vec<u8>>) -> Result<()> {
        self.dockerfile = None;
        if !self.single.as_ref().is_some_and(|single| source::is_same(single, &self.out)) {
            return Ok(());
        }
        let configured = self.config.settings.dockerfile.as_ref().map(|path| self.config.dir().join(path));
        let path = source::tidy(&configured.clone().unwrap_or_else(|| self.out.with_file_name(DOCKERFILE)));
        let folder = source::relative(path.parent().unwrap_or(Path::new("")), &self.out)?;
        let existing = assets::optional(&path)?.as_ref().map(text).transpose()?;
        let copies_it = existing.as_ref().is_some_and(|text| text.contains(&format!("{folder}/manifests")));
        let generated = match configured {
            Some(_) if folder != "." => files.remove(DOCKERFILE),
            None if copies_it => files.get(DOCKERFILE).cloned(),
            _ => None,
        };
        let Some(generated) = generated else { return Ok(()) };
        let annotations = self.held.iter().flat_map(|held| held.metadata("annotations")).flat_map(|it| it.entries());
        let record = self.lock.bundles.get(&source::relative(&self.config.dir(), &self.out)?);
        let labels = record.into_iter().flat_map(|record| record.flags.overrides.image_labels.keys().cloned());
        let formerly: BTreeSet<String> = annotations.map(|(key, _)| key.to_owned()).chain(labels).collect();
        let generated = String::from_utf8_lossy(&generated);
        let text = publish::bundle::outer_dockerfile(existing.as_deref(), &generated, &formerly, &folder);
        self.dockerfile =
            Some((path, text)).filter(|(_, text)| existing.is_none_or(|old| old.lines().ne(text.lines())));
        Ok(())
    }

    /// Puts the bundle in the place of whatever its folder holds, and names each file that goes.
    pub fn replace(&self, bundle: &Bundle, report: &mut Report) -> Result<()> {
        let old = discover::is_bundle(&bundle.dir).then(|| folder::bundle(&bundle.dir, &Store::default()));
        self.save_digests(report)?;
        publish::bundle::replace(bundle)?;
        let is_gone = |file: &&File| {
            file.content().is_some() && publish::bundle::is_generated(file) && bundle.file(&file.relative).is_none()
        };
        let is_renamed = |file: &&File| {
            let object = file.root().and_then(Object::new).filter(|_| file.is_in("manifests"));
            object.is_some_and(|it| it.as_csv().is_some() || bundle.find(it.kind(), it.name()).is_some())
        };
        let (renamed, deleted): (Vec<_>, Vec<_>) =
            old.iter().flat_map(|old| &old.files).filter(is_gone).partition(is_renamed);
        for (files, what) in [(renamed, "Renamed"), (deleted, "Deleted what the source does not give as a file")] {
            if !files.is_empty() {
                let names = quoted_list(files.iter().map(|file| &file.relative));
                report.actions.push(format!("{what}, in {}: {names}.", bundle.dir.display()));
            }
        }
        self.finish_writing(bundle, report)
    }

    /// Adds the bundle, and says whether this run did so. Another may have been quicker.
    pub fn add(&self, bundle: &Bundle, report: &mut Report) -> Result<bool> {
        if !publish::bundle::is_vacant(&bundle.dir) {
            return Ok(false);
        }
        self.save_digests(report)?;
        match publish::bundle::add(bundle) {
            Ok(()) => self.finish_writing(bundle, report).map(|()| true),
            Err(error) if publish::bundle::is_vacant(&bundle.dir) => Err(error),
            Err(_) => Ok(false),
        }
    }

    /// Brings the Dockerfile and the lock up to date with a bundle that is in its place.
    pub fn finish_writing(&self, bundle: &Bundle, report: &mut Report) -> Result<()> {
        if let Some((path, text)) = &self.dockerfile {
            atomic::write_file(path, text.as_bytes())?;
            report.actions.push(format!("Wrote {}.", path.display()));
        }
        let key = source::relative(&self.config.dir(), &self.out)?;
        let is_single = self.single.as_ref().is_some_and(|single| source::is_same(single, &self.out));
        // A scratch folder somewhere else is no business of the repository's.
        let is_near = !key.starts_with(if self.config.settings.out.is_some() { ".." } else { "../.." });
        if !is_near && !is_single {
            return Ok(());
        }
        let earlier = self.record.clone().unwrap_or_default();
        let replaces = bundle.csv().map(|csv| csv.spec().get("replaces").str().to_owned());
        let is_release = self.order.job == Job::Release;
        let is_settled = is_release || self.current().is_none() || earlier.follows.is_some();
        let from = self.order.from.iter().map(|path| match path.to_string_lossy() {
            text if text == "-" || source::is_url(&text) => Ok(http::without_credentials(&text)),
            _ => source::seen_from(&self.config.dir(), path),
        });
        let record = Record {
            version: self.version.to_string(),
            released: is_release || earlier.released,
            follows: replaces.filter(|_| is_single && is_settled),
            from: match self.order.from[..] {
                [] => earlier.from,
                _ if is_release || earlier.released => from.collect::<Result<_>>()?,
                _ => Vec::new(),
            },
            flags: self.flags.clone(),
        };
        let says_something = record.follows.is_some() || !record.from.is_empty() || !record.flags.is_empty();
        self.change_lock("how it was made", report, |lock| match says_something {
            true => drop(lock.bundles.insert(key, record)),
            false => drop(lock.bundles.remove(&key)),
        })
    }

    fn save_digests(&self, report: &mut Report) -> Result<()> {
        self.change_lock("new digests", report, |lock| lock.images.extend(self.lock.images.clone()))
    }

    /// Reads the lock afresh and writes it if `change` changes it, while no other run does the same.
    fn change_lock(&self, what: &str, report: &mut Report, change: impl FnOnce(&mut Lock)) -> Result<()> {
        let (dir, config) = (self.config.dir(), self.config.path());
        let turn = std::fs::File::open(&config).map_err(Error::io("read", &config))?;
        // Some file systems have no locks, and one run at a time needs none.
        let _ = turn.lock();
        let old = assets::lock(&dir)?;
        let mut new = old.clone();
        change(&mut new);
        if new != old {
            let path = source::tidy(&dir.join(lock::FILE_NAME));
            atomic::write_file(&path, new.to_text().as_bytes())?;
            report.actions.push(format!("Recorded {what} in {}.", path.display()));
        }
        Ok(())
    }
}

fn text(file: &File) -> Result<String> {
    Ok(yaml::decode(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?.into_owned())
}
