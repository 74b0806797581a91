// A run's sweeps, as curves.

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
function findSweeps(cases, byName, fits) {
  const rootOf = item => (byName.get(item.baseline) ?? item).family;
  const swept = cases.filter(item => item.family && item.args);
  const sweeps = [...groupBy(swept, rootOf)].flatMap(([title, members]) => {
    const axis = sweptAxis(members), named = members.some(item => item.family !== title);
    if (axis < 0) return [];
    const others = item => item.args.filter((_, i) => i !== axis).map(argumentLabel).join("/");
    const labelOf = item => [named && item.family, others(item)].filter(Boolean).join("/");
    const lines = [...groupBy(members, labelOf)]
      .filter(([, points]) => points.length > 1 && points.some(item => item.main))
      .map(([label, points]) => ({
        label,
        points: sortBy(points, item => item.args[axis].value, 1),
        fit: fitOf(points[0], axis, fits)
      }));
    if (lines.length > COLOURS)
      lines.sort((a, b) => collator.compare(others(a.points[0]), others(b.points[0])));
    return Array.from({length: Math.ceil(lines.length / COLOURS)},
      (_, i) => ({title, axis, lines: lines.slice(i * COLOURS, (i + 1) * COLOURS)}));
  });
  // Only the first few are drawn at once, so those with the most to show lead.
  return sortBy(
    sweeps, sweep => sweep.lines.reduce((sum, line) => sum + line.points.length, 0), -1);
}

// A log scale has no place for 0, so it stands apart on the left. Less than 0 makes it linear.
function sizeScale(sizes, {left, right}) {
  const apart = sizes[0] === 0 && sizes.length > 2;
  const rest = scale(sizes.slice(apart ? 1 : 0), left + (apart ? 36 : 0), right, {log: true});
  return Object.assign(size => apart && size === 0 ? left + 8 : rest(size), {log: rest.log, apart});
}

function describeScales(x, y) {
  const kind = place => place.log ? "log" : "linear";
  const scales = x.log === y.log ? `${kind(x)} scales` : `${kind(x)} x, ${kind(y)} y`;
  return x.apart ? `${scales}, with 0 set apart` : scales;
}

function sweepChart({title, axis, lines}, metricOf) {
  const cases = lines.flatMap(line => line.points), {unit} = metricOf(cases.find(metricOf));
  const drawn = item => metricOf(item)?.unit === unit, sizeOf = item => item.args[axis].value;
  const sizes = [...new Set(cases.map(sizeOf))].sort((a, b) => a - b);
  const models = lines.map(
    ({fit, points}) => unit === "ns" ? fitPoints(fit, points.filter(drawn).map(sizeOf)) : []);
  const values = [...cases.filter(drawn).map(metricOf), ...models.flat()];
  const {box, y, yTicks} = valueAxis(360, 180, values, unit, 0.4);
  const x = sizeScale(sizes, box);
  // A size is spelled as in the case's name, since the argument may have a unit of its own.
  const chart = frame(box, `${title} by size`, sizes.map(size => [x(size), String(size)]), yTicks);
  const pointsOf = item => [
    drawn(item) ? curvePoint(x(sizeOf(item)), y, metricOf(item), unit, item.name) : null,
    ...x.apart && sizeOf(item) === 0 ? [null] : []
  ];
  const gaps = cases.filter(item => !drawn(item));
  const why = item => `${item.name} ${item.status === "ok" ? "has no value" : item.status}`;
  return [
    fill(chart, {}, [
      models.map((model, i) => model.length > 0 && fitLine(`s${i}`, model, x, y)),
      lines.map((line, i) => curve(`s${i}`, line.points.flatMap(pointsOf))),
      gaps.map(item =>
        chartMark(statusTone(item), x(sizeOf(item)), box.bottom - 2, "×", why(item)))
    ]),
    el("div.remark.scales", describeScales(x, y),
      models.some(model => model.length > 0) && "; a dashed line is a fit"),
    gaps.length > 0 && el("div.remark.gaps", `× ${gaps.slice(0, 3).map(why).join(", ")}`,
      gaps.length > 3 && `, and ${gaps.length - 3} more`)
  ];
}

// `switched` remembers which metric was chosen for each family, since the filter redraws the cards.
function sweepCard(sweep, switched) {
  const {title, axis, lines} = sweep, holder = el("div");
  const measured = lines.flatMap(line => line.points).filter(item => item.main);
  const rates = measured.map(item => item.rate).filter(Boolean);
  const rated = new Set(rates.map(rate => rate.unit)).size === 1;
  const buttons = [["main", "Time"], ["rate", "Throughput"]].map(([metric, label]) => el("button", {
    value: metric,
    click() {
      switched.set(title, metric);
      draw(metric);
    }
  }, label));
  function draw(metric) {
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === metric);
    refill(holder, sweepChart(sweep, item => item[metric]));
  }
  const legend = lines.map(({label, fit}, i) =>
    (label || fit) && el("span", el(`i.s${i}`), label, fit && el("span.soft", showFit(fit))));
  const axisName = measured[0].args[axis].name;
  // A fit is of the time, so that is what a fitted sweep opens with.
  const timeFirst = rates.length < measured.length || lines.some(line => line.fit);
  draw(!rated ? "main" : switched.get(title) ?? (timeFirst ? "main" : "rate"));
  return card([breakable(title), axisName && el("span.soft", ` by ${axisName}`)],
    rated ? el("span.switch", buttons) : el("span.soft", measured[0].main.name), holder,
    el("div.legend", legend));
}
