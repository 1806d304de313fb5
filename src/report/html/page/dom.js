// Building blocks. Text goes into the page only as text nodes and attribute values.

/** @typedef {Node | string | false | null | undefined} Child */

/** How many items a long list shows at a time. */
const PAGE_SIZE = 25;

/**
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number | boolean>} attributes those that are `false` are left out
 * @param {(Child | Child[])[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child) node.append(child);
  }
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {...(Child | Child[])} children
 */
const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @param {"svg" | "path" | "circle"} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Child | Child[])} children
 */
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** "1 error", "2 errors". @param {number} n @param {string} noun */
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** A message, with what it has in backticks as code. @param {string} message */
const prose = (message) => message.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @param {string} kind a severity, a class of change or an outlook @param {string} [label] */
const badge = (kind, label = kind) => h("span", { class: `badge ${kind}` }, label);

/** @param {Cause} cause */
const causeLine = ([rule, message]) => [...prose(text(message)), " ", h("span", { class: "rule" }, text(rule))];

/** A file and line, with that line below. @param {Place} place @param {string} [shows] */
function source([dir, file, line, [before, marked, after]], shows = "") {
  const where = text(dir) + text(file) + (line ? `:${line}` : "");
  return h(
    "div",
    { class: "source" },
    h("div", { class: "where" }, where, shows && h("span", { class: "shows" }, prose(shows))),
    before + marked + after > 0 && h("pre", {}, text(before), h("mark", {}, text(marked)), text(after)),
  );
}

/**
 * A list that shows its first items, and more on request.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} render
 */
function paged(items, render) {
  const list = h("ul", { class: "items" });
  const more = h("button", { type: "button", class: "more" });
  const show = (/** @type {number} */ size) => {
    const added = items.slice(list.children.length, list.children.length + size).map(render);
    list.append(...added);
    more.textContent = `Show more (${(items.length - list.children.length).toLocaleString("en")} left)`;
    more.hidden = list.children.length === items.length;
    return added[0];
  };
  more.addEventListener("click", () => fill(show(4 * PAGE_SIZE), { tabindex: -1 }, []).focus());
  show(PAGE_SIZE);
  return h("div", {}, list, more);
}

/** A part that is built when it is first opened. @param {Child[]} summary @param {boolean} open @param {() => Child[]} body */
function disclosure(summary, open, body) {
  const details = h("details", { open }, h("summary", {}, summary), open && body());
  if (!open) details.addEventListener("toggle", () => fill(details, {}, body()), { once: true });
  return details;
}

/** @param {string} title @param {...(Child | Child[])} children */
const section = (title, ...children) => h("section", {}, h("h2", {}, title), ...children);

/** @param {string} message */
const nothing = (message) => h("p", { class: "nothing" }, message);
