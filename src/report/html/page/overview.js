// All packages against the platforms, and the rules that they break.

/** Up to this many platforms, a cell has room for words. */
const WORDY_COLUMNS = 4;

/** @param {Finding[]} findings @param {Severity} severity */
function countCell(findings, severity) {
  const total = findings.filter((finding) => finding.severity === severity).length;
  return h("td", { class: total ? `number ${severity}` : "number zero" }, total.toLocaleString("en"));
}

/** @param {Package} pkg @param {Filter} filter @param {boolean} hasChanges */
function packageRow(pkg, filter, hasChanges) {
  const newest = pkg.releases[newestJudged(pkg)];
  const cells = page.platforms.map((platform, index) => {
    const run = verdictOn(newest, index);
    const { kind, sign, words } = outlookOf(run);
    const cause = run && (run[2][0] === "fails" ? run[2][1] : run[3][1]);
    const title = `${platform.name}: ${words}${cause ? `. ${text(cause[1])}` : ""}`;
    const edge = platform.group === page.platforms[index - 1]?.group ? "" : " first";
    const label = page.platforms.length > WORDY_COLUMNS ? sign : `${sign} ${words}`;
    return h("td", { class: `cell ${kind}${edge}`, title, "aria-label": title }, label);
  });
  const found = filter.findings(pkg);
  const changes = pkg.comparisons.flatMap((comparison) => filter.changes(pkg, comparison));
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, h("a", { href: addressOf({ package: pkg.id }), title: pkg.dir }, pkg.name)),
    h("td", { class: "newest", title: newest?.label ?? false }, newest?.label),
    countCell(found, "error"),
    countCell(found, "warning"),
    hasChanges && h("td", { class: "number" }, String(changes.length)),
    cells,
  );
}

/** @param {Package[]} shown @param {Filter} filter */
function packageTable(shown, filter) {
  const hasChanges = packages.some((pkg) => pkg.comparisons.length);
  const groups = [...new Set(page.platforms.map((platform) => platform.group))];
  const named = ["Package", "Newest", "Errors", "Warnings", ...(hasChanges ? ["Changes"] : [])];
  const heading = h(
    "thead",
    {},
    h(
      "tr",
      {},
      named.map((name, index) => h("th", { scope: "col", rowspan: 2, class: index > 1 && "number" }, name)),
      groups.map((group) => {
        const members = page.platforms.filter((platform) => platform.group === group);
        const rowspan = members[0].label === "any" ? 2 : 1;
        return h("th", { scope: "colgroup", colspan: members.length, rowspan, class: "group" }, group);
      }),
    ),
    h(
      "tr",
      {},
      page.platforms.map(({ label }) => label !== "any" && h("th", { scope: "col", class: "release" }, label)),
    ),
  );
  const legend = [
    ["ok", "✓", "installs and upgrades"],
    ["depends", "?", "depends on the cluster"],
    ["stuck", "↑", "installs, but an upgrade to it fails"],
    ["fails", "✕", "does not install"],
  ];
  return [
    h(
      "p",
      { class: "legend" },
      legend.map(([kind, sign, words]) => h("span", {}, badge(kind, sign), words)),
    ),
    h(
      "div",
      { class: "card scroll", tabindex: 0, role: "region", "aria-label": "Packages" },
      h(
        "table",
        { class: page.platforms.length > WORDY_COLUMNS ? "packages dense" : "packages" },
        heading,
        h(
          "tbody",
          {},
          shown.map((pkg) => packageRow(pkg, filter, hasChanges)),
        ),
      ),
    ),
  ];
}

/** The gravest first, then the most widespread. @param {Package[]} shown @param {Filter} filter */
function ruleList(shown, filter) {
  /** @type {Map<string, {rule: string, severity: Severity, packages: Set<Package>}>} */
  const tally = new Map();
  for (const pkg of shown) {
    for (const { rule, severity } of filter.findings(pkg)) {
      const row = tally.get(severity + rule) ?? { rule, severity, packages: new Set() };
      tally.set(severity + rule, row);
      row.packages.add(pkg);
    }
  }
  const rows = [...tally.values()].sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.packages.size - a.packages.size,
  );
  const item = (/** @type {typeof rows[number]} */ { rule, severity, packages: found }) =>
    h(
      "li",
      { class: "tally" },
      badge(severity),
      h("a", { href: addressOf({ rule, severity }) }, rule),
      h("span", { class: "count" }, count(found.size, "package")),
    );
  return rows.length > 0 && section("Rules", h("div", { class: "card" }, paged(rows, item)));
}

/** @param {Filter} filter */
function overview(filter) {
  const shown = packages.filter((pkg) => filter.keeps(pkg));
  const title =
    shown.length < packages.length ? `${shown.length} of ${packages.length} packages` : count(shown.length, "package");
  return [
    h("h1", { tabindex: -1 }, title),
    packages.length > 0 &&
      h(
        "p",
        { class: "hint" },
        "The platforms judge each package's newest release. The counts are of all its releases, each fault once.",
      ),
    ...(shown.length
      ? packageTable(shown, filter)
      : [nothing(packages.length ? "No package matches." : "Nothing to report.")]),
    ruleList(shown, filter),
  ];
}
