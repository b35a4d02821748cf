"use strict";

// Without scripts the browser shows each point's <title>, slowly and never on
// a touch screen. Move those into a tooltip that does better.
const tooltip = document.getElementById("tooltip");
for (const title of document.querySelectorAll(".hint > title")) {
  title.parentNode.setAttribute("aria-label", title.textContent);
  title.remove();
}

function showTooltip(event) {
  // Curves often coincide, so speak of every point under the pointer.
  const hints = document.elementsFromPoint(event.clientX, event.clientY).filter((e) => e.matches(".hint"));
  tooltip.hidden = hints.length === 0;
  tooltip.textContent = hints.reverse().map((hint) => hint.getAttribute("aria-label")).join("\n\n");
  tooltip.style.left = "0";
  const { clientWidth, clientHeight } = document.documentElement;
  tooltip.style.left = Math.max(0, Math.min(event.clientX + 12, clientWidth - tooltip.offsetWidth - 4)) + "px";
  tooltip.style.top = Math.max(0, Math.min(event.clientY + 12, clientHeight - tooltip.offsetHeight - 4)) + "px";
}
document.addEventListener("pointermove", showTooltip);
document.addEventListener("pointerdown", showTooltip);
document.addEventListener("scroll", () => { tooltip.hidden = true; });

for (const button of document.querySelectorAll(".legend button:enabled")) {
  button.addEventListener("click", () => {
    const shown = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", shown);
    for (const series of button.closest("section").querySelectorAll(`[data-series="${button.value}"]`)) {
      series.style.display = shown ? "" : "none";
    }
  });
}
