// The functions that a profile names, with their assembly: of one build, or old beside new.

function showShare(share) {
  return share > 0 ? `${(100 * share).toFixed(1)}%` : "";
}

// A bar behind the figure shows it against the hottest line. A source is named where it changes.
function codeCell(line, side, differs, hottest, before) {
  const kind = `div.code.${side ? "new" : "old"}${differs ? "" : ".same"}`;
  if (!line?.text) return el(kind);
  const heat = percent(Math.min(100, 100 * (line.share ?? 0) / hottest) || 0);
  return el(differs ? `${kind}.${side ? "added" : "removed"}` : kind,
    el("span.share", {style: `--heat: ${heat}`}, showShare(line.share)),
    el("span.mark", differs && "−+"[side]), el("span.text", line.text),
    el("span.soft", line.source !== before?.source && line.source));
}

function assemblyView({name, assembly}, paired) {
  const linesOf = row => paired ? [row?.old, row?.new] : [row];
  const hottest = extent([0, ...assembly.flatMap(linesOf).map(line => line?.share)])[1];
  const rows = assembly.map((row, i) => row.skipped ?
      el("div.skipped", `⋯ ${count(row.skipped, "colder line")}`) :
      [
        el("div.jump.soft", row.label && `${row.label}:`),
        linesOf(row).map((line, side) => codeCell(
                           line, side, row.differs, hottest, linesOf(assembly[i - 1])[side]))
      ]);
  return el(paired ? "div.assembly.paired" : "div.assembly",
    {tabindex: 0, role: "group", "aria-label": `Assembly of ${printable(name)}`},
    paired && [el("div.jump"), el("b.old", "Old"), el("b.new", "New")], rows);
}

function functionPlace(item) {
  return [
    item.with && `with ${item.with.join(", ")}`, item.edited && "edited",
    item.code_changed && "code changed", item.inlined_in && `inlined in ${item.inlined_in.join(", ")}`,
    item.inlined && `mostly in inlined ${item.inlined}`,
    item.file && item.line ? `${item.file}:${item.line}` : item.library
  ].filter(Boolean).join(" · ");
}

function functionView(item, figures, paired, open) {
  const title = [
    el("span.name", breakable(item.name)), " ", el("span.figures", figures), " ",
    el("span.remark", prose(functionPlace(item)))
  ];
  if (!item.assembly) return el("p.function", title);
  return el("details.function", {open: open ? "" : undefined}, el("summary", title),
    assemblyView(item, paired));
}

function functionsOf(item) {
  return item.functions ?? item.hottest;
}

function blameView(row) {
  const unit = row.in_row_unit ? row.unit : "ns";
  const figures = item => [
    el("b", item.new < item.old ? "−" : "+", showValue(Math.abs(item.new - item.old), unit)),
    ` (${showValue(item.old, unit)} → ${showValue(item.new, unit)})`
  ];
  return [
    !row.functions && el("p.doubt", "No functions were found to account for the change. These are the hottest."),
    functionsOf(row).map((item, i) => functionView(item, figures(item), true, i === 0))
  ];
}

function blameCard(row) {
  const title = [breakable(row.name), el("span.remark", ` ${row.metric ?? ""}`), caseLabel(row)];
  return card(title, changeCell(row), blameView(row));
}

function profileCard({name, label, functions}) {
  return card(caseName({name, label}), "",
    functions.map((item, i) => functionView(item, el("b", showShare(item.share)), false, i === 0)));
}

function functionsSection(title, hint, draw) {
  const view = cardsView(5, draw);
  view.node.className = "functions";
  return {title, hint, ...view, pick: items => items.filter(functionsOf)};
}
