//! The releases that `catalog render` is given, as folders and as images, and their catalog objects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

use super::{BundleFormat, CatalogOptions, images};
use crate::catalog::package::{self, Choices, Notice, Outline};
use crate::catalog::{self, Identity, METADATA_PROPERTY, Members, bundle, field, merge, name_of};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::load::{Store, assets, bundles, discover, folder};
use crate::olm::graph::Graph;
use crate::olm::{Bundle, Package};
use crate::text::{count, list};

/// What was given of one package.
pub struct GivenReleases {
    package: Package,
    config: Config,
    /// The bundles that were named or found. The others are their neighbours in the package's folder.
    asked: BTreeSet<PathBuf>,
}

impl GivenReleases {
    /// Each package at `options.paths`. An image joins the folders and the other images of its package.
    pub fn open(options: &CatalogOptions) -> Result<Vec<Self>> {
        let (images, folders): (Vec<_>, Vec<_>) =
            options.paths.iter().cloned().partition(|path| bundles::as_image(path).is_some());
        let mut all = Vec::new();
        for found in discover::packages(&folders)? {
            let config = assets::config_of(&found, options.config.as_deref())?;
            let package = folder::package(&found.dir, &found.bundles, &Store::default());
            all.push(Self { package, config, asked: found.asked });
        }
        let (store, images) = (Store::default(), BTreeSet::from_iter(images));
        let mut pulled: BTreeMap<String, Vec<Bundle>> = BTreeMap::new();
        for opened in images.par_iter().map(|image| bundles::newest(image, &store)).collect::<Vec<_>>() {
            let (bundle, _) = opened?;
            pulled.entry(bundle.package().to_owned()).or_default().push(bundle);
        }
        for (name, bundles) in pulled {
            let mut releases = match all.iter().position(|known| known.name() == name) {
                Some(index) => all.remove(index),
                None => Self::empty(&bundles[0].dir, options)?,
            };
            releases.asked.extend(bundles.iter().map(|bundle| bundle.dir.to_path_buf()));
            let Package { dir, bundles: known, files, .. } = releases.package;
            all.push(Self { package: Package::new(dir, [known, bundles].concat(), files), ..releases });
        }
        Ok(all)
    }

    fn empty(place: &Path, options: &CatalogOptions) -> Result<Self> {
        let named = options.config.as_deref().map(|file| assets::config(place, Some(file))).transpose()?;
        let package = Package::new(place.into(), Vec::new(), Vec::new());
        Ok(Self { package, config: named.flatten().unwrap_or_default(), asked: BTreeSet::new() })
    }

    pub fn name(&self) -> &str {
        self.package.newest().map_or("", Bundle::package)
    }

    /// The `olm.bundle` objects of the releases that were asked for.
    pub fn entries(&self, options: &CatalogOptions) -> Result<Vec<Value>> {
        let asked = self.package.bundles.iter().filter(|bundle| self.asked.contains(&*bundle.dir));
        asked.map(|bundle| self.entry(bundle, options.bundle_format, options)).collect()
    }

    /// Without a `format`, the destination's folder decides.
    fn entry(&self, bundle: &Bundle, format: Option<BundleFormat>, options: &CatalogOptions) -> Result<Value> {
        let configured = self.config.settings.publish.image_template.as_deref();
        let image = match (options.image_template.as_deref(), images::pulled_from(bundle)) {
            (None, Some(reference)) => reference.to_owned(),
            (template, _) => images::reference(template.or(configured), bundle, &self.config)?,
        };
        if image.is_empty() && format == Some(BundleFormat::CsvMetadata) {
            return Err(Error::new("the format `csv-metadata` needs the bundles' images")
                .with_help("pass `--image-template`, or set `publish.imageTemplate` in olmkit.yaml"));
        }
        bundle::render(bundle, &image, format.unwrap_or_else(|| options.destination.bundle_format()))
    }

