//! Accounts, roles and bindings.

use crate::rules::{Check, Group};

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

rules! {
    ROLE_UNKNOWN: "generate-role-unknown", Generate, Error,
        "One of the operator's accounts is bound to a role that the source does not define.",
        "The CSV holds rules and not names of roles, and these rules depend on the cluster.",
        "give the rules under `roles`, or keep the binding as a file with `keepBindings`";
    AUTHENTICATION_READER: "generate-authentication-reader", Generate, Error,
        "An account that serves no webhook or APIService is bound to the authentication reader in `kube-system`.",
        "OLM makes that binding only for accounts that do. Accepted, the account may read the ConfigMap \
         `extension-apiserver-authentication` in any namespace.",
        "`accept` this rule for the binding, or `exclude` the binding";
    CLUSTER_ADMIN: "generate-cluster-admin", Generate, Warning,
        "An account gets the rules of `cluster-admin`.",
        "Upstream grants the same, and whoever approves the install grants everything.",
        "say so in the description, or patch the binding to a narrower role";
    AGGREGATION_FROZEN: "generate-aggregation-frozen", Generate, Warning,
        "An account is bound to an aggregated ClusterRole.",
        "The CSV gets the rules of the source's matching roles. Roles that others add later no longer count. Under \
         `strict` this stops the run if the operator may itself create such roles.",
        "keep the binding as a file with `keepBindings` if the operator relies on later additions";
    BINDING_KEPT: "generate-binding-kept", Generate, Warning,
        "A binding that stays a file names the operator's namespace.",
        "OLM never rewrites subjects, so it works only when the operator is installed there.",
        "tell users which namespace to install in";
    SUBJECT_BROAD: "generate-subject-broad", Generate, Warning,
        "A binding grants a role to everyone, or to everyone who has signed in.",
        "Upstream grants the same, and the CSV's permissions do not show it to whoever approves the install.",
        "check that this is meant, or patch the subject out";
    GRANT_OMITTED: "generate-grant-omitted", Generate, Note,
        "A subject or a rule that has no effect upstream is left out.",
        "The subject is an account that the source neither defines nor uses, or the rule gives non-resource URLs \
         through a RoleBinding.",
        "if the operator creates that account at run time, list the binding under `keepBindings`";
    DEFAULT_ACCOUNT: "generate-default-account", Generate, Warning,
        "The `default` account gets rules.",
        "Every other pod in the namespace that names no account gets them too.",
        "patch the Deployment and the bindings to an account of the operator's own";
    PROMOTED: "generate-permissions-promoted", Generate, Warning,
        "Under AllNamespaces, OLM grants an account's namespaced rules in every namespace.",
        "A Role that reads one namespace's Secrets upstream then reads them all.",
        "list the RoleBinding under `keepBindings` to keep it in the install namespace";
    BOUND_BY_NAME: "generate-role-bound-by-name", Generate, Warning,
        "An account may create bindings, and several of its ClusterRoles lose their names in the CSV.",
        "An operator that binds one of them by name at run time would bind a role that does not exist.",
        "list those that it binds under `keepRoles`, or write `keepRoles: []`";
}
