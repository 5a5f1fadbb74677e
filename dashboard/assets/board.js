// Steps through a game. The server has given each move its position, so no rules are needed here.

const FILES = "abcdefgh";

/** @param {string} selector */
export function find(selector) {
  const found = document.querySelector(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return /** @type {HTMLElement} */ (found);
}

/**
 * @param {Element} parent
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
export function draw(parent, name, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) shape.setAttribute(key, String(value));
  return parent.appendChild(shape);
}

/** Gets the event `drawn` after each change. */
export const board = find("#board");
const list = find("#moves");
export const moves = () => [...list.querySelectorAll("button")];
/** The position that is shown. */
export let ply = 0;
let flipped = false;

/**
 * @param {string} fen
 * @param {string} lastMove In UCI notation.
 */
function drawBoard(fen, lastMove) {
  const squares = fen.split(" ")[0].replace(/\d/g, (gap) => " ".repeat(Number(gap)));
  board.replaceChildren();
  board.setAttribute("aria-label", `The position ${fen}`);
  [...squares.replace(/\//g, "")].forEach((piece, index) => {
    const [file, row] = [index % 8, Math.floor(index / 8)];
    const [x, y] = flipped ? [7 - file, 7 - row] : [file, row];
    const name = FILES[file] + (8 - row);
    const box = { x, y, width: 1, height: 1, "data-square": name };
    draw(board, "rect", { ...box, class: (file + row) % 2 ? "dark" : "light" });
    if (lastMove.includes(name)) draw(board, "rect", { ...box, class: "moved" });
    if (y === 7) draw(board, "text", { x: x + 0.85, y: 7.95 }).textContent = name[0];
    if (x === 0) draw(board, "text", { x: 0.04, y: y + 0.2 }).textContent = name[1];
    if (piece === " ") return;
    const kind = piece.toLowerCase();
    draw(board, "use", { ...box, href: `#piece-${kind}`, class: kind === piece ? "black" : "white" });
  });
}

/**
 * Where a pointer is, in squares from the top left corner, and that square's name if it is one.
 * @param {MouseEvent} event
 */
export function pointOf({ clientX, clientY }) {
  const { left, top, width } = board.getBoundingClientRect();
  const [x, y] = [clientX - left, clientY - top].map((distance) => (8 * distance) / width);
  const [file, row] = [x, y].map((at) => (flipped ? 7 - Math.floor(at) : Math.floor(at)));
  return { x, y, square: FILES[file] && FILES[row] ? FILES[file] + (8 - row) : "" };
}

/** @param {number} wanted */
export function goTo(wanted) {
  const all = moves();
  ply = Math.max(0, Math.min(all.length, wanted));
  const move = all[ply - 1];
  const fen = (move || board).getAttribute("data-fen") || "";
  drawBoard(fen, (move && move.dataset.uci) || "");
  find("#fen").textContent = fen;
  find("#note").textContent = move ? `${move.textContent} · ${move.title}` : "The starting position";

  for (const other of all) other.removeAttribute("aria-current");
  if (move) move.setAttribute("aria-current", "step");
  list.scrollTop = move ? move.offsetTop - list.clientHeight / 2 : 0;
  board.dispatchEvent(new Event("drawn"));
}

/** @param {boolean} isBlackBelow */
export function flip(isBlackBelow) {
  flipped = isBlackBelow;
  goTo(ply);
}

/** @type {Map<string, () => void>} */
const KEYS = new Map([
  ["Home", () => goTo(0)],
  ["ArrowLeft", () => goTo(ply - 1)],
  ["ArrowRight", () => goTo(ply + 1)],
  ["End", () => goTo(Infinity)],
  ["f", () => flip(!flipped)],
]);

document.addEventListener("keydown", (event) => {
  const action = KEYS.get(event.key === "F" ? "f" : event.key);
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  if (!action || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
for (const [key, action] of KEYS) find(`[data-key="${key}"]`).addEventListener("click", action);
list.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) goTo(moves().indexOf(target) + 1);
});
