//! `image build`, and OCI layouts as input.

use std::fs;
use std::io::{Read, Write};
use std::time::{Duration, SystemTime};

use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::{EntryType, Header};

use crate::support::{Run, Sandbox, kettle, text, tree};

fn build(sandbox: &Sandbox, bundle: &str, out: &str) -> Run {
    sandbox.olmkit(&["image", "build", bundle, "--out", out])
}

#[test]
fn only_the_published_files_decide_the_digest() {
    let (first, second) = (Sandbox::new(), Sandbox::new());
    kettle::releases(&first, &[""]);
    second.copy(first.path("kettle/1.0.0"), "elsewhere");
    second.write("elsewhere/extras.yaml", "kind: ResourceQuota");
    second.write("elsewhere/manifests/.kettle.swp", "unsaved");
    let csv = fs::File::open(second.path("elsewhere").join(kettle::CSV)).unwrap();
    csv.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(86_400)).unwrap();

    let digest = build(&first, "kettle/1.0.0", "out").exits(0).stdout;
    assert_eq!(build(&second, "elsewhere", "out").exits(0).stdout, digest);
    assert_eq!(tree(&first.path("out")), tree(&second.path("out")));
    assert_eq!(first.yaml("out/index.json")["manifests"][0]["digest"], digest.trim());

    second.write("elsewhere/metadata/properties.yaml", "properties: []");
    assert_ne!(build(&second, "elsewhere", "out").exits(0).stdout, digest);
    assert_eq!(tree(&second.path("out/blobs")).len(), 3, "the old layout is replaced whole");
}

#[test]
fn configured_labels_are_on_the_image_and_in_a_catalogs_digest() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox.write("kettle/olmkit.yaml", "imageLabels: {release: '{{ version }}-1'}");
    let digest = build(&sandbox, "kettle/1.0.0", "out").exits(0).stdout;
    let has_label = |(_, bytes): &(_, Vec<u8>)| String::from_utf8_lossy(bytes).contains(r#""release":"1.0.0-1""#);
    assert!(tree(&sandbox.path("out/blobs")).iter().any(has_label));
    sandbox.olmkit(&["catalog", "render", "kettle", "--image-template=example.com/a@{{ digest }}"]).says(digest.trim());
}

#[test]
fn build_replaces_nothing_but_a_layout_and_takes_nothing_but_a_bundle() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", "files: {metadata: null}"]);
    let before = tree(&sandbox.path("kettle"));
    build(&sandbox, "kettle/1.0.0", "kettle").exits(2).says("no part of an OCI layout");
    build(&sandbox, "kettle", "out").exits(2).says("lacks a ClusterServiceVersion");
    build(&sandbox, "kettle/1.1.0", "out").exits(2).says("bundle.package.v1");
    assert_eq!(tree(&sandbox.path("kettle")), before);
    assert!(!sandbox.path("out").exists());
}

/// An entry's path, its type, and its content or the target of its link. Nothing is checked, unlike in `tar`.
fn layer(entries: &[(&str, EntryType, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &(path, kind, bytes) in entries {
        let mut header = Header::new_gnu();
        let (content, target) = if kind.is_file() { (bytes, &b""[..]) } else { (&b""[..], bytes) };
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target);
        header.set_entry_type(kind);
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, content).unwrap();
    }
    builder.into_inner().unwrap()
}

fn store(sandbox: &Sandbox, bytes: &[u8]) -> Value {
    let hex: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    sandbox.write(format!("image/blobs/sha256/{hex}"), bytes);
    json!({"digest": format!("sha256:{hex}"), "size": bytes.len()})
}

/// A sandbox with the healthy bundle, and with the layout `image`: that bundle under these layers.
fn image_with(layers: &[Vec<u8>]) -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    let files = tree(&sandbox.path("kettle/1.0.0"));
    let base: Vec<_> = files.iter().map(|(path, it)| (path.to_str().unwrap(), EntryType::Regular, &it[..])).collect();
    let layers: Vec<Value> = [layer(&base)].iter().chain(layers).map(|bytes| store(&sandbox, bytes)).collect();
    let manifest = json!({"schemaVersion": 2, "config": store(&sandbox, b"{}"), "layers": layers});
    let index = json!({"schemaVersion": 2, "manifests": [store(&sandbox, manifest.to_string().as_bytes())]});
    sandbox.write("image/index.json", index.to_string());
    sandbox.write("image/oci-layout", "{}");
    sandbox
}

