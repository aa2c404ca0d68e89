// What the controls at the top have chosen. A report without samples has none.
const samples = JSON.parse(document.querySelector("#samples").textContent);

const chosen = (name) => document.querySelector(`#controls [name=${name}]`)?.value ?? "";
const groupColumn = () => samples.columns[chosen("group")];
const labelOf = (sample) => samples.columns[chosen("label")]?.texts[sample] ?? samples.ids[sample];

/** Make a test of whether a text has all the words of a search. */
function matcher(search) {
  const plain = (text) => text.toLowerCase().replaceAll("_", " ");
  const words = search.split(/\s+/).map(plain);
  return (text) => words.every((word) => plain(text).includes(word));
}

/** A sample's label, with its ID if that differs, and its group. */
function describe(sample) {
  const [label, id, column] = [labelOf(sample), samples.ids[sample], groupColumn()];
  const group = column && `${column.name}: ${column.texts[sample] ?? "no value"}`;
  return [label, label !== id && id, group].filter(Boolean).join("\n");
}

function isFound() {
  const matches = matcher(chosen("sample"));
  const column = groupColumn();
  return (n) => matches([samples.ids[n], labelOf(n), column?.texts[n]].join(" "));
}

/** The samples that were found, as a list of [group's name, its samples in order]. */
function arranged() {
  const column = groupColumn();
  const [ranks, ties] = [chosen("order"), 0].map((n) => samples.orders[n].ranks);
  const number = (n) => column?.numbers?.[n] ?? Number.MAX_VALUE;
  const inOrder = (a, b) => number(a) - number(b) || ranks[a] - ranks[b] || ties[a] - ties[b];
  return (column?.groups ?? [["", [...samples.ids.keys()]]])
    .map(([name, members]) => [name, members.filter(isFound()).sort(inOrder)])
    .filter(([, members]) => members.length);
}

/** Show the parts of the page that are for the chosen level and group, and have them redrawn. */
function refresh() {
  const group = chosen("group");
  for (const part of document.querySelectorAll("[data-level], [data-group], [data-unless-group]")) {
    const { level, group: own, unlessGroup } = part.dataset;
    if (level) part.hidden = level !== (chosen("level") || "0");
    else if (own) part.hidden = own !== group;
    else part.hidden = group !== "" && unlessGroup.split(" ").includes(group);
  }
  const show = document.querySelector("#controls [name=show]");
  if (show) show.disabled = !groupColumn()?.groups;
  document.dispatchEvent(new Event("refresh"));
}

let typing;
document.querySelector("#controls")?.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(refresh, 200);
});
document.addEventListener("DOMContentLoaded", refresh);
