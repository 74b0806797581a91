// The page for many runs. Its findings arrive in words, the worst first (../history_words.c).

function shiftTone({kind, harm}) {
  return kind === "last run" || harm === 0 ? "doubt" : harm > 0 ? "bad" : "good";
}

function shiftPill(shift) {
  return pill(shiftTone(shift), prose(shift.text));
}

// It wraps between words, and a click selects it all.
function commandLine(command) {
  return el("code.command", command.split(" ").map((word, i) => [i > 0 && " ", breakable(word)]));
}

function shiftNotes(item) {
  return item.shifts.map(shift => el("div.finding", shiftPill(shift),
                           shift.lines.map(line => el("p.remark", prose(line))),
                           shift.command && commandLine(shift.command)));
}

// A shift that can't be put between two neighbouring runs is a band.
function shiftMark(shift, x, box) {
  const from = x(shift.from), to = x(shift.to), middle = (from + to) / 2;
  return shape("g", {class: shiftTone(shift)},
    shift.to > shift.from + 1 ?
      shape("rect",
        {class: "wash", x: from, width: to - from, y: box.top, height: box.bottom - box.top}) :
      shape("line", {class: "dashed", x1: middle, x2: middle, y1: box.top, y2: box.bottom}));
}

// The case's points as place(value), with null where it has none to draw or was not in a run.
function trendPoints(item, place) {
  return item.points.flatMap(([run, median, low, high], i) => {
    const point = known(median) && !item.aside.has(run) ? place({run, median, low, high}) : null;
    return i > 0 && item.points[i - 1][0] < run - 1 ? [null, point] : [point];
  });
}

function trendChart(item, runs, width) {
  const {box, y, yTicks} = valueAxis(width, 170, item.values, item.unit, 0.2);
  const x = scale([0, runs.length - 1], box.left, box.right);
  const chart = frame(box, `${item.name} by run`,
    spaced(runs.map((run, i) => [x(i), run.tick]), 60), yTicks);
  const note = (tone, run, height, mark, text) =>
    chartMark(tone, x(run), height, mark, `${runs[run].label}: ${text}`);
  return fill(chart, {}, [
    item.shifts.map(shift => shiftMark(shift, x, box)),
    curve("s0",
      trendPoints(item,
        point => curvePoint(x(point.run), y, point, item.unit, runs[point.run].label)),
      runs.length > 60 ? 1.2 : 2.2),
    item.points.filter(point => !known(point[1])).map(([run,
      why]) => note("bad", run, box.bottom - 2, "×", why)),
    item.points.filter(([run]) => item.rough.has(run))
      .map(([run, value]) => note("soft", run, box.bottom - 2, "~",
             `${showValue(value, item.unit)}, with no quiet core or no long run`)),
    runs.map((run, i) =>
      run.changes.length > 0 && note("doubt", i, box.top + 2, "◆", run.changes.join("; ")))
  ]);
}

function sparkline(item, runs) {
  const x = scale([0, runs.length - 1], 0, 200),
        y = scale(item.values.map(point => point.median), 21, 1, {log: true, least: 0.2});
  const points = trendPoints(item, point => ({x: x(point.run), y: y(point.median)}));
  return shape("svg", {
    class: "s0",
    height: 22,
    viewBox: "0 0 200 22",
    preserveAspectRatio: "none",
    "aria-hidden": true
  },
    stretches(points).map(
      stretch => fill(polyline(stretch), {"vector-effect": "non-scaling-stroke"}, [])));
}

// The chart's figures in a table too, since only a mouse can ask a point for them.
function trendDetail(item, runs) {
  const {unit} = item;
  const points = tableView([
    {title: "Run", cell: ([run]) => [runs[run].label, item.rough.has(run) && " ~"]},
    {
      title: "Value",
      bare: true,
      style: ".number",
      cell: ([, value]) => known(value) ? showValue(value, unit) : value
    },
    {title: "Interval", style: ".number", cell: ([, , low, high]) => showRange(low, high, unit)},
  ], {first: 5});
  points.show([...item.points].reverse());
  return el("div.panes",
    el("div", trendChart(item, runs, paneWidth(560)), shiftNotes(item),
      item.gone && el("p.remark", prose(item.since))),
    points.node);
}

function trendsView(runs) {
  const pills = item =>
    [item.gone && pill(item.fails ? "bad" : "soft", item.gone), item.shifts.map(shiftPill)];
  return tableView(
    [
      {title: "Case", style: ".name", key: item => item.name, cell: caseName},
      {title: "Trend", bare: true, style: ".plot", cell: item => sparkline(item, runs)},
      {
        title: "Latest",
        style: ".number",
        key: item => item.latest,
        unit: item => item.unit,
        cell: showLatest
      },
      {
        title: "Since first",
        style: ".number.soft",
        key: item => item.overall.ratio,
        cell: ({overall, unit}) =>
          known(overall.ratio) ? showChange(overall, unit, false) : overall.text
      },
      {title: "Marks", bare: true, style: ".marks", key: item => item.rank, cell: pills},
    ],
    {detail: item => trendDetail(item, runs)});
}

