"use strict";
// This runs in the head, so that long tables are already cut short when they are first drawn.
document.documentElement.classList.add("js");

const FIRST_ROWS = 50;
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
const count = (n) => n.toLocaleString("en");

// These letters do not decompose into a base and an accent.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ", "’": "'" };
const fold = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[^ -~]/g, (c) => PLAIN[c] ?? c);

// A number, a string, or null for a missing value.
function sortKey(cell) {
  const text = cell.dataset.k ?? cell.textContent.trim();
  if (text === "" || text === "–") return null;
  return "k" in cell.dataset || !cell.classList.contains("t") ? Number(text.replaceAll(",", "")) : text;
}

function compare(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
}

function enhance(box) {
  const [search, status, more, body] = ["input", "[role=status]", ".more", "tbody"].map((s) => box.querySelector(s));
  const headings = box.querySelectorAll("th");
  const original = Array.from(body.rows, (element) => ({ element }));
  let rows = original;
  let all = false;

  const textOf = (row) => (row.text ??= fold(Array.from(row.element.cells, (cell) => cell.textContent).join("\n")));

  function show() {
    // Words must share a cell, or "student 12" would also find every student with a 12 in some other column.
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    const holdsWords = (cell) => words.every((word) => cell.includes(word));
    let found = 0;
    for (const row of rows) {
      const matches = words.length === 0 || textOf(row).split("\n").some(holdsWords);
      found += matches;
      row.element.classList.toggle("off", !matches || (!all && found > FIRST_ROWS));
    }
    const shown = all ? found : Math.min(found, FIRST_ROWS);
    const narrowed = shown < found && found < rows.length;
    const total = narrowed ? found : rows.length;
    status.textContent = `${count(shown)} of ${count(total)} ${narrowed ? "matching " : ""}row${total === 1 ? "" : "s"}`;
    more.hidden = found <= FIRST_ROWS;
    more.textContent = all ? `Show the first ${FIRST_ROWS}` : `Show all ${count(found)} rows`;
  }

  function sortBy(heading) {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    for (const row of original) row.key = sortKey(row.element.cells[heading.cellIndex]);
    rows = [...original].sort((a, b) => compare(a.key, b.key, direction));
    // Emptying first is far quicker than moving rows one by one.
    body.replaceChildren();
    show();
    for (const row of rows) body.append(row.element);
  }

  for (const heading of headings) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(heading));
  }
  search.addEventListener("input", () => {
    all = false;
    show();
  });
  more.addEventListener("click", () => {
    all = !all;
    show();
    if (!all) more.scrollIntoView({ block: "nearest" });
  });
  show();
  box.classList.add("ready");
}

addEventListener("DOMContentLoaded", () => document.querySelectorAll(".interactive").forEach(enhance));

// For browsers in which a style sheet cannot open a details element.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
