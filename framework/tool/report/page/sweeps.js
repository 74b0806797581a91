// A run's cards: sweeps as curves, and variants beside their baseline.

const COLOURS = 6;

function argumentLabel({name, value}) {
  return name ? `${name}=${value}` : String(value);
}

// The position of the integer argument that takes the most values, or -1.
function sweptAxis(cases) {
  const sizes = cases[0].args.map((_, axis) => {
    const values = cases.map(item => item.args[axis]?.value);
    return values.every(known) ? new Set(values).size : 0;
  });
  const most = Math.max(2, extent(sizes)[1]);
  return sizes.indexOf(most);
}

// A family shares a chart with its variants. There is a line for each value of the other axes.
function findSweeps(cases, byName) {
  const rootOf = item => (byName.get(item.baseline) ?? item).family;
  const swept = cases.filter(item => item.main && item.family && item.args);
  const sweeps = [...groupBy(swept, rootOf)].flatMap(([title, members]) => {
    const axis = sweptAxis(members), named = members.some(item => item.family !== title);
    if (axis < 0) return [];
    const others = item => item.args.filter((_, i) => i !== axis).map(argumentLabel).join("/");
    const lines = [
      ...groupBy(members, item => [named && item.family, others(item)].filter(Boolean).join("/"))
    ].map(([label, points]) => ({label,
       points: sortBy(points, item => item.args[axis].value,
         1)})).filter(line => line.points.length > 1);
    if (lines.length > COLOURS)
      lines.sort((a, b) => collator.compare(others(a.points[0]), others(b.points[0])));
    return Array.from({length: Math.ceil(lines.length / COLOURS)},
      (_, i) => ({title, axis, lines: lines.slice(i * COLOURS, (i + 1) * COLOURS)}));
  });
  // Only the first few are drawn at once, so those with the most to show lead.
  return sortBy(
    sweeps, sweep => sweep.lines.reduce((sum, line) => sum + line.points.length, 0), -1);
}

function sweepChart({title, axis, lines}, metricOf) {
  const box = chartBox(360, 180, 72), points = lines.flatMap(line => line.points);
  const sizeOf = item => item.args[axis].value, unit = metricOf(points[0]).unit;
  const sizes = [...new Set(points.map(sizeOf))].sort((a, b) => a - b);
  const x = scale(sizes, box.left, box.right, {log: true});
  const y =
    scale(points.map(item => metricOf(item).median), box.bottom, box.top, {log: true, least: 0.4});
  const chart =
    frame(box, `${title} by size`, spaced(sizes.map(size => [x(size), showSize(size)]), 40),
      y.ticks(5).map(value => [y(value), showTick(value, unit.replace("items", ""))]));
  return fill(chart, {},
    lines.map(
      (line, i) => curve(`s${i}`,
        line.points.map(item => curvePoint(x(sizeOf(item)), y, metricOf(item), unit, item.name)))));
}

function fitOf(line, axis, fits) {
  const {family, args} = line.points[0];
  const parts =
    args.map((argument, i) => argumentLabel(i === axis ? {...argument, value: "*"} : argument));
  return fits.get([family, ...parts].join("/")) ?? fits.get(`${family}/*`);
}

function sweepCard(sweep, fits) {
  const {title, axis, lines} = sweep, holder = el("div");
  const rated = lines.every(line => line.points.every(item => item.rate));
  const buttons = [["Time", item => item.main], ["Throughput", item => item.rate]].map(
    ([label, metricOf]) => el("button", {
      click(event) {
        for (const button of buttons) button.setAttribute("aria-pressed", button === event.target);
        refill(holder, sweepChart(sweep, metricOf));
      }
    },
      label));
  const legend = lines.map((line, i) => {
    const fit = fitOf(line, axis, fits);
    const growth =
      fit && ` O(${fit.complexity})${known(fit.error) ? ` ±${showPercent(fit.error)}` : ""}`;
    return (line.label || fit) && el("span", el(`i.s${i}`), line.label, el("span.soft", growth));
  });
  const axisName = lines[0].points[0].args[axis].name;
  buttons[rated ? 1 : 0].click();
  return card([breakable(title), axisName && el("span.soft", ` by ${axisName}`)],
    rated ? el("span.switch", buttons) : el("span.soft", lines[0].points[0].main.name), holder,
    el("div.legend", legend));
}

// Each group is a baseline and its variants.
function findVariants(cases, byName) {
  return [...groupBy(cases.filter(item => byName.has(item.baseline)), item => item.baseline)].map(
    ([name, variants]) => [byName.get(name), ...variants]);
}

// Gives ["4.00× faster", its interval]. A speed-up of 0.25 is turned over, to "4.00× slower".
function showSpeedup({ratio, ci_low: low, ci_high: high}) {
  const slower = ratio > 0 && ratio < 1;
  const [size, ...ends] = slower ? [1 / ratio, 1 / high, 1 / low] : [ratio, low, high];
  return [
    `${threeDigits(size)}× ${slower ? "slower" : "faster"}`,
    ends.every(end => known(end) && end > 0) ? ends.map(threeDigits).join(" to ") : ""
  ];
}

// A speed-up counts rare costs, so the times and the bars beside it do too.
function variantCard(group) {
  const costOf = ({main}) => main?.amortised ?? main?.median;
  const longest = extent(group.map(costOf))[1] || 1;
  return card(breakable(group[0].name), null, group.map((item, i) => {
    const [speedup, range] = item.speedup ? showSpeedup(item.speedup) : [];
    const time = item.main && [showValue(costOf(item), item.main.unit),
      known(item.main.amortised) && " amortised", (i === 0 || speedup) && " · "];
    return [
      el("div.variant", el("span.name", breakable(item.family ?? item.name)),
        el("span", time || statusPill(item),
          i === 0 ? el("span.soft", "baseline") :
                    [el("b", speedup), range && el("span.soft", ` (${range})`)])),
      item.main &&
        el(`div.bar.s${i % COLOURS}`, {style: `width: ${percent(100 * costOf(item) / longest)}`})
    ];
  }));
}
