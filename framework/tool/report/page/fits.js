// A sweep's fit, time = constant + coefficient * f(n), in words and as a line.

// The power of n and of its logarithm in each f, as in stats/shape.c.
const GROWTHS = new Map([
  ["1", [0, 0]], ["log n", [0, 1]], ["n", [1, 0]], ["n log n", [1, 1]], ["n^2", [2, 0]],
  ["n^3", [3, 0]]
]);

// In another tool's file, n is whatever the benchmark said it was, and need not be the argument.
function fitsByName({fits = [], source}) {
  return new Map(fits.map(fit => [fit.name, {...fit, ofArgument: !source}]));
}

function fitOf({family, args}, axis, fits) {
  const parts =
    args.map((argument, i) => argumentLabel(i === axis ? {...argument, value: "*"} : argument));
  return fits.get([family, ...parts].join("/")) ?? fits.get(`${family}/*`);
}

function showFitTerms({complexity, coefficient, constant}) {
  if (complexity === "1") return showValue(coefficient + (constant ?? 0), "ns");
  const growing = `${showValue(coefficient, "ns")} × ${complexity}`;
  return constant ? `${showValue(constant, "ns")} + ${growing}` : growing;
}

function showFit(fit) {
  return [
    ` O(${fit.complexity})`, known(fit.coefficient) && `: ${showFitTerms(fit)}`,
    known(fit.error) && `, ±${showPercent(fit.error)}`
  ];
}

// The fit's {size, median} over the span of the positive `sizes`, closely enough to look smooth.
function fitPoints(fit, sizes) {
  const positive = sizes.filter(size => size > 0), steps = 48;
  if (!fit?.ofArgument || !GROWTHS.has(fit.complexity) || positive.length < 2) return [];
  const [power, logPower] = GROWTHS.get(fit.complexity), [low, high] = extent(positive);
  const growth = n => n ** power * Math.log2(Math.max(n, 2)) ** logPower;
  return Array.from({length: steps + 1}, (_, i) => low * (high / low) ** (i / steps))
    .map(size => ({size, median: (fit.constant ?? 0) + fit.coefficient * growth(size)}))
    .filter(point => point.median > 0);
}

function fitLine(tone, points, x, y) {
  const placed = points.map(({size, median}) => [x(size), y(median)]);
  return shape("polyline", {class: `dashed fit ${tone}`, points: placed.join(" ")});
}
