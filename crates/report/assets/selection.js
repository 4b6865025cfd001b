
// A table's filters, and copying and saving its rows, as src/layout/selection.rs describes them.

async function copyText(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served without TLS has no clipboard object.
    const field = append(document.body, "textarea", { className: "offstage", value: text });
    field.select();
    const isCopied = document.execCommand("copy");
    field.remove();
    button.focus();
    return isCopied;
  }
}

function addFilter(controls, { name, choices }, refresh) {
  const label = append(controls, "label", { textContent: name });
  const menu = append(label, "select", { ariaLabel: name, autocomplete: "off", onchange: refresh });
  menu.append(new Option("all"));
  for (const [choice, rows] of choices) menu.append(new Option(`${choice} \u200e(${writeCount(rows.length)})`));
  const sets = choices.map(([, rows]) => new Set(rows));
  return {
    keeps: (row) => menu.selectedIndex === 0 || sets[menu.selectedIndex - 1].has(row.index),
    follow(link) {
      menu.selectedIndex = link.filter === name ? 1 + choices.findIndex(([choice]) => choice === link.choice) : 0;
    },
    describe: () => (menu.selectedIndex ? [`${name}: ${choices[menu.selectedIndex - 1][0]}`] : []),
  };
}

// Gives the filters. `matches` gives the rows that pass them and the search, in the table's order.
function addSelection(controls, selection, matches, refresh) {
  const filters = selection.filters.map((filter) => addFilter(controls, filter, refresh));
  const actions = append(controls, "div", { className: "actions" });
  const records = () => matches().map((row) => selection.records[row.index]);
  const copy = appendButton(actions, `Copy ${selection.copies}`, async () => {
    const lines = [...new Set(records().map((record) => `${record.copied}\n`))];
    const isCopied = await copyText(lines.join(""), copy);
    status.textContent = isCopied ? `Copied ${writeCount(lines.length)}.` : "The browser refused to copy. Save the CSV instead.";
  });
  appendButton(actions, "Save CSV", () => {
    const lines = records().map((record) => record.line);
    download(URL.createObjectURL(new Blob([selection.header, ...lines], { type: "text/csv" })), selection.file);
    status.textContent = `Saved ${writeCount(lines.length)}.`;
  });
  const status = append(actions, "span", { className: "note", role: "status" });
  controls.addEventListener("input", () => (status.textContent = ""));
  return filters;
}
