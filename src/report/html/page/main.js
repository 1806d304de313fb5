// The frame of the page, and the choice of what it shows.

const main = h("main", {});
const search = h("input", {
  type: "search",
  name: "q",
  placeholder: "Search packages and findings  ( / )",
  "aria-label": "Search packages and findings",
});
const announcement = h("p", { class: "unseen", role: "status" });

/** @param {keyof View} name @param {string} label @param {string} all @param {[value: string, label: string][]} choices */
function menu(name, label, all, choices) {
  const options = [["", all], ...choices].map(([value, words]) => h("option", { value }, words));
  return h("select", { name, "aria-label": label }, options);
}

const controls = [
  search,
  menu(
    "severity",
    "Severity",
    "Every severity",
    SEVERITIES.map((it) => [it, `Only ${it}s`]),
  ),
  menu(
    "rule",
    "Rule",
    "Every rule",
    [...rules.keys()].map((rule) => [rule, rule]),
  ),
  menu("fails", "Platform", "Every verdict", [
    ["any", "Fails on any platform"],
    ...page.platforms.map((it) => /** @type {[string, string]} */ ([it.name, `Fails on ${it.name}`])),
  ]),
];

/** @param {Package} pkg @param {Filter} filter */
function packageView(pkg, filter) {
  const named = pkg.releases.findIndex((release) => release.label === filter.view.release);
  const chosen = [named, newestJudged(pkg), pkg.releases.length - 1].find((index) => index >= 0);
  return [
    packages.length > 1 &&
      h("a", { class: "back", href: addressOf({ package: "", release: "", olm: "" }) }, "← All packages"),
    h("h1", { tabindex: -1 }, h("a", { href: `#${new URLSearchParams({ package: pkg.id })}` }, pkg.name)),
    h(
      "p",
      { class: "hint" },
      [pkg.dir, pkg.releases.length && count(pkg.releases.length, "release")].filter(Boolean).join(" · "),
    ),
    chosen !== undefined && releasesSection(pkg, filter.view, chosen),
    page.totals !== null && findingsSection(pkg, filter, named),
    ...pkg.comparisons.map((comparison) => changesSection(pkg, comparison, filter)),
  ];
}

/** What is said of the run as a whole, or of it in one package's folder. @param {Filter} filter @param {string} dir */
function remarks(filter, dir) {
  const concerns = (/** @type {string} */ words) =>
    `${words}/`.includes(dir && `${dir}/`) && filter.finds(() => [words]);
  const skipped = page.notChecked.filter(([what]) => concerns(text(what)));
  const allowed = page.allowed.filter(([, place]) => concerns(text(place[0])));
  const list = (/** @type {string} */ title, /** @type {number} */ total, /** @type {() => Child} */ body) =>
    total > 0 &&
    section(
      title,
      disclosure([h("span", { class: "count" }, count(total, "item"))], total <= 5, () => [body()]),
    );
  return [
    list("Not checked", skipped.length, () =>
      paged(skipped, ([what, why]) => h("li", {}, h("b", {}, prose(text(what))), ": ", prose(text(why)))),
    ),
    list("Allowed by the configuration", allowed.length, () =>
      paged(allowed, ([cause, place, reason]) =>
        h(
          "li",
          {},
          h("p", {}, causeLine(cause)),
          source(place),
          h("p", { class: "detail" }, h("b", {}, "Reason"), " ", text(reason)),
        ),
      ),
    ),
  ];
}

/** @type {Package | undefined} */
let shownPackage;

function render() {
  const view = currentView();
  const filter = new Filter(view);
  const pkg = packages.length === 1 ? packages[0] : packages.find((it) => it.id === view.package);
  const [focused, scrolled] = [document.activeElement?.id, document.getElementById("graph")?.scrollTop];
  const absent = view.package && !packages.some((it) => it.id === view.package);
  main.replaceChildren();
  fill(main, {}, [
    absent && nothing(`This report has no package “${view.package}”.`),
    pkg ? packageView(pkg, filter) : overview(filter),
    remarks(filter, pkg && packages.length > 1 ? pkg.dir : ""),
  ]);
  for (const control of controls) control.value = view[/** @type {keyof View} */ (control.name)];
  controls[3].hidden = Boolean(pkg) || !page.platforms.length;
  document.title = pkg ? `${pkg.name} · olmkit` : "olmkit report";
  announcement.textContent = main.querySelector("h1")?.textContent ?? "";

  const graph = document.getElementById("graph");
  if (pkg === shownPackage) {
    graph?.scrollTo(0, scrolled ?? 0);
    if (focused) document.getElementById(focused)?.focus();
  } else {
    const row = graph?.querySelector("[aria-current]")?.parentElement;
    graph?.scrollTo(0, (row?.offsetTop ?? 0) - 4 * ROW);
    scrollTo(0, 0);
    if (packages.length > 1) main.querySelector("h1")?.focus({ preventScroll: true });
  }
  shownPackage = pkg;
}

for (const control of controls) {
  control.addEventListener("input", () => {
    history.replaceState(null, "", addressOf({ [control.name]: control.value }));
    render();
  });
}
addEventListener("hashchange", render);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
});

const hasFailed = page.outcome?.startsWith("Failed");
fill(document.body, {}, [
  h(
    "header",
    {},
    h(
      "div",
      { class: "summary" },
      h("a", { class: "brand", href: "#" }, "olmkit"),
      page.outcome && badge(hasFailed ? "fails" : "ok", page.outcome),
      h("span", {}, prose([page.totals, ...page.actions].filter(Boolean).join(" "))),
    ),
    page.totals !== null && h("div", { class: "controls", role: "search" }, controls),
  ),
  page.leading.length > 0 &&
    h(
      "aside",
      { class: "leading" },
      h("h2", {}, "New exceptions"),
      paged(page.leading.map(readFinding), (finding) => findingItem(finding, "", true)),
    ),
  main,
  announcement,
]);
render();
