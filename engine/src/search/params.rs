//! The numbers that shape the search. Each is a UCI option, so that it can be tuned. Margins are
//! in centipawns, and reductions in [`FRACTIONS_PER_PLY`].

pub const FRACTIONS_PER_PLY: i32 = 1024;

/// One number of [`Params`].
pub struct Tunable {
    /// Its option.
    pub name: &'static str,
    /// Its value unless that is set.
    pub default: i32,
    /// The least value.
    pub min: i32,
    /// The greatest.
    pub max: i32,
    /// Where it is kept.
    pub field: fn(&mut Params) -> &mut i32,
}

macro_rules! tunables {
    ($($(#[$doc:meta])+ $name:ident = $default:literal in $min:literal..=$max:literal;)+) => {
        /// The present value of each number.
        #[derive(Clone, Debug)]
        pub struct Params {
            $($(#[$doc])+ pub $name: i32,)+
        }

        impl Default for Params {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        /// Every number that can be tuned.
        pub static TUNABLES: &[Tunable] = &[$(Tunable {
            name: stringify!($name),
            default: $default,
            min: $min,
            max: $max,
            field: |params| &mut params.$name,
        },)+];
    };
}

tunables! {
    /// Half the first window around the last iteration's score.
    aspiration_margin = 16 in 4..=60;
    /// How far above beta, for each ply, the evaluation is trusted to stay there.
    reverse_futility_margin = 68 in 0..=200;
    /// How far below alpha, for each ply, only captures are worth a look.
    razoring_margin = 55 in 0..=600;
    /// A null move is reduced a ply more for each such lead over beta.
    null_move_lead = 201 in 50..=400;
    /// What a quiet move might gain.
    futility_margin = 81 in 0..=300;
    /// And for each ply that it is searched.
    futility_margin_per_ply = 49 in 0..=250;
    /// A quiet move is skipped if its history is this far below zero for each ply.
    history_pruning_margin = 4372 in 500..=8000;
    /// The material that a quiet move may give away, for each ply squared.
    quiet_sacrifice = 39 in 0..=80;
    /// The material that a capture may give away, for each ply.
    noisy_sacrifice = 186 in 20..=400;
    /// Has no effect, since the search has no delta pruning. It stays for programs that set it.
    delta_margin = 259 in 0..=400;
    /// By how many sixteenths for each ply the other moves must be worse for one to be singular.
    singular_margin = 18 in 4..=64;
    /// By how much more for it to be extended twice.
    double_extension_margin = 29 in 0..=80;
    /// The reduction of every late move.
    reduction_base = 1340 in 0..=2000;
    /// And its factor on log2(depth) * log2(moves tried).
    reduction_slope = 236 in 50..=400;
    /// More in a node that is expected to fail high.
    reduction_at_cut_node = 1316 in 0..=2500;
    /// More while the evaluation is falling.
    reduction_unless_improving = 600 in 0..=2000;
    /// More if the table's move is a capture.
    reduction_beside_capture = 700 in 0..=2000;
    /// Less on the principal variation.
    reduction_relief_on_pv = 599 in 0..=2000;
    /// Less for a check.
    reduction_relief_for_check = 1524 in 0..=2000;
    /// The history that earns a move a ply back.
    history_per_ply = 6221 in 2000..=20000;
    /// What a cutoff adds to a move's history for each ply.
    history_bonus = 356 in 20..=500;
    /// And at most.
    history_max_bonus = 1800 in 500..=4000;
    /// The share of the pawns' correction that is applied, in 1024ths.
    pawn_correction = 34 in 0..=200;
    /// The same for each side's other pieces.
    piece_correction = 99 in 0..=200;
    /// The percentage of the soft time limit to use if the best move took none of the nodes.
    time_when_unsure = 230 in 120..=350;
    /// And if it took all of them.
    time_when_sure = 65 in 20..=120;
}
