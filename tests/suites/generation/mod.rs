//! Generation from real projects' manifests. Each module belongs to the suite of its name.

mod cluster;
mod corpus;
mod olm;
mod registry;

use std::path::Path;

use serde_json::Value;

use crate::services::{table, testdata};
use crate::support::project::Written;
use crate::support::{Run, Sandbox, documents, repository, tree};

/// A bundle, and the objects that it was made from.
struct Generated {
    name: String,
    input: Vec<Value>,
    bundle: Written,
    report: Run,
    sandbox: Sandbox,
}

/// The inputs, relative to `upstream/`.
fn inputs() -> Vec<String> {
    table("upstream/SOURCES.tsv").into_iter().map(|mut row| row.remove(0)).collect()
}

fn objects(source: &str) -> Vec<Value> {
    let files = if Path::new(source).is_dir() {
        tree(Path::new(source))
    } else {
        vec![(source.into(), std::fs::read(source).unwrap())]
    };
    files.iter().flat_map(|(_, bytes)| documents(str::from_utf8(bytes).unwrap())).collect()
}

/// `init` with `flags`, then `generate` with `more` added to the configuration.
fn generate(input: &str, flags: &[&str], more: &str) -> Generated {
    let (sandbox, source) = (Sandbox::new(), testdata(&format!("upstream/{input}")));
    sandbox.olmkit(&[&["init", "pkg", "--from", &source, "--package", "operator"], flags].concat()).exits(0);
    sandbox.write("pkg/olmkit.yaml", sandbox.read("pkg/olmkit.yaml") + more);
    let report = sandbox.json(&["generate", "pkg", "1.0.0"]).exits(0);
    Generated {
        name: input.to_owned(),
        input: objects(&source),
        bundle: Written::read(sandbox.path("pkg/1.0.0")),
        report,
        sandbox,
    }
}

/// `release` of each (version, input) in turn, with the configuration in `bundles/`. Gives the last.
fn release(package: &str, steps: &[(&str, &str)], flags: &[&str]) -> Generated {
    let sandbox = Sandbox::new();
    sandbox.copy(repository().join("bundles").join(package), "pkg");
    let mut outcomes = steps
        .iter()
        .map(|(version, input)| {
            let source = testdata(&format!("upstream/{input}"));
            let report = sandbox.json(&[&["release", "pkg", version, "--from", &source], flags].concat()).exits(0);
            (objects(&source), Written::read(sandbox.path("pkg").join(version)), report)
        })
        .collect::<Vec<_>>();
    let (input, bundle, report) = outcomes.pop().unwrap();
    Generated { name: format!("bundles/{package}"), input, bundle, report, sandbox }
}

const FLUX: [(&str, &str); 2] = [("2.8.3", "flux/flux-2.8.3.yaml"), ("2.8.8", "flux/flux-2.8.8.yaml")];

const CLOUDNATIVE_PG: [(&str, &str); 3] = [
    ("1.28.1", "cloudnative-pg/cnpg-1.28.1.yaml"),
    ("1.29.1", "cloudnative-pg/cnpg-1.29.1.yaml"),
    ("1.30.0", "cloudnative-pg/cnpg-1.30.0.yaml"),
];

/// What keeps KEDA's webhooks and its APIService.
const KEDA: &str = r#"
apiServices:
  - {group: external.metrics.k8s.io, name: externalmetrics, kind: ExternalMetricValueList}
flags:
  - {deployment: keda-operator, set: {--enable-apiservice-patching: false}}
  - {deployment: keda-admission, set: {--cert-dir: /tmp/k8s-webhook-server/serving-certs}}
  - deployment: keda-metrics-apiserver
    set:
      --tls-cert-file: /apiserver.local.config/certificates/apiserver.crt
      --tls-private-key-file: /apiserver.local.config/certificates/apiserver.key
"#;
