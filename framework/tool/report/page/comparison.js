// The page for a comparison. Its rows arrive worst first.

const VERDICT_TONES = {
  failed: "bad",
  regressed: "bad",
  inconclusive: "doubt",
  removed: "doubt",
  improved: "good",
  added: "soft",
  skipped: "soft",
  unchanged: "soft"
};

// Half the width of the rows' common scale, in log ratio. It stops at eight thresholds or so, or
// one huge change would squeeze every interval that is close to its threshold into a dot.
function changeReach(rows) {
  const size = values => extent([0, ...values.map(value => Math.abs(Math.log(value)))])[1];
  const threshold = size(rows.map(row => 1 + row.threshold)) || 0.02;
  const widest = size(rows.flatMap(row => [row.ratio, row.ci_low, row.ci_high]));
  return Math.max(2 * threshold, Math.min(1.05 * widest, Math.max(8 * threshold, 0.15)));
}

function changeStrip(row, reach) {
  if (!known(row.ratio)) return "";
  const x = ratio => 50 + 50 * Math.max(-1, Math.min(1, Math.log(Math.max(ratio, 0)) / reach));
  const at = x(row.ratio), left = x(1 / (1 + row.threshold)), right = x(1 + row.threshold);
  return strip(`${showChange(row.ratio)} against a threshold of ${showPercent(row.threshold)}`,
    right > left &&
      shape("rect",
        {class: "band", x: percent(left), width: percent(right - left), y: 2, height: 18, rx: 3},
        tip(`Threshold: ${showPercent(row.threshold)}`)),
    shape("line", {class: "zero", x1: "50%", x2: "50%", y1: 0, y2: 22}),
    shape("g", {class: VERDICT_TONES[row.verdict]},
      known(row.ci_low + row.ci_high) &&
        shape("line",
          {class: "line", x1: percent(x(row.ci_low)), x2: percent(x(row.ci_high)), y1: 11, y2: 11}),
      at > 0 && at < 100 ?
        shape("circle", {class: "dot", cx: percent(at), cy: 11, r: 3}) :
        shape("text", {class: "marked", x: percent(at), y: 15, "text-anchor": "middle"},
          at ? "▶" : "◀")));
}

function changesView(rows) {
  const reach = changeReach(rows), metrics = new Set(rows.map(row => row.metric).filter(Boolean));
  const verdict = row => [pill(VERDICT_TONES[row.verdict], row.verdict),
    row.advisory ?
      el("span.remark", "not gated") :
      row.fails && VERDICT_TONES[row.verdict] !== "bad" && el("span.remark", "fails the gate")];
  const value = side => ({
    style: ".number",
    key: row => row[side],
    unit: row => row.unit,
    cell: row => showValue(row[side], row.unit)
  });
  const end = sign => el("span", showChange(Math.exp(sign * reach)));
  return tableView([
    {
      title: "Case",
      style: ".name",
      key: row => row.name,
      cell: row => [breakable(row.name),
        metrics.size > 1 && row.metric && el("span.remark", ` ${row.metric}`),
        row.note && el("div.remark", row.note)]
    },
    {
      title: "Verdict",
      bare: true,
      key: row => Object.keys(VERDICT_TONES).indexOf(row.verdict),
      cell: verdict
    },
    {
      title: "Change",
      bare: true,
      style: ".number",
      key: row => row.ratio,
      cell: row => el(`b.${VERDICT_TONES[row.verdict]}`, showChange(row.ratio))
    },
    {
      title: el("div.ends", end(-1), el("b", "Threshold"), end(1)),
      bare: true,
      style: ".plot",
      cell: row => changeStrip(row, reach)
    },
    {
      title: "Interval",
      bare: true,
      style: ".number.soft",
      key: row => row.ci_high / row.ci_low,
      cell: row => showRange(row.ci_low, row.ci_high, showChange)
    },
    {title: "Old", ...value("old")},
    {title: "New", ...value("new")},
  ]);
}

// Puts a button for each verdict above `view`, to show that verdict alone.
function byVerdict(view) {
  const buttons = el("div.pills");
  let chosen = null;
  function show(rows) {
    const groups = groupBy(rows, row => row.verdict);
    const verdicts = Object.keys(VERDICT_TONES).filter(verdict => groups.has(verdict));
    // The buttons stay as they are, or the one that was pressed would lose the focus.
    function choose(verdict) {
      chosen = groups.has(verdict) ? verdict : null;
      verdicts.forEach((each, i) => buttons.children[i].setAttribute("aria-pressed", each === chosen));
      view.show(groups.get(chosen) ?? rows);
    }
    refill(buttons, verdicts.map(verdict => el(`button.${VERDICT_TONES[verdict]}`,
      {click: () => choose(verdict === chosen ? null : verdict)},
      `${groups.get(verdict).length} ${verdict}`)));
    choose(chosen);
  }
  return {node: el("div", buttons, view.node), show};
}

function comparisonPage(data) {
  const cut = data.headline.indexOf("; "),
        counts = cut < 0 ? data.headline : data.headline.slice(0, cut);
  const rest = cut < 0 ? "" : data.headline.slice(cut + 2), outcome = counts.split(":")[0];
  const tone = data.passed ? "good" : outcome === "Failed" ? "bad" : "doubt";
  const metrics = new Set(data.cases.map(row => row.metric).filter(Boolean));
  return {
    label: "comparison",
    title: [el(`span.${tone}`, outcome), counts.slice(outcome.length).replace(/(\d) /g, "$1\xa0")],
    lead: rest && rest[0].toUpperCase() + rest.slice(1),
    facts: [
      data.old.label && data.new.label && `${data.old.label} → ${data.new.label}`,
      metrics.size === 1 && [...metrics][0], data.method, data.new.context.cpu,
      known(data.summary.geomean) && `geometric mean of times ${showChange(data.summary.geomean)}`,
      data.shard && `shard ${data.shard.index} of ${data.shard.count}`
    ].filter(Boolean),
    notices: [
      (data.missing ?? []).map(text => notice("bad", "Missing:", text)),
      (data.differences ?? [])
        .map(fact => notice("doubt", `The sides differ in ${fact.key}:`,
               `${fact.old ?? "unknown"} → ${fact.new ?? "unknown"}`)),
      (data.notes ?? []).map(text => notice("soft", "Note:", text)),
    ],
    footer: [
      "A change is new over old. The line is its interval and the grey band is its threshold.",
      known(data.confidence) &&
        `The intervals hold together at ${
          Number((100 * data.confidence).toPrecision(6))}% confidence.`
    ],
    items: data.cases,
    textOf: row => [row.name, row.metric, row.verdict].join(" "),
    sections: [
      {title: "Changes", hint: "worst first", ...byVerdict(changesView(data.cases))},
      contextSection(["Old", "New", ...shardTitles(data)],
        [data.old.context, data.new.context, ...data.shard_contexts ?? []]),
    ],
  };
}
