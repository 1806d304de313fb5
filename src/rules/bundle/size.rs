//! The size of the ConfigMap in which OLM stages a bundle.
//!
//! Compressing costs more than all other checks together, so each file starts with its own length as a bound,
//! then gets an estimate, and is compressed only while the bundle's total is still too near the limit.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use foldhash::fast::FixedState;

use crate::finding::Findings;
use crate::olm::file::Packed;
use crate::olm::{Bundle, File};
use crate::rules::{BundleContext, Check, Group};
use crate::text::list;
use crate::yaml::leading_spaces;

rules! {
    #![V0]
    EXCEEDED: "bundle-size-exceeded", Default, Error,
        "The bundle's files, compressed, do not fit in one ConfigMap.",
        "OLM stages each file as base64 of its gzip in a ConfigMap of at most 1 MiB, and the unpack job fails \
         beyond that.",
        "shorten the CRDs' descriptions, which `trimDescriptions` in olmkit.yaml does, or drop unused API versions", StopsGenerate;
    NEAR_LIMIT: "bundle-size-near-limit", Default, Warning,
        "The bundle's files, compressed, take 85% or more of one ConfigMap.",
        "A release that grows past 1 MiB cannot be unpacked.",
        "shorten the CRDs' descriptions, which `trimDescriptions` in olmkit.yaml does, or drop unused API versions";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const LIMIT: usize = 1 << 20;
const NEAR: usize = 891_290;

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let Some(sizes) = measure(context.bundle) else { return };
    let total: usize = sizes.iter().map(|(size, _)| size).sum();
    let largest = list(sizes.iter().take(3).map(|(size, file)| format!("`{}` ({} KiB)", file.name(), size >> 10)));
    let message = format!(
        "the bundle takes {total} bytes compressed, {}% of the limit of {LIMIT}; the largest files are {largest}",
        total * 100 / LIMIT
    );
    findings.add(if total > LIMIT { &EXCEEDED } else { &NEAR_LIMIT }, sizes[0].1, message);
}

/// Each file's exact size, largest first, unless the bundle is clear of the limit.
fn measure(bundle: &Bundle) -> Option<Vec<(usize, &File)>> {
    let metadata = bundle.files_in("metadata").filter(|file| file.name() != "annotations.yaml");
    let mut files: Vec<_> = (bundle.files_in("manifests").chain(metadata))
        .filter_map(|file| {
            let (bytes, known) = file.content().map(|content| (content.bytes(), &content.packed))?;
            let size = known.exact.get().or(known.estimate.get()).copied().unwrap_or(stored(bytes));
            Some((encoded(size), file, bytes, known))
        })
        .collect();
    let steps: [fn(&Packed, &[u8]) -> usize; 2] = [
        |known, bytes| *known.exact.get().unwrap_or_else(|| known.estimate.get_or_init(|| estimate(bytes))),
        |known, bytes| *known.exact.get_or_init(|| gzipped(bytes)),
    ];
    let mut total: usize = files.iter().map(|(size, ..)| size).sum();
    for step in steps {
        files.sort_by_key(|&(size, ..)| Reverse(size));
        for (size, _, bytes, known) in &mut files {
            if total < NEAR {
                return None;
            }
            let tighter = encoded(step(known, bytes));
            total = total - std::mem::replace(size, tighter) + tighter;
        }
    }
    files.sort_by_key(|&(size, file, ..)| (Reverse(size), file.name()));
    (total >= NEAR).then(|| files.into_iter().map(|(size, file, ..)| (size, file)).collect())
}

/// The length in base64.
fn encoded(length: usize) -> usize {
    length.div_ceil(3) * 4
}

/// What gzip needs at most, which is when it stores the bytes as they are.
fn stored(bytes: &[u8]) -> usize {
    bytes.len() + bytes.len() / 1000 + 64
}

fn gzipped(bytes: &[u8]) -> usize {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).map_or(stored(bytes), |packed| packed.len())
}

/// The size that a far weaker compressor would reach, at a fraction of the work: it refers back to whole lines
/// within gzip's window, and codes the other bytes by their frequency. On manifests that is about twice gzip's.
fn estimate(bytes: &[u8]) -> usize {
    const WINDOW: usize = 32_000;
    const LONGEST_MATCH: usize = 258;
    const MATCH_BYTES: usize = 3;
    // Code tables, whole-bit codes and short matches that do not pay all cost gzip something over the entropy.
    const SPARE_BITS: f64 = 0.75;
    // In text of fewer symbols than this stands for, gzip gives up its search before it finds a distant line.
    const LEAST_BITS: f64 = 3.5;

    let hasher = FixedState::default();
    let mut recent = vec![(0u64, 0usize); 4096];
    let mut counts = [0usize; 256];
    let (mut start, mut matches) = (0, 0);
    for end in memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]) {
        let line = &bytes[start..end];
        let text = &line[leading_spaces(line)..];
        let hash = hasher.hash_one(text);
        let (seen, at) = std::mem::replace(&mut recent[hash as usize % 4096], (hash, start));
        if seen != hash || end - at > WINDOW {
            text.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        }
        matches += 1 + line.len() / LONGEST_MATCH;
        start = end + 1;
    }
    let literals = counts.iter().sum::<usize>() as f64;
    let bits = |&count: &usize| count as f64 * (literals / count as f64).log2();
    let entropy = counts.iter().filter(|&&count| count > 0).map(bits).sum::<f64>();
    if entropy < literals * LEAST_BITS {
        return stored(bytes);
    }
    stored(bytes).min(((entropy + literals * SPARE_BITS) / 8.0) as usize + matches * MATCH_BYTES + 256)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_is_above_what_gzip_reaches_on_awkward_text() {
        let mut seed = 7u64;
        let mut next = |below: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) as usize % below
        };
        for alphabet in [1, 2, 4, 10, 16, 32, 64, 200] {
            for (width, distinct_lines) in [(3, 5000), (20, 300), (70, 40), (70, 5000), (40_000, 3)] {
                let mut line = |_| (0..width).map(|_| 33 + next(alphabet) as u8).chain(*b"\n").collect::<Vec<u8>>();
                let lines: Vec<_> = (0..distinct_lines).map(&mut line).collect();
                let mut text = Vec::new();
                while text.len() < 100_000 {
                    text.extend(std::iter::repeat_n(b' ', 2 * next(3)));
                    text.extend(&lines[next(distinct_lines)]);
                }
                assert!(estimate(&text) >= gzipped(&text), "{alphabet} symbols, {distinct_lines} lines of {width}");
            }
        }
    }
}
