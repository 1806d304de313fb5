//! Label selectors.

use crate::yaml::Node;

/// Whether every entry of the map `wanted` is among `labels`, as a Service selects pods.
pub fn contains_all(labels: Node<'_>, wanted: Node<'_>) -> bool {
    wanted.entries().all(|(key, value)| labels.get(key).exists() && labels.get(key).text() == value.text())
}

/// Whether a `LabelSelector` (`matchLabels` and `matchExpressions`) selects `labels`. An empty one selects all.
pub fn selects(selector: Node<'_>, labels: Node<'_>) -> bool {
    contains_all(labels, selector.get("matchLabels"))
        && selector.get("matchExpressions").items().all(|expression| {
            let found = labels.get(expression.get("key").str());
            let listed = found.exists() && expression.get("values").items().any(|value| value.text() == found.text());
            match expression.get("operator").str() {
                "In" => listed,
                "NotIn" => !listed,
                "Exists" => found.exists(),
                "DoesNotExist" => !found.exists(),
                _ => false,
            }
        })
}
