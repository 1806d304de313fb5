//! CRD schemas.
