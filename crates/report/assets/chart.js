
// A figure: its caption, plot, legend, values under the cursor, and saving as an image.

// A chart's width in print, where it is then scaled to the paper.
const PAPER_WIDTH = 660;

function readout(chart, places, place) {
  const value = (values, start) => values[place - start] ?? null;
  const write = (number) => writeValue(number, chart.shares);
  const lines = chart.lines.filter((line) => value(line.values, line.start) !== null);
  const bands = chart.bands.filter((band) => value(band.low, band.start) !== value(band.high, band.start));
  return [
    writePlace(chart.x, places[place]),
    ...lines.map((line) => `\u2068${line.label}\u2069: ${write(value(line.values, line.start))}`),
    ...bands.map((band) => `${band.label}: ${write(value(band.low, band.start))} to ${write(value(band.high, band.start))}`),
    ...chart.shades.filter((shade) => shade.first <= place && place <= shade.last).map((shade) => shade.label),
  ].join("\n");
}

// Always light, and in a slide's proportions, whatever the page looks like.
async function saveImage(chart, view) {
  const [width, height, margin, scale] = [1280, 720, 32, uPlot.pxRatio];
  const stage = append(document.body, "div", { className: "light offstage" });
  const theme = themeOf(stage);
  const image = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  const context = image.getContext("2d");
  context.scale(scale, scale);
  context.fillStyle = theme("panel");
  context.fillRect(0, 0, width, height);
  context.fillStyle = theme("ink");
  context.textBaseline = "top";
  context.font = `600 28px ${FONT}`;
  context.fillText(chart.title, margin, margin, width - 2 * margin);
  context.font = `18px ${FONT}`;
  let [x, y] = [margin, margin + 46];
  for (const look of legendOf(chart, theme)) {
    const room = 64 + context.measureText(look.label).width;
    if (x > margin && x + room > width) [x, y] = [margin, y + 28];
    drawSwatch(context, look, x, y, 1.5);
    context.fillText(look.label, x + 40, y);
    x += room;
  }
  const size = { width: width - 2 * margin, height: height - y - 2 * margin, fontSize: 18 };
  const plot = await new Promise((ready) => makePlot(chart, stage, { ...size, view, hooks: { ready: [ready] } }));
  context.drawImage(plot.ctx.canvas, margin, y + 36, size.width, size.height);
  plot.destroy();
  stage.remove();
  const name = chart.title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  download(image.toDataURL(), `${name}.png`);
}

function stepCursor(plot, event) {
  const [first, last] = plot.series[0].idxs;
  const now = plot.cursor.idx ?? last + 1;
  const place = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: first, End: last }[event.key];
  if (place === undefined) return;
  event.preventDefault();
  plot.setCursor({ left: plot.valToPos(plot.data[0][Math.max(first, Math.min(last, place))], "x"), top: 1 });
}

function drawLegend(legend, chart) {
  legend.replaceChildren();
  for (const look of legendOf(chart, themeOf(legend))) {
    const entry = append(legend, "span");
    drawSwatch(append(entry, "canvas", { width: 44, height: 24 }).getContext("2d"), look, 0, 0, 2);
    entry.append(look.label);
  }
}

function drawFigure(figure) {
  if (figure.querySelector("figcaption")) return;
  const chart = JSON.parse(figure.querySelector("script").textContent);
  let plot;
  const caption = append(figure, "figcaption");
  append(caption, "span", { textContent: chart.title });
  const showSpan = ({ min, max }) => plot.setScale("x", { min, max });
  const zoom = chart.x.kind === "periods" ? addZoom(caption, chart, figure.clientWidth, showSpan) : null;
  appendButton(caption, "Save image", () => saveImage(chart, zoom?.view));
  const host = append(figure, "div", { className: "plot", tabIndex: 0, role: "group" });
  host.ariaLabel = `${chart.title}. The arrow keys step through the values.`;
  const legend = append(figure, "div", { className: "legend" });
  const wantedWidth = () => host.clientWidth && (isPrinting ? PAPER_WIDTH : host.clientWidth);
  const redraw = () => {
    if (!wantedWidth()) return;
    plot?.destroy();
    host.replaceChildren();
    const values = Object.assign(document.createElement("div"), { className: "readout", role: "status" });
    const show = ({ cursor, data, bbox }) => {
      values.textContent = cursor.idx === null ? "" : readout(chart, data[0], cursor.idx);
      values.style.inset = cursor.left > bbox.width / uPlot.pxRatio / 2 ? "4px auto auto 64px" : "4px 8px auto auto";
    };
    const hooks = { setCursor: [show], setScale: [({ scales }) => zoom?.remember(scales.x)] };
    plot = makePlot(chart, host, { width: wantedWidth(), height: 270, fontSize: 12, view: zoom?.view, onDoubleClick: zoom?.reset, hooks });
    host.append(values);
    drawLegend(legend, chart);
  };
  host.onkeydown = (event) => stepCursor(plot, event);
  host.onblur = () => plot.setCursor({ left: -10, top: -10 });
  redraw();
  printListeners.push(redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  new ResizeObserver(() => requestAnimationFrame(() => wantedWidth() !== plot.width && redraw())).observe(host);
}

document.querySelectorAll(".charts figure").forEach(drawFigure);
