// Values as people read them, by the same rules as the terminal's (report/units.c).

const known = Number.isFinite;

function threeDigits(value) {
  const size = Math.abs(value);
  if (size >= 1e6 || size < 0.09995) return String(Number(value.toPrecision(3)));
  return value.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3);
}

function showValue(value, unit, digits = threeDigits) {
  if (!known(value)) return "";
  const prefixes = unit === "ns" ? ["ns", "µs", "ms", "s"] : ["", "k", "M", "G", "T", "P"];
  const whole = unit !== "ns" && Number.isInteger(value) && Math.abs(value) < 1000;
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < prefixes.length; step++) value /= 1000;
  const number = whole ? String(value) : digits(value), prefix = prefixes[step];
  if (unit === "/s") return `${number}${prefix}/s`;
  if (unit === "ns") return `${number} ${prefix}`;
  if (!unit || unit === "count" || unit === "ratio") return number + prefix;
  if (unit === "bytes" || unit === "bytes/s") return `${number} ${prefix}B${unit.slice(5)}`;
  return unit === "FLOP/s" ? `${number} ${prefix}${unit}` : `${number}${prefix} ${unit}`;
}

// For an axis, whose values are round and may be close together.
function showTick(value, unit) {
  return showValue(value, unit, scaled => String(Number(scaled.toPrecision(5))));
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

function showChange(ratio) {
  if (!known(ratio)) return "";
  if (ratio >= 2) return `${threeDigits(ratio)}×`;
  const size = Math.abs(ratio - 1);
  return `${ratio < 1 ? "−" : "+"}${(100 * size).toFixed(size < 0.00995 ? 2 : 1)}%`;
}

function showRange(low, high, show) {
  if (!known(low) || !known(high)) return "";
  const [number, unit] = show(low).split(" "), end = show(high);
  return `${unit && end.endsWith(` ${unit}`) ? number : show(low)} to ${end}`;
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
