// Values as people read them, by the same rules as the terminal's (main/units.c).

const known = Number.isFinite;

function threeDigits(value) {
  const size = Math.abs(value);
  if (size >= 1e6 || size < 0.09995) return String(Number(value.toPrecision(3)));
  return value.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3);
}

// How to show values as large as `size`: what to divide them by, what to put right against the
// number, and what follows that.
function unitFor(size, unit) {
  const prefixes = unit === "ns" ? ["ns", "µs", "ms", "s"] : ["", "k", "M", "G", "T", "P"];
  let step = 0;
  while (size / 1000 ** step >= 999.5 && step + 1 < prefixes.length) step++;
  const divisor = 1000 ** step, prefix = prefixes[step];
  if (unit === "ns") return [divisor, "", ` ${prefix}`];
  if (unit === "/s") return [divisor, prefix, unit];
  if (!unit || unit === "count" || unit === "ratio") return [divisor, prefix, ""];
  if (unit === "bytes" || unit === "bytes/s") return [divisor, "", ` ${prefix}B${unit.slice(5)}`];
  if (/^([kKMGT][iA-Z]|[uµm]s$)/.test(unit)) return [1, "", ` ${unit}`];
  return unit === "FLOP/s" ? [divisor, "", ` ${prefix}${unit}`] : [divisor, prefix, ` ${unit}`];
}

// One value, or the two ends of a range, which share a unit.
function showValues(values, unit, digits = threeDigits) {
  if (!values.every(known)) return "";
  const [divisor, prefix, rest] = unitFor(Math.max(...values.map(Math.abs)), unit);
  const whole = unit !== "ns" && divisor === 1 && values.every(Number.isInteger);
  const numbers = values.map(value => (whole ? value : digits(value / divisor)) + prefix);
  return numbers.join(" to ") + rest;
}

function showValue(value, unit) {
  return showValues([value], unit);
}

function showRange(low, high, unit) {
  return showValues([low, high], unit);
}

// For an axis, whose values are round and may be close together.
function showTick(value, unit) {
  return showValues([value], unit, scaled => String(Number(scaled.toPrecision(5))));
}

function showSize(value) {
  for (const [shift, suffix] of [[30, "Gi"], [20, "Mi"], [10, "Ki"]])
    if (value > 0 && value % 2 ** shift === 0) return value / 2 ** shift + suffix;
  return showTick(value);
}

function showPercent(fraction) {
  if (!known(fraction)) return "";
  const percent = 100 * fraction;
  return `${Math.abs(percent) >= 9.95 ? percent.toFixed(0) : Number(percent.toPrecision(2))}%`;
}

// "3.00x" alone could be either good or bad.
function directionWord(ratio, unit) {
  const [up, down] = unit === "ns" ? ["slower", "faster"] :
    unit?.endsWith("/s") ? ["faster", "slower"] : ["higher", "lower"];
  return ratio > 1 ? up : down;
}

// A change arrives in words, as "+12.0% [+10.5%, +13.4%]". This gives the two parts.
function splitChange({text = ""}) {
  const cut = text.indexOf(" [");
  return cut < 0 ? [text, ""] : [text.slice(0, cut), text.slice(cut + 1)];
}

// The estimate with its direction. One that is no finding gets the word only if it has no sign.
function showChange(change, unit, found, hedge = "") {
  const [estimate] = splitChange(change);
  const worded = estimate && change.ratio !== 1 && (found || !estimate.endsWith("%"));
  return worded ? `${estimate} (${hedge}${directionWord(change.ratio, unit)})` : estimate;
}

function showCache({level, type, size}) {
  return `L${level}${{d: "d", i: "i"}[String(type)[0]?.toLowerCase()] ?? ""} ${showSize(size)}B`;
}

function showFact(value) {
  if (Array.isArray(value) && value.every(cache => known(cache?.level) && known(cache.size)))
    return value.map(showCache).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function count(number, noun) {
  const plural = number === 1 ? "" : noun.endsWith("s") ? "es" : "s";
  return `${number.toLocaleString("en")} ${noun}${plural}`;
}

// Spells out the characters that would hide or reorder what is around them.
function printable(text) {
  return String(text).replace(/[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, character => {
    const code = character.charCodeAt(0);
    return (code < 0x80 ? "\\x" : "\\u") + code.toString(16).padStart(code < 0x80 ? 2 : 4, "0");
  });
}

// Every word of the filter must occur, and * stands for anything.
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).map(word => word.split("*"));
  return text => {
    const lower = text.toLowerCase();
    return words.every(parts => {
      let at = 0;
      return parts.every(part => {
        const found = lower.indexOf(part, at);
        at = found + part.length;
        return found >= 0;
      });
    });
  };
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
