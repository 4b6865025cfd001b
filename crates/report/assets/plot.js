
// Turns a chart, as src/layout/chart.rs describes it, into a uPlot.

const FONT = "system-ui, sans-serif";
const COLOURS = 8;
const INK = 8;
// Prediction intervals lie over one another, so the narrowest is the darkest.
const BAND_OPACITY = 0.15;
const SHADE_OPACITY = 0.14;

function themeOf(element) {
  const style = getComputedStyle(element);
  return (name) => style.getPropertyValue(`--${name}`).trim();
}

function translucent(colour, opacity) {
  return colour + Math.round(255 * opacity).toString(16).padStart(2, "0");
}

function placesOf(axis) {
  if (axis.kind === "shares") return axis.values;
  if (axis.kind === "names") return [...axis.names.keys()];
  const [year, month, day] = axis.first.split("-").map(Number);
  const [months, days] = { day: [0, 1], week: [0, 7], month: [1, 0], quarter: [3, 0], year: [12, 0] }[axis.step];
  const start = (_, n) => Date.UTC(year, month - 1 + n * months, day + n * days) / 1000;
  return Array.from({ length: axis.length }, start);
}

function writeValue(value, isShare) {
  if (isShare) return `${+(100 * value).toFixed(1)}%`;
  const size = Math.abs(value);
  return value.toLocaleString("en", { maximumFractionDigits: size >= 10 ? 0 : size >= 1 ? 1 : 3 });
}

function writeDate(seconds, parts) {
  return new Date(1000 * seconds).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });
}

function writePlace(axis, place) {
  if (axis.kind === "shares") return `${axis.label} ${writeValue(place, true)}`;
  if (axis.kind === "names") return axis.names[place];
  const day = ["day", "week"].includes(axis.step) ? "numeric" : undefined;
  const date = writeDate(place, { day, month: "short", year: "numeric" });
  return axis.step === "week" ? `Week of ${date}` : date;
}

// The distances between ticks, in seconds. None is shorter than a period.
function tickSteps(axis) {
  const period = { day: 1, week: 7, month: 30, quarter: 90, year: 365 }[axis.step];
  return [1, 2, 7, 14, 30, 60, 90, 180, 365, 730, 1825, 3650, 18250].filter((days) => days >= period).map((days) => 86400 * days);
}

function dateTicks(_, ticks, _axis, _space, step) {
  const days = step / 86400;
  const parts = days < 28 ? { day: "numeric", month: "short" } : { month: "short", year: "numeric" };
  return ticks.map((tick) => writeDate(tick, days < 365 ? parts : { year: "numeric" }));
}

// Every name gets a tick. They slant, and are shortened, so that a dozen fit on a phone.
function nameAxis(names, fontSize) {
  const values = names.map((name) => name.length > 15 ? `${name.slice(0, 14)}…` : name);
  const size = fontSize * (1.5 + 0.42 * Math.max(...values.map((name) => name.length)));
  return { splits: () => [...names.keys()], values: () => values, rotate: 45, size };
}

function lineLook(line, theme) {
  const colour = theme(`colour-${line.colour === INK ? INK : line.colour % COLOURS}`);
  const look = { stroke: colour, width: 1.75, points: { show: false } };
  const dots = (size, fill) => ({ show: true, size, width: 1.5, stroke: colour, fill });
  const lonePoint = { ...dots(5, colour), show: line.values.length < 2 };
  switch (line.stroke) {
    case "dashed": return { ...look, dash: [6, 4], points: lonePoint };
    case "dotted": return { ...look, spanGaps: true, points: dots(7, colour) };
    case "marks": return { ...look, width: 0, points: dots(10, colour) };
    case "rings": return { ...look, width: 0, points: dots(8, theme("panel")) };
    case "stacked": return { ...look, stroke: theme("panel"), width: 0.75, fill: colour };
    default: return { ...look, points: lonePoint };
  }
}

// What the legend lists, each with the look of its swatch.
function legendOf(chart, theme) {
  const bandFill = (place) => translucent(theme("colour-0"), 1 - (1 - BAND_OPACITY) ** (chart.bands.length - place));
  const shaded = [...new Set(chart.shades.map((shade) => shade.label))].join(" or ");
  return [
    ...chart.lines.map((line) => ({ label: line.label, ...lineLook(line, theme) })),
    ...chart.bands.map((band, place) => ({ label: band.label, fill: bandFill(place) })),
    ...(shaded ? [{ label: shaded, fill: translucent(theme("muted"), SHADE_OPACITY) }] : []),
  ];
}