    fn notices(&self) -> Vec<Notice<'_>> {
        let nodes = self.config.node().at("publish.deprecations").items();
        (self.config.settings.publish.deprecations.iter().zip(nodes))
            .map(|(it, node)| Notice {
                channel: it.channel.as_deref(),
                version: it.version.as_deref(),
                message: &it.message,
                node,
            })
            .collect()
    }

    /// The whole package's objects, in opm's order. `actions` gains what is worth telling.
    pub fn whole_package(&self, options: &CatalogOptions, actions: &mut Vec<String>) -> Result<Vec<Value>> {
        let (graph, bundles) = (Graph::new(&self.package), &self.package.bundles);
        // A release that is too broken to be in a channel must stop the run, not drop out of the catalog.
        for broken in bundles.iter().filter(|bundle| bundle.csv().is_none() || bundle.package().is_empty()) {
            bundle::render(broken, "", BundleFormat::Object)?;
        }
        let template = package::choose_template(&graph, options.template.as_deref())?;
        let default_channel = self.config.settings.default_channel.as_deref();
        let choices = Choices { default_channel, deprecations: &self.notices() };
        let Outline { mut objects, releases } = Outline::new(&graph, template, choices)?;
        let left_out: Vec<String> =
            (0..bundles.len()).filter(|release| !releases.contains(release)).map(|it| bundles[it].label()).collect();
        if let Some(template) = template {
            actions.push(format!("Took the channels from {}.", template.path.display()));
        }
        if !left_out.is_empty() {
            actions.push(format!("Left out {}, which no channel reaches.", list(left_out)));
        }
        let entry = |release: usize| self.entry(&bundles[release], options.bundle_format, options);
        for entry in releases.into_par_iter().map(entry).collect::<Vec<_>>() {
            objects.push(entry?);
        }
        objects.sort_by_cached_key(Identity::of);
        Ok(objects)
    }

    /// The bundles that a catalog with these `members` of the package lacks, and its channels with them.
    pub fn additions(
        &self,
        members: &Members<'_>,
        options: &CatalogOptions,
        actions: &mut Vec<String>,
    ) -> Result<Vec<Value>> {
        let graph = Graph::new(&self.package);
        let has_metadata = |&bundle: &_| catalog::properties(bundle, METADATA_PROPERTY).next().is_some();
        let format =
            options.bundle_format.or(members.bundles.iter().any(has_metadata).then_some(BundleFormat::CsvMetadata));
        let known = package::channels_in(&graph, package::choose_template(&graph, options.template.as_deref())?);
        let (mut channels, mut objects) = (merge::Channels::new(members), Vec::new());
        for (release, bundle) in self.package.bundles.iter().enumerate().filter(|(_, it)| self.asked.contains(&*it.dir))
        {
            let is_named = options.paths.iter().any(|path| *path == *bundle.dir);
            match members.bundles.iter().find(|&&listed| name_of(listed) == bundle.name()) {
                None if objects.iter().any(|added: &Value| added["name"] == bundle.name()) => {
                    return Err(Error::new(format!("`{}` is given twice", bundle.name()))
                        .at(&*bundle.dir)
                        .with_help("name one folder or image for each release"));
                }
                None => objects.push(self.entry(bundle, format, options)?),
                Some(listed) if is_named && listed.to_json() != self.entry(bundle, format, options)? => {
                    return Err(Error::new(format!("the catalog already has `{}`, and it differs", bundle.name()))
                        .at(listed.get("name"))
                        .with_help("clusters never take new content under an installed name; release a new version"));
                }
                // A run that was killed between two files may have left it in no channel.
                Some(_) if !channels.lists(bundle.name()) => {}
                Some(_) => continue,
            }
            channels.add(&graph, &known, release);
        }
        actions.push(format!("Added {} of {}.", count(objects.len(), "release"), self.name()));
        let newest = self.package.newest().filter(|newest| objects.iter().any(|it| it["name"] == newest.name()));
        let default = members.packages.first().map(|&package| field(package, "defaultChannel").str());
        if let Some((named, default)) = newest.and_then(Bundle::default_channel).zip(default).filter(|(a, b)| a != b) {
            actions.push(format!("The default channel stays `{default}`, though the new release names `{named}`."));
        }
        Ok(objects.into_iter().chain(channels.into_objects()).collect())
    }
}
