// A package's releases: the upgrade graph, and what becomes of one release on each platform.

/** The height of a release's row, as in style.css. */
const ROW = 28;

/** How far to the left an edge's curve is pulled. @param {Edge} edge */
const bulge = ([first, , to]) => Math.min(150, 4 + 20 * Math.sqrt(Math.abs(to - first)));

/** One cell of a table of platforms, whose sign does not depend on its colour. @param {VerdictRun | undefined} run */
function outlookOf(run) {
  if (!run) return { kind: "none", sign: "·", words: "not judged" };
  const [, , [install], [upgrade]] = run;
  if (install === "fails") return { kind: "fails", sign: "✕", words: "install fails" };
  if (upgrade === "fails") return { kind: "stuck", sign: "↑", words: "upgrade fails" };
  return upgrade === "depends"
    ? { kind: "depends", sign: "?", words: "depends" }
    : { kind: "ok", sign: "✓", words: "ok" };
}

/** An arc for each edge, bulging further the more releases it passes. @param {Package} pkg @param {Graph} graph @param {number} chosen */
function drawing(pkg, graph, chosen) {
  const x = 16 + 0.75 * graph.edges.reduce((widest, edge) => Math.max(widest, bulge(edge)), 0);
  const y = (/** @type {number} */ release) => (pkg.releases.length - release - 0.5) * ROW;
  const arc = (/** @type {Edge} */ edge) => {
    const [first, last, to, via, blockers] = edge;
    const reach = x - bulge(edge);
    const [start, end] = [y(first), y(to)];
    const curve = `M${x - 5} ${start}C${reach} ${start} ${reach} ${end} ${x - 7} ${end}`;
    const head = `M${x - 12} ${end - 3}L${x - 7} ${end}L${x - 11} ${end + 4}`;
    // A run of releases that lead to one has a bar along them.
    const bar = last > first && (to === chosen || blockers.length) ? `M${x - 8} ${start}V${y(last)}` : "";
    const classes = ["edge", text(via), blockers.length && "blocked", to === chosen && "chosen"];
    return svg("path", { d: curve + head + bar, class: classes.filter(Boolean).join(" ") });
  };
  const weight = (/** @type {Edge} */ edge) => Number(edge[4].length > 0) + 2 * Number(edge[2] === chosen);
  return svg(
    "svg",
    { width: x + 10, height: pkg.releases.length * ROW, "aria-hidden": "true" },
    graph.edges.toSorted((a, b) => weight(a) - weight(b)).map(arc),
    pkg.releases.map((_, index) =>
      svg("circle", { cx: x, cy: y(index), r: 4, class: index === chosen ? "chosen" : "" }),
    ),
  );
}

/** @param {Package} pkg @param {Graph | undefined} graph @param {number} index @param {number} chosen */
function releaseRow(pkg, graph, index, chosen) {
  const { label, verdicts } = pkg.releases[index];
  const heads = new Set(graph?.channels.filter(([, tips]) => tips.includes(index)).map(([name]) => text(name)));
  const failing = verdicts.filter((run) => run[2][0] === "fails").reduce((sum, run) => sum + run[1], 0);
  const judged = verdicts.reduce((sum, run) => sum + run[1], 0);
  const link = h(
    "a",
    { href: addressOf({ release: label }), id: `release-${index}`, "aria-current": index === chosen && "true" },
    h("span", { class: "version" }, label),
    graph?.edges.some((edge) => edge[2] === index && edge[4].length) && badge("stuck", "upgrade blocked"),
    failing > 0 && badge("fails", failing < judged ? `fails on ${failing} of ${judged}` : "install fails"),
    [...heads].map((name) => h("span", { class: "channel", title: "The head of this channel" }, name)),
  );
  // The list is one stop for the tab key, and the arrows move within it.
  link.tabIndex = index === chosen ? 0 : -1;
  return h("li", {}, link);
}

/** "OpenShift, OLM v0: 4.12 to 4.15" for each group of platforms in a run. @param {VerdictRun} run */
function platformsOf([first, length]) {
  const platforms = page.platforms.slice(first, first + length);
  return [...new Set(platforms.map((it) => it.group))].map((group) => {
    const labels = platforms.filter((it) => it.group === group).map((it) => it.label);
    const range = labels.length > 1 ? `${labels[0]}–${labels.at(-1)}` : labels[0];
    return h("div", {}, range === "any" ? group : group.replace(",", ` ${range},`));
  });
}

