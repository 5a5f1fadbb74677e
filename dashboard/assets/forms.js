// What forms do better with a script. They all work without it.

/** @param {Event} event */
function confirmAndWait(event) {
  const button = /** @type {SubmitEvent} */ (event).submitter;
  if (!button) return;
  if (button.dataset.confirm && !confirm(button.dataset.confirm)) return event.preventDefault();
  button.setAttribute("aria-busy", "true");
}

/**
 * Offers the chosen engine's branches for dev and base.
 * @param {HTMLSelectElement} engine
 */
async function suggestBranches(engine) {
  const name = engine.value;
  /** @type {string[]} */
  const branches = await fetch(`/api/v1/engines/${encodeURIComponent(name)}/branches`)
    .then((reply) => (reply.ok ? reply.json() : []))
    .catch(() => []);
  if (engine.value !== name) return;
  for (const list of document.querySelectorAll("#choices-dev, #choices-base")) {
    list.replaceChildren(...branches.map((branch) => new Option(branch)));
  }
}

/** Shows the buttons that suit the test as its live part now has it. */
export function matchActions() {
  const phase = document.getElementById("phase");
  if (!phase) return;
  for (const action of document.querySelectorAll("[data-when]")) {
    const phases = (action.getAttribute("data-when") || "").split(" ");
    action.toggleAttribute("hidden", !phases.includes(phase.dataset.phase || ""));
  }
}

export function improveForms() {
  document.addEventListener("submit", confirmAndWait);
  // Going back can bring a page out of the browser's cache just as it was left.
  window.addEventListener("pageshow", () => {
    document.querySelectorAll("[aria-busy]").forEach((it) => it.removeAttribute("aria-busy"));
  });

  // An edit hides the review, which describes the settings as they were before it.
  const review = document.getElementById("review");
  if (review) document.addEventListener("input", () => (review.hidden = true));

  const engine = document.getElementById("field-engine");
  if (engine instanceof HTMLSelectElement) {
    engine.addEventListener("change", () => suggestBranches(engine));
    suggestBranches(engine);
  }
}
