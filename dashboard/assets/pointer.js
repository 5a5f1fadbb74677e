// Moving a piece on the board by two clicks or by dragging. It shows where the piece can go.

import { board, draw, goTo, ply, pointOf } from "./board.js";

/** @typedef {{ uci: string, san: string }} Move */

/**
 * @param {() => Move[]} legal The moves that may be made in the position that is shown.
 * @param {(moves: Move[]) => void} choose Gets the moves between two squares; promotions are several.
 */
export function takeMoves(legal, choose) {
  let selected = "";
  let wasSelected = false;
  /** @type {Element | null} */
  let dragged = null;

  /** @param {string} squares */
  const starting = (squares) => legal().filter((move) => move.uci.startsWith(squares));
  /** @param {string} square */
  const select = (square) => {
    selected = square;
    goTo(ply);
  };
  /** @param {string} square */
  const moveTo = (square) => {
    const moves = selected && square ? starting(selected + square) : [];
    if (moves.length === 0) return false;
    select("");
    choose(moves);
    return true;
  };

  board.addEventListener("drawn", () => {
    dragged = null;
    const moves = selected ? starting(selected) : [];
    if (moves.length === 0) selected = "";
    /** @type {(square: string, axis: string) => number} */
    const corner = (square, axis) => Number(board.querySelector(`rect[data-square=${square}]`)?.getAttribute(axis));
    for (const square of new Set(moves.map((move) => move.uci.slice(2, 4)))) {
      const [cx, cy] = ["x", "y"].map((axis) => corner(square, axis) + 0.5);
      draw(board, "circle", { cx, cy, r: 0.16, "data-square": square });
    }
    if (selected) board.querySelector(`rect[data-square=${selected}]`)?.classList.add("selected");
  });
  board.addEventListener("pointerdown", (event) => {
    const { square } = pointOf(event);
    if (event.button !== 0 || moveTo(square)) return;
    wasSelected = square === selected;
    select(square);
    dragged = selected ? board.querySelector(`use[data-square=${selected}]`) : null;
    // The last element is drawn on top.
    if (dragged) board.append(dragged);
    board.setPointerCapture(event.pointerId);
  });
  board.addEventListener("pointermove", (event) => {
    const { x, y } = pointOf(event);
    dragged?.setAttribute("x", String(x - 0.5));
    dragged?.setAttribute("y", String(y - 0.5));
  });
  board.addEventListener("pointerup", (event) => {
    const { square } = pointOf(event);
    if (dragged && !moveTo(square)) select(square === selected && !wasSelected ? selected : "");
  });
  board.addEventListener("pointercancel", () => select(""));
}