/** @param {Release} release */
function verdictTable(release) {
  /** One row for the platforms that have the same verdicts for the same reasons. @type {Map<string, VerdictRun[]>} */
  const alike = new Map();
  for (const run of release.verdicts) {
    const key = JSON.stringify(run.slice(2));
    alike.set(key, [...(alike.get(key) ?? []), run]);
  }
  const rows = [...alike.values()].map((runs) => {
    const [, , [install, installCause], [upgrade, upgradeCause]] = runs[0];
    const ownCause = String(upgradeCause) === String(installCause) ? null : upgradeCause;
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, runs.flatMap(platformsOf)),
      h("td", {}, badge(install)),
      h("td", {}, badge(upgrade)),
      h(
        "td",
        {},
        installCause && h("p", {}, ownCause && h("b", {}, "Install: "), causeLine(installCause)),
        ownCause && h("p", {}, installCause && h("b", {}, "Upgrade: "), causeLine(ownCause)),
        upgrade !== install && !upgradeCause && "No earlier release was given.",
      ),
    );
  });
  const heading = ["Platform", "Install", "Upgrade", "Because"].map((name) => h("th", { scope: "col" }, name));
  return h("table", { class: "verdicts" }, h("thead", {}, h("tr", {}, heading)), h("tbody", {}, rows));
}

/** @param {Package} pkg @param {Graph} graph @param {number} chosen */
function edgeList(pkg, graph, chosen) {
  const edges = graph.edges.filter((edge) => edge[2] === chosen).sort((a, b) => b[1] - a[1]);
  const label = (/** @type {number} */ index) => pkg.releases[index].label;
  const items = edges.map(([first, last, , via, blockers]) =>
    h(
      "li",
      {},
      h("b", {}, first < last ? `${label(first)} to ${label(last)}` : label(last)),
      text(via) === "assumed" ? ", assumed " : [", by ", h("code", {}, text(via)), " "],
      blockers.length > 0 && badge("stuck", "blocked"),
      blockers.map((cause) => h("p", {}, causeLine(cause))),
    ),
  );
  const channels = new Set(
    graph.channels.filter(([, , entries]) => entries.includes(chosen)).map(([name]) => text(name)),
  );
  return [
    h("h4", {}, `Upgrades to it on ${graph.olm}`),
    items.length ? h("ul", { class: "edges" }, items) : h("p", { class: "hint" }, "No release leads to it."),
    h("h4", {}, "Channels"),
    h("p", {}, channels.size ? [...channels].map((name) => h("span", { class: "channel" }, name)) : "It is in none."),
  ];
}

/** @param {KeyboardEvent} event */
function moveAmongReleases(event) {
  const row = event.target instanceof Element ? event.target.closest("li") : null;
  const next = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
  const link = next?.querySelector("a");
  if (!link) return;
  event.preventDefault();
  link.focus();
  location.replace(link.hash);
}

/** @param {Package} pkg @param {View} view @param {number} chosen */
function releasesSection(pkg, view, chosen) {
  const graph = pkg.graphs.find((it) => it.olm === view.olm) ?? pkg.graphs.at(0);
  const release = pkg.releases[chosen];
  const rows = h("ol", {}, pkg.releases.map((_, index) => releaseRow(pkg, graph, index, chosen)).reverse());
  rows.addEventListener("keydown", moveAmongReleases);
  const tabs = pkg.graphs.map((it, index) =>
    h("a", { href: addressOf({ olm: it.olm }), id: `olm-${index}`, "aria-current": it === graph && "true" }, it.olm),
  );
  const key = (/** @type {string} */ kind, /** @type {string} */ label) =>
    h("span", {}, svg("svg", { width: 22, height: 8 }, svg("path", { d: "M0 4H22", class: `edge ${kind}` })), label);
  return section(
    "Releases and upgrades",
    graph?.route && h("p", { class: "route" }, prose(graph.route)),
    page.totals === null && graph?.faults.map((cause) => h("p", {}, badge("error"), " ", causeLine(cause))),
    h(
      "div",
      { class: "releases" },
      h(
        "div",
        { class: "card" },
        tabs.length > 1 && h("nav", { class: "tabs", "aria-label": "Whose upgrades to draw" }, tabs),
        h("div", { class: "graph", id: "graph" }, graph && drawing(pkg, graph, chosen), rows),
        graph &&
          h("p", { class: "legend", title: `Edges from: ${graph.mode}` }, [
            key("replaces", "replaces"),
            key("skips", "skips or range"),
            key("assumed", "assumed"),
            key("blocked", "blocked"),
          ]),
      ),
      h(
        "div",
        { class: "card panel" },
        h("h3", {}, release.label),
        release.verdicts.length > 0 && verdictTable(release),
        graph && edgeList(pkg, graph, chosen),
      ),
    ),
  );
}
