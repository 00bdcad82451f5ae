// Uses the reports in this page's frames as a person would, and writes down what they show.
window.onload = () => {
  const markup = document.getElementById("markup").contentDocument;
  const page = document.getElementById("layers").contentDocument;
  const get = (selector) => page.querySelector(selector);
  const names = () => [...get("#rows").rows].map((row) => row.cells[0].textContent);
  const search = (text) => {
    get("#search").value = text;
    get("#search").dispatchEvent(new Event("input"));
    return names();
  };
  const pointAt = (selector, x, y) => {
    const box = get(selector).getBoundingClientRect();
    const at = { clientX: box.left + x * box.width, clientY: box.top + y * box.height };
    get(selector).dispatchEvent(new PointerEvent("pointermove", at));
    return get("#tiles-reading").textContent;
  };
  const tiles = (row) => {
    get("#rows").rows[row].click();
    const canvas = get("#mesh-grid");
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    const opaque = new Uint32Array(data.buffer).filter((pixel) => pixel >>> 24 === 255);
    return {
      summary: get("#tiles-summary").textContent,
      colours: new Set(opaque).size,
      last: pointAt("#mesh-grid", 0.999, 0.999),
      second: pointAt("#tensor-grid", 0.3, 0),
    };
  };

  const seen = {};
  seen.markup = {
    title: markup.querySelector("h1").textContent,
    code: markup.querySelector(".blamed code").textContent,
    row: markup.querySelector("#rows td").textContent,
    images: markup.images.length,
  };
  seen.firstRows = names().length;
  get("#tensor-list").scrollTop = 1e6;
  get("#tensor-list").dispatchEvent(new Event("scroll"));
  seen.rowsAfterScroll = names().length;
  seen.search = search("LAYERS[77] fsdp");
  seen.up = tiles(0);
  seen.down = tiles(1);
  get("[data-key=name]").click();
  seen.sortedByName = names();
  get("#role").value = "intermediate";
  seen.line12 = search("model.py:12");
  seen.notebook = {
    reachable: [...document.querySelectorAll("main iframe")].map((frame) => !!frame.contentDocument),
    leaked: document.querySelectorAll("main :not(div, iframe), main [id]").length,
  };
  document.body.innerHTML = "<output></output>";
  document.querySelector("output").textContent = JSON.stringify(seen);
};
