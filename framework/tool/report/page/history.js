// The page for many runs. The steps and drift arrive with the data (../trend.c).

function runLabel({path, context}) {
  return context.commit ? String(context.commit).slice(0, 7) : path.replace(/^.*\/|\.json$/g, "");
}

// Positive if the ratio is a change for the worse, and 0 if the metric has no direction.
function harm(item, ratio) {
  return Math.log(ratio) * ({lower: 1, higher: -1}[item.better] ?? 0);
}

function shiftTone(item, shift) {
  const size = harm(item, shift.ratio);
  return shift.kind === "last run" || size === 0 ? "doubt" : size > 0 ? "bad" : "good";
}

function shiftPills(item, runs) {
  return item.shifts.map(shift => {
    const change = showChange(shift, item.unit, true), to = runs[shift.to].label.slice(-16);
    return pill(shiftTone(item, shift),
      shift.kind === "step" ? `step ${change} at ${to}` :
        shift.kind === "drift" ? `drift ${change} over ${shift.to - shift.from + 1} runs` :
                                 `${change} in the last run`);
  });
}

function shiftMark(item, shift, x, box) {
  const from = x(shift.from), to = x(shift.to), middle = (from + to) / 2;
  return shape("g", {class: shiftTone(item, shift)},
    shift.kind === "drift" ?
      shape("rect",
        {class: "wash", x: from, width: to - from, y: box.top, height: box.bottom - box.top}) :
      shape("line", {class: "dashed", x1: middle, x2: middle, y1: box.top, y2: box.bottom}));
}

// The case's points as place(value), with null where it gave no value or was not in a run.
function trendPoints(item, place) {
  return item.points.flatMap(([run, median, low, high], i) => {
    const point = known(median) ? place({run, median, low, high}) : null;
    return i > 0 && item.points[i - 1][0] < run - 1 ? [null, point] : [point];
  });
}

function trendChart(item, runs, width) {
  const {box, y, yTicks} = valueAxis(width, 170, item.values, item.unit, 0.2);
  const x = scale([0, runs.length - 1], box.left, box.right);
  const chart = frame(box, `${item.name} by run`,
    spaced(runs.map((run, i) => [x(i), run.label.slice(-10)]), 60), yTicks);
  const note = (tone, run, height, mark, text) =>
    chartMark(tone, x(run), height, mark, `${runs[run].label}: ${text}`);
  return fill(chart, {}, [
    item.shifts.map(shift => shiftMark(item, shift, x, box)),
    curve("s0",
      trendPoints(item,
        point => curvePoint(x(point.run), y, point, item.unit, runs[point.run].label)),
      runs.length > 60 ? 1.2 : 2.2),
    item.points.filter(point => !known(point[1])).map(([run,
      why]) => note("bad", run, box.bottom - 2, "×", why)),
    item.rough.map(run => note("soft", run, box.bottom - 2, "~",
                     "the core was not quiet, or rare costs were not looked for")),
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
    {title: "Run", cell: ([run]) => [runs[run].label, item.rough.includes(run) && " ~"]},
    {
      title: "Value",
      bare: true,
      style: ".number",
      cell: ([, value]) => known(value) ? showValue(value, unit) : value
    },
    {title: "Interval", style: ".number", cell: ([, , low, high]) => showRange(low, high, unit)},
  ], {first: 5});
  points.show([...item.points].reverse());
  return el("div.panes", trendChart(item, runs, paneWidth(560)), points.node);
}

function trendsView(runs) {
  const pills = item => [item.gone && pill("soft", item.gone), shiftPills(item, runs)];
  return tableView(
    [
      {title: "Case", style: ".name", key: item => item.name, cell: item => breakable(item.name)},
      {title: "Trend", bare: true, style: ".plot", cell: item => sparkline(item, runs)},
      {
        title: "Latest",
        style: ".number",
        key: item => item.latest,
        unit: item => item.unit,
        cell: item => showValue(item.latest, item.unit)
      },
      {
        title: "Since first",
        style: ".number.soft",
        key: item => item.overall.ratio,
        cell: item => showChange(item.overall, item.unit, false)
      },
      {title: "Marks", bare: true, key: item => -item.weight, cell: pills},
    ],
    {detail: item => trendDetail(item, runs)});
}

