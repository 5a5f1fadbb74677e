//! What the hand-crafted evaluation counts.

macro_rules! terms {
    ($($(#[$doc:meta])+ $name:ident[$cases:expr];)+) => {
        /// A feature of one side's position. It has a weight for each of its cases.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Term {
            $($(#[$doc])+ $name,)+
        }

        impl Term {
            /// In the order of their weights.
            pub const ALL: &[Self] = &[$(Self::$name,)+];

            /// How many weights it has.
            pub const fn cases(self) -> usize {
                match self {
                    $(Self::$name => $cases,)+
                }
            }
        }
    };
}

terms! {
    /// Having the move.
    Tempo[1];
    /// By role, from pawn to queen.
    Material[5];
    /// By role, rank and files from the edge.
    Placement[6 * 8 * 4];
    /// Two bishops or more.
    BishopPair[1];
    /// By the safe squares that it reaches.
    KnightMobility[9];
    /// Likewise.
    BishopMobility[14];
    /// Likewise.
    RookMobility[15];
    /// Likewise.
    QueenMobility[28];
    /// An enemy piece that a pawn attacks.
    ThreatByPawn[1];
    /// One that a piece of less worth attacks.
    ThreatByLesserPiece[1];
    /// A pawn in front of another.
    Doubled[1];
    /// One with none on the files beside it.
    Isolated[1];
    /// One that another protects.
    Defended[1];
    /// One with another next to it.
    SideBySide[1];
    /// A passed pawn, by the ranks that it has advanced.
    Passed[6];
    /// The same, with a piece in its way.
    PassedButBlocked[6];
    /// Each step that our king is nearer to it than theirs, by the ranks advanced.
    Escort[6];
    /// With no pawn on its file.
    RookOnOpenFile[1];
    /// With only enemy pawns on it.
    RookOnHalfOpenFile[1];
    /// A pawn one rank or two in front of the king.
    ShieldPawn[2];
    /// A file at or beside the king with no pawn of ours ahead.
    ExposedFile[1];
    /// By the pressure of two pieces or more on the enemy king.
    Siege[12];
}

/// The weights of all terms.
pub const WEIGHT_COUNT: usize = STARTS[Term::ALL.len()];

const STARTS: [usize; Term::ALL.len() + 1] = {
    let (mut starts, mut term) = ([0; Term::ALL.len() + 1], 0);
    while term < Term::ALL.len() {
        starts[term + 1] = starts[term] + Term::ALL[term].cases();
        term += 1;
    }
    starts
};

impl Term {
    /// The place of its first weight among all.
    pub const fn start(self) -> usize {
        STARTS[self as usize]
    }
}
