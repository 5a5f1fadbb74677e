// A test's game: the board, and a cursor in the chart of scores that moves with it.

import { board, draw, find, goTo, moves, ply } from "./board.js";

const chart = find("#scores .chart > svg");
const cursor = draw(chart, "line", { y2: "100%" });
const plies = moves().length;

board.addEventListener("drawn", () => {
  for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${(100 * ply) / (plies || 1)}%`);
});
chart.addEventListener("click", ({ clientX }) => {
  const { left, width } = chart.getBoundingClientRect();
  goTo(Math.round((plies * (clientX - left)) / width));
});

goTo(document.querySelectorAll("#moves .book").length);
