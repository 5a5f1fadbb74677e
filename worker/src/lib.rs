//! Elomill's worker: builds engines and plays their games.