// A change of machine or toolchain moves every case, and is no fault of the commit.
function describeRuns(runs) {
  runs.forEach((run, i) => {
    const before = runs[i - 1]?.context ?? {};
    run.label = runLabel(run);
    run.changes = ["cpu", "compiler", "flags", "libc"]
                    .filter(key => before[key] && run.context[key] &&
                        showFact(before[key]) !== showFact(run.context[key]))
                    .map(key => `${key} changed to ${showFact(run.context[key])}`);
  });
}

function describeTrend(item, runs) {
  const [lastRun, lastValue] = item.points[item.points.length - 1];
  item.values = trendPoints(item, point => point).filter(Boolean);
  item.gone = lastRun < runs.length - 1 ? "not in the last run" : !known(lastValue) && lastValue;
  item.latest = item.gone ? undefined : lastValue;
  // Any change for the worse ranks above any other.
  item.weight = extent([
    0, ...item.shifts.map(({ratio}) => Math.abs(Math.log(ratio)) + 1000 * (harm(item, ratio) > 0))
  ])[1];
}

function historyPage(data) {
  const {runs} = data;
  describeRuns(runs);
  for (const item of data.cases) describeTrend(item, runs);
  const cases = sortBy(data.cases, item => item.weight, -1),
        partial = runs.filter(run => !run.complete);
  const moved = runs.filter(run => run.changes.length);
  const having = kind =>
    cases.filter(item => item.shifts.some(shift => shift.kind === kind)).length;
  const marks = [["step", "stepped"], ["drift", "drifted"], ["last run", "moved in the last run"]]
                  .filter(([kind]) => having(kind))
                  .map(([kind, verb]) => `${having(kind)} ${verb}`)
                  .join(", ");
  const runRows =
    runs.map(({label, path, context, changes}) =>
      [label, breakable(path), context.date, changes.join("; ")]);
  return {
    label: "history",
    title: `${count(cases.length, "case")} over ${runs.length} runs: ${
      marks || (runs.length < 4 ? "too few runs to find steps" : "no steps or drift")}`,
    facts: [
      data.metric ?? "time", `${runs[0].label} → ${runs[runs.length - 1].label}`,
      data.by_date ? "in order of date" : "in the order given"
    ],
    notices: [
      moved.slice(0, 3).map(run => notice("doubt", `◆ At ${run.label}:`, run.changes.join("; "))),
      cases.some(item => item.rough.length) &&
        notice("doubt", "~ Measured less well:",
          "these points had no quiet core, or didn't look for rare costs. " +
          "They are set only against each other."),
      partial.length > 0 &&
        notice("doubt", "Did not finish:", partial.map(run => run.path).join(", "))
    ],
    footer: [
      ...new Set(runs.map(run => run.basis)),
      "Runs are taken apart in time, so a mark may be the machine's doing. " +
        "tare diff tests two commits side by side."
    ],
    items: cases,
    textOf: item => [item.name, ...item.shifts.map(shift => shift.kind)].join(" "),
    sections: [
      {
        title: "Steps and drift",
        hint: "worst first",
        pick: list => list.filter(item => item.shifts.length),
        ...cardsView(6,
          item => card(breakable(item.name), el("span.soft", showValue(item.latest, item.unit)),
            trendChart(item, runs, 360), shiftPills(item, runs)))
      },
      {title: "Cases", hint: "open a row for its chart", ...trendsView(runs)},
      {title: "Runs", node: el("div.sheet", plainTable(["Run", "File", "Date", "Notes"], runRows))},
    ],
  };
}
