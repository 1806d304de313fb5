//! OpenShift versions and ranges.
