// The hash router: #/, #/new, #/engines/NAME/TAB or #/engines/NAME/jobs/JOB/SEGMENT.
import { callApi, createEngineClient } from "./common/api.js";
import { createElement } from "./common/dom.js";
import { renderLayout } from "./common/layout.js";
import { showError } from "./common/notices.js";
import { createEditorPage } from "./editor/page.js";
import { createNewEnginePage } from "./pages/create.js";
import { createEnginePage } from "./pages/engine.js";
import { createEngineListPage } from "./pages/engines.js";

let pageController = new AbortController();
let canLeave = () => true; // a page with unsaved work replaces this through `onLeave`

async function buildPage([section, name, tab, job, segment], context) {
  if (section !== "engines") {
    const engines = await callApi("GET", "/engines");
    return section === "new" || !engines.length
      ? createNewEnginePage(context)
      : createEngineListPage(engines, context);
  }
  const callEngine = createEngineClient(name);
  Object.assign(context, { callEngine, engine: await callEngine("GET", "") });
  return tab === "jobs" && context.engine.model
    ? createEditorPage(context, Number(job), Number(segment))
    : createEnginePage(context, tab);
}

async function navigate(event) {
  if (!(await canLeave())) return history.replaceState(null, "", event.oldURL);
  canLeave = () => true;
  pageController.abort();
  const { signal } = (pageController = new AbortController());
  const onLeave = (guard) => signal.aborted || (canLeave = guard);
  let page;
  try {
    const parts = location.hash.split("/").slice(1).map(decodeURIComponent);
    const serverInfo = await callApi("GET", "/about");
    page = await buildPage(parts, { serverInfo, signal, reload: navigate, onLeave });
  } catch (error) {
    page = renderLayout(
      [],
      createElement(
        "main.page-content",
        createElement("p.error-message", error.message),
        createElement("a", { href: "#/" }, "All engines"),
      ),
    );
  }
  if (signal.aborted) return;
  document.getElementById("page").replaceChildren(page);
  (page.querySelector("[data-first]") ?? page.querySelector("[aria-current=page]"))?.focus();
  page.dispatchEvent(new Event("shown"));
}

addEventListener("hashchange", navigate);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showError(event.reason);
});
// A file dropped outside a drop zone must not navigate away from the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
navigate();
