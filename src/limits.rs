//! Bounds on untrusted input. Each is far above anything in the published catalogs; docs/limits.md lists them.

/// The largest file, download or command output that is read, in bytes.
pub const FILE_BYTES: u64 = 64 << 20;

/// The deepest nesting of YAML collections, aliases included.
pub const NESTING: usize = 200;

/// How much aliases may add to one file once expanded, counting a node as its text plus 16 bytes.
pub const ALIAS_BYTES: u64 = 32 << 20;

/// The most YAML nodes in one file.
pub const NODES: usize = 2_000_000;

/// The most documents, `List` items or anchors in one file, and the most keys in it that are repeated or misread.
pub const ITEMS: usize = 100_000;
