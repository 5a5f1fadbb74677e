//! Elomill's live pages and JSON API.
