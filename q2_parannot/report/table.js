const PAGE_ROWS = 10;

for (const box of document.querySelectorAll(".searchable")) {
  const rows = JSON.parse(box.querySelector("script").textContent);
  const piecesOf = (cell) => (typeof cell === "string" ? [["span", cell]] : cell);
  const textOf = (cell) => piecesOf(cell).map(([, text]) => text).join("");
  // A table of samples has a row for each, and follows the controls.
  const current = () => "bySample" in box.dataset
    ? arranged().flatMap(([, members]) => members).map((n) => [describe(n), ...rows[n]])
    : rows;
  const search = box.querySelector("input");
  const [previous, next] = box.querySelectorAll("button");
  let page = 0;

  function draw() {
    const hasWords = matcher(search.value);
    const matches = current().filter((row) => hasWords(row.map(textOf).join(" ")));
    const first = page * PAGE_ROWS;
    const shown = matches.slice(first, first + PAGE_ROWS);
    const body = box.querySelector("tbody");
    body.replaceChildren();
    for (const row of shown) {
      const line = body.insertRow();
      for (const cell of row) {
        const box = line.insertCell();
        for (const [tag, text] of piecesOf(cell)) {
          box.appendChild(document.createElement(tag)).textContent = text;
        }
      }
    }
    box.querySelector("output").textContent = shown.length
      ? `${first + 1} to ${first + shown.length} of ${matches.length.toLocaleString("en")}`
      : "No row matches";
    previous.disabled = page === 0;
    next.disabled = first + PAGE_ROWS >= matches.length;
  }

  function restart() {
    page = 0;
    if (!box.closest("[hidden]")) draw();
  }

  search.addEventListener("input", restart);
  document.addEventListener("refresh", restart);
  for (const button of [previous, next]) {
    button.addEventListener("click", () => {
      page += Number(button.dataset.step);
      draw();
    });
  }
}
