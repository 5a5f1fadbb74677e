// Follows the server-sent events of a page's live part.

import { matchActions } from "./forms.js";
import { morph } from "./morph.js";

const RETRY_MS = 5000;

/**
 * A patch holds new lines, and `[start, count]` for lines that are kept.
 * @param {string[]} lines
 * @param {(string | [number, number])[]} patch
 */
function applyPatch(lines, patch) {
  return patch.flatMap((piece) =>
    typeof piece === "string" ? piece : lines.slice(piece[0], piece[0] + piece[1]),
  );
}

/** @param {string} text */
function showStatus(text) {
  const status = document.getElementById("connection");
  if (!status) return;
  status.textContent = text;
  status.classList.toggle("live", text === "Live");
}

/** @param {HTMLElement} region */
function holdsSelection(region) {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && selection.containsNode(region, true);
}

/**
 * Puts a new verdict in the tab's title, and tells screen readers of it.
 * @param {HTMLElement} region
 */
function announce(region) {
  const source = region.querySelector("[data-title]");
  const announcer = document.getElementById("announcer");
  if (!source || !announcer) return;
  const title = `${source.getAttribute("data-title")} · Elomill`;
  if (document.title !== title) announcer.textContent = document.title = title;
}

/** @param {HTMLElement} region */
export function follow(region) {
  /** @type {EventSource | undefined} */
  let events;
  /** @type {string[]} */
  let lines = [];
  let isBehind = false;

  function show() {
    if (!isBehind) return;
    if (holdsSelection(region)) return showStatus("Paused while text is selected");
    isBehind = false;
    const template = document.createElement("template");
    template.innerHTML = lines.join("\n");
    morph(region, template.content);
    announce(region);
    matchActions();
    showStatus("Live");
  }

  // A browser keeps only six connections to a host, so a hidden tab gives its own up.
  function connect() {
    if (events) events.close();
    if (document.hidden) return;
    const source = (events = new EventSource(region.dataset.feed || ""));
    source.onmessage = ({ data }) => {
      lines = applyPatch(lines, JSON.parse(data));
      isBehind = true;
      show();
    };
    source.onerror = () => {
      showStatus("Reconnecting");
      // After an error status, as from a proxy during a restart, the browser does not try again.
      if (source.readyState === EventSource.CLOSED) setTimeout(connect, RETRY_MS);
    };
  }

  document.addEventListener("visibilitychange", connect);
  document.addEventListener("selectionchange", show);
  connect();
}
