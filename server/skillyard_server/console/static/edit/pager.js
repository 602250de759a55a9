// Pages of items that the browser has already.
import { paged } from "../paging.js";

// `all()` gives them. Each `load()` draws anew, since `draw(items)` may show more than they hold.
export function pagerOf(all, size, draw) {
  let loads = 0;
  async function slice(token) {
    const items = all();
    const last = Math.max(0, Math.ceil(items.length / size) - 1) * size;
    const start = Math.min(Number(token), last);
    return { items: items.slice(start, start + size), nextPageToken: start < last ? String(start + size) : "", load: ++loads };
  }
  return paged(slice, ({ items }) => draw(items));
}
