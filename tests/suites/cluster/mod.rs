//! Against a real kube-apiserver with etcd. Only `live::published` needs the test data.

mod differential;
mod live;
mod upgrade;
mod yaml;
