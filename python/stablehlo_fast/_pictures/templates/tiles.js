// Draws a tensor's tiles, and the devices in the colours of the tiles that they hold.

const MAX_DRAWN_DEVICES = 65536;

const byId = (id) => document.getElementById(id);
const product = (numbers) => numbers.reduce((a, b) => a * b, 1);
const range = (length) => Array.from({ length }, (_, index) => index);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Where each tile of a layout lives. Devices and tiles are both numbered in row-major order.
class Tiling {
  constructor(layout, meshAxes) {
    this.layout = layout;
    this.axes = new Map();
    this.devices = 1;
    for (const [name, size] of [...meshAxes].reverse()) {
      this.axes.set(name, { name, size, stride: this.devices });
      this.devices *= size;
    }
    this.largeAxes = [...this.axes.values()].reverse().filter((axis) => axis.size > 1);
    this.parts = layout.spec.map((names) => names.map((name) => this.part(name)));
    this.shards = this.parts.map((parts) => product(parts.map((part) => part.size)));
    this.tileShape = layout.shape.map((size, dim) => Math.ceil(size / (this.shards[dim] ?? 1)));
    this.tiles = product(this.shards);
    // Along an axis of a shard_map, devices hold different data, not copies.
    this.manualParts = layout.manualAxes.filter((name) => this.axes.has(name))
      .map((name) => this.axes.get(name));
    this.blocks = product(this.manualParts.map((part) => part.size));
    this.copies = this.devices / this.tiles / this.blocks;
  }

  // A whole axis, or a sub-axis such as "x:(2)4": the 4 that follow a major part of 2.
  part(name) {
    if (this.axes.has(name)) return this.axes.get(name);
    const [, whole, major, size] = name.match(/^(.*):\((\d+)\)(\d+)$/s);
    const axis = this.axes.get(whole);
    return { size: Number(size), stride: (axis.stride * axis.size) / (major * size) };
  }

  static index(parts, device) {
    return parts.reduce((at, { size, stride }) => at * size + (Math.floor(device / stride) % size), 0);
  }

  tileOf(device) {
    return Tiling.index(this.parts.flat(), device);
  }

  blockOf(device) {
    return Tiling.index(this.manualParts, device);
  }

  describe(device) {
    const position = this.largeAxes.map((axis) => `${axis.name}=${Tiling.index([axis], device)}`);
    const slices = this.layout.shape.map((size, dim) => {
      if ((this.shards[dim] ?? 1) === 1) return ":";
      const start = Tiling.index(this.parts[dim], device) * this.tileShape[dim];
      return `${Math.min(start, size)}:${Math.min(start + this.tileShape[dim], size)}`;
    });
    const where = position.length ? ` (${position.join(", ")})` : "";
    const block = this.blocks > 1 ? " of its shard_map block" : "";
    return `Device ${device}${where} holds [${slices.join(", ")}]${block}`;
  }

  summary() {
    const { type, specText, sizeText } = this.layout;
    const holders = `on ${counted(this.copies, "device")}`;
    const split = this.tiles > 1
      ? `${counted(this.tiles, "tile")} of [${this.tileShape}], each ${holders}`
      : `whole ${holders}`;
    const blocks = this.blocks > 1 ? `, in each of ${this.blocks} shard_map blocks` : "";
    return `${type}, ${specText}: ${split}${blocks}. ${sizeText} per device.`;
  }

  // The last split dimension runs across and the others down; a lone one that is not last, down.
  tensorGrid() {
    const down = range(this.shards.length).filter((dim) => this.shards[dim] > 1);
    const across = down.length > 1 || down[0] === this.shards.length - 1 ? [down.pop()] : [];
    const words = (side, dims) => dims.map((dim) =>
      `${side}: dimension ${dim} in ${this.shards[dim]} parts, over ${this.layout.spec[dim].join(" × ")}.`);
    return {
      columns: product(across.map((dim) => this.shards[dim])),
      caption: ["The tensor, with the devices of each tile.", ...words("Down", down), ...words("Across", across)].join(" "),
    };
  }

