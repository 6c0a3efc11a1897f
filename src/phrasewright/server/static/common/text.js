// Rendering of segment text, with its direction, its inline tags and highlighted spans.
// The server's offsets count code points; JavaScript's count UTF-16 code units.
import { createElement } from "./dom.js";
import { formatDate } from "./formatting.js";

const TAG = /<\/?g\d+>|<x\d+ ?\/>/g;
const PLACEHOLDER = /<\/?[a-z][^<>]*>|%(?:\d+\$|\(\w+\))?[-#0+]*\d*(?:\.\d+)?l{0,2}[a-zA-Z@]|\{\{?\w*\}\}?/;
const CODE = new RegExp(`${TAG.source}|${PLACEHOLDER.source}`, "g");

export const toUtf16Offset = (text, point) => [...text].slice(0, point).join("").length;
export const toCodePointOffset = (text, unit) => [...text.slice(0, unit)].length;
export const sliceCodePoints = (text, [start, end]) => [...text].slice(start, end).join("");
export const stripTags = (text) => text.replace(TAG, "");
export const getLanguageAttributes = (language) => ({ lang: language.code, dir: language.direction });

/** Return the tags and placeholders of `source` that `target` lacks, in order. */
export function listMissingCodes(source, target) {
  const present = target.match(CODE) ?? [];
  return (source.match(CODE) ?? []).filter(
    (code) => !(present.includes(code) && present.splice(present.indexOf(code), 1)),
  );
}

/** Return nodes for `text`. `marks` maps a class name to its spans, which may overlap. */
export function highlightText(text, marks = {}) {
  const codes = [...text.matchAll(CODE)].map((code) => [code.index, code.index + code[0].length]);
  const spans = Object.entries(marks).flatMap(([className, classSpans]) =>
    classSpans.map((span) => [...span.map((point) => toUtf16Offset(text, point)), className]),
  );
  const spanBoundaries = spans
    .flatMap((span) => span.slice(0, 2))
    .filter((offset) => !codes.some(([a, b]) => a < offset && offset < b));
  const boundaries = [...new Set([0, ...codes.flat(), ...spanBoundaries, text.length])].sort((a, b) => a - b);
  return boundaries.slice(1).map((end, index) => {
    const start = boundaries[index];
    const classNames = spans.filter((span) => span[0] < end && start < span[1]).map((span) => span[2]);
    if (codes.some((code) => code[0] === start)) classNames.push("code");
    return classNames.length
      ? createElement(["span", ...new Set(classNames)].join("."), text.slice(start, end))
      : text.slice(start, end);
  });
}

export const renderText = (text, language, marks) =>
  createElement("div.text", getLanguageAttributes(language), highlightText(text, marks));

export const renderSegmentPair = (engine, segment, sourceSpans = [], targetSpans = []) => [
  renderText(segment.source, engine.source, { found: sourceSpans }),
  renderText(segment.target, engine.target, { found: targetSpans }),
];

/** Return a label with the origin and date of `segment`. */
export function renderOrigin(segment) {
  const [name, date] = [segment.is_correction ? "Confirmed" : segment.origin, formatDate(segment.date)];
  return createElement(
    "small",
    { title: `${name}, ${date}` },
    createElement("bdi", name),
    createElement("span.date", `, ${date}`),
  );
}

/** Return attributes for a text input. Spellcheck is off, since it can send text to a remote service. */
export const getInputAttributes = (language, attributes = {}) => ({
  ...(language ? getLanguageAttributes(language) : { dir: "auto" }),
  spellcheck: "false",
  autocomplete: "off",
  ...attributes,
});
