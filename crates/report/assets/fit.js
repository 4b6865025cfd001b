
// Keeps a wide table's numbers whole: on a screen as it scrolls, and on paper.

// A cell's padding may be out of view while all of its text shows.
const PADDING = 6;

// Part of a number reads as another number, so a column is blank while an edge cuts it.
function blankCutColumns(scroller) {
  const table = scroller.firstElementChild;
  const [names, ...headings] = table.tHead.rows[0].cells;
  const [left, right] = [names, scroller].map((part) => part.getBoundingClientRect().right);
  const cut = headings.map((heading) => {
    const box = heading.getBoundingClientRect();
    const canFit = box.width <= right - left + PADDING;
    return canFit && heading.classList.contains("number") && (box.left < left - PADDING || box.right > right + PADDING);
  });
  for (const { rows: [{ cells }] } of table.tBodies) {
    cut.forEach((isCut, place) => cells[place + 1].classList.toggle("cut", isCut));
  }
}

// Print shrinks the type until a table of so many ems fits the paper.
function measureForPrint(table) {
  table.classList.add("narrowest");
  table.style.setProperty("--ems", table.offsetWidth / parseFloat(getComputedStyle(table).fontSize));
  table.classList.remove("narrowest");
}

function keepNumbersWhole(scroller) {
  const hint = Object.assign(document.createElement("p"), { className: "note hint", textContent: "Scroll sideways for more columns." });
  scroller.before(hint);
  const update = () => {
    hint.hidden = scroller.scrollWidth <= scroller.clientWidth + PADDING;
    blankCutColumns(scroller);
  };
  scroller.addEventListener("scroll", update, { passive: true });
  const observer = new ResizeObserver(update);
  [scroller, scroller.firstElementChild].forEach((part) => observer.observe(part));
  return update;
}
