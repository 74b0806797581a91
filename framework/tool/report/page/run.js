// The page for one run.

function statusTone({status}) {
  return status === "ok" || status === "skipped" ? "soft" : "bad";
}

function statusPill(item) {
  return item.status !== "ok" && pill(statusTone(item), item.status);
}

function showMetric(metric) {
  if (!metric) return "";
  if (!known(metric.median)) return el("span.soft", {title: metric.reason}, "n/a");
  const text = showValue(metric.median, metric.unit);
  const doubt = metric.scaled ? "Scaled: counted for part of the time" :
                                metric.estimated && "Estimated from the time";
  return [
    doubt ? el("span", {title: doubt}, `~${text}`) : text,
    known(metric.amortised) &&
      el("div.remark", {title: "With rare costs spread over all iterations"},
        `amortised ${showValue(metric.amortised, metric.unit)}`)
  ];
}

// The wider side of the interval, as a fraction of the median.
function uncertainty(metric) {
  return metric &&
    Math.max(metric.high - metric.median, metric.median - metric.low) / metric.median;
}

function showInterval({main}) {
  const size = uncertainty(main);
  if (!known(size)) return "";
  return size < 1 ? `±${showPercent(size)}` : showRange(main.low, main.high, main.unit);
}

// Each process's median against the case's. All rows share a scale, of `reach` to each side.
function spreadStrip({main}, reach) {
  if (!(main?.median > 0) || main.processes.length < 2) return "";
  const offset = value => (value / main.median - 1) / reach;
  return strip("Each process's median",
    shape("line", {class: "grid", x1: 0, x2: "100%", y1: 11, y2: 11}),
    shape("g", {class: "s0"}, stripInterval(offset(main.low), offset(main.high)),
      main.processes.slice(0, 50).map(({median}) => stripDot(offset(median), "faint", 3.5))));
}

function processRow({median, dots}, x, y, pitch, unit) {
  const tick =
    {class: "s1 line", x1: x(median), x2: x(median), y1: y - pitch / 3, y2: y + pitch / 3};
  const circles = dots.map(dot => shape("circle", {class: "faint", cx: x(dot), cy: y, r: 2.5}));
  return [circles, shape("line", tick, tip(showValue(median, unit)))];
}

// The axis leaves out the highest 5% if they are far off, since they would squeeze the rest.
function distribution(metric, noun) {
  const shown = metric.processes.slice(0, 100), pitch = shown.length > 24 ? 5 : 15;
  const box = chartBox(paneWidth(480), 36 + pitch * shown.length, 30);
  const y = i => box.top + 4 + pitch * (i + 0.5);
  const dots = shown.flatMap(process => process.dots).sort((a, b) => a - b);
  const usual = Math.max(dots[Math.floor(0.95 * dots.length)], ...shown.map(row => row.median));
  const near = dots.filter(dot => dot <= usual + (usual - dots[0]) / 2);
  const x =
    scale([...near, metric.low, metric.high], box.left, box.right, {log: usual > 3 * dots[0]});
  const chart = frame(box, `Samples by ${noun}`,
    x.ticks(6).map(value => [x(value), showTick(value, metric.unit)]),
    spaced(shown.map((_, i) => [y(i), String(i + 1)]), 14));
  const width = Math.max(1, x(metric.high) - x(metric.low)), height = box.bottom - box.top;
  const band = known(metric.low + metric.high) &&
    shape("rect", {class: "wash", x: x(metric.low), y: box.top, width, height});
  const rows = shown.map((process, i) => processRow(process, x, y(i), pitch, metric.unit));
  const groups = count(metric.processes.length, noun), far = dots.length - near.length;
  const caption = el("p.remark", `${metric.name}: ${count(metric.samples, "sample")} in ${groups}`,
    dots.length < metric.samples && `, of which ${dots.length} are drawn`,
    far > 0 && `, with ${far} past the right edge`,
    `. Each row is a ${noun}, with a tick at its median. The band is the interval.`);
  return el("div", fill(chart, {class: "s0"}, [band, rows]), caption);
}

function caseDetail(item, noun) {
  const rows = item.metrics.map(metric => {
    const unit = metric.unit.replace("items", "");
    return [
      [
        metric.name, metric.estimated && " (estimated)", metric.scaled && " (scaled)",
        metric.reason && el("div.remark", metric.reason)
      ],
      showMetric(metric), showRange(metric.low, metric.high, unit),
      showRange(metric.min, metric.max, unit)
    ];
  });
  const facts = [
    item.file && `${item.file}:${item.line ?? ""}`, item.tags && `tags: ${item.tags.join(", ")}`,
    item.iterations && `${count(item.iterations, "iteration")} a sample`,
    item.quiet && "on a quiet core",
    item.reach && `rare costs looked for over ${count(item.reach, "iteration")}`,
    item.shard && `shard ${item.shard}`
  ];
  return [
    item.reason && notice(item.status === "skipped" ? "soft" : "bad", item.status, item.reason),
    item.warnings.map(
      ({id, message, cure}) => notice("doubt", id, cure ? `${message}\n${cure}` : message)),
    el("div.panes", item.main?.processes.length > 0 && distribution(item.main, noun),
      el("div",
        rows.length > 0 &&
          plainTable(["Metric", "Median", "Interval", "Range"], rows,
            ["", ".number", ".number", ".number"]),
        el("p.remark", facts.filter(Boolean).join(" · "))))
  ];
}

