
// What charts and tables share.

function append(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function appendButton(parent, textContent, onclick) {
  return append(parent, "button", { type: "button", textContent, onclick });
}

function download(href, name) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

function writeCount(count) {
  return count.toLocaleString("en");
}

let isPrinting = false;
// Each is called before and after printing.
const printListeners = [];

function setPrinting(is) {
  isPrinting = is;
  // Paper is white, whatever the screen.
  document.body.classList.toggle("light", is);
  printListeners.forEach((listener) => listener());
}

addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
