// Plots as SVG. Each mark has a title, which is shown on hovering, and under the plot on a touch.
import { h, percent, put, svg } from "./dom.js";
import { t } from "./words.js";

const text = (x, y, label, anchor = "middle", more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, String(label));
const mark = (title, ...shapes) => svg("g", svg("title", title), shapes);

// `draw(width)` gives the height and the marks. It is drawn again for each width, so that text keeps its size.
function plot(label, draw) {
  const [area, caption] = [h("div"), h("figcaption.muted")];
  const onclick = ({ target }) => put(caption, target.closest("g")?.querySelector("title").textContent);
  let drawnAt = 0;
  const fit = () => {
    if (!area.clientWidth || area.clientWidth === drawnAt) return;
    const [height, ...marks] = draw((drawnAt = area.clientWidth));
    put(area, svg("svg", { viewBox: `0 0 ${drawnAt} ${height}`, class: "plot", role: "img", "aria-label": label, onclick }, marks));
  };
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(area);
  return h("figure", area, caption);
}

function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [2, 4, 8, 10].map((step) => step * unit).find((top) => top >= value);
}

export function reliabilityPlot(bins) {
  return plot(t("reliability"), (width) => {
    const [left, top, size] = [44, 20, width - 66];
    const [x, y] = [(share) => left + size * share, (share) => top + size * (1 - share)];
    const tick = (share) => [
      svg("line", { x1: left, x2: x(1), y1: y(share), y2: y(share), class: "grid" }),
      text(left - 6, y(share) + 4, percent(share), "end"),
      text(x(share), y(0) + 18, percent(share)),
    ];
    const column = ({ count, confidence, accuracy }, at) => {
      const place = { x: x(at / 10) + 2, y: y(accuracy), width: size / 10 - 4, height: size * accuracy, rx: 2 };
      const title = t("binTitle", { count, confidence: percent(confidence), accuracy: percent(accuracy) });
      const shape = svg("rect", place, { class: count < 5 ? "mark faint" : "mark" });
      return count > 0 && mark(title, shape, text(x(at / 10 + 0.05), y(accuracy) - 4, count));
    };
    const diagonal = svg("line", { x1: x(0), y1: y(0), x2: x(1), y2: y(1), class: "ideal" });
    return [y(0) + 44, [0, 0.25, 0.5, 0.75, 1].map(tick), bins.map(column), diagonal, text(x(0.5), y(0) + 38, t("confidence"))];
  });
}

export function confusionPlot(pairs, nameOf) {
  const [left, top, side, slant] = [140, 106, 28, 80];
  // A Chinese character is as wide as two others.
  const short = (id) => {
    const name = nameOf(id);
    const room = /[^ -~]/.test(name) ? 10 : 18;
    return name.length > room ? `${name.slice(0, room - 1)}…` : name;
  };
  return plot(t("confusion"), (width) => {
    const shown = pairs.slice(0, Math.max(Math.min(12, Math.floor((width - left - slant) / side)), 1));
    const [rows, columns] = ["first", "second"].map((which) => [...new Set(shown.map((pair) => pair[which]))]);
    const cell = (first, row) => (second, column) => {
      const pair = pairs.find((each) => each.first === first && each.second === second);
      const place = { x: left + side * column, y: top + side * row, width: side - 2, height: side - 2, rx: 3 };
      if (!pair) return svg("rect", place, { class: "blank" });
      return mark(
        [`${nameOf(first)} → ${nameOf(second)}`, ...pair.sentences].join("\n"),
        svg("rect", place, { class: "miss", opacity: 0.55 + (0.45 * pair.count) / pairs[0].count }),
        text(place.x + 13, place.y + 17, pair.count, "middle", { class: "inverse" }),
      );
    };
    const heading = (id, at) => text(0, 0, short(id), "start", { transform: `translate(${left + side * at + 12} ${top - 6}) rotate(-45)` });
    const line = (id, row) => [text(left - 8, top + side * row + 17, short(id), "end"), columns.map(cell(id, row))];
    return [top + side * rows.length, columns.map(heading), rows.map(line)];
  });
}

export function loadPlot(points) {
  const [left, top, height] = [48, 30, 150];
  const [most, slowest] = ["requests", "p95Milliseconds"].map((name) => ceiling(Math.max(...points.map((point) => point[name]))));
  const y = (share) => top + height * (1 - share);
  const moment = (point) => new Date(point.time).toLocaleString("sv-SE").slice(5, 16);
  return plot(t("load"), (width) => {
    const [right, step] = [width - left, (width - 2 * left) / points.length];
    const labelledEvery = 4 * Math.ceil(25 / step);
    const tick = (share) => [
      svg("line", { x1: left, x2: right, y1: y(share), y2: y(share), class: "grid" }),
      text(left - 6, y(share) + 4, most * share, "end"),
      text(right + 6, y(share) + 4, slowest * share, "start"),
    ];
    const column = (point, at) => {
      const x = left + step * at;
      const block = (count, kind) => svg("rect", { x: x + 1, y: y(count / most), width: step - 2, height: (height * count) / most, class: kind });
      const title = t("loadTitle", { ...point, time: moment(point), p50: point.p50Milliseconds.toFixed(0), p95: point.p95Milliseconds.toFixed(0) });
      const dot = point.requests > 0 && svg("circle", { cx: x + step / 2, cy: y(point.p95Milliseconds / slowest), r: 3.5, class: "dot" });
      const label = at % labelledEvery === labelledEvery / 2 && text(x, y(0) + 20, moment(point));
      return [mark(title, block(most, "target"), block(point.requests, "mark"), block(point.errors, "miss"), dot), label];
    };
    return [y(0) + 28, [0, 0.5, 1].map(tick), points.map(column), text(left, 14, t("loadLeft"), "start"), text(right, 14, t("loadRight"), "end")];
  });
}
