//! Against a real kube-apiserver with etcd.

mod differential;
mod live;
mod subscription;
mod upgrade;
