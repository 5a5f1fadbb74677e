// What forms do better with a script. They all work without it.

/** @param {Event} event */
function confirmAndWait(event) {
  const button = /** @type {SubmitEvent} */ (event).submitter;
  if (!button || event.defaultPrevented) return;
  if (button.dataset.confirm && !confirm(button.dataset.confirm)) return event.preventDefault();
  button.setAttribute("aria-busy", "true");
}

/**
 * A list from the API about the chosen engine. It is empty if that fails, as the fields work
 * without suggestions.
 * @param {string} engine
 * @param {string} rest
 * @returns {Promise<any[]>}
 */
function listOf(engine, rest) {
  return fetch(`/api/v1/engines/${encodeURIComponent(engine)}/${rest}`)
    .then((reply) => (reply.ok ? reply.json() : []))
    .catch(() => []);
}

/**
 * @param {string} name
 * @returns {string}
 */
function valueOf(name) {
  const field = /** @type {HTMLInputElement | null} */ (document.getElementById(`field-${name}`));
  return field ? field.value.trim() : "";
}

/**
 * Offers the branches of a side's repository, which may be a fork or another engine.
 * @param {string} side
 */
async function suggestBranches(side) {
  const chosen = () => [valueOf("engine"), valueOf(`${side}-repo`)];
  const [engine, repository] = chosen();
  const branches = await (repository.includes(":")
    ? listOf(engine, `branches?fork=${encodeURIComponent(repository)}`)
    : listOf(repository || engine, "branches"));
  const list = document.getElementById(`choices-${side}`);
  if (!list || chosen().join() !== [engine, repository].join()) return;
  list.replaceChildren(...branches.map((branch) => new Option(branch)));
}

/**
 * Puts the engine's presets beside their field, as buttons. An engine may have some that are for
 * tunes or data generation alone, and whose names start with that kind.
 * @param {HTMLInputElement} field
 * @param {HTMLElement} buttons
 * @param {DOMStringMap} form
 */
async function offerPresets(field, buttons, form) {
  const chosen = () => form.engine || valueOf("engine");
  const engine = chosen();
  if (!engine) return;
  /** @type {{name: string, summary: string}[]} */
  const all = await listOf(engine, "presets");
  if (chosen() !== engine) return;
  const own = all.filter(({ name }) => name.startsWith(`${form.kind}-`));
  const shown = own.length ? own : all.filter(({ name }) => !/^(tune|datagen)-/.test(name));
  buttons.replaceChildren(...shown.map(({ name, summary }) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: name, title: summary });
    button.addEventListener("click", () => {
      field.value = name;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
    return button;
  }));
  // Left blank, a tune would get the book and the rules of the engine's tests.
  const usual = own.find(({ name }) => name.endsWith("-stc")) || own[0];
  if (usual && !field.value && !document.getElementById("review")) field.value = usual.name;
  markPreset(field, buttons);
}

/**
 * @param {HTMLInputElement} field
 * @param {HTMLElement} buttons
 */
function markPreset(field, buttons) {
  for (const button of buttons.children) {
    button.setAttribute("aria-pressed", String(button.textContent === field.value.trim()));
  }
}

/** @param {DOMStringMap} form */
function improveTestForm(form) {
  const preset = /** @type {HTMLInputElement} */ (document.getElementById("field-preset"));
  const buttons = Object.assign(document.createElement("div"), { id: "presets", className: "chips" });
  preset.after(buttons);
  preset.addEventListener("input", () => markPreset(preset, buttons));
  const sides = ["dev", "base"].filter((side) => document.getElementById(`choices-${side}`));
  const offer = () => {
    offerPresets(preset, buttons, form);
    sides.forEach(suggestBranches);
  };
  document.addEventListener("change", ({ target }) => {
    const { name } = /** @type {HTMLInputElement} */ (target);
    sides.filter((side) => name === `${side}-repo`).forEach(suggestBranches);
    if (name !== "engine") return;
    // A fork and a preset belong to the engine that was chosen before.
    for (const field of document.querySelectorAll("#field-dev-repo, #field-preset")) {
      /** @type {HTMLInputElement} */ (field).value = "";
    }
    offer();
  });
  offer();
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

  const testForm = document.getElementById("test-form");
  if (testForm) improveTestForm(testForm.dataset);
}
