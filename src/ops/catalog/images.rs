//! Between a package's folders and the references of their images.

use std::path::Path;

use tera::{Context, Tera};

use crate::config::Config;
use crate::error::{Error, Result};
use crate::k8s::image::ImageRef;
use crate::load::{Store, bundles, discover, folder, image};
use crate::olm::{Bundle, version};
use crate::publish::image::Image;

/// The reference that `template` gives to a bundle; `""` without a template.
pub fn reference(template: Option<&str>, bundle: &Bundle, config: &Config) -> Result<String> {
    let Some(template) = template else { return Ok(String::new()) };
    let invalid = |why: String| {
        Error::new(format!("the image template `{template}` {why}"))
            .with_help("write it like `example.com/{{ package }}:{{ version }}`; `name` and `digest` are known too")
    };
    let mut context = Context::new();
    context.insert("package", bundle.package());
    context.insert("name", bundle.name());
    context.insert("version", &bundle.version().map(crate::ops::image::tag).unwrap_or_default());
    if template.contains("digest") {
        context.insert("digest", Image::of_bundle(bundle, config)?.digest());
    }
    let reference = Tera::one_off(template, &context, false).map_err(|error| {
        invalid(format!("does not render: {}", error.to_string().lines().next().unwrap_or_default()))
    })?;
    ImageRef::parse(&reference).map_err(|why| invalid(format!("gives `{reference}`, but {why}")))?;
    Ok(reference)
}

/// The reference, if the bundle came from a registry.
pub fn pulled_from(bundle: &Bundle) -> Option<&str> {
    let reference = bundles::as_image(&bundle.dir).filter(|reference| !image::is_layout(reference))?;
    Some(reference.trim_start_matches("docker://"))
}

/// The bundle of an image that a template lists: the release in `package_dir` that its tag names, so that nothing
/// has to be pushed first, else what the registry has.
pub fn resolve(reference: &str, package_dir: &Path, store: &Store) -> Result<Bundle> {
    let local = || {
        let image = ImageRef::parse(reference).ok().filter(|image| image.digest.is_none())?;
        let wanted = version::tolerant(&image.tag?.replace('_', "+"))?;
        let is_it = |dir: &&std::path::PathBuf| {
            dir.file_name().and_then(|name| version::tolerant(name.to_str()?)).as_ref() == Some(&wanted)
        };
        let bundle = folder::bundle(discover::releases(package_dir).iter().find(is_it)?, store);
        // The hubs name an image for the package's folder, which is not always named for the package.
        let folder = package_dir.canonicalize().ok()?;
        let names = [bundle.package(), folder.file_name()?.to_str()?];
        names.iter().any(|name| !name.is_empty() && image.path.contains(name)).then_some(bundle)
    };
    local().map_or_else(|| image::bundle(reference, store), Ok)
}
