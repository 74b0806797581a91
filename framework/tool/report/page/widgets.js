// The page's building blocks. Text enters only through fill, as text nodes, so it is never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      node.addEventListener(name, value);
    else if (value !== undefined)
      node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity))
    if (child) node.append(child instanceof Node ? child : printable(child));
  return node;
}

// el("td.number.soft", {title: "..."}, "text", node, [more]); empty children are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) node.className = classes.join(" ");
  return fill(node, attributes, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

// A name or a path, which may then wrap between its parts and not in the middle of one.
function breakable(name) {
  const parts = name.match(/[^/_:,=]+[/_:,=]*|[/_:,=]+/g) ?? [];
  return el("span", parts.map((part, i) => [i > 0 && el("wbr"), part]));
}

// A sentence, in which any long word is taken for a name. Numbers and times stay whole.
function prose(text = "") {
  return text.split(/(\S{24,})/).map((part, i) => i % 2 ? breakable(part) : part);
}

// A case's label, to go under its name. Of a long one the start is drawn, and its tip has it all.
function caseLabel({label}) {
  return label && el("div.remark.label", {title: printable(label)}, prose(label));
}

function caseName(item) {
  return [breakable(item.name), caseLabel(item)];
}

function pill(tone, text) {
  return el(`span.pill.${tone}`, text);
}

function notice(tone, label, text) {
  return el(`p.notice.${tone}`, el("b", prose(`${label} `)), el("span", prose(text)));
}

function card(title, corner, ...content) {
  return el("div.card", el("div.card-top", el("h3", title), corner), content);
}

// Draws a long list a part at a time, which keeps 5,000 cases as quick as 50.
function pager(holder, first, draw) {
  const more = el("div.more");
  let items = [], shown = 0;
  function extend(number) {
    const nodes = items.slice(shown, shown + number).flatMap(item => draw(item));
    fill(holder, {}, nodes);
    shown = Math.min(items.length, shown + number);
    const left = items.length - shown, next = Math.min(left, 4 * first);
    refill(more, left > 0 && [
      button(next, `Show ${next} more`),
      left > next && button(left, `Show all ${count(items.length, "item")}`),
    ]);
    return nodes;
  }
  // The button goes away when it is pressed, so the focus moves to the first thing that it added.
  function button(number, label) {
    function click() {
      const [added] = extend(number);
      (added.querySelector("button") ?? fill(added, {tabindex: -1}, [])).focus();
    }
    return el("button", {click}, label);
  }
  function show(list, number = first) {
    items = list;
    shown = 0;
    holder.replaceChildren();
    extend(number);
  }
  addEventListener("beforeprint", () => extend(items.length));
  return {more, show, reorder: list => show(list, shown)};
}

// A view is {node, show(items)}.
function cardsView(first, draw) {
  const holder = el("div.cards"), pages = pager(holder, first, draw);
  return {node: el("div", holder, pages.more), show: pages.show};
}

const collator = new Intl.Collator("en", {numeric: true});

// What has no value goes last, whichever the direction.
function sortBy(items, key, direction) {
  const absent = value => value === undefined || Number.isNaN(value);
  return items.map(item => [key(item), item])
    .sort(([a], [b]) => absent(a) || absent(b) ?
        absent(a) - absent(b) :
        direction * (typeof a === "string" ? collator.compare(a, b) : a - b))
    .map(pair => pair[1]);
}

// Values in different units have no order, so each unit's rows stay together.
function sortByColumn(items, {key, unit}, direction) {
  const sorted = sortBy(items, key, direction);
  return unit ? sortBy(sorted, item => known(key(item)) ? unit(item) ?? "" : undefined, 1) : sorted;
}

// On a narrow screen a row wraps, so a cell carries its column's title with it.
function tableCell(style, label, content) {
  return el(`td${style ?? ""}`, {"data-label": label ? printable(label) : undefined}, content);
}

// A column is {title, cell(item), style}, and is `bare` if its cells are clear without the title.
// It sorts if it has key(item), with unit(item) if that may differ between rows. `detail` makes
// rows open: all, or those that `opens` is true of.
function tableView(columns, {detail, opens = () => true, first = 100, style = ""} = {}) {
  const body = el("tbody"), pages = pager(body, first, drawRow), opened = new Map();
  const heads = columns.map(
    column => el(`th${column.style?.replace(".name", "") ?? ""}${column.key ? ".sorts" : ""}`,
      {scope: "col"},
      column.key ? el("button", {click: () => turn(column)}, column.title) : column.title));
  let items = [], sorted = null, direction = 1;
  const inOrder = () => sorted ? sortByColumn(items, sorted, direction) : items;

  function drawRow(item) {
    const cells = columns.map(
      ({title, bare, style, cell}, i) => tableCell(style, i > 0 && !bare && title, cell(item)));
    if (!detail || !opens(item)) return el("tr", cells);
    const opener = el("button", {"aria-expanded": opened.has(item)}, cells[0].firstChild);
    cells[0].prepend(opener);
    const row = el("tr.opens", {click: toggle}, cells);
    function toggle() {
      if (opened.has(item)) {
        opened.get(item).remove();
        opened.delete(item);
      } else {
        opened.set(item, el("tr.detail", el("td", {colspan: columns.length}, detail(item))));
        row.after(opened.get(item));
      }
      opener.setAttribute("aria-expanded", opened.has(item));
    }
    return opened.has(item) ? [row, opened.get(item)] : row;
  }
  // Ascending, then descending, then the file's own order.
  function turn(column) {
    [sorted, direction] = sorted !== column ? [column, 1] :
      direction > 0                         ? [column, -1] :
                                              [null, 1];
    heads.forEach((head, i) => head.setAttribute("aria-sort",
                    columns[i] !== sorted ? "none" :
                      direction > 0       ? "ascending" :
                                            "descending"));
    pages.reorder(inOrder());
  }
  function show(list) {
    items = list;
    pages.show(inOrder());
  }
  const table = el("table", el("thead", el("tr", heads)), body);
  return {node: el("div", el(`div.sheet${style}`, table), pages.more), show};
}

function plainTable(titles, rows, styles = []) {
  const heads = titles.map((title, i) => el(`th${styles[i] ?? ""}`, {scope: "col"}, title));
  const cell = (content, i) =>
    tableCell(styles[i], i > 0 && titles.length > 2 && titles[i], content);
  return el("table.plain", el("thead", el("tr", heads)),
    el("tbody", rows.map(cells => el("tr", cells.map(cell)))));
}

// One column for each context, and a row for each fact that any of them has.
function contextSection(titles, contexts) {
  const keys = [...new Set(contexts.flatMap(Object.keys))];
  const rows =
    keys.map(key => [el("span.soft", key),
               ...contexts.map(facts => Object.hasOwn(facts, key) ? showFact(facts[key]) : "")]);
  return keys.length > 0 &&
    {title: "Context", node: el("div.sheet", plainTable(["Fact", ...titles], rows))};
}

function shardTitles(data) {
  return (data.shard_contexts ?? []).map((_, i) => `Shard ${i + 1}`);
}

function mainFacts(context) {
  const commit = context.commit && `commit ${String(context.commit).slice(0, 10)}`;
  return [
    context.cpu ?? context.host, context.compiler,
    commit && commit + (context.dirty ? " with changes" : ""), context.date
  ].filter(Boolean);
}
