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

function pill(tone, text) {
  return el(`span.pill.${tone}`, text);
}

function notice(tone, label, text) {
  return el(`p.notice.${tone}`, el("b", `${label} `), el("span", text));
}

function card(title, corner, ...content) {
  return el("div.card", el("div.card-top", el("h3", title), corner), content);
}

// Draws a long list a part at a time, which keeps 5,000 cases as quick as 50.
function pager(holder, first, draw) {
  const more = el("div.more");
  let items = [], shown = 0;
  function extend(number) {
    fill(holder, {}, items.slice(shown, shown + number).map(draw));
    shown = Math.min(items.length, shown + number);
    const left = items.length - shown, next = Math.min(left, 4 * first);
    refill(more, left > 0 && [
      el("button", {click: () => extend(next)}, `Show ${next} more`),
      left > next &&
        el("button", {click: () => extend(left)}, `Show all ${count(items.length, "item")}`),
    ]);
  }
  return {
    more,
    show(list) {
      items = list;
      shown = 0;
      holder.replaceChildren();
      extend(first);
    }
  };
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

// A column is {title, cell(item), key(item) if it sorts, style}. `detail` makes rows open.
function tableView(columns, {detail, first = 100, style = ""} = {}) {
  const body = el("tbody"), pages = pager(body, first, drawRow);
  const heads = columns.map(
    column => el(`th${column.style?.replace(".name", "") ?? ""}`, {scope: "col"},
      column.key ? el("button", {click: () => turn(column)}, column.title) : column.title));
  let items = [], sorted = null, direction = 1;

  function drawRow(item) {
    const cells = columns.map(column => el(`td${column.style ?? ""}`, column.cell(item)));
    if (!detail) return el("tr", cells);
    const opener = el("button", {"aria-expanded": false}, [...cells[0].childNodes].slice(0, 1));
    cells[0].prepend(opener);
    const row = el("tr.opens", {
      click() {
        const open = opener.getAttribute("aria-expanded") === "true";
        opener.setAttribute("aria-expanded", !open);
        if (open)
          row.nextSibling.remove();
        else
          row.after(el("tr.detail", el("td", {colspan: columns.length}, detail(item))));
      }
    },
      cells);
    return row;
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
    show(items);
  }
  function show(list) {
    items = list;
    pages.show(sorted ? sortBy(list, sorted.key, direction) : list);
  }
  const table = el("table", el("thead", el("tr", heads)), body);
  return {node: el("div", el(`div.sheet${style}`, table), pages.more), show};
}

function plainTable(titles, rows, styles = []) {
  const row = tag => cells => el("tr", cells.map((cell, i) => el(tag + (styles[i] ?? ""), cell)));
  return el("table", el("thead", row("th")(titles)), el("tbody", rows.map(row("td"))));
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
