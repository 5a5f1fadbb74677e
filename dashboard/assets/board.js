// Steps through a game. The server has given each move its position, so no rules are needed here.

const FILES = "abcdefgh";

/** @param {string} selector */
function find(selector) {
  const found = document.querySelector(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @param {Element} parent
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function draw(parent, name, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) shape.setAttribute(key, String(value));
  return parent.appendChild(shape);
}

const board = find("#board");
const list = find("#moves");
const chart = find("#scores .chart > svg");
const moves = [...list.querySelectorAll("button")];
const cursor = draw(chart, "line", { y2: "100%" });
let ply = 0;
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
    const box = { x, y, width: 1, height: 1 };
    const name = FILES[file] + (8 - row);
    draw(board, "rect", { ...box, class: (file + row) % 2 ? "dark" : "light" });
    if (lastMove.includes(name)) draw(board, "rect", { ...box, class: "moved" });
    if (y === 7) draw(board, "text", { x: x + 0.85, y: 7.95 }).textContent = name[0];
    if (x === 0) draw(board, "text", { x: 0.04, y: y + 0.2 }).textContent = name[1];
    if (piece === " ") return;
    const kind = piece.toLowerCase();
    draw(board, "use", { ...box, href: `#piece-${kind}`, class: kind === piece ? "black" : "white" });
  });
}

/** @param {number} wanted */
function goTo(wanted) {
  ply = Math.max(0, Math.min(moves.length, wanted));
  const move = moves[ply - 1];
  const fen = (move || board).getAttribute("data-fen") || "";
  drawBoard(fen, (move && move.dataset.uci) || "");
  find("#fen").textContent = fen;
  find("#note").textContent = move ? `${move.textContent} · ${move.title}` : "The starting position";

  for (const other of moves) other.removeAttribute("aria-current");
  if (move) move.setAttribute("aria-current", "step");
  list.scrollTop = move ? move.offsetTop - list.clientHeight / 2 : 0;
  for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${(100 * ply) / (moves.length || 1)}%`);
}

/** @type {Map<string, () => void>} */
const KEYS = new Map([
  ["Home", () => goTo(0)],
  ["ArrowLeft", () => goTo(ply - 1)],
  ["ArrowRight", () => goTo(ply + 1)],
  ["End", () => goTo(moves.length)],
  ["f", flip],
]);

function flip() {
  flipped = !flipped;
  goTo(ply);
}

document.addEventListener("keydown", (event) => {
  const action = KEYS.get(event.key === "F" ? "f" : event.key);
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
for (const [key, action] of KEYS) find(`[data-key="${key}"]`).addEventListener("click", action);
moves.forEach((move, index) => move.addEventListener("click", () => goTo(index + 1)));
chart.addEventListener("click", (event) => {
  if (!(event instanceof MouseEvent)) return;
  const { left, width } = chart.getBoundingClientRect();
  goTo(Math.round((moves.length * (event.clientX - left)) / width));
});

goTo(list.querySelectorAll(".book").length);
