//! `image build` and `image push`, and the suites that ask registries.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use semver::Version;

use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::load::{Store, assets, discover, folder, image};
use crate::olm::{Bundle, Csv};
use crate::publish::image::Image;
use crate::rules::hub::existence;
use crate::rules::multiarch;

/// Writes the image of the bundle in `dir` as an OCI layout, and returns its digest.
pub fn build(dir: &Path, config: Option<&Path>, out: &Path) -> Result<String> {
    let (bundle, image) = open(dir, config)?;
    image.write_layout(out, &bundle.version().map_or_else(|| "latest".to_owned(), tag))?;
    Ok(image.digest().to_owned())
}

/// Pushes the image of the bundle in `dir`, and returns its digest, which is the one that [`build`] gives.
pub fn push(dir: &Path, config: Option<&Path>, reference: &str, plain_http: bool) -> Result<String> {
    let (_, image) = open(dir, config)?;
    image.push(reference, plain_http)?;
    Ok(image.digest().to_owned())
}

fn open(dir: &Path, config: Option<&Path>) -> Result<(Bundle, Image)> {
    fs::read_dir(dir).map_err(Error::io("read", dir))?;
    let bundle = folder::bundle(dir, &Store::default());
    let image = Image::of_bundle(&bundle, &assets::config_of(&discover::around(dir), config)?)?;
    Ok((bundle, image))
}

/// A tag cannot hold the `+` of build metadata.
pub(crate) fn tag(version: &Version) -> String {
    version.to_string().replace('+', "_")
}

/// Asks the registries about the images of `bundles`, and runs the `multiarch` suite.
pub(crate) fn check_platforms(bundles: &[&Bundle]) -> Findings {
    let facts = ask(bundles.iter().filter_map(|it| it.csv()).flat_map(multiarch::images), image::platforms);
    judge(bundles, |csv, findings| multiarch::check(csv, &facts, findings))
}

/// Asks the registries whether the images of `bundles` exist, and runs the `images` suite.
pub(crate) fn check_existence(bundles: &[&Bundle]) -> Findings {
    let facts = ask(bundles.iter().filter_map(|it| it.csv()).flat_map(existence::images), image::exists);
    judge(bundles, |csv, findings| existence::check(csv, &facts, findings))
}

/// Each image is asked about once.
fn ask<'a, T: Send>(
    references: impl Iterator<Item = &'a str>,
    question: fn(&str) -> Result<T>,
) -> BTreeMap<&'a str, std::result::Result<T, String>> {
    let explain = |error: Error| [error.message()].into_iter().chain(error.help()).collect::<Vec<_>>().join("; ");
    let references: BTreeSet<&str> = references.collect();
    references.into_par_iter().map(|reference| (reference, question(reference).map_err(explain))).collect()
}

fn judge(bundles: &[&Bundle], check: impl Fn(Csv<'_>, &mut Findings)) -> Findings {
    let mut all = Findings::default();
    for (bundle, csv) in bundles.iter().filter_map(|bundle| Some((bundle, bundle.csv()?))) {
        let mut findings = Findings::default();
        check(csv, &mut findings);
        findings.list.iter_mut().for_each(|finding| finding.bundle = Some(Arc::clone(&bundle.dir)));
        all.append(findings);
    }
    all
}
