//! Subjects and policy rules, as the API server's authoriser reads them.
//!
//! Source: Kubernetes' `pkg/apis/rbac/v1/evaluation_helpers.go` and `pkg/registry/rbac/validation/rule.go`, as
//! operator-lifecycle-manager v0.46 copies them under `pkg/lib/kubernetes`.

use foldhash::HashMap;

use crate::yaml::Node;

/// Whoever a binding names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject<'a> {
    /// A ServiceAccount, or the user `system:serviceaccount:NAMESPACE:NAME`, which is the same. Without a namespace
    /// it is the account beside the RoleBinding.
    Account {
        name: &'a str,
        namespace: Option<&'a str>,
    },
    User(&'a str),
    Group(&'a str),
}

impl<'a> Subject<'a> {
    /// An item of a binding's `subjects`.
    pub fn of(subject: Node<'a>) -> Self {
        let name = subject.get("name").str();
        let account = name.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
        match (subject.get("kind").str(), account) {
            ("Group", _) => Self::Group(name),
            ("User", Some((namespace, name))) => Self::Account { name, namespace: Some(namespace) },
            ("User", None) => Self::User(name),
            _ => Self::Account { name, namespace: subject.get("namespace").as_str().filter(|it| !it.is_empty()) },
        }
    }

    /// The field of `subject` that holds an account's namespace.
    pub fn namespace_node(subject: Node<'a>) -> Node<'a> {
        subject.get(if subject.get("kind").str() == "User" { "name" } else { "namespace" })
    }

    /// Whether the account `account` in `namespace` is this subject, or a member of this group. An empty
    /// `namespace` is one that is not known, and may be any.
    pub fn includes(self, account: &str, namespace: &str) -> bool {
        let is_there = |named: &str| namespace.is_empty() || named == namespace;
        match self {
            Self::Account { name, namespace } => name == account && namespace.is_none_or(is_there),
            Self::User(_) => false,
            Self::Group("system:authenticated" | "system:serviceaccounts") => true,
            Self::Group(group) => group.strip_prefix("system:serviceaccounts:").is_some_and(is_there),
        }
    }
}

/// One verb on one thing. Any part may be a wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Permission<'a> {
    pub target: Protected<'a>,
    pub verb: &'a str,
}

/// What a verb applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Protected<'a> {
    Resource { group: &'a str, resource: &'a str, name: Option<&'a str> },
    Url(&'a str),
}

impl<'a> Permission<'a> {
    /// The verb on every object of a resource.
    pub fn on(verb: &'a str, group: &'a str, resource: &'a str) -> Self {
        Self { target: Protected::Resource { group, resource, name: None }, verb }
    }
}

fn targets<'a>(rule: Node<'a>) -> impl Iterator<Item = Protected<'a>> {
    let names = rule.get("resourceNames");
    let names = names.strings().map(Some).chain(names.is_empty().then_some(None));
    // Go decodes a null in a list of strings as "", which is the core group.
    let resources = rule.get("apiGroups").items().map(Node::str).flat_map(move |group| {
        let names = names.clone();
        let named = move |resource| names.clone().map(move |name| Protected::Resource { group, resource, name });
        rule.get("resources").strings().flat_map(named)
    });
    resources.chain(rule.get("nonResourceURLs").strings().map(Protected::Url))
}

/// Each permission that a `PolicyRule` spells out.
pub fn permissions<'a>(rule: Node<'a>) -> impl Iterator<Item = Permission<'a>> {
    targets(rule).flat_map(move |target| rule.get("verbs").strings().map(move |verb| Permission { target, verb }))
}

/// A rule that spells out more permissions than this is not taken apart: it equals another, or it is new.
pub const MOST_PERMISSIONS: usize = 50_000;

/// Whether `rule` is over [`MOST_PERMISSIONS`].
pub fn is_vast(rule: Node<'_>) -> bool {
    let sizes = ["apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"].map(|key| rule.get(key).len());
    sizes.iter().fold(1usize, |product, &size| product.saturating_mul(size.max(1))) > MOST_PERMISSIONS
}

fn lists(rule: Node<'_>, field: &str, wanted: &str) -> bool {
    rule.get(field).items().map(Node::str).any(|listed| listed == "*" || listed == wanted)
}

/// Whether `rule` allows all that `permission` does.
pub fn allows(rule: Node<'_>, permission: Permission<'_>) -> bool {
    lists(rule, "verbs", permission.verb)
        && match permission.target {
            Protected::Url(url) => rule
                .get("nonResourceURLs")
                .strings()
                .any(|listed| listed == url || listed.strip_suffix('*').is_some_and(|prefix| url.starts_with(prefix))),
            Protected::Resource { group, resource, name } => {
                let of_any = |sub| rule.get("resources").strings().any(|listed| listed.strip_prefix("*/") == Some(sub));
                let names = rule.get("resourceNames");
                lists(rule, "apiGroups", group)
                    && (lists(rule, "resources", resource)
                        || resource.split_once('/').is_some_and(|(_, sub)| of_any(sub)))
                    && (names.is_empty() || names.strings().any(|listed| Some(listed) == name))
            }
        }
}

/// Policy rules, indexed so that one question costs the same however many there are.
#[derive(Default)]
pub struct RuleIndex<'a> {
    /// The rules that name each thing, or all resources of one group.
    naming: HashMap<Protected<'a>, Vec<Node<'a>>>,
    /// Rules that a lookup by name would miss: those with any other wildcard, and vast ones.
    others: Vec<Node<'a>>,
}

impl<'a> RuleIndex<'a> {
    pub fn allows(&self, permission: Permission<'_>) -> bool {
        let keys = match permission.target {
            Protected::Resource { group, resource, name } => {
                [(resource, name), (resource, None), ("*", name), ("*", None)]
                    .map(|(resource, name)| Protected::Resource { group, resource, name })
            }
            url => [url; 4],
        };
        keys.iter().filter_map(|key| self.naming.get(key)).flatten().any(|&rule| lists(rule, "verbs", permission.verb))
            || self.others.iter().any(|&rule| allows(rule, permission))
    }

    /// Whether the rules together allow all that `rule` does.
    pub fn covers(&self, rule: Node<'_>) -> bool {
        if is_vast(rule) { self.others.contains(&rule) } else { permissions(rule).all(|it| self.allows(it)) }
    }
}

impl<'a> FromIterator<Node<'a>> for RuleIndex<'a> {
    fn from_iter<I: IntoIterator<Item = Node<'a>>>(rules: I) -> Self {
        let mut index = Self::default();
        for rule in rules {
            if is_vast(rule) {
                index.others.push(rule);
                continue;
            }
            let mut has_wildcard = false;
            for target in targets(rule) {
                has_wildcard |= match target {
                    Protected::Resource { group, resource, .. } => group == "*" || resource.starts_with("*/"),
                    Protected::Url(url) => url.ends_with('*'),
                };
                index.naming.entry(target).or_default().push(rule);
            }
            index.others.extend(has_wildcard.then_some(rule));
        }
        index
    }
}
