
// Sorts, searches and unfolds a table. Each of its rows is a tbody, with what unfolds under it.

const MORE_ROWS = 250;
const collator = new Intl.Collator("en", { numeric: true });

function sortRows(rows, heading) {
  const isNumber = heading.classList.contains("number");
  const isDescending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = isDescending ? "descending" : "ascending";
  const keyOf = (cell) => (isNumber ? cell.dataset.key : cell.textContent) ?? "";
  const keys = new Map(rows.map((row) => [row, keyOf(row.rows[0].cells[heading.cellIndex])]));
  const compare = isNumber ? (one, other) => one - other : collator.compare;
  rows.sort((one, other) => {
    const [a, b] = [keys.get(one), keys.get(other)];
    // Empty cells go last in either direction.
    return (a === "") - (b === "") || (isDescending ? compare(b, a) : compare(a, b));
  });
}

// Without case, accents, spaces and punctuation, so that "agent tesla" finds AgentTesla.
function searchKey(text) {
  return text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}\n]/gu, "");
}

function textOf(row) {
  const parts = [...row.rows[0].cells, ...row.querySelectorAll("dd > *")];
  return parts.map((part) => part.textContent).join("\n");
}

// A test of whether a row holds the query. One of punctuation alone is taken as it is.
function searchFor(query) {
  const key = searchKey(query);
  if (key) return (row) => (row.searchKey ??= searchKey(textOf(row))).includes(key);
  return (row) => !query || textOf(row).includes(query);
}

function unfold(row, isOpen) {
  const details = row.rows[1];
  details.hidden = !isOpen;
  row.querySelector("th > button").ariaExpanded = isOpen;
  if (isOpen) details.querySelectorAll("figure").forEach(drawFigure);
}

function focusRow(row) {
  const name = row.rows[0].cells[0];
  (name.querySelector("button") ?? Object.assign(name, { tabIndex: -1 })).focus();
}

function describeRows(shown, matching, all, conditions) {
  const showing = `Showing ${writeCount(shown)} of ${writeCount(matching)}`;
  if (!conditions.length) return `${showing}.`;
  const among = `among ${writeCount(all)} (${conditions.join("; ")}).`;
  return matching ? `${showing} ${matching === 1 ? "match" : "matches"} ${among}` : `No match ${among}`;
}

function animateGrid(grid) {
  const parts = ["table", ".scroll", "input", ".more", ".more button", ".controls script"];
  const [table, scroller, search, footer, more, selection] = parts.map((part) => grid.querySelector(part));
  const rows = [...table.tBodies].map((row, index) => Object.assign(row, { index }));
  const updateEdges = keepNumbersWhole(scroller);
  let [limit, filters, matches] = [Number(grid.dataset.shown), [], rows];
  const refresh = () => {
    const query = search?.value.trim() ?? "";
    const holdsQuery = searchFor(query);
    matches = rows.filter((row) => filters.every((filter) => filter.keeps(row)) && holdsQuery(row));
    const shown = isPrinting && grid.classList.contains("prints-whole") ? matches : matches.slice(0, limit);
    [...table.tBodies].reverse().forEach((row) => row.remove());
    for (const row of shown) table.appendChild(row).classList.remove("beyond");
    const conditions = [...filters.flatMap((filter) => filter.describe()), ...(query ? [`Search: ${query}`] : [])];
    footer.hidden = !conditions.length && shown.length === rows.length;
    footer.firstElementChild.textContent = describeRows(shown.length, matches.length, rows.length, conditions);
    more.hidden = shown.length === matches.length;
    updateEdges();
  };
  const follow = (link) => {
    search.value = "";
    filters.forEach((filter) => filter.follow(link));
    search.dispatchEvent(new Event("input", { bubbles: true }));
    const place = Math.max(0, matches.findIndex((row) => row.index === link.row));
    if (place >= limit) {
      limit = place + 1;
      refresh();
    }
    if (link.row !== null) unfold(matches[place], true);
    (link.row === null ? grid : matches[place]).scrollIntoView();
    focusRow(matches[place]);
  };
  table.onclick = ({ target }) => {
    const button = target.closest("th > button:not(.link)");
    if (button?.ariaExpanded) {
      unfold(button.closest("tbody"), button.ariaExpanded === "false");
    } else if (button) {
      sortRows(rows, button.parentElement);
      refresh();
    }
  };
  more.onclick = () => {
    const firstNew = matches[limit];
    limit += Math.max(limit, MORE_ROWS);
    refresh();
    if (more.hidden) focusRow(firstNew);
  };
  if (selection) {
    filters = addSelection(selection.parentElement, JSON.parse(selection.textContent), () => matches, refresh);
    document.addEventListener("click", ({ target }) => target.dataset?.link && follow(JSON.parse(target.dataset.link)));
  }
  search?.addEventListener("input", refresh);
  printListeners.push(() => {
    if (grid.classList.contains("prints-whole")) refresh();
    measureForPrint(table);
  });
  refresh();
}

document.querySelectorAll(".grid").forEach(animateGrid);
