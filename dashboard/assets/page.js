// What every page does: copy buttons, forms, and keeping its live part up to date.

import { improveForms } from "./forms.js";
import { follow } from "./live.js";

const FEEDBACK_MS = 1500;

/**
 * The clipboard API exists only on HTTPS and localhost. Elsewhere the text is selected and copied.
 * @param {HTMLElement} source
 * @returns {Promise<boolean>}
 */
async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent || "");
    return true;
  } catch (error) {
    const selection = getSelection();
    if (!selection) return false;
    selection.selectAllChildren(source);
    const copied = document.execCommand("copy");
    if (copied) selection.removeAllRanges();
    return copied;
  }
}

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.dataset.copy) return;
  const source = document.getElementById(target.dataset.copy);
  if (!source) return;
  target.textContent = (await copy(source)) ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (target.textContent = "Copy"), FEEDBACK_MS);
});

improveForms();
const region = document.querySelector("[data-feed]");
if (region instanceof HTMLElement) follow(region);