function caseNotes(item) {
  return [
    statusPill(item), item.warnings.map(warning => pill("doubt", warning.id)),
    item.speedup && el("div.remark", `${showSpeedup(item.speedup)[0]} than baseline`),
    known(item.scaling) && el("div.remark", `${threeDigits(item.scaling)}× throughput`,
      item.threads && ` on ${count(item.threads, "thread")}`)
  ];
}

function casesView(cases, noun) {
  const timed = cases.every(item => !item.main || item.main.unit === "ns");
  const spreads = cases.map(item => uncertainty(item.main)).filter(known).sort((a, b) => a - b);
  const reach =
    [0.02, 0.05, 0.1, 0.25].find(size => size >= 2 * spreads[spreads.length >> 1]) ?? 0.5;
  const end = sign => el("span", sign + showPercent(reach));
  const noted = item =>
    item.status !== "ok" || item.warnings.length || item.speedup || item.scaling;
  return tableView(
    [
      {title: "Case", style: ".name", key: item => item.name, cell: caseName},
      {
        title: timed ? "Time" : "Value",
        bare: true,
        style: ".number",
        key: item => item.main?.median,
        unit: item => item.main.unit,
        cell: item => showMetric(item.main)
      },
      {
        title: "Interval",
        bare: true,
        style: ".number.soft",
        key: item => uncertainty(item.main),
        cell: showInterval
      },
      {
        title: el("div.ends", end("−"), el("b", `Each ${noun}`), end("+")),
        bare: true,
        style: ".plot",
        cell: item => spreadStrip(item, reach)
      },
      cases.some(item => item.rate) && {
        title: "Throughput",
        bare: true,
        style: ".number",
        key: item => item.rate?.median,
        unit: item => item.rate.unit,
        cell: item => showMetric(item.rate)
      },
      cases.some(noted) && {
        title: "Notes",
        bare: true,
        key: item => -100 * (item.status !== "ok") - item.warnings.length,
        cell: caseNotes
      },
    ].filter(Boolean),
    {detail: item => caseDetail(item, noun)});
}

function countersView(cases) {
  const names = new Set(cases.flatMap(item => [...item.counters.keys()]));
  return tableView(
    [
      {title: "Case", style: ".name", key: item => item.name, cell: caseName},
      ...[...names].slice(0, 100).map(name => ({
        title: name,
        style: ".number",
        key: item => item.counters.get(name)?.median,
        unit: item => item.counters.get(name).unit,
        cell: item => showMetric(item.counters.get(name))
      })),
    ],
    {first: 25, style: ".wide"});
}

function runPage(data) {
  const cases = data.cases, byName = new Map(cases.map(item => [item.name, item]));
  const fits = fitsByName(data), switched = new Map();
  const noun = data.source ? "repetition" : "process";
  const instruments = Object.fromEntries(data.instruments.map(
    ({id, reason}) => [`instrument ${id}`, reason ? `unavailable: ${reason}` : "ok"]));
  for (const item of cases) {
    item.main = item.metrics.find(metric => metric.processes);
    item.rate = item.metrics.find(metric => known(metric.median) && metric.unit.endsWith("/s"));
    item.counters =
      new Map(item.metrics.filter(metric => metric !== item.main && metric !== item.rate)
                .map(metric => [metric.name, metric]));
  }
  const counted = list =>
    list.filter(item => [...item.counters.values()].some(metric => known(metric.median)));
  const broken = cases.filter(item => item.status !== "ok" && item.status !== "skipped");
  const warned = cases.filter(item => item.warnings.length);
  return {
    label: "run", title: data.headline, facts: mainFacts(data.context), footer: [data.basis],
    alerts: (data.missing ?? []).map(text => notice("bad", "Missing:", text)),
    notices: [
      broken.slice(0, 3).map(item => notice("bad", `${item.name} ${item.status}:`, item.reason)),
      data.source && notice("doubt", "Intervals:", data.basis),
      warned.length > 0 && notice("doubt", `${count(warned.length, "case")} with warnings:`,
        [...new Set(warned.flatMap(item => item.warnings.map(warning => warning.id)))].join(", ")),
    ],
    items: cases,
    textOf: ({name, label, status, tags = [], warnings}) =>
      [name, label, status, ...tags, ...warnings.map(warning => warning.id)].join(" "),
    sections: [
      {
        title: "Sweeps",
        pick: list => findSweeps(list, byName, fits),
        ...cardsView(3, sweep => sweepCard(sweep, switched))
      },
      {title: "Variants", ...cardsView(3, variantCard), pick: list => findVariants(list, byName)},
      {title: "Cases", hint: "open a row for its samples", ...casesView(cases, noun)},
      runLatencies(),
      functionsSection("Profiles", "each function's own share", profileCard),
      {title: "Counters", hint: "per iteration", ...countersView(counted(cases)), pick: counted},
      contextSection([data.shard_contexts ? "All" : "Value", ...shardTitles(data)],
        [{...data.context, ...instruments}, ...data.shard_contexts ?? []]),
    ],
  };
}
