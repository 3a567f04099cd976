"use strict";
// Picks out the links of the node under the pointer or in focus. The rim is one tab stop, and arrows go round it.
addEventListener("DOMContentLoaded", () => {
  const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  for (const chart of document.querySelectorAll(".bundles")) {
    const nodes = [...chart.querySelectorAll("[data-node]")];
    const links = chart.querySelectorAll("[data-from]");
    const pick = (node) => {
      const id = node?.dataset.node;
      const near = new Set([id]);
      for (const link of links) {
        const { from, to } = link.dataset;
        if (link.classList.toggle("in", to === id)) near.add(from);
        if (link.classList.toggle("out", from === id)) near.add(to);
      }
      for (const other of nodes) {
        other.classList.toggle("near", near.has(other.dataset.node));
        other.classList.toggle("chosen", other === node);
      }
      chart.classList.toggle("picked", Boolean(node));
    };
    nodes.forEach((node, index) => {
      node.tabIndex = index === 0 ? 0 : -1;
      node.addEventListener("pointerenter", () => pick(node));
      node.addEventListener("pointerleave", () => pick(nodes.find((other) => other === document.activeElement)));
      node.addEventListener("focus", () => {
        nodes.forEach((other) => (other.tabIndex = other === node ? 0 : -1));
        pick(node);
      });
      node.addEventListener("blur", () => pick());
      node.addEventListener("keydown", (event) => {
        if (event.key === "Escape") pick();
        if (!(event.key in STEPS)) return;
        event.preventDefault();
        nodes.at((index + STEPS[event.key]) % nodes.length).focus();
      });
    });
    // The parts of an image are hidden from screen readers.
    chart.closest("svg").setAttribute("role", "group");
  }
});
