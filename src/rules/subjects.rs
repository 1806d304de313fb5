//! Binding subjects against the install namespace. OLM applies a binding file with its subjects as written.

use super::{BundleContext, Check, Group};
use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::k8s::{Object, rbac};
use crate::text::quoted_list;
use crate::yaml::Node;

rules! {
    #![Depends]
    SUBJECT_NAMESPACE: "rbac-subject-namespace", Default, Error,
        "A binding names one of the bundle's own accounts in a namespace other than the install namespace.",
        "OLM never rewrites subjects, so the install succeeds and the account lacks these rights. The install \
         namespace is `--namespace`, else the configuration's, else the CSV's suggested one. The `operatorhub` \
         suite also tries the one that OperatorHub.io's instructions use.",
        "move the role's rules to the CSV's `clusterPermissions` or `permissions`, which OLM binds wherever it installs";
    SUBJECT_PINNED: "rbac-subject-pinned", Default, Warning,
        "A binding names one of the bundle's own accounts in a fixed namespace.",
        "The installer chooses the namespace, and OLM does not enforce the suggested one. Installed anywhere \
         else, the account lacks these rights.",
        "move the role's rules to the CSV's `clusterPermissions` or `permissions`; in a RoleBinding, leaving out the subject's namespace also works";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let bindings: Vec<Object<'_>> =
        bundle.objects().filter(|object| matches!(object.kind(), "RoleBinding" | "ClusterRoleBinding")).collect();
    let Some(csv) = bundle.csv().filter(|_| !bindings.is_empty()) else { return };
    let mut own = bundle.created_accounts();
    own.extend(csv.deployments().map(|deployment| deployment.account()));
    let on_the_hub = context.options.has(Suite::Operatorhub).then(|| {
        if csv.supports("AllNamespaces") { "operators".to_owned() } else { format!("my-{}", bundle.package()) }
    });
    let installs =
        [(context.install_namespace(), "the install namespace is"), (on_the_hub, "OperatorHub.io installs it in")];

    for binding in bindings {
        let subjects: Vec<NamedAccount<'_>> = binding
            .get("subjects")
            .items()
            .filter_map(NamedAccount::new)
            .filter(|subject| own.contains(subject.account))
            .collect();
        // An account that the binding also lists for the install namespace, or for any, gets its rights.
        let reaches = |account: &str, namespace: &str| {
            subjects
                .iter()
                .any(|other| other.account == account && (other.namespace == namespace || other.namespace.is_empty()))
        };
        let pinned: Vec<&NamedAccount<'_>> = subjects.iter().filter(|subject| !reaches(subject.account, "")).collect();
        let missed = installs.iter().find_map(|(namespace, lead)| {
            let namespace = namespace.as_deref()?;
            let missed: Vec<_> =
                pinned.iter().copied().filter(|subject| !reaches(subject.account, namespace)).collect();
            (!missed.is_empty()).then_some((missed, namespace, lead))
        });
        let role = binding.at("roleRef.name").str();
        if let Some((missed, namespace, lead)) = missed {
            findings
                .add(
                    &SUBJECT_NAMESPACE,
                    missed[0].place,
                    format!("{}, but {lead} `{namespace}`", describe(binding, &missed)),
                )
                .note(format!("OLM reports success, and the rights of `{role}` are missing"));
        } else if let Some(first) = pinned.first() {
            findings.add(
                &SUBJECT_PINNED,
                first.place,
                format!("{}, so it works only when installed there", describe(binding, &pinned)),
            );
        }
    }
}

struct NamedAccount<'a> {
    account: &'a str,
    namespace: &'a str,
    place: Node<'a>,
}

impl<'a> NamedAccount<'a> {
    fn new(node: Node<'a>) -> Option<Self> {
        let rbac::Subject::Account { name, namespace } = rbac::Subject::of(node) else { return None };
        Some(Self {
            account: name,
            namespace: namespace.unwrap_or_default(),
            place: rbac::Subject::namespace_node(node),
        })
    }
}

fn describe(binding: Object<'_>, subjects: &[&NamedAccount<'_>]) -> String {
    let distinct = |field: for<'s> fn(&NamedAccount<'s>) -> &'s str| {
        quoted_list(subjects.iter().map(|subject| field(subject)).collect::<std::collections::BTreeSet<_>>())
    };
    format!(
        "{binding} names {} in the namespace {}",
        distinct(|subject| subject.account),
        distinct(|subject| subject.namespace)
    )
}
