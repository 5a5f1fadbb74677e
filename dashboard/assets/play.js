// A game against an engine. The page keeps the game, and the server knows the rules.

import { board, find, flip, goTo, ply } from "./board.js";
import { takeMoves } from "./pointer.js";

/**
 * @typedef {{ uci: string, san: string, fen: string, number: number, white: boolean }} Move
 * @typedef {{ fen: string, moves: string[], white: boolean }} Game `white` is the person's colour.
 * @typedef {{ fen: string, moves: Move[], legal: Move[], outcome: ?string, score: ?string, pgn: string }} Answer
 */

const select = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (find(`#${id}`));
const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (find(`#${id}`));
const CHOICES = ["level", "view", "colour", "start"];

/** @type {Game} */
let game = { fen: "", moves: [], white: true };
/** @type {Answer} */
let shown = { fen: "", moves: [], legal: [], outcome: null, score: null, pgn: "" };
/** Ends the engine's search, which is of no use once the game has changed. */
let search = new AbortController();

const isEnginesTurn = () => shown.legal.some((move) => move.white !== game.white);
const ownMoves = () => shown.legal.filter((move) => move.white === game.white);

/**
 * @param {string} selector
 * @param {?string} text With none, the element is hidden.
 */
function say(selector, text) {
  Object.assign(find(selector), { textContent: text, hidden: !text });
}

/**
 * @param {string} text
 * @param {() => void} [onclick]
 */
function button(text, onclick) {
  return Object.assign(document.createElement("button"), { type: "button", textContent: text, onclick });
}

/** @param {{ uci: string, san: string }} move */
const moveButton = (move) => button(move.san, () => play(move.uci));

/**
 * @param {Move} move
 * @param {number} index
 */
function listed({ number, white, san, fen, uci }, index) {
  const prefix = white ? `${number}. ` : index === 0 ? `${number}… ` : "";
  const entry = Object.assign(button(prefix + san), { tabIndex: -1, title: white === game.white ? "you" : "the engine" });
  Object.assign(entry.dataset, { fen, uci });
  return entry;
}

function show() {
  const last = shown.moves[shown.moves.length - 1];
  const turn = last ? `The engine played ${last.san}. Your move` : "Your move";
  say("#status", shown.outcome || (isEnginesTurn() ? "The engine is thinking…" : turn));
  say("#score", shown.score && `For White: ${shown.score}`);
  say("#mistake", null);
  find("#retry").hidden = true;
  find("#moves").replaceChildren(...shown.moves.map(listed));
  find("#legal").replaceChildren(...ownMoves().sort((a, b) => a.san.localeCompare(b.san)).map(moveButton));
  find("#take-back").toggleAttribute("disabled", !shown.moves.some((move) => move.white === game.white));
  find("#ask-score").toggleAttribute("disabled", ownMoves().length === 0);
  find("#pgn").textContent = shown.pgn;
  find("#download").setAttribute("href", `data:application/x-chess-pgn,${encodeURIComponent(shown.pgn)}`);
  board.setAttribute("data-fen", shown.fen);
  goTo(Infinity);
}

/**
 * Makes `wanted` the game if the server takes it, and then lets the engine move if it is its turn.
 * @param {Game} wanted
 * @param {"move" | "score"} [ask]
 * @returns {Promise<boolean>} Whether it was taken.
 */
async function send(wanted, ask) {
  if (ask) {
    search.abort();
    search = new AbortController();
  }
  const signal = ask && search.signal;
  const body = JSON.stringify({ ...wanted, level: select("level").selectedIndex, ask });
  const headers = { "Content-Type": "application/json" };
  const answer = await fetch(location.pathname, { method: "POST", headers, body, signal })
    .then((reply) => (reply.ok ? reply.json() : reply.text()))
    .catch(() => "There is no answer. Is `elomill play` still running?");
  if (signal?.aborted) return false;
  if (typeof answer === "string") {
    say("#mistake", answer);
    if (ask === "score") say("#score", null);
    if (ask === "move") say("#status", "The engine has not moved");
    if (ask === "move") find("#retry").hidden = false;
    return false;
  }
  search.abort();
  if (wanted.white !== game.white) flip(!wanted.white);
  shown = answer;
  game = { ...wanted, moves: shown.moves.map((move) => move.uci) };
  save();
  show();
  if (isEnginesTurn()) send(game, "move");
  return true;
}

/** @param {string} move In any notation. */
async function play(move) {
  if (isEnginesTurn()) say("#mistake", "It is the engine's move");
  return !isEnginesTurn() && send({ ...game, moves: [...game.moves, move] });
}

/** The game and the choices outlast a reload of the page. */
function save() {
  const choices = CHOICES.map((id) => select(id).value);
  sessionStorage.setItem(location.pathname, JSON.stringify({ game, choices }));
}

function applyView() {
  const view = select("view").value;
  find("#board-view").hidden = view === "list";
  find("#list-view").hidden = view === "board";
  find(".play").classList.toggle("alone", view === "list");
}

takeMoves(
  () => (ply === shown.moves.length ? ownMoves() : []),
  (moves) => {
    if (moves.length === 1) return void play(moves[0].uci);
    Object.assign(find("#promotion"), { hidden: false }).replaceChildren(...moves.map(moveButton));
    find("#promotion button").focus();
  },
);
board.addEventListener("drawn", () => say("#promotion", null));
find("#typed").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { value } = input("move");
  if (value.trim() && (await play(value))) input("move").value = "";
});
find("#new-game").addEventListener("submit", (event) => {
  event.preventDefault();
  const colour = select("colour").value;
  const white = colour === "Random" ? Math.random() < 0.5 : colour === "White";
  send({ fen: input("start").value, moves: [], white });
});
find("#take-back").addEventListener("click", () => {
  const last = shown.moves.map((move) => move.white).lastIndexOf(game.white);
  send({ ...game, moves: game.moves.slice(0, last) });
});
find("#ask-score").addEventListener("click", () => {
  say("#score", "The engine is thinking…");
  send(game, "score");
});
find("#retry").addEventListener("click", () => send(game));
find("#new-game").addEventListener("change", () => {
  save();
  applyView();
});

const saved = JSON.parse(sessionStorage.getItem(location.pathname) || "null");
if (saved) CHOICES.forEach((id, index) => (select(id).value = saved.choices[index]));
applyView();
send(saved ? saved.game : game);
