//! The design of the policy network.
//!
//! Each square is a node that starts from the facts about it. In each layer it takes in the squares
//! that it is linked to, and a summary of the board. A move is then scored by its two squares, by what
//! it would attack, and by a few wide nodes that learn whole formations, such as openings.

use std::array;

use super::view::{Case, LINKS, PIECES, ROLES, SQUARES, View};
use crate::{
    chess::{Game, Move, Role, Square, attacks},
    human::graph::{Graph, WIDTH},
};

const SQUARE_LAYERS: usize = 5;
const MOVE_LAYERS: usize = 2;
const FORMATIONS: usize = 4;
/// Enough for most positions.
const USUAL_TERMS: usize = 6000;

/// A node for each square.
type Squares = [usize; SQUARES];

/// The rows of weights that the network has.
pub fn row_count() -> usize {
    let game = Game::default();
    graph(&game, &game.position().legal_moves()).rows
}

/// The network for the legal `moves` of a game's position.
pub fn graph(game: &Game, moves: &[Move]) -> Graph {
    let (view, mut graph) = (View::new(game), Graph::default());
    graph.terms.reserve(USUAL_TERMS);
    let formations: [_; FORMATIONS] = array::from_fn(|_| formation(&mut graph, &view));
    let first = graph.table(cases(&view.of_square(Square::from_index(0))));
    let mut squares = each_square(|square| {
        add_facts(&mut graph, first, &view.of_square(square));
        graph.end()
    });
    let mut links = Vec::new();
    let spans = each_square(|square| {
        let start = links.len();
        view.links(square, |kind, other| links.push((kind, other)));
        start..links.len()
    });
    for layer in 0..SQUARE_LAYERS {
        let summary = summary(&mut graph, &view, &squares, formations[layer % FORMATIONS]);
        let [own, linked, by_place, mix] =
            [PIECES, LINKS, SQUARES, WIDTH].map(|rows| graph.table(rows));
        squares = each_square(|square| {
            graph.scaled(own + view.piece(square), squares[square.index()]);
            graph.scaled(by_place + view.place(square), summary);
            for &(kind, other) in &links[spans[square.index()].clone()] {
                graph.scaled(linked + kind, squares[other.index()]);
            }
            let gathered = graph.end();
            graph.copy(squares[square.index()]);
            graph.dense(mix, gathered);
            graph.end()
        });
    }
    score_moves(&mut graph, &view, &squares, formations, moves);
    graph
}

fn each_square<T>(mut value: impl FnMut(Square) -> T) -> [T; SQUARES] {
    array::from_fn(|index| value(Square::from_index(index)))
}

fn cases(facts: &[Case]) -> usize {
    facts.iter().map(|case| case.count).sum()
}

fn add_facts(graph: &mut Graph, mut first: usize, facts: &[Case]) {
    for case in facts {
        graph.row(first + case.index);
        first += case.count;
    }
}

fn formation(graph: &mut Graph, view: &View) -> usize {
    let facts = view.of_position();
    let [pieces, first] = [2 * ROLES * SQUARES, cases(&facts)].map(|rows| graph.table(rows));
    for square in view.position.occupied() {
        graph.row(pieces + view.piece(square) * SQUARES + view.place(square));
    }
    add_facts(graph, first, &facts);
    graph.end()
}

fn summary(graph: &mut Graph, view: &View, squares: &Squares, formation: usize) -> usize {
    let [pieces, of_pieces, of_formation] = [PIECES, WIDTH, WIDTH].map(|rows| graph.table(rows));
    for square in view.position.occupied() {
        graph.scaled(pieces + view.piece(square), squares[square.index()]);
    }
    let pooled = graph.end();
    graph.dense(of_pieces, pooled);
    graph.dense(of_formation, formation);
    graph.end()
}

fn score_moves(
    graph: &mut Graph,
    view: &View,
    squares: &Squares,
    formations: [usize; FORMATIONS],
    moves: &[Move],
) {
    let (position, us) = (view.position, view.position.turn());
    let summary = summary(graph, view, squares, formations[FORMATIONS - 1]);
    let first = graph.table(moves.first().map_or(0, |&mv| cases(&view.of_move(mv))));
    let [of_summary, of_origin, of_target, threats, mix, last, plans] = [
        WIDTH,
        WIDTH,
        ROLES * WIDTH,
        ROLES * PIECES * 2,
        MOVE_LAYERS * WIDTH,
        ROLES,
        ROLES * SQUARES * 2 * FORMATIONS,
    ]
    .map(|rows| graph.table(rows));
    graph.dense(of_summary, summary);
    let (common, mut origins) = (graph.end(), [0; SQUARES]);
    for from in position.side(us) {
        graph.copy(common);
        graph.dense(of_origin, squares[from.index()]);
        origins[from.index()] = graph.end();
    }
    for &mv in moves {
        let (from, to, role) = (mv.from(), mv.to(), view.piece(mv.from()));
        graph.copy(origins[from.index()]);
        graph.dense(of_target + role * WIDTH, squares[to.index()]);
        add_facts(graph, first, &view.of_move(mv));
        let blockers = position.occupied() ^ from.bit();
        let [before, after] =
            [from, to].map(|at| attacks::piece(us, Role::ALL[role], at, blockers));
        for other in after {
            let kind =
                (role * PIECES + view.piece(other)) * 2 + usize::from(before.contains(other));
            graph.scaled(threats + kind, squares[other.index()]);
        }
        let mut node = graph.end();
        for layer in 0..MOVE_LAYERS {
            graph.copy(node);
            graph.dense(mix + layer * WIDTH, node);
            node = graph.end();
        }
        graph.scaled(last + role, node);
        for (end, square) in [from, to].into_iter().enumerate() {
            let first = plans + ((role * SQUARES + view.place(square)) * 2 + end) * FORMATIONS;
            for (row, formation) in (first..).zip(formations) {
                graph.scaled(row, formation);
            }
        }
        let output = graph.end();
        graph.outputs.push(output);
    }
}