function drawSwatch(context, look, x, y, scale) {
  context.save();
  context.translate(x, y);
  context.scale(scale, scale);
  context.fillStyle = look.fill ?? look.points.fill;
  context.strokeStyle = look.stroke;
  context.lineWidth = 2;
  if (look.fill) {
    context.fillRect(2, 0, 18, 12);
  } else if (look.width) {
    context.setLineDash(look.dash ?? []);
    context.stroke(new Path2D("M0 6H22"));
  } else {
    context.beginPath();
    context.arc(11, 6, 4, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
  context.restore();
}

function drawShades(plot, chart, theme) {
  const { ctx: context, bbox: box, data: [places] } = plot;
  const [first, last] = plot.series[0].idxs;
  const half = box.width / Math.max(1, last - first) / 2;
  context.save();
  context.font = `${11 * uPlot.pxRatio}px ${FONT}`;
  context.textAlign = "left";
  context.textBaseline = "top";
  for (const shade of chart.shades) {
    const left = Math.max(box.left, plot.valToPos(places[shade.first], "x", true) - half);
    const right = Math.min(box.left + box.width, plot.valToPos(places[shade.last], "x", true) + half);
    if (right <= left) continue;
    context.fillStyle = translucent(theme("muted"), SHADE_OPACITY);
    context.fillRect(left, box.top, right - left, box.height);
    context.fillStyle = theme("muted");
    if (context.measureText(shade.label).width < right - left) context.fillText(shade.label, left + 4, box.top + 4);
  }
  context.restore();
}

function layersOf(chart, places, theme) {
  const spread = (start, values) => places.map((_, place) => values[place - start] ?? null);
  const [layers, bands, stacked] = [[], [], []];
  for (const band of chart.bands) {
    const edge = { width: 0, points: { show: false } };
    layers.push([edge, spread(band.start, band.high)], [edge, spread(band.start, band.low)]);
    bands.push({ series: [layers.length - 1, layers.length], fill: translucent(theme("colour-0"), BAND_OPACITY) });
  }
  for (const line of chart.lines) {
    const values = spread(line.start, line.values);
    if (line.stroke !== "stacked") {
      layers.push([lineLook(line, theme), values]);
      continue;
    }
    // The tallest area is drawn first, and each lower one over it.
    const below = stacked[0]?.[1];
    stacked.unshift([lineLook(line, theme), values.map((value, place) => value === null ? null : value + (below?.[place] ?? 0))]);
  }
  return { layers: [...layers, ...stacked], bands };
}

function makePlot(chart, host, { width, height, fontSize, view, onDoubleClick, hooks }) {
  const theme = themeOf(host);
  const places = placesOf(chart.x);
  const { layers, bands } = layersOf(chart, places, theme);
  const isTime = chart.x.kind === "periods";
  const names = chart.x.names;
  const font = `${fontSize}px ${FONT}`;
  const axis = { font, labelFont: font, labelSize: 1.6 * fontSize, stroke: theme("muted"), ticks: { show: false }, grid: { stroke: theme("rule"), width: 1 } };
  const ticks = (isShare) => (_, values) => values.map((value) => writeValue(value, isShare));
  const widest = (_, labels) => fontSize * (1 + 0.65 * Math.max(2, ...(labels ?? []).map((label) => label.length)));
  const range = (_, low, high) => chart.shares ? [0, 1] : uPlot.rangeNum(Math.min(0, low ?? 0), high || 1, 0.08, true);
  const options = {
    width, height, bands,
    padding: [fontSize, 2.5 * fontSize, 0, 0],
    tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), "Etc/UTC"),
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: isTime }, bind: { dblclick: () => onDoubleClick ?? null } },
    scales: { x: isTime ? { ...view } : { time: false, range: names ? [-0.5, names.length - 0.5] : [0, 1] }, y: { range } },
    axes: [
      { ...axis, size: 2.2 * fontSize, space: 5.5 * fontSize, label: chart.x.label, values: ticks(true), grid: { ...axis.grid, show: !isTime }, ...isTime && { values: dateTicks, incrs: tickSteps(chart.x) }, ...names && nameAxis(names, fontSize) },
      { ...axis, size: widest, space: 3.2 * fontSize, label: chart.y_label || undefined, values: ticks(chart.shares) },
    ],
    series: [{}, ...layers.map(([look]) => ({ ...look, width: look.width * fontSize / 12 }))],
    hooks: { ...hooks, drawAxes: [(plot) => drawShades(plot, chart, theme)] },
  };
  return new uPlot(options, [places, ...layers.map(([, values]) => values)], host);
}
