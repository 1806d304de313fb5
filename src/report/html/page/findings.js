// A package's findings and changes.

/** The most findings of a package that are shown without being asked for. */
const OPEN_FINDINGS = 12;

/** "1.0.0 and 1.1.0", or "5 releases, 1.0.0 to 1.4.0". @param {Package} pkg @param {number[]} releases */
function releaseList(pkg, releases) {
  const labels = releases.toSorted((a, b) => a - b).map((index) => pkg.releases[index]?.label);
  return labels.length > 2 ? `${labels.length} releases, ${labels[0]} to ${labels.at(-1)}` : labels.join(" and ");
}

/** @param {Finding} finding @param {string} releases @param {boolean} hasHelp */
function findingItem(finding, releases, hasHelp) {
  const labelled = (/** @type {string} */ label, /** @type {number} */ message) =>
    h("p", { class: "detail" }, h("b", {}, label), " ", prose(text(message)));
  const when = [releases, finding.since && `also in ${finding.since}`].filter(Boolean).join("; ");
  return h(
    "li",
    { class: "finding" },
    h(
      "p",
      { class: "message" },
      h("span", {}, prose(text(finding.message))),
      when && h("span", { class: "when" }, when),
    ),
    source(finding.place),
    finding.evidence.map(([shows, place]) => source(place, text(shows))),
    finding.notes.map((note) => labelled("Note", note)),
    hasHelp && labelled("Fix", finding.help),
  );
}

/** The findings of one rule, those of the newest release first. @param {Package} pkg @param {Finding[]} like @param {boolean} open */
function ruleGroup(pkg, like, open) {
  const [{ rule, severity, help }] = like;
  const newest = (/** @type {Finding} */ finding) => Math.max(-1, ...finding.releases);
  const sharesHelp = like.every((finding) => finding.help === help);
  const isOld = like.every((finding) => finding.since);
  const summary = [
    badge(severity),
    h("span", { class: "id" }, rule),
    h("span", { class: "count" }, isOld ? `${like.length}, not new` : String(like.length)),
  ];
  return disclosure(summary, open && !isOld, () => [
    h("p", { class: "about" }, prose(rules.get(rule) ?? "")),
    sharesHelp && h("p", { class: "about detail" }, h("b", {}, "Fix"), " ", prose(text(help))),
    paged(
      like.toSorted((a, b) => newest(b) - newest(a)),
      (finding) => findingItem(finding, pkg.releases.length > 1 ? releaseList(pkg, finding.releases) : "", !sharesHelp),
    ),
  ]);
}

/** @param {Package} pkg @param {Filter} filter @param {number} release the only one to show, or -1 */
function findingsSection(pkg, filter, release) {
  const found = filter
    .findings(pkg)
    .filter((it) => release < 0 || !it.releases.length || it.releases.includes(release));
  const groups = SEVERITIES.flatMap((severity) => {
    const graded = found.filter((finding) => finding.severity === severity);
    return [...new Set(graded.map((it) => it.rule))].sort().map((rule) => graded.filter((it) => it.rule === rule));
  });
  const isShort = found.length <= OPEN_FINDINGS || groups.length === 1;
  return section(
    release < 0 ? "Findings" : `Findings in ${pkg.releases[release].label}`,
    release >= 0 &&
      h("p", { class: "hint" }, h("a", { href: addressOf({ release: "" }) }, "Show those of every release")),
    groups.map((like) =>
      ruleGroup(pkg, like, isShort || (like[0].severity === "error" && like.length <= OPEN_FINDINGS)),
    ),
    !groups.length && nothing(filter.isNarrow ? "No finding matches." : "No findings."),
  );
}

/** @param {Package} pkg @param {Comparison} comparison @param {Filter} filter */
function changesSection(pkg, comparison, filter) {
  const changes = filter.changes(pkg, comparison);
  const groups = [...new Set(changes.map(([kind]) => kind))].map((kind) => {
    const like = changes.filter((change) => change[0] === kind);
    const open = kind === "breaking" || kind === "privilege" || (kind === "notable" && like.length <= OPEN_FINDINGS);
    return disclosure([badge(kind), h("span", { class: "count" }, count(like.length, "change"))], open, () => [
      paged(like, ([, message, place]) =>
        h("li", { class: "change" }, h("p", { class: "message" }, h("span", {}, prose(text(message)))), source(place)),
      ),
    ]);
  });
  const against = comparison.against ? ["compared with ", h("code", {}, text(comparison.against))] : ["all new"];
  return section(
    "Changes",
    h("p", { class: "hint" }, h("code", {}, text(comparison.bundle)), ", ", against),
    groups,
    !groups.length && nothing(comparison.changes.length ? "No change matches." : "Nothing changes."),
  );
}
