
// The table of tensors: search, sorting and selection. Users' text goes only into textContent.

const ROWS_AT_A_TIME = 100;

const data = JSON.parse(byId("data").textContent);
const meshes = new Map(data.meshes);
const deviceCount = (axes) => product(axes.map(([, size]) => size));
const largestMesh = [...meshes.values()].sort((a, b) => deviceCount(b) - deviceCount(a))[0] ?? [];
const tensors = data.tensors.map(([name, role, line, count, annotated, index]) => {
  const layout = data.layouts[index];
  const text = [name, layout.type, layout.specText, line].join(" ").toLowerCase();
  return { ...layout, name, role, line, count, annotated, text };
});
let matches = [];

function select(row) {
  byId("rows").querySelector("[aria-current]")?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  const tensor = matches[row.sectionRowIndex];
  showTiles(tensor, meshes.get(tensor.mesh) ?? largestMesh);
}

function addRows() {
  const shown = byId("rows").rows.length;
  for (const tensor of matches.slice(shown, shown + ROWS_AT_A_TIME)) {
    const row = byId("rows").insertRow();
    const cells = [
      [tensor.name, "code name"],
      [tensor.role, "muted"],
      [tensor.type, "code"],
      [tensor.specText, tensor.annotated ? "code spec annotated" : "code spec"],
      [tensor.sizeText, "number"],
      [tensor.count, "number"],
      [tensor.line, "code"],
    ];
    for (const [textContent, className] of cells) {
      Object.assign(row.insertCell(), { textContent, className });
    }
    row.tabIndex = 0;
    row.onclick = row.onfocus = () => select(row);
  }
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const role = byId("role").value;
  // "model.py:12" does not mean line 120.
  const has = ({ text }, word) => (/:\d+$/.test(word) ? `${text} `.includes(`${word} `) : text.includes(word));
  matches = tensors.filter((tensor) =>
    (!role || tensor.role === role) && words.every((word) => has(tensor, word)));
  byId("matches").textContent = `${matches.length.toLocaleString("en")} of ${counted(tensors.length, "row")}`;
  byId("rows").replaceChildren();
  byId("tensor-list").scrollTop = 0;
  addRows();
  if (matches.length) select(byId("rows").rows[0]);
}

function sortBy(header) {
  const { key } = header.dataset;
  const isNumber = header.classList.contains("number");
  const before = header.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumber;
  document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const compare = isNumber ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  tensors.sort((a, b) => compare(a[key], b[key]) * (descending ? -1 : 1));
  search();
}

byId("search").oninput = byId("role").onchange = search;
byId("tensor-list").onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) addRows();
};
for (const header of document.querySelectorAll("[data-key]")) header.onclick = () => sortBy(header);
for (const link of document.querySelectorAll("[data-search]")) {
  link.onclick = () => {
    byId("search").value = link.dataset.search;
    byId("role").value = "";
    search();
    byId("tensors").scrollIntoView();
  };
}

const peakReading = byId("memory-reading").textContent;
for (const bar of document.querySelectorAll("[data-reading]")) {
  bar.onpointerenter = () => (byId("memory-reading").textContent = bar.dataset.reading);
  bar.onpointerleave = () => (byId("memory-reading").textContent = peakReading);
}

const ROLES = ["input", "output", "intermediate"];
tensors.sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || b.bytes - a.bytes);
search();
