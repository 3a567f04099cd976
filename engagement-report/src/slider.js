"use strict";
// Gives each network with frames a slider, which moves its wide and its narrow drawing together.
addEventListener("DOMContentLoaded", () => {
  for (const figure of document.querySelectorAll("figure")) {
    const drawings = Array.from(figure.querySelectorAll("svg"), (svg) => svg.querySelectorAll("[data-frame]"));
    const frames = drawings[0] ?? [];
    if (frames.length < 2) continue;
    const [box, input, name] = ["div", "input", "span"].map((tag) => document.createElement(tag));
    Object.assign(input, { type: "range", min: 0, max: frames.length - 1, value: 0 });
    input.setAttribute("aria-label", figure.querySelector("title").textContent);
    const show = () => {
      const chosen = input.valueAsNumber;
      for (const drawing of drawings) {
        drawing.forEach((frame, index) => frame.setAttribute("display", index === chosen ? "inline" : "none"));
      }
      name.textContent = frames[chosen].dataset.frame;
      input.setAttribute("aria-valuetext", name.textContent);
    };
    input.addEventListener("input", show);
    show();
    box.className = "slider";
    box.append(input, name);
    figure.append(box);
  }
});