  // A wide grid whose rows end where an axis does, or else at a divisor of one.
  meshColumns() {
    let best = { columns: 1, cost: Infinity };
    for (const { size, stride } of this.largeAxes) {
      for (let divisor = 2; divisor <= size; divisor++) {
        const columns = stride * divisor;
        const cost = Math.abs(Math.log(columns ** 2 / this.devices / 3)) + (divisor < size ? 2 : 0);
        if (size % divisor === 0 && cost < best.cost) best = { columns, cost };
      }
    }
    return best.columns;
  }
}

// Equal cells on a canvas, which stays quick with thousands of them.
function drawGrid(canvas, count, columns, { colour, label, isLit }) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  const w = width / columns;
  const h = height / (count / columns);
  const gap = (side) => (side > 20 ? 2 : side > 4 ? 1 : 0);
  for (let cell = 0; cell < count; cell++) {
    const x = (cell % columns) * w;
    const y = Math.floor(cell / columns) * h;
    pen.globalAlpha = isLit(cell) ? 1 : 0.25;
    pen.fillStyle = colour(cell);
    // On whole pixels, or thin cells would show seams.
    const [left, top, right, bottom] = [x, y, x + w, y + h].map(Math.round);
    pen.fillRect(left, top, right - left - gap(w), bottom - top - gap(h));
    if (h >= 15 && pen.measureText(label(cell)).width < w - 6) {
      pen.fillStyle = "#10151c";
      pen.fillText(label(cell), x + w / 2 - 1, y + h / 2);
    }
  }
}

function cellAt(event, count, columns) {
  const box = event.target.getBoundingClientRect();
  const step = (offset, length, steps) =>
    Math.max(0, Math.min(steps - 1, Math.floor((offset / length) * steps)));
  return step(event.clientY - box.top, box.height, count / columns) * columns
    + step(event.clientX - box.left, box.width, columns);
}

function showTiles(tensor, meshAxes) {
  const tiling = new Tiling(tensor, meshAxes);
  const { devices, tiles } = tiling;
  byId("tiles").hidden = false;
  byId("tiles-name").textContent = `${tensor.name} ${tensor.line}`.trim();
  byId("tiles-summary").textContent = tiling.summary();
  byId("tiles-pictures").hidden = devices > MAX_DRAWN_DEVICES;
  byId("tiles-reading").textContent = tiling.describe(0);
  window.onresize = null;
  if (devices > MAX_DRAWN_DEVICES) return;

  const { columns, caption } = tiling.tensorGrid();
  const meshColumns = tiling.meshColumns();
  const tileOf = range(devices).map((device) => tiling.tileOf(device));
  const holders = range(tiles).map(() => []);
  tileOf.forEach((tile, device) => holders[tile].push(device));
  const order = tiling.largeAxes.map((axis) => axis.name).join(", ");
  byId("tensor-caption").textContent = caption;
  byId("mesh-caption").textContent =
    `The devices${order && `, in the order of the mesh (${order})`}, coloured by their tile.`;

  // The hue follows the longer side of the tensor's grid, and the lightness the shorter.
  const colour = (tile) => {
    const sides = [[Math.floor(tile / columns), tiles / columns], [tile % columns, columns]];
    const [hue, light] = sides.sort((a, b) => b[1] - a[1]).map(([at, length]) => at / length);
    return `hsl(${215 + 330 * hue} 58% ${78 - 26 * light}%)`;
  };
  const tileLabel = (tile) => {
    const list = holders[tile];
    if (list.length === devices) return "every device";
    return list.length > 4 ? `${list[0]}, ${list[1]} … ${list.at(-1)}` : list.join(", ");
  };
  const draw = (chosen) => {
    const isLit = (tile) => chosen === undefined || tile === tileOf[chosen];
    drawGrid(byId("tensor-grid"), tiles, columns, { colour, label: tileLabel, isLit });
    drawGrid(byId("mesh-grid"), devices, meshColumns, {
      colour: (device) => colour(tileOf[device]),
      label: String,
      isLit: (device) => chosen === undefined
        || (isLit(tileOf[device]) && tiling.blockOf(device) === tiling.blockOf(chosen)),
    });
    byId("tiles-reading").textContent = tiling.describe(chosen ?? 0);
  };
  byId("tensor-grid").onpointermove = (event) => draw(holders[cellAt(event, tiles, columns)][0]);
  byId("mesh-grid").onpointermove = (event) => draw(cellAt(event, devices, meshColumns));
  byId("tiles-pictures").onpointerleave = window.onresize = () => draw();
  draw();
}
