// Scales, axes and the shapes that the charts are made of.

const COLOURS = 6;

function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function tip(text) {
  return shape("title", {}, text);
}

function extent(values) {
  let low = Infinity, high = -Infinity;
  for (const value of values.filter(known)) {
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return low <= high ? [low, high] : [0, 1];
}

function evenTicks(low, high, most) {
  const rough = (high - low) / most, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  return Array.from({length: most + 1}, (_, i) => (Math.ceil(low / step) + i) * step)
    .filter(value => value <= high);
}

function logTicks(low, high, most) {
  const first = Math.floor(Math.log10(low)), decades = Math.log10(high / low);
  const stride = Math.max(1, Math.ceil(decades / most));
  if (decades < 0.8) return evenTicks(low, high, most);
  return Array.from({length: 2 * most + 2}, (_, i) => 10 ** (first + i * stride))
    .flatMap(power => (decades < 1.7 ?
                 [1, 2, 5] :
                 decades < 2.6 ?
                 [1, 3] :
                 [1]).map(k => k * power))
    .filter(value => value >= low && value <= high);
}

// Maps `values` onto from..to. It is logarithmic if asked and if every value is positive. `least`
// is the narrowest relative span, so that a flat line's noise doesn't fill the chart.
function scale(values, from, to, {log = false, least = 0.02} = {}) {
  let [low, high] = extent(values);
  const signed = low < 0;
  log &&= low > 0;
  const forward = log ? Math.log : value => value, back = log ? Math.exp : value => value;
  const span = forward(high) - forward(low), wanted = log ? least : least * (Math.abs(high) || 1);
  const margin = Math.max(0.04 * span, (wanted - span) / 2);
  [low, high] = [forward(low) - margin, forward(high) + margin];
  const place = value =>
    from + (to - from) * Math.min(1, Math.max(0, (forward(value) - low) / (high - low) || 0));
  place.ticks = most =>
    (log ? logTicks : evenTicks)(back(low), back(high), most).filter(tick => signed || tick >= 0);
  place.log = log;
  return place;
}

// A generous guess, since text can't be measured before it is on the page.
function labelWidth(text) {
  return 7 * text.length;
}

// Keeps the ticks whose labels have room side by side, and adds the middle of each label. That is
// left of its tick if the label would otherwise be cut off at the edge.
function abreast(ticks, width) {
  let taken = -Infinity;
  return ticks.flatMap(([x, text]) => {
    const half = labelWidth(text) / 2, middle = Math.min(x, width - half - 3);
    if (middle - half < taken + 6) return [];
    taken = middle + half;
    return [[x, text, middle]];
  });
}

// An empty chart with its axes. A tick is [position, label].
function frame(box, label, xTicks, yTicks) {
  const {width, height, left, right, top, bottom} = box;
  return shape("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label},
    yTicks.map(([y, text]) => [shape("line", {class: "grid", x1: left, x2: right, y1: y, y2: y}),
                 shape("text", {x: left - 6, y: y + 4, "text-anchor": "end"}, text)]),
    abreast(xTicks, width).map(
      ([x, text, middle]) => [shape("line", {class: "grid", x1: x, x2: x, y1: top, y2: bottom}),
        shape("text", {x: middle, y: bottom + 15, "text-anchor": "middle"}, text)]));
}

function chartBox(width, height, left) {
  return {width, height, left, right: width - 12, top: 8, bottom: height - 20};
}

// The box and the upright axis of a chart, with room for all of `values` and their intervals.
function valueAxis(width, height, values, unit, least) {
  const box = chartBox(width, height, 0);
  const y = scale(values.flatMap(({median, low, high}) => [median, low, high]), box.bottom, box.top,
    {log: true, least});
  const yTicks = y.ticks(5).map(value => [y(value), showTick(value, unit?.replace("items", ""))]);
  box.left = 6 + Math.min(width / 3, Math.max(0, ...yTicks.map(([, text]) => labelWidth(text))));
  return {box, y, yTicks};
}

// A chart that was drawn wide and then shrunk to fit a phone would have labels too small to read.
function paneWidth(most) {
  return Math.min(most, Math.max(innerWidth - 50, 260));
}

// Keeps ticks that are at least `gap` apart.
function spaced(ticks, gap) {
  let last = -Infinity;
  return ticks.filter(([position]) => position - last >= gap && (last = position, true));
}

// The unbroken stretches of a list in which null is a gap.
function stretches(points) {
  const found = [[]];
  for (const point of points) {
    if (point)
      found.at(-1).push(point);
    else
      found.push([]);
  }
  return found.filter(stretch => stretch.length > 0);
}

// One point alone is doubled, which draws it as a dot.
function polyline(points) {
  const drawn = points.length > 1 ? points : [...points, ...points];
  return shape("polyline", {class: "line", points: drawn.map(({x, y}) => [x, y]).join(" ")});
}

function intervalBand(points) {
  const [first] = points;
  const wide = points.length > 1 ? points : [-4, 4].map(by => ({...first, x: first.x + by}));
  const edge = side => wide.map(point => [point.x, point[side] ?? point.y]);
  return shape(
    "polygon", {class: "wash", points: [...edge("low"), ...edge("high").reverse()].join(" ")});
}

// A line through {x, y, low, high, tip} in the chart's coordinates, over the band of its interval.
// It breaks at a null, since a line across would claim a value there.
function curve(tone, points, radius = 2.6) {
  return shape("g", {class: tone},
    stretches(points).map(stretch => [intervalBand(stretch), polyline(stretch)]),
    points.filter(Boolean).map(point =>
      shape("circle", {class: "dot", cx: point.x, cy: point.y, r: radius}, tip(point.tip))));
}

function chartMark(tone, x, y, mark, text) {
  return shape("text", {class: `marked ${tone}`, x, y, "text-anchor": "middle"}, mark, tip(text));
}

// A point of a curve, from a value with its interval.
function curvePoint(x, y, {median, low, high}, unit, label) {
  const range = showRange(low, high, unit);
  return {
    x,
    y: y(median),
    low: range ? y(low) : undefined,
    high: range ? y(high) : undefined,
    tip: `${label}: ${showValue(median, unit)}${range && ` (${range})`}`
  };
}

// A strip for a table's cell, whose x coordinates are percentages.
function strip(label, ...children) {
  return shape("svg", {height: 22, role: "img", "aria-label": label}, children);
}

// What follows places things on a strip by their offset from its middle, with the ends at -1 and 1.
function stripX(offset) {
  return percent(50 + 50 * Math.max(-1, Math.min(1, offset)));
}

// What lies past an end is an arrow, or it would seem to stop there.
function stripArrow(offset) {
  return Math.abs(offset) > 1 &&
    shape("text", {class: "marked arrow", x: stripX(offset), y: 17, "text-anchor": "middle"},
      offset > 0 ? "▸" : "◂");
}

function stripDot(offset, style, r) {
  return stripArrow(offset) || shape("circle", {class: style, cx: stripX(offset), cy: 11, r});
}

function stripInterval(low, high) {
  return !Number.isNaN(low) && !Number.isNaN(high) && [
    shape("line", {class: "line", x1: stripX(low), x2: stripX(high), y1: 11, y2: 11}),
    stripArrow(low), stripArrow(high)
  ];
}

function percent(position) {
  return `${position.toFixed(2)}%`;
}
