//! Opening books, the referee, PGN and UCI engine processes.
