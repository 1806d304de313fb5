//! File-based catalogs as data: their objects, rendering, merging and templates. It does no I/O.
