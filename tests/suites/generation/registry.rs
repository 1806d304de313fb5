//! Digest pinning, against a real registry.

use crate::services::registry::{PASSWORD, Registry, login};
use crate::support::project::{MANIFESTS, Written, project};
use crate::support::tree;

#[test]
fn images_are_pinned_to_their_index_and_later_runs_are_offline() {
    let registry = Registry::start_with_password();
    let (operator, helper) = (
        registry.push_index("kettle:1", &["linux/amd64", "linux/arm64"]),
        registry.push_image("spout:1", "linux/amd64"),
    );
    let pinned =
        |reference: &str| format!("{}@{}", reference.trim_end_matches(":1"), registry.crane(&["digest", reference]));
    let (operator_pinned, helper_pinned) = (pinned(&operator), pinned(&helper));
    assert!(!operator_pinned.ends_with(&registry.crane(&["digest", "--platform", "linux/amd64", &operator])));

    let sandbox = project(&format!("images: {{pin: true, related: [{{name: spout, image: \"{helper}\"}}]}}"));
    let manifests = MANIFESTS
        .replace("example.com/kettle/operator:0.4.0", &operator)
        .replace("args: [", &format!("args: [\"--spout={helper}\", "));
    sandbox.write("in.yaml", manifests);
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(2).says(&registry.host);
    assert!(!sandbox.path("pkg/olmkit.lock").exists());

    sandbox.write(".docker/config.json", login(&registry.host, PASSWORD));
    sandbox.olmkit(&["generate", "pkg", "1.0.0", "--check"]).exits(2).says("has no digest");
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0).says("olmkit.lock");
    let written = Written::read(sandbox.path("pkg/1.0.0"));
    let container = &written.pod("kettle")["containers"][0];
    assert_eq!(container["image"], operator_pinned);
    assert_eq!(container["args"][0], format!("--spout={helper_pinned}"));
    assert_eq!(written.csv["metadata"]["annotations"]["containerImage"], operator_pinned);
    assert_eq!(written.csv["spec"]["relatedImages"][1]["image"], helper_pinned);

    let first = tree(&sandbox.path("pkg"));
    drop(registry);
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0);
    assert_eq!(tree(&sandbox.path("pkg")), first);
}
