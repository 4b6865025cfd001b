
// The stretch of time that a chart shows, and the buttons that choose it.

// For each length of period, how far back the buttons go. A phone opens on the first, and a wider
// screen on the second.
const SPANS = {
  day: { "2 weeks": 14, "1 month": 31, "3 months": 92, "1 year": 365 },
  week: { "3 months": 13, "6 months": 26, "1 year": 52, "2 years": 104 },
  month: { "1 year": 12, "2 years": 24, "5 years": 60 },
  quarter: { "3 years": 12, "5 years": 20 },
  year: { "10 years": 10, "20 years": 20 },
};
const NARROW = 500;

function spansOf(axis, places) {
  const known = axis.length - axis.ahead;
  const shorter = Object.entries(SPANS[axis.step]).filter(([, periods]) => periods + 1 < known);
  const span = ([label, periods]) => ({ label, min: places[known - periods], max: places.at(-1) });
  return [...shorter, ["All", known]].map(span);
}

// `view` is the stretch, which outlasts any one plot. `show` is called when a button changes it.
function addZoom(parent, { x: axis, shares }, width, show) {
  const spans = spansOf(axis, placesOf(axis));
  // A forecast and the mix open on the recent past, and the study's figures on all of it.
  const opening = ((axis.ahead || shares) && spans[width < NARROW ? 0 : 1]) || spans.at(-1);
  const group = append(parent, "div", { className: "zoom", role: "group", ariaLabel: "History shown" });
  const buttons = spans.map((span) => appendButton(group, span.label, () => show(span)));
  group.hidden = spans.length < 2;
  const zoom = {
    reset: () => show(opening),
    remember({ min, max }) {
      zoom.view = { min, max };
      spans.forEach((span, place) => (buttons[place].ariaPressed = span.min === min && span.max === max));
    },
  };
  zoom.remember(opening);
  return zoom;
}
