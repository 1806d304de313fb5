//! What a pod takes from other objects.

use crate::yaml::Node;

/// A pod's use of a Secret, a ConfigMap or a volume claim.
#[derive(Clone, Debug)]
pub struct PodReference<'a> {
    pub kind: &'static str,
    pub name: Node<'a>,
    /// The map that holds the name, and may hold `optional`, `key` or `items`.
    pub holder: Node<'a>,
    /// The JSON pointer of `holder`, from the pod's spec.
    pub pointer: String,
    /// The volume's index and name, unless it is used through the environment.
    pub volume: Option<(usize, &'a str)>,
    /// False for a volume that no container uses, which the kubelet skips.
    pub is_used: bool,
}

impl<'a> PodReference<'a> {
    pub fn is_optional(&self) -> bool {
        self.holder.get("optional").is_true()
    }

    /// Whether the pod waits for the object, and for each of [`Self::keys`], before it starts.
    pub fn is_needed(&self) -> bool {
        self.is_used && !self.is_optional()
    }

    /// The keys that it names. With none, it takes whatever the object has.
    pub fn keys(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let selectors = std::iter::once(self.holder).chain(self.holder.get("items").items());
        selectors.map(|selector| selector.get("key")).filter(|key| !key.is_empty())
    }
}

/// The containers of a pod's spec, init containers first, each with its JSON pointer from there.
pub fn containers<'a>(pod: Node<'a>) -> impl Iterator<Item = (String, Node<'a>)> {
    let of_list = move |key| {
        pod.get(key).items().enumerate().map(move |(index, container)| (format!("/{key}/{index}"), container))
    };
    of_list("initContainers").chain(of_list("containers"))
}

/// Every reference in a pod's spec: those of its volumes, then those of each container's environment.
pub fn references<'a>(pod: Node<'a>) -> Vec<PodReference<'a>> {
    let containers: Vec<_> = containers(pod).collect();
    let uses =
        containers.iter().flat_map(|(_, it)| it.get("volumeMounts").items().chain(it.get("volumeDevices").items()));
    let used: foldhash::HashSet<&str> = uses.map(|mount| mount.get("name").str()).collect();
    let mut found = Vec::new();
    let mut add =
        |kind, holder: Node<'a>, name_key, pointer: std::fmt::Arguments<'_>, volume: Option<(usize, &'a str)>| {
            if holder.is_map() {
                let is_used = volume.is_none_or(|(_, name)| used.contains(name));
                let (name, pointer) = (holder.get(name_key), pointer.to_string());
                found.push(PodReference { kind, name, holder, pointer, volume, is_used });
            }
        };
    for (index, volume) in pod.get("volumes").items().enumerate() {
        let of = Some((index, volume.get("name").str()));
        let claim = ("PersistentVolumeClaim", "persistentVolumeClaim", "claimName");
        for (kind, key, name_key) in [("Secret", "secret", "secretName"), ("ConfigMap", "configMap", "name"), claim] {
            add(kind, volume.get(key), name_key, format_args!("/volumes/{index}/{key}"), of);
        }
        for (at, source) in volume.at("projected.sources").items().enumerate() {
            for (kind, key) in [("Secret", "secret"), ("ConfigMap", "configMap")] {
                add(kind, source.get(key), "name", format_args!("/volumes/{index}/projected/sources/{at}/{key}"), of);
            }
        }
    }
    for (pointer, container) in &containers {
        for (kind, whole, one) in
            [("Secret", "secretRef", "secretKeyRef"), ("ConfigMap", "configMapRef", "configMapKeyRef")]
        {
            for (at, source) in container.get("envFrom").items().enumerate() {
                add(kind, source.get(whole), "name", format_args!("{pointer}/envFrom/{at}/{whole}"), None);
            }
            for (at, variable) in container.get("env").items().enumerate() {
                let holder = variable.get("valueFrom").get(one);
                add(kind, holder, "name", format_args!("{pointer}/env/{at}/valueFrom/{one}"), None);
            }
        }
    }
    found
}
