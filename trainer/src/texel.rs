//! Texel tuning: the hand-crafted evaluation as a linear model. Each row is the middlegame and the
//! endgame weight of one case of a term.

use std::fmt::Write;

use bulletformat::ChessBoard;
use elomill_engine::eval::crafted::{self, OPENING_PHASE, Term, WEIGHT_COUNT};
use elomill_engine::eval::nnue::CENTIPAWNS;
use fastrand::Rng;

use crate::data;
use crate::model::{Gradient, Model, Row, add_to, quantise};

/// The round worth of each role in centipawns, which is all that the tune starts from.
const MATERIAL: [f32; 5] = [100.0, 300.0, 300.0, 500.0, 900.0];
const WEIGHTS_PER_LINE: usize = 8;

pub struct Texel;

pub struct Terms {
    /// The shares of the middlegame and the endgame.
    phases: [f32; 2],
    /// Each row that applies, and how many times.
    counts: Box<[(u16, i16)]>,
}

impl Model<2> for Texel {
    type Input = Terms;
    type Trace = ();

    const LIMIT: f32 = 8.0;

    fn initial(&self, _: &mut Rng) -> Vec<Row<2>> {
        let mut weights = vec![Row::ZERO; WEIGHT_COUNT];
        for (row, worth) in weights[Term::Material.start()..].iter_mut().zip(MATERIAL) {
            *row = Row([worth / CENTIPAWNS as f32; 2]);
        }
        weights
    }

    fn input(&self, board: ChessBoard) -> Option<Terms> {
        let position = data::position(board)?;
        let mut counts = [0; WEIGHT_COUNT];
        crafted::count_terms(&position, &mut |row, times| counts[row] += times);
        let counts = (0..).zip(counts).filter(|&(_, times)| times != 0);
        let middlegame = crafted::phase(&position) as f32 / OPENING_PHASE as f32;
        Some(Terms {
            phases: [middlegame, 1.0 - middlegame],
            counts: counts
                .map(|(row, times)| Some((row, times.try_into().ok()?)))
                .collect::<Option<_>>()?,
        })
    }

    fn forward(&self, weights: &[Row<2>], Terms { phases, counts }: &Terms) -> (f32, ()) {
        let value = |&(row, times): &(u16, i16)| {
            let [middlegame, endgame] = weights[usize::from(row)].0;
            f32::from(times) * (middlegame * phases[0] + endgame * phases[1])
        };
        (counts.iter().map(value).sum(), ())
    }

    fn backward(
        &self,
        _: &[Row<2>],
        (): &(),
        terms: &Terms,
        slope: f32,
        gradient: &mut Gradient<2>,
    ) {
        for &(row, times) in &terms.counts {
            add_to(
                gradient.row(row.into()),
                &terms.phases.map(|phase| slope * phase * f32::from(times)),
            );
        }
    }

    fn export(&self, weights: &[Row<2>], scale: u16) -> Vec<u8> {
        let mut source = String::from(
            "//! Written by `elomill-trainer texel`: centipawns in the middlegame and the endgame.\n\n\
             pub static WEIGHTS: [(i32, i32); super::WEIGHT_COUNT] = [\n",
        );
        for term in Term::ALL {
            _ = writeln!(source, "    // {term:?}");
            for line in weights[term.start()..][..term.cases()].chunks(WEIGHTS_PER_LINE) {
                let entries = line.iter().map(|row| {
                    let [middlegame, endgame] = row.map(|it| quantise(it, scale.into()));
                    format!("({middlegame}, {endgame}),")
                });
                _ = writeln!(source, "    {}", entries.collect::<Vec<_>>().join(" "));
            }
        }
        (source + "];\n").into_bytes()
    }
}
