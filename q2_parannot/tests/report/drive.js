// Sets a report's controls for each of STEPS, and leaves what was then on the page in #views.
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const shown = (selector) => [...document.querySelectorAll(selector)].filter((e) => !e.closest("[hidden]"));
const texts = (root, selector) => [...root.querySelectorAll(selector)].map((e) => e.textContent);

async function look(box, { hover, svg }) {
  const data = box.data.map(({ name, x, y, z, selectedpoints }) => ({ name, x, y, z, selectedpoints }));
  const chart = { data, labels: texts(box, "text"), ticks: texts(box, ".xtick text") };
  if (hover) {
    Plotly.Fx.hover(box, [{ curveNumber: 0, pointNumber: 0 }]);
    await pause(100);
    chart.hover = texts(box, ".hoverlayer .line");
    chart.markup = box.querySelectorAll("text a, text tspan[style]").length;
  }
  if (svg) chart.svg = await Plotly.toImage(box, { format: "svg", imageDataOnly: true });
  return chart;
}

window.addEventListener("load", async () => {
  const views = [];
  for (const { hover, svg, ...choices } of STEPS) {
    for (const [name, value] of Object.entries(choices)) {
      const control = document.querySelector(`#controls [name=${name}]`);
      control.value = control.options ? [...control.options].find((o) => o.textContent === value).value : value;
      control.dispatchEvent(new Event("input", { bubbles: true }));
    }
    await pause(300);
    window.dispatchEvent(new Event("beforeprint")); // draws the charts that are out of view too
    await pause(300);
    const charts = [];
    for (const box of shown(".chart:not(.empty)")) charts.push(await look(box, { hover, svg }));
    views.push({
      text: document.body.innerText,
      cells: shown("td").map((cell) => cell.textContent),
      marked: shown("td > ins, td > del").map((mark) => [mark.localName, mark.textContent]),
      charts,
    });
  }
  const result = Object.assign(document.createElement("pre"), { id: "views" });
  document.body.appendChild(result).textContent = JSON.stringify(views);
});
