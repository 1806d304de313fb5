//! `image build` and `image push`, and the `multiarch` suite.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use semver::Version;

use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::load::{Store, folder, image};
use crate::olm::Bundle;
use crate::publish::image::Image;
use crate::rules::multiarch;

/// Writes the image of the bundle in `dir` as an OCI layout, and returns its digest.
pub fn build(dir: &Path, out: &Path) -> Result<String> {
    let bundle = open(dir)?;
    let image = Image::of_bundle(&bundle)?;
    image.write_layout(out, &bundle.version().map_or_else(|| "latest".to_owned(), tag))?;
    Ok(image.digest().to_owned())
}

/// Pushes the image of the bundle in `dir`, and returns its digest, which is the one that [`build`] gives.
pub fn push(dir: &Path, reference: &str, plain_http: bool) -> Result<String> {
    let image = Image::of_bundle(&open(dir)?)?;
    image.push(reference, plain_http)?;
    Ok(image.digest().to_owned())
}

fn open(dir: &Path) -> Result<Bundle> {
    fs::read_dir(dir).map_err(Error::io("read", dir))?;
    Ok(folder::bundle(dir, &Store::default()))
}

/// A tag cannot hold the `+` of build metadata.
pub(crate) fn tag(version: &Version) -> String {
    version.to_string().replace('+', "_")
}

/// Asks the registries about the images of `bundles`, each image once, and runs the `multiarch` suite.
pub(crate) fn check_platforms(bundles: &[&Bundle]) -> Findings {
    let csvs = || bundles.iter().filter_map(|bundle| Some((bundle, bundle.csv()?)));
    let references: BTreeSet<&str> = csvs().flat_map(|(_, csv)| multiarch::images(csv)).collect();
    let inspect = |reference| (reference, image::platforms(reference).map_err(|error| error.message().to_owned()));
    let facts: multiarch::Facts<'_> = references.into_par_iter().map(inspect).collect();
    let mut all = Findings::default();
    for (bundle, csv) in csvs() {
        let mut findings = Findings::default();
        multiarch::check(csv, &facts, &mut findings);
        findings.list.iter_mut().for_each(|finding| finding.bundle = Some(Arc::clone(&bundle.dir)));
        all.append(findings);
    }
    all
}
