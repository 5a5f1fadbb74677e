//! Joint ratings.

use elomill_stats::{Encounter, Estimate, Pentanomial, Ratings};

fn paired(players: [usize; 2], counts: [u64; 5]) -> Encounter {
    Encounter {
        players,
        pairs: Pentanomial(counts),
        ..Encounter::default()
    }
}

#[test]
fn two_players_each_get_half_of_their_matchs_elo_and_error() {
    let counts = [30, 500, 2000, 700, 70];
    let ratings = Ratings::fit(2, &[paired([0, 1], counts)]);
    let alone = Estimate::of(Pentanomial(counts));
    let half = alone.elo.unwrap() / 2.0;
    assert!((ratings.elo[0].unwrap() - half).abs() < 1e-6);
    assert!((ratings.elo[1].unwrap() + half).abs() < 1e-6);
    assert!((ratings.error95[0].unwrap() - alone.elo_error95.unwrap() / 2.0).abs() < 0.01);
}

#[test]
fn the_intervals_hold_the_true_ratings_19_times_in_20() {
    const TRUE: [f64; 4] = [150.0, 20.0, -40.0, -130.0];
    const ROUNDS: u32 = 1000;
    let mut random = fastrand::Rng::with_seed(1);
    let mut covered = [0; 4];
    for _ in 0..ROUNDS {
        let mut encounters = Vec::new();
        for (players, pairs) in [
            ([0, 1], 50),
            ([0, 2], 20),
            ([1, 2], 200),
            ([3, 1], 50),
            ([2, 3], 50),
        ] {
            let expected = 1.0 / (1.0 + 10_f64.powf((TRUE[players[1]] - TRUE[players[0]]) / 400.0));
            let mut encounter = paired(players, [0; 5]);
            for _ in 0..pairs {
                // The opening favours one colour, so the two games of a pair are not independent.
                let bias = 0.15;
                let mut game = |score: f64| (0..2).filter(|_| random.f64() < score).count();
                encounter
                    .pairs
                    .record(game(expected + bias) + game(expected - bias));
            }
            encounters.push(encounter);
        }
        let ratings = Ratings::fit(4, &encounters);
        for player in 0..4 {
            let miss = (ratings.elo[player].unwrap() - TRUE[player]).abs();
            covered[player] += u32::from(miss <= ratings.error95[player].unwrap());
        }
    }
    assert!(
        covered.iter().all(|count| (930..=970).contains(count)),
        "{covered:?}"
    );
}

#[test]
fn a_rating_that_rests_on_a_few_equal_pairs_has_a_wide_interval() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut is_covered = || {
        let mut few = paired([0, 1], [0; 5]);
        for _ in 0..4 {
            // One pair in five has a win, so the score is 55%.
            few.pairs.record(2 + usize::from(random.f64() < 0.2));
        }
        let ratings = Ratings::fit(3, &[few, paired([1, 2], [5, 20, 50, 20, 5])]);
        let truth = 400.0 * (0.55_f64 / 0.45).log10() * 2.0 / 3.0;
        (ratings.elo[0].unwrap() - truth).abs() <= ratings.error95[0].unwrap()
    };
    let covered = (0..1000).filter(|_| is_covered()).count();
    assert!(covered >= 930, "{covered}");
}

#[test]
fn intervals_stay_true_where_each_pairing_has_one_game() {
    const PLAYERS: usize = 20;
    let truth = |player: usize| 20.0 * (player as f64 - 9.5);
    let mut random = fastrand::Rng::with_seed(1);
    let mut covered = 0;
    for _ in 0..100 {
        let mut encounters = Vec::new();
        for (one, other) in (0..PLAYERS).flat_map(|one| (0..one).map(move |other| (one, other))) {
            let expected = 1.0 / (1.0 + 10_f64.powf((truth(other) - truth(one)) / 400.0));
            let mut encounter = paired([one, other], [0; 5]);
            encounter.single_games[(0..2).filter(|_| random.f64() < expected).count()] = 1;
            encounters.push(encounter);
        }
        let ratings = Ratings::fit(PLAYERS, &encounters);
        let holds = |&it: &usize| {
            (ratings.elo[it].unwrap() - truth(it)).abs() <= ratings.error95[it].unwrap()
        };
        covered += (0..PLAYERS).filter(holds).count();
    }
    assert!((1860..=1940).contains(&covered), "{covered}");
}

#[test]
fn only_a_sweep_that_nothing_else_bounds_gets_a_draw() {
    let (sweep, level) = ([0, 0, 0, 0, 10], [1, 2, 4, 2, 1]);
    let unbounded = Ratings::fit(3, &[paired([1, 0], sweep), paired([0, 2], level)]);
    assert_eq!(unbounded.sweeps, [[1, 0]]);
    let gap = unbounded.elo[1].unwrap() - unbounded.elo[0].unwrap();
    assert!((gap - 400.0 * 41_f64.log10()).abs() < 1e-6, "{gap}");

    let circle = [[0, 1], [1, 2], [2, 0]].map(|players| paired(players, sweep));
    let bounded = Ratings::fit(3, &circle);
    assert_eq!((bounded.sweeps.len(), bounded.elo), (0, vec![Some(0.0); 3]));
}

#[test]
fn players_whom_no_games_link_to_the_rest_have_no_rating() {
    let level = [0, 0, 5, 0, 0];
    let encounters = [[0, 1], [2, 3], [3, 4]].map(|players| paired(players, level));
    let ratings = Ratings::fit(6, &encounters);
    assert_eq!(
        ratings.elo,
        [None, None, Some(0.0), Some(0.0), Some(0.0), None]
    );
    assert_eq!(ratings.error95, [None; 6]);
    assert_eq!(Ratings::fit(2, &[paired([0, 1], [0; 5])]).elo, [None; 2]);
}