// A change of machine or toolchain moves every case, and is no fault of the commit.
function describeRuns(runs) {
  const ends = runs.map(({label}) => label.length > 14 ? `…${label.slice(-12)}` : label);
  const distinct = new Set(ends).size === runs.length;
  runs.forEach((run, i) => {
    const before = runs[i - 1]?.context ?? {};
    run.tick = distinct ? ends[i] : `run ${i + 1}`;
    run.changes = ["cpu", "cpus", "compiler", "flags", "libc"]
                    .filter(key => before[key] && run.context[key] &&
                        showFact(before[key]) !== showFact(run.context[key]))
                    .map(key => `${key} changed to ${showFact(run.context[key])}`);
  });
}

// A few disturbed runs would set the scale, and flatten a step of 5%.
function setAside({points, rough, shifts}) {
  const ends = new Set(shifts.flatMap(shift => [shift.from, shift.to]));
  const [low, high] =
    extent(points.filter(([run]) => !rough.has(run) || ends.has(run)).map(point => point[1]));
  const far =
    points.filter(([run, value]) => rough.has(run) && (value < low / 1.1 || value > high * 1.1));
  return new Set(low > 0 && 2 * far.length <= points.length ? far.map(([run]) => run) : []);
}

function showLatest(item) {
  return known(item.latest) &&
    [showValue(item.latest, item.unit), item.rough.has(item.points.at(-1)[0]) && " ~"];
}

function describeTrend(item, rank) {
  item.rank = rank;
  item.rough = new Set(item.rough);
  item.aside = setAside(item);
  item.values = trendPoints(item, point => point).filter(Boolean);
  item.latest = item.gone ? undefined : item.points.at(-1)[1];
}

// What the filter looks in: the words of the headline too.
function trendText(item) {
  const verbs = {step: "stepped", drift: "drifted", "last run": "moved in the last run"};
  const state = item.fails ? `failing ${item.gone === "timeout" ? "timed out" : ""}` :
                             item.gone && item.values.length > 0 && "no longer measured";
  return [
    item.name, item.label, item.gone, state,
    ...item.shifts.flatMap(shift => [verbs[shift.kind], shift.text, ...shift.lines.slice(1)])
  ].filter(Boolean).join(" ");
}

function runsTable(runs) {
  const rows = runs.map(({label, tick, path, context, changes}, i) => [
    [breakable(label), tick === `run ${i + 1}` && ` (${tick})`],
    context.commit_subject && prose(showFact(context.commit_subject)), breakable(path),
    context.date && el("span.date", showFact(context.date)), changes.join("; ")
  ]);
  const titles = ["Run", "Subject", "File", "Measured", "Notes"];
  const used = (_, column) => rows.some(row => row[column]);
  return plainTable(titles.filter(used), rows.map(row => row.filter(used)));
}

function historyPage(data) {
  const {runs, cases} = data;
  describeRuns(runs);
  cases.forEach(describeTrend);
  const partial = runs.filter(run => !run.complete), moved = runs.filter(run => run.changes.length);
  return {
    label: "history",
    title: data.headline,
    facts: [data.metric ?? "time", `${runs[0].label} → ${runs.at(-1).label}`, data.order],
    notices: [
      cases.filter(item => item.fails)
        .slice(0, 3)
        .map(item => notice("bad", `× ${item.name}:`, item.since)),
      moved.slice(0, 3).map(run => notice("doubt", `◆ At ${run.label}:`, run.changes.join("; "))),
      cases.some(item => item.rough.size) &&
        notice("doubt", "~ Measured less well:",
          "these points had no quiet core, or no long run. " +
          "They are not searched, and a chart leaves out those that are far off."),
      data.doubt && notice("doubt", "Order:", data.doubt),
      partial.length > 0 &&
        notice("doubt", "Did not finish:", partial.map(run => run.path).join(", "))
    ],
    footer: [
      ...new Set(runs.map(run => run.basis)),
      "Runs are taken apart in time, so a mark may be the machine's doing. " +
        "tare bisect tests the commits side by side."
    ],
    items: cases,
    textOf: trendText,
    sections: [
      {
        title: "Steps and drift",
        hint: "worst first",
        pick: list => list.filter(item => item.shifts.length),
        ...cardsView(6,
          item => card(caseName(item), el("span.soft", showLatest(item)),
            trendChart(item, runs, 360), shiftNotes(item)))
      },
      {title: "Cases", hint: "open a row for its chart", ...trendsView(runs)},
      {title: "Runs", node: el("div.sheet", runsTable(runs))},
    ],
  };
}
