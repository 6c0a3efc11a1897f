// The list of segments. Users' text enters the page only as text nodes.
"use strict";
const PAGE_SIZE = 15;
const getElement = (id) => document.getElementById(id);
const { names, sign, rows } = JSON.parse(getElement("data").textContent);
const segments = rows.map(([line, source, references, outputs]) => ({
  line,
  source,
  references,
  outputs: outputs.map(([text, score, changed, missed, errors]) => ({ text, score, changed, missed, errors })),
}));
const controls = getElement("controls").elements;
let filteredSegments = segments;
let visibleSystems = [];
let page = 0;

function createElement(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// The lengths count code points, of plain and marked pieces in turn.
function highlightSpans(text, lengths, tag) {
  const codePoints = Array.from(text);
  const fragment = document.createDocumentFragment();
  let end = 0;
  lengths.forEach((length, index) => {
    const piece = codePoints.slice(end, (end += length)).join("");
    fragment.append(index % 2 ? createElement(tag, "", piece) : piece);
  });
  return fragment;
}

function createRow(className, label, scoreText, content) {
  const text = createElement("div", "text", content);
  text.dir = "auto";
  return createElement("div", `row ${className}`, createElement("div", "who", label), createElement("div", "n", scoreText), text);
}

function createCard({ line, source, references, outputs }) {
  const referenceRows = references.map((text, index) => createRow("given", index ? `Reference ${index + 1}` : "Reference", "", text));
  const referenceNode = referenceRows[0].lastChild;
  const best = Math.max(...visibleSystems.map((system) => sign * outputs[system].score));
  const node = createElement("article", "card", createElement("h3", "", `Line ${line}`));
  if (source !== null) node.append(createRow("given", "Source", "", source));
  node.append(...referenceRows);
  for (const system of visibleSystems) {
    const { text, score, changed, missed, errors } = outputs[system];
    const outputRow = createRow(sign * score === best ? "top" : "", names[system], score.toFixed(1), highlightSpans(text, changed, "ins"));
    if (errors.length) outputRow.lastChild.append(createElement("div", "errors", ...errors.map((error) => createElement("span", "", error))));
    outputRow.tabIndex = 0;
    outputRow.onmouseenter = outputRow.onfocus = () => referenceNode.replaceChildren(highlightSpans(references[0], missed, "del"));
    node.append(outputRow);
  }
  node.onmouseleave = () => referenceNode.replaceChildren(highlightSpans(references[0], outputs[visibleSystems[0]].missed, "del"));
  node.onmouseleave();
  return node;
}

function renderPage() {
  const start = page * PAGE_SIZE;
  const end = Math.min(start + PAGE_SIZE, filteredSegments.length);
  getElement("list").replaceChildren(...filteredSegments.slice(start, end).map(createCard));
  getElement("page-status").textContent = filteredSegments.length ? `${start + 1} to ${end} of ${filteredSegments.length}` : "No segment matches";
  getElement("previous").disabled = page === 0;
  getElement("next").disabled = end === filteredSegments.length;
}

function applyFilters() {
  const first = Number(controls.first.value);
  const others = (controls.second.value ? [Number(controls.second.value)] : [...names.keys()]).filter((n) => n !== first);
  const getScore = (segment) => sign * segment.outputs[first].score;
  const getMargin = (segment) => getScore(segment) * others.length - others.reduce((sum, n) => sum + sign * segment.outputs[n].score, 0);
  const key = { line: (segment) => segment.line, worst: getScore, wins: (segment) => -getMargin(segment), losses: getMargin }[controls.order.value];
  const query = controls.find.value.trim().toLowerCase();
  const getTexts = (segment) => [segment.source ?? "", ...segment.references, ...visibleSystems.map((system) => segment.outputs[system].text)];
  const isLineMatch = (segment) => String(segment.line) === query;
  visibleSystems = [first, ...others];
  filteredSegments = segments.filter((segment) => isLineMatch(segment) || getTexts(segment).some((text) => text.toLowerCase().includes(query)));
  filteredSegments.sort((a, b) => isLineMatch(b) - isLineMatch(a) || key(a) - key(b));
  page = 0;
  renderPage();
}

function changePage(step) {
  page += step;
  renderPage();
  getElement("segments").scrollIntoView();
}

getElement("controls").oninput = applyFilters;
getElement("controls").onsubmit = (event) => event.preventDefault();
getElement("previous").onclick = () => changePage(-1);
getElement("next").onclick = () => changePage(1);
applyFilters();
