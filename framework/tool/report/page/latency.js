// The percentiles of single calls, as a curve for a run or for each side of a comparison.

const PERCENTILES = {p50: "50%", p90: "90%", p99: "99%", p999: "99.9%"};

// Each line is [label, a function from a percentile's name to its {median, low, high}].
function latencyCard(item, corner, lines) {
  const names = Object.keys(PERCENTILES), drawn = value => known(value?.median);
  const values = lines.flatMap(([, valueOf]) => names.map(valueOf)).filter(drawn);
  const {box, y, yTicks} = valueAxis(360, 180, values, "ns", 0.4);
  const x = i => box.left + (box.right - box.left) * (i + 0.5) / names.length;
  const chart = frame(box, `Percentiles of ${printable(item.name)}`,
    names.map((name, i) => [x(i), PERCENTILES[name]]), yTicks);
  const curves = lines.map(([label, valueOf], line) => curve(`s${line}`, names.map((name, i) =>
    drawn(valueOf(name)) ? curvePoint(x(i), y, valueOf(name), "ns", `${label} ${name}`) : null)));
  return card(caseName(item), corner, fill(chart, {}, curves),
    el("div.legend", lines.map(([label], line) => el("span", el(`i.s${line}`), label))));
}

function latencySection(has, draw) {
  return {
    title: "Latency",
    hint: "that share of the calls takes no longer than this",
    ...cardsView(6, draw),
    pick: items => items.filter(has)
  };
}

function runLatencies() {
  const valueOf = item => name => item.counters.get(`latency.${name}`);
  return latencySection(item => Object.keys(PERCENTILES).some(name => known(valueOf(item)(name)?.median)),
    item => latencyCard(item, "", [["latency", valueOf(item)]]));
}

function changedLatencies() {
  const line = (row, side) => [side, name => ({median: row.distribution[name]?.[side]})];
  return latencySection(row => Object.keys(PERCENTILES).some(name => row.distribution?.[name]),
    row => latencyCard(row, [el("span.soft", `${row.metric} `), changeCell(row)],
      [line(row, "old"), line(row, "new")]));
}
