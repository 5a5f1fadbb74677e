//! Everything that the arena reads or writes as text: settings, books and PGN.

mod book_epd;
mod book_files;
mod book_pgn;
mod book_stored;
mod generate;
mod pgn_results;
mod pgn_runners;
mod pgn_write;
mod properties;
mod settings;
mod support;
