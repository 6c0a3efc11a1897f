// The layout of every page: a header above the content.
import { createElement } from "./dom.js";

/** Return `content` below a header with `breadcrumbs`, which are [label, href] pairs, and `tools`. */
export function renderLayout(breadcrumbs, content, tools = []) {
  const links = breadcrumbs.map(([label, href]) =>
    createElement(href ? "a" : "span", { href }, createElement("bdi", label)),
  );
  const brand = createElement(
    "a.brand",
    { href: "#/" },
    createElement("img", { src: "/static/icon.svg", alt: "" }),
    "Phrasewright",
  );
  return createElement(
    "div.layout",
    createElement(
      "header.bar",
      createElement("nav.breadcrumbs", { "aria-label": "Path" }, brand, links),
      tools,
    ),
    content,
  );
}
