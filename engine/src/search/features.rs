//! The parts of the search that can be switched off, to measure what each is worth.

macro_rules! features {
    ($($(#[$doc:meta])+ $name:ident,)+) => {
        /// Its name is a value of the option `Without`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature {
            $($(#[$doc])+ $name,)+
        }

        impl Feature {
            /// Every feature, with its name.
            pub const ALL: &[(&str, Self)] = &[$((stringify!($name), Self::$name),)+];
        }
    };
}

features! {
    /// Reading the transposition table.
    Table,
    /// A narrow first window around the last iteration's score.
    Aspiration,
    /// A cutoff by the evaluation alone, if it is far above beta.
    ReverseFutility,
    /// Only captures, if the evaluation is far below alpha.
    Razoring,
    /// A cutoff if even passing holds beta.
    NullMove,
    /// No more quiet moves once enough have been tried.
    LateMovePruning,
    /// No quiet moves if the evaluation is far below alpha.
    Futility,
    /// No quiet moves with a very bad history.
    HistoryPruning,
    /// No moves that lose much material in an exchange.
    ExchangePruning,
    /// Less depth for late moves.
    LateMoveReductions,
    /// Less depth for a node without a move from the table.
    UnknownNodeReduction,
    /// More depth for the only good move.
    SingularExtensions,
    /// A sibling's refutation as the first quiet move.
    Killer,
    /// The record of each quiet move.
    QuietHistory,
    /// The record of a quiet move after the moves before it.
    ContinuationHistory,
    /// The record of each capture.
    CaptureHistory,
    /// Correcting the evaluation by its errors in similar positions.
    Corrections,
}
