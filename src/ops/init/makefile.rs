//! What a project's Makefile says about its bundle, and the rules that take the place of that.

use std::path::Path;

use regex::Regex;

use crate::config::Config;
use crate::error::Result;
use crate::load::assets;
use crate::olm::File;
use crate::text::quoted_list;

/// Its lines, without those that are comments. A project that has none has an empty one.
pub struct Makefile(String);

impl Makefile {
    pub fn read(root: &Path) -> Result<Self> {
        let file = assets::optional(&root.join("Makefile"))?;
        Ok(Self::new(&String::from_utf8_lossy(file.as_ref().and_then(File::bytes).unwrap_or_default())))
    }

    fn new(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        Self(text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n"))
    }

    /// False if it makes a bundle without first writing the Go types' markers into the base CSV.
    pub fn may_use_markers(&self) -> bool {
        self.0.contains("kustomize manifests") || !self.0.contains("generate bundle")
    }

    /// The variable that follows the pattern `before`, else `usual`.
    fn variable(&self, before: &str, usual: &str) -> String {
        let found = Regex::new(&format!(r#"{before}"?\$[({{](\w+)[)}}]"#)).ok().and_then(|it| it.captures(&self.0));
        format!("$({})", found.as_ref().map_or(usual, |found| &found[1]))
    }

    /// The arguments of `generate` and `release`, with the variables that it passes to operator-sdk and kustomize.
    fn arguments(&self) -> String {
        let version = self.variable("(?:generate.* bundle |BUNDLE_GEN_FLAGS).*--version[ =]", "VERSION");
        let image = self.variable("image controller=", "IMG");
        // operator-sdk's scaffolding adds the flag for `make bundle USE_IMAGE_DIGESTS=true`.
        let has_digests = self.0.contains("BUNDLE_GEN_FLAGS") && self.0.contains("--use-image-digests");
        let digests = if has_digests { " $(filter --use-image-digests,$(BUNDLE_GEN_FLAGS))" } else { "" };
        format!("{version} --image {image} $(BUNDLE_METADATA_OPTS){digests}")
    }

    /// The new rules, with words to introduce them.
    pub fn rules(&self, config: &Config) -> String {
        let targets = config.settings.targets.iter();
        let apart = targets.filter(|(_, target)| target.0.package.is_some() || target.0.images.operator.is_some());
        self.rules_for(apart.map(|(name, _)| name.as_str()).collect())
    }

    /// `--image` reaches every target of a run, so those that are `apart`, being other operators, need a run each.
    fn rules_for(&self, mut apart: Vec<&str>) -> String {
        let needs: String = ["manifests", "kustomize"]
            .iter()
            .filter(|rule| self.0.lines().any(|line| line.starts_with(&format!("{rule}:"))))
            .map(|rule| format!(" {rule}"))
            .collect();
        apart.sort_by_key(|name| *name != "default");
        let (target, more) = match &apart[..] {
            [first, others @ ..] if !others.is_empty() => (
                format!(" --target {first}"),
                format!("\nRepeat the first two for {}, with that target and its own image.\n", quoted_list(others)),
            ),
            _ => Default::default(),
        };
        let (olmkit, arguments) = ("OLMKIT_KUSTOMIZE=$(KUSTOMIZE) olmkit", self.arguments() + &target);
        format!(
            "In the Makefile, these take the place of the rule `bundle`:\n\n\
             .PHONY: bundle bundle-release bundle-check\n\
             bundle:{needs}\n\t{olmkit} generate . {arguments}\n\
             bundle-release:{needs}\n\t{olmkit} release . {arguments}\n\
             bundle-check:{needs}\n\t{olmkit} generate . --check\n{more}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Makefile;

    #[test]
    fn the_version_is_the_one_that_operator_sdk_is_given() {
        for (text, variable) in [
            ("BUNDLE_GEN_FLAGS ?= -q --overwrite=false --version $(CSV) $(OPTS)", "$(CSV)"),
            ("\thelm install --version $(CHART)\n\tsdk generate --verbose bundle -q --version=${CSV}", "$(CSV)"),
            ("\tsdk generate bundle -q \\\n\t  --version \"$(CSV)\"", "$(CSV)"),
            ("# sdk generate bundle --version $(OLD)", "$(VERSION)"),
        ] {
            assert_eq!(Makefile::new(text).arguments(), format!("{variable} --image $(IMG) $(BUNDLE_METADATA_OPTS)"));
        }
    }

    #[test]
    fn the_switch_for_digests_keeps_working() {
        let arguments = Makefile::new("\tBUNDLE_GEN_FLAGS += --use-image-digests").arguments();
        assert!(arguments.ends_with(" $(filter --use-image-digests,$(BUNDLE_GEN_FLAGS))"), "{arguments}");
    }

    #[test]
    fn one_image_is_never_given_to_two_operators() {
        let rules = Makefile::new("").rules_for(vec!["agent", "default"]);
        assert_eq!(rules.matches(" --target default\n").count(), 2, "{rules}");
        assert!(rules.contains("generate . --check\n") && rules.contains("for `agent`"), "{rules}");
        assert!(!Makefile::new("").rules_for(Vec::new()).contains("target"));
    }
}
