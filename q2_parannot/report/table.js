const PAGE_ROWS = 10;

for (const box of document.querySelectorAll(".searchable")) {
  const rows = JSON.parse(box.querySelector("script").textContent);
  const plain = (text) => text.toLowerCase().replaceAll("_", " ");
  const piecesOf = (cell) => (typeof cell === "string" ? [["span", cell]] : cell);
  const textOf = (cell) => piecesOf(cell).map(([, text]) => text).join("");
  const texts = rows.map((row) => plain(row.map(textOf).join(" ")));
  const search = box.querySelector("input");
  const [previous, next] = box.querySelectorAll("button");
  let page = 0;

  function draw() {
    const words = search.value.split(/\s+/).map(plain);
    const matches = rows.filter((_, n) => words.every((word) => texts[n].includes(word)));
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

  search.addEventListener("input", () => {
    page = 0;
    draw();
  });
  for (const button of [previous, next]) {
    button.addEventListener("click", () => {
      page += Number(button.dataset.step);
      draw();
    });
  }
  draw();
}
