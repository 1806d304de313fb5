// The report, as `../data.rs` writes it and as the other scripts read it.

/**
 * @typedef {"error" | "warning" | "note"} Severity
 * @typedef {"breaking" | "privilege" | "notable" | "cosmetic"} ChangeClass
 * @typedef {"ok" | "depends" | "fails"} Outlook
 *
 * Each number below that is no release, platform or line is an index into `texts`.
 * @typedef {[dir: number, file: number, line: number, source: number[]]} Place
 * @typedef {[rule: number, message: number]} Cause
 * @typedef {[Outlook, Cause | null]} Verdict
 * @typedef {[first: number, count: number, install: Verdict, upgrade: Verdict]} VerdictRun
 * @typedef {[first: number, last: number, to: number, via: number, blockers: Cause[]]} Edge
 * @typedef {[number, Severity, number[], number, number, Place, number[], [number, Place][], number]} FindingRow
 * @typedef {{label: string, verdicts: VerdictRun[]}} Release
 * @typedef {[name: number, heads: number[], entries: number[]]} Channel
 * @typedef {{olm: string, mode: string, channels: Channel[], edges: Edge[], faults: Cause[], route: ?string}} Graph
 * @typedef {{bundle: number, against: number, changes: [ChangeClass, number, Place][]}} Comparison
 * @typedef {{name: string, group: string, label: string}} Platform
 *
 * @typedef {object} PackageData
 * @property {string} name
 * @property {string} dir
 * @property {Release[]} releases
 * @property {Graph[]} graphs
 * @property {FindingRow[]} findings
 * @property {Comparison[]} comparisons
 *
 * @typedef {object} Page
 * @property {string[]} texts
 * @property {?string} totals
 * @property {?string} outcome
 * @property {Platform[]} platforms
 * @property {[id: number, summary: number, why: number][]} rules
 * @property {FindingRow[]} leading
 * @property {PackageData[]} packages
 * @property {[what: number, why: number][]} notChecked
 * @property {[Cause, Place, number][]} allowed
 * @property {string[]} actions
 *
 * @typedef {ReturnType<typeof readFinding>} Finding
 * @typedef {Omit<PackageData, "findings"> & {id: string, findings: Finding[]}} Package
 *
 * What is shown. It is kept in the address, so that every view has a link.
 * @typedef {Record<"package" | "release" | "olm" | "q" | "severity" | "rule" | "fails", string>} View
 */

/** @type {Page} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Severity[]} */
const SEVERITIES = ["error", "warning", "note"];

/** @param {number} index */
const text = (index) => page.texts[index];

/** @param {FindingRow} row */
function readFinding([rule, severity, releases, message, help, place, notes, evidence, since]) {
  return { rule: text(rule), severity, releases, message, help, place, notes, evidence, since: text(since) };
}

/** @type {Package[]} */
const packages = page.packages
  .map((data) => {
    const isOnly = page.packages.every((other) => other === data || other.name !== data.name);
    return { ...data, id: isOnly ? data.name : `${data.dir}:${data.name}`, findings: data.findings.map(readFinding) };
  })
  .sort((a, b) => a.name.localeCompare(b.name, "en"));

const rules = new Map(page.rules.map(([id, summary, why]) => [text(id), `${text(summary)} ${text(why)}`]));

/** @returns {View} */
function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  const get = (/** @type {string} */ key) => given.get(key) ?? "";
  return {
    package: get("package"),
    release: get("release"),
    olm: get("olm"),
    q: get("q"),
    severity: get("severity"),
    rule: get("rule"),
    fails: get("fails"),
  };
}

/** The address of the current view with some of it changed. @param {Partial<View>} changes */
function addressOf(changes) {
  const entries = Object.entries({ ...currentView(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

/** The newest release that was judged, or -1. @param {Package} pkg */
const newestJudged = (pkg) => pkg.releases.findLastIndex((release) => release.verdicts.length > 0);

/** @param {Release | undefined} release @param {number} platform */
const verdictOn = (release, platform) =>
  release?.verdicts.find(([first, count]) => platform >= first && platform < first + count);

/** What the search and the filters let through. */
class Filter {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.words = view.q.toLowerCase().split(/\s+/).filter(Boolean);
    this.isNarrow = Boolean(this.words.length || view.severity || view.rule);
  }

  /** Whether each word is in one of the texts. @param {() => string[]} texts */
  finds(texts) {
    const all = this.words.length ? texts().join("\n").replaceAll("`", "").toLowerCase() : "";
    return this.words.every((word) => all.includes(word.replaceAll("`", "")));
  }

  /** @param {Package} pkg */
  findings(pkg) {
    const { severity, rule } = this.view;
    return pkg.findings.filter(
      (it) =>
        (!severity || it.severity === severity) &&
        (!rule || it.rule === rule) &&
        this.finds(() => [pkg.name, it.rule, text(it.message), text(it.place[1])]),
    );
  }

  /** @param {Package} pkg @param {Comparison} comparison */
  changes(pkg, comparison) {
    if (this.view.severity || this.view.rule) return [];
    return comparison.changes.filter(([kind, message]) => this.finds(() => [pkg.name, kind, text(message)]));
  }

  /** @param {Package} pkg */
  keeps(pkg) {
    const { fails, severity, rule } = this.view;
    const newest = pkg.releases[newestJudged(pkg)];
    const failsOn = (/** @type {Platform} */ platform, /** @type {number} */ index) =>
      (fails === "any" || fails === platform.name) && verdictOn(newest, index)?.[3][0] === "fails";
    if (fails && !page.platforms.some(failsOn)) return false;
    return (
      (!severity && !rule && this.finds(() => [pkg.name])) ||
      this.findings(pkg).length > 0 ||
      pkg.comparisons.some((comparison) => this.changes(pkg, comparison).length > 0)
    );
  }
}
