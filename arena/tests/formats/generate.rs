//! Making a book with a real engine.

use elomill_arena::{BookRecipe, EngineConfig, Variant, generate_book};

use crate::support::read_as;

#[test]
#[ignore = "needs /usr/games/stockfish and /usr/games/ethereal-chess"]
fn an_engine_gives_the_same_book_on_any_number_of_threads() {
    for (engine, variant) in [
        ("stockfish", Variant::Chess960),
        ("ethereal-chess", Variant::Standard),
    ] {
        let mut recipe = BookRecipe {
            engine: EngineConfig {
                program: format!("/usr/games/{engine}").into(),
                working_dir: ".".into(),
                confinement: None,
                options: Vec::new(),
            },
            count: 40,
            plies: 8,
            max_score: 50,
            limit: "D=3".parse().unwrap(),
            seed: 1,
            variant,
            threads: 1.try_into().unwrap(),
        };
        let mut reports = Vec::new();
        let text = generate_book(&recipe, |kept| reports.push(kept)).unwrap();
        assert!(reports.is_sorted() && reports.last() == Some(&40));
        assert_eq!(read_as(variant, &text).unwrap().book.len(), 40);
        recipe.threads = 3.try_into().unwrap();
        assert_eq!(generate_book(&recipe, drop).unwrap(), text);
    }
}
