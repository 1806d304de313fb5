//! A network and a registry that misbehave.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::proxy::{self, Reply};
use crate::services::registry::Registry;
use crate::support::{Sandbox, kettle};

#[test]
fn a_push_that_is_cut_off_leaves_the_tag_alone_and_can_be_repeated() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    kettle::releases(&sandbox, &["", ""]);
    let direct = registry.reference("kettle:stable");
    let old = sandbox.olmkit(&["image", "push", "kettle/1.0.0", &direct]).exits(0).stdout;
    let is_broken = Arc::new(AtomicBool::new(true));
    let (breaks, mut uploads) = (Arc::clone(&is_broken), 0);
    let host = proxy::start(&registry.host, move |request, _| {
        let is_upload = request.head.starts_with("PUT");
        uploads += usize::from(is_upload);
        if is_upload && uploads > 1 && breaks.load(Ordering::SeqCst) { Reply::CutOff } else { Reply::Forward }
    });
    let push = || sandbox.olmkit(&["image", "push", "kettle/1.1.0", &format!("{host}/kettle:stable")]);

    let failed = push().exits(2).says("cannot push").says("the connection broke").says("safe to repeat");
    assert_eq!(failed.stdout, "");
    assert_eq!(registry.crane(&["digest", &direct]), old.trim());

    is_broken.store(false, Ordering::SeqCst);
    let new = push().exits(0).stdout;
    assert_ne!(new, old);
    assert_eq!(registry.crane(&["digest", &direct]), new.trim());
    assert!(registry.crane(&["validate", "--remote", &direct]).starts_with("PASS"));
}

#[test]
fn passing_faults_are_retried_and_lasting_ones_are_not() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    kettle::releases(&sandbox, &[""]);
    let refusal = |status, headers: &str| Reply::Answer(status, headers.to_owned(), String::new());
    let push_through = |mut faults: Vec<Reply>, name: &str| {
        let host = proxy::start(&registry.host, move |request, _| {
            faults.pop_if(|_| request.head.starts_with("PUT")).unwrap_or(Reply::Forward)
        });
        sandbox.olmkit(&["image", "push", "kettle/1.0.0", &format!("{host}/{name}")])
    };

    let passing = vec![Reply::CutOff, refusal("503 Unavailable", ""), refusal("429 Slow", "retry-after: 1\r\n")];
    let digest = push_through(passing, "flaky:1").exits(0).stdout;
    assert_eq!(registry.crane(&["digest", &registry.reference("flaky:1")]), digest.trim());
    push_through(vec![refusal("403 Forbidden", "")], "denied:1").exits(2).says("403 Forbidden");
    push_through(vec![refusal("429 Slow", "retry-after: 3600\r\n")], "throttled:1").exits(2).says("try again later");
}

#[test]
fn content_that_is_changed_on_the_way_is_refused() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    kettle::releases(&sandbox, &[""]);
    sandbox.olmkit(&["image", "push", "kettle/1.0.0", &registry.reference("kettle:1")]).exits(0);
    for part in ["/manifests/", "/blobs/"] {
        let corrupt = move |request: &proxy::Request, _: &str| {
            if request.head.contains(part) { Reply::Corrupt } else { Reply::Forward }
        };
        let reference = format!("{}/kettle:1", proxy::start(&registry.host, corrupt));
        sandbox.olmkit(&["catalog", "render", &reference]).exits(2).says("is corrupt");
    }
}
