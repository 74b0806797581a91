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
  const offset = ratio => Math.log(Math.max(ratio, 0)) / reach;
  const half = Math.min(1, offset(1 + row.threshold));
  return strip(`${row.text} against its threshold`,
    half > 0 &&
      shape("rect",
        {class: "band", x: stripX(-half), width: percent(100 * half), y: 2, height: 18, rx: 3}),
    shape("line", {class: "zero", x1: "50%", x2: "50%", y1: 0, y2: 22}),
    shape("g", {class: VERDICT_TONES[row.verdict]},
      stripInterval(offset(row.ci_low), offset(row.ci_high)),
      stripDot(offset(row.ratio), "dot", 3)));
}

function showThreshold(threshold) {
  return known(threshold) ? `${Number((100 * threshold).toPrecision(6))}%` : "";
}

function scaleEnds(reach) {
  const ratio = Math.exp(reach);
  return ratio < 2 ? [`−${showPercent(1 - 1 / ratio)}`, `+${showPercent(ratio - 1)}`] :
                     [`÷${threeDigits(ratio)}`, `×${threeDigits(ratio)}`];
}

// These lead the table, so that none is left behind "Show more".
function isFinding(row) {
  return row.fails || row.output_changed || row.input_changed ||
    ["failed", "regressed", "removed", "improved"].includes(row.verdict);
}

function changeCell(row) {
  if (row.verdict === "regressed" || row.verdict === "improved")
    return row.text && el(`b.${VERDICT_TONES[row.verdict]}`, showChange(row, row.unit, true));
  return showChange(row, row.unit, false, "perhaps ");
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
  const [left, right] = scaleEnds(reach).map(text => el("span", text));
  const thresholds = [...new Set(rows.map(row => row.threshold).filter(known))];
  const shared = thresholds.length === 1 && ` ${showThreshold(thresholds[0])}`;
  return tableView([
    {
      title: "Case",
      style: ".name",
      key: row => row.name,
      cell: row => [breakable(row.name),
        metrics.size > 1 && row.metric && el("span.remark", ` ${row.metric}`), caseLabel(row),
        row.remarks && el("div.remark", prose(row.remarks))]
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
      cell: changeCell
    },
    {
      title: el("div.ends", left, el("b", "Threshold", shared), right),
      bare: true,
      style: ".plot",
      cell: row => changeStrip(row, reach)
    },
    {
      title: "Interval",
      bare: true,
      style: ".number.soft",
      key: row => row.ci_high / row.ci_low,
      cell: row => splitChange(row)[1]
    },
    {title: "Old", ...value("old")},
    {title: "New", ...value("new")},
    rows.some(row => row.throughput) && {
      title: "Throughput",
      style: ".number",
      key: row => row.throughput?.new,
      unit: row => row.throughput?.unit,
      cell: ({throughput: rate}) =>
        rate ? `${showValue(rate.old, rate.unit)} → ${showValue(rate.new, rate.unit)}` : ""
    },
    thresholds.length > 1 && {
      title: "Threshold",
      style: ".number.soft",
      key: row => row.threshold,
      cell: row => showThreshold(row.threshold)
    },
  ].filter(Boolean), {detail: blameView, opens: functionsOf});
}

// A family's mean is over all its cases, whichever of them the filter leaves.
function familiesSection(families) {
  const view = tableView([
    {title: "Family", style: ".name", key: item => item.name, cell: item => breakable(item.name)},
    {title: "Cases", style: ".number", cell: item => item.cases},
    {
      title: "Change",
      style: ".number",
      key: item => item.ratio,
      cell: item => showChange(item, "ns", false)
    },
    {title: "Interval", style: ".number.soft", cell: item => splitChange(item)[1]},
  ]);
  function pick(rows) {
    const names = new Set(rows.map(row => row.family));
    return families.filter(item => names.has(item.name));
  }
  return {title: "Families", hint: "the geometric mean of their times", ...view, pick};
}

// Puts a button for each verdict above `view`, to show that verdict alone: there, and in the sections
// whose `pick` goes through `narrow`.
function byVerdict(view) {
  const buttons = el("div.pills");
  let chosen = null;
  function show(rows) {
    const groups = groupBy(rows, row => row.verdict);
    const verdicts = Object.keys(VERDICT_TONES).filter(verdict => groups.has(verdict));
    // The buttons stay as they are, or the one that was pressed would lose the focus.
    function choose(verdict) {
      chosen = groups.has(verdict) ? verdict : null;
      for (const [i, each] of verdicts.entries())
        buttons.children[i].setAttribute("aria-pressed", each === chosen);
      view.show(groups.get(chosen) ?? rows);
    }
    function press(verdict) {
      choose(verdict === chosen ? null : verdict);
      buttons.dispatchEvent(new Event("narrow", {bubbles: true}));
    }
    refill(buttons, verdicts.map(verdict => el(`button.${VERDICT_TONES[verdict]}`,
      {click: () => press(verdict)},
      `${groups.get(verdict).length} ${verdict}`)));
    choose(chosen);
  }
  const narrow = rows => rows.filter(row => !chosen || row.verdict === chosen);
  return {node: el("div", buttons, view.node), show, narrow};
}

function comparisonPage(data) {
  const [, outcome, counts, rest] = data.headline.match(/^([^:;]*)([^;]*)(?:; )?(.*)$/s);
  const tone = outcome === "Passed" ? "good" : outcome.startsWith("Failed") ? "bad" : "doubt";
  const rows = sortBy(data.cases, row => isFinding(row) ? 0 : 1, 1);
  const metrics = new Set(data.cases.map(row => row.metric).filter(Boolean));
  const changes = byVerdict(changesView(rows));
  const why = functionsSection("Why", "each function's own cost for an iteration", blameCard);
  return {
    label: "comparison",
    title: [el(`span.${tone}`, outcome), counts.replace(/(\d) /g, "$1\xa0")],
    lead: rest && rest[0].toUpperCase() + rest.slice(1),
    alerts: [
      (data.warnings ?? []).map(text => notice("doubt", "Warning:", text)),
      (data.missing ?? []).map(text => notice("bad", "Missing:", text)),
    ],
    facts: [
      data.old.label && data.new.label && `${data.old.label} → ${data.new.label}`,
      metrics.size === 1 && [...metrics][0], data.method, data.new.context.cpu,
      data.shard && `shard ${data.shard.index} of ${data.shard.count}`
    ].filter(Boolean),
    notices: [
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
    items: rows,
    textOf: row => [row.name, row.label, row.metric, row.verdict, row.remarks,
      ...(functionsOf(row) ?? []).map(item => item.name)].join(" "),
    sections: [
      {title: "Changes", hint: "findings first", ...changes},
      {...why, pick: items => why.pick(changes.narrow(items))},
      changedLatencies(),
      familiesSection(data.families),
      contextSection(["Old", "New", ...shardTitles(data)],
        [data.old.context, data.new.context, ...data.shard_contexts ?? []]),
    ],
  };
}
