// Plots as SVG. Each mark has a title, which the browser shows on hovering.
import { percent, svg } from "./dom.js";
import { t } from "./words.js";

const text = (x, y, label, anchor = "middle", more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, String(label));
const plot = (width, height, label, ...marks) => svg("svg", { viewBox: `0 0 ${width} ${height}`, class: "plot", role: "img", "aria-label": label }, marks);

function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [2, 4, 8, 10].map((step) => step * unit).find((top) => top >= value);
}

export function reliabilityPlot(bins) {
  const [left, size] = [48, 280];
  const [x, y] = [(share) => left + size * share, (share) => 16 + size * (1 - share)];
  const tick = (share) => [svg("line", { x1: left, x2: x(1), y1: y(share), y2: y(share), class: "grid" }), text(left - 6, y(share) + 4, percent(share), "end"), text(x(share), y(0) + 16, percent(share))];
  const column = (bin, at) =>
    bin.count > 0 && [
      svg("rect", { x: x(at / 10) + 2, y: y(bin.accuracy), width: size / 10 - 4, height: size * bin.accuracy, rx: 2, class: bin.count < 5 ? "mark faint" : "mark" }, svg("title", t("binTitle", { count: bin.count, confidence: percent(bin.confidence), accuracy: percent(bin.accuracy) }))),
      text(x(at / 10 + 0.05), y(bin.accuracy) - 4, bin.count),
    ];
  const diagonal = svg("line", { x1: x(0), y1: y(0), x2: x(1), y2: y(1), class: "ideal" });
  return plot(350, 336, t("reliability"), [0, 0.25, 0.5, 0.75, 1].map(tick), bins.map(column), diagonal, text(x(0.5), 332, t("confidence")));
}

export function confusionPlot(pairs) {
  const shown = pairs.slice(0, 12);
  const [rows, columns] = ["first", "second"].map((side) => [...new Set(shown.map((pair) => pair[side]))]);
  const [left, top, side] = [190, 130, 24];
  const short = (id) => (id.length > 28 ? `${id.slice(0, 27)}…` : id || t("noSkill"));
  const cell = (first, row) => (second, column) => {
    const pair = pairs.find((each) => each.first === first && each.second === second);
    const place = { x: left + side * column, y: top + side * row, width: side - 2, height: side - 2, rx: 3 };
    if (!pair) return svg("rect", place, { class: "blank" });
    const title = svg("title", [`${first} → ${second}`, ...pair.sentences].join("\n"));
    return svg("g", title, svg("rect", place, { class: "miss", opacity: 0.35 + (0.65 * pair.count) / pairs[0].count }), text(place.x + 11, place.y + 15, pair.count, "middle", { class: "inverse" }));
  };
  return plot(
    Math.max(left + side * columns.length + 120, 520),
    top + side * rows.length,
    t("confusion"),
    columns.map((id, at) => text(0, 0, short(id), "start", { transform: `translate(${left + side * at + 10} ${top - 6}) rotate(-45)` })),
    rows.map((id, row) => [text(left - 8, top + side * row + 15, short(id), "end"), columns.map(cell(id, row))]),
  );
}

export function loadPlot(points) {
  const [left, width, height] = [48, 900, 150];
  const step = width / points.length;
  const [most, slowest] = ["requests", "p95Milliseconds"].map((name) => ceiling(Math.max(...points.map((point) => point[name]))));
  const y = (share) => 24 + height * (1 - share);
  const moment = (point) => new Date(point.time).toLocaleString("sv-SE").slice(5, 16);
  const tick = (share) => [svg("line", { x1: left, x2: left + width, y1: y(share), y2: y(share), class: "grid" }), text(left - 6, y(share) + 4, most * share, "end"), text(left + width + 6, y(share) + 4, slowest * share, "start")];
  const column = (point, at) => {
    const block = (count, kind) => svg("rect", { x: left + step * at + 1, y: y(count / most), width: step - 2, height: (height * count) / most, class: kind });
    const title = t("loadTitle", { time: moment(point), ...point, p50: point.p50Milliseconds.toFixed(0), p95: point.p95Milliseconds.toFixed(0) });
    const dot = point.requests > 0 && svg("circle", { cx: left + step * (at + 0.5), cy: y(point.p95Milliseconds / slowest), r: 3.5, class: "dot" });
    return svg("g", svg("title", title), block(point.requests, "mark"), block(point.errors, "miss"), dot, at % 8 === 4 && text(left + step * at, y(0) + 18, moment(point)));
  };
  return plot(1000, 200, t("load"), [0, 0.5, 1].map(tick), points.map(column), text(left, 12, t("loadLeft"), "start"), text(left + width, 12, t("loadRight"), "end"));
}