fn entry_of(sandbox: &Sandbox, path: &str) -> Run {
    sandbox.json(&["catalog", "render", path])
}

const STRAY: &[u8] = b"{apiVersion: v1, kind: ConfigMap, metadata: {name: stray}}";

#[test]
fn later_layers_hide_replace_and_link_to_earlier_files() {
    let annotations = include_bytes!("../fixtures/annotations.yaml");
    let added = layer(&[
        ("./manifests/stray.yaml", EntryType::Regular, STRAY),
        ("/metadata/dependencies.yaml", EntryType::Regular, b"dependencies: [{type: olm.label, value: {label: a}}]"),
        ("tests/kept.yaml", EntryType::Regular, annotations),
    ]);
    let hiding = layer(&[
        ("manifests/.wh.stray.yaml", EntryType::Regular, b""),
        ("metadata/annotations.yaml", EntryType::Symlink, b"../tests/kept.yaml"),
        ("metadata/.wh..wh..opq", EntryType::Regular, b""),
    ]);
    let level = ruzstd::encoding::CompressionLevel::Fastest;
    let in_frames = hiding.chunks(700).flat_map(|chunk| ruzstd::encoding::compress_to_vec(chunk, level)).collect();
    let healthy = entry_of(&image_with(&[]), "kettle/1.0.0").exits(0).json();
    assert_ne!(entry_of(&image_with(std::slice::from_ref(&added)), "image").exits(0).json(), healthy);
    assert_eq!(entry_of(&image_with(&[added, in_frames]), "image").exits(0).json(), healthy);
}

#[test]
fn a_layer_reaches_nothing_outside_the_image() {
    let sandbox = image_with(&[layer(&[("manifests/../../stray.yaml", EntryType::Regular, STRAY)])]);
    entry_of(&sandbox, "image").exits(2).says("leads out of the image");

    let outside = Sandbox::new();
    outside.write("stray.yaml", STRAY);
    let target = outside.path("stray.yaml");
    for kind in [EntryType::Symlink, EntryType::Link] {
        let sandbox = image_with(&[layer(&[("manifests/a.yaml", kind, target.as_os_str().as_encoded_bytes())])]);
        entry_of(&sandbox, "image").exits(2).says("a link to something other than a file of the bundle");
    }
}

#[test]
fn a_layer_cannot_expand_without_bound() {
    let gzip = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let mut header = Header::new_gnu();
    header.set_path("padding").unwrap();
    header.set_size(300 << 20);
    header.set_cksum();
    let bomb = [gzip(header.as_bytes()), gzip(&vec![0; 1 << 20]).repeat(300)].concat();
    entry_of(&image_with(&[bomb]), "image").exits(2).says("expands beyond the limit of 256 MiB");
}

#[test]
fn every_digest_is_verified() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    let digest = build(&sandbox, "kettle/1.0.0", "image").exits(0).stdout;
    let path = |digest: &str| sandbox.path("image/blobs").join(digest.trim().replace(':', "/"));
    let manifest: Value = serde_json::from_slice(&fs::read(path(&digest)).unwrap()).unwrap();
    for blob in [path(text(&manifest["layers"][0]["digest"])), path(&digest)] {
        let mut bytes = Vec::new();
        fs::File::open(&blob).unwrap().read_to_end(&mut bytes).unwrap();
        bytes[20] ^= 1;
        fs::write(&blob, bytes).unwrap();
        entry_of(&sandbox, "image").exits(2).says("is corrupt").says(blob.file_name().unwrap().to_str().unwrap());
    }
    sandbox.write("image/index.json", r#"{"schemaVersion": 2, "manifests": [{"digest": "sha256:../../index.json"}]}"#);
    entry_of(&sandbox, "image").exits(2).says("which is not a digest");
}

#[test]
fn a_mistyped_path_is_not_taken_for_an_image() {
    let sandbox = Sandbox::new();
    for path in ["kettle/9.9.9", "1.0.0/manifests", "./example.com/kettle", "bundle"] {
        entry_of(&sandbox, path).exits(2).says(&format!("cannot read {path}"));
    }
}
