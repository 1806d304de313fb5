//! `{{ version }}` and its like, in the few values that may hold them.

use semver::Version;

use super::Config;

impl Config {
    /// `text` with its variables filled in for this version.
    pub fn expand(&self, text: &str, version: &Version) -> String {
        expand(text, self.settings.package.as_deref().unwrap_or_default(), version)
    }
}

/// Fills in `version`, `major`, `minor`, `patch` and `package`. Other braces stay, as a Helm argument may hold some.
pub fn expand(text: &str, package: &str, version: &Version) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((name, after)) = after.split_once("}}")
    {
        result.push_str(before);
        result.push_str(&match name.trim() {
            "version" => version.to_string(),
            "major" => version.major.to_string(),
            "minor" => version.minor.to_string(),
            "patch" => version.patch.to_string(),
            "package" => package.to_owned(),
            _ => format!("{{{{{name}}}}}"),
        });
        rest = after;
    }
    result + rest
}
