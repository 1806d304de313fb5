//! Against a real kube-apiserver with etcd. Only the modules named `published` need the test data.

mod differential;
mod live;
mod upgrade;
mod yaml;
