//! Parameter lines, and SPSA.

use std::num::NonZeroU64;

use elomill_stats::{Iteration, Parameter, ParameterKind, RandomDraw};
use fastrand::Rng;
use proptest::prelude::*;

use crate::assert_near;

const UP: u64 = 0;
const DOWN: u64 = 1;

fn parameter(line: &str) -> Parameter {
    Parameter::parse(line, 1).unwrap()
}

fn iteration(number: u64, of: u64) -> Iteration {
    Iteration::new(number - 1, NonZeroU64::new(of).unwrap())
}

#[test]
fn both_forms_of_a_line_are_read_however_they_are_spaced() {
    let expected = parameter("Margin, int, 100, -50, 300, 12.5, 0.002");
    assert_eq!(
        (expected.kind, expected.min, expected.c_end),
        (ParameterKind::Int, -50.0, 12.5)
    );
    for line in [
        "Margin,100,-50,300,12.5,0.0020",
        " Margin , INT , 100.0 , -50.0 , 300 , 12.5 , 2e-3 , ",
        "Margin\tint\t100\t-50\t300\t12.5\t0.002",
        "\"Margin\";int;100;-50;300;12,5;0,002",
        "Margin;int;100.000;-50;300;12.500;0.002",
    ] {
        assert_eq!(parameter(line), expected, "{line}");
    }
    assert_eq!(
        parameter("King Safety, float, 0.5, 0, 1, 0.05, 0.002").name,
        "King Safety"
    );
}

#[test]
fn a_bad_line_is_refused_with_its_cause() {
    for (line, cause) in [
        ("A, 1, 0, 2", "4 fields"),
        ("A, int, 1, 0, 2, 1", "6 fields"),
        ("A, int, 1, 0, 2, 0,5, 0,002", "9 fields"),
        ("A, real, 1, 0, 2, 1, 0.002", "neither int nor float"),
        (", int, 1, 0, 2, 1, 0.002", "no name"),
        ("A, int, one, 0, 2, 1, 0.002", "start is \"one\""),
        ("A, int, 1, 0, 2, nan, 0.002", "c_end is"),
        ("A, int, 1, 0, inf, 1, 0.002", "max is"),
        ("A, int, 1, 2, 0, 1, 0.002", "min 2 is above max 0"),
        ("A, int, 3, 0, 2, 1, 0.002", "not between"),
        ("A, 1, 0, 2.5, 1, 0.002", "write `float`"),
        ("A, int, 1, 0, 2, 1, -0.002", "r_end is negative"),
        (
            "A;int;16,384;0;32768;1;0.002",
            "start is \"16,384\", which is ambiguous",
        ),
        (
            "A\t1\t-1,000\t2\t1\t0.002",
            "min is \"-1,000\", which is ambiguous",
        ),
        (
            "A;int;1;0;2.000;1;0,002",
            "max is \"2.000\", which is ambiguous",
        ),
    ] {
        let error = Parameter::parse(line, 1).unwrap_err().to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
}

#[test]
fn the_perturbation_and_the_step_follow_the_published_schedule() {
    let margin = parameter("A, float, 100, 0, 200, 10, 0.002");
    // 10 * 1000^0.101, and 0.002 * 100 * (1100 / 101)^0.602 over that.
    let [dev, base] = iteration(1, 1000).trial(&margin, 100.0, DOWN.into());
    assert_near(dev, 100.0 - 20.090_928, 1e-5);
    assert_near(base, 100.0 + 20.090_928, 1e-5);
    assert_near(
        iteration(1, 1000).step(&margin, 100.0, DOWN.into(), 2),
        100.0 - 2.0 * 0.041_913,
        1e-5,
    );
    for last in [1000, 1200] {
        assert_near(
            iteration(last, 1000).trial(&margin, 100.0, UP.into())[0],
            110.0,
            1e-9,
        );
        assert_near(
            iteration(last, 1000).step(&margin, 100.0, UP.into(), -1),
            99.98,
            1e-9,
        );
    }
}

#[test]
fn integers_share_one_rounding_and_always_differ() {
    let (small, mut rng) = (
        parameter("A, int, 15, 0, 30, 0.1, 0.002"),
        Rng::with_seed(1),
    );
    let mut sum = 0.0;
    for _ in 0..10_000 {
        let [dev, base] = iteration(9, 9).trial(&small, 15.25, rng.u64(..).into());
        assert_near((dev - base).abs(), 1.0, 0.0);
        assert_near(dev.fract(), 0.0, 0.0);
        sum += dev.midpoint(base);
    }
    assert_near(sum / 10_000.0, 15.25, 0.02);
    assert!(iteration(9, 9).step(&small, 15.25, UP.into(), 1).fract() > 0.25);
}

#[test]
fn values_keep_to_their_range_and_a_frozen_one_to_its_start() {
    let bold = parameter("A, int, 9, 0, 10, 50, 100");
    assert_eq!(
        iteration(1, 9)
            .trial(&bold, 9.0, UP.into())
            .map(|it| bold.text(it)),
        ["10", "0"]
    );
    assert_near(iteration(1, 9).step(&bold, 9.0, UP.into(), 2), 10.0, 0.0);
    let frozen = parameter("A, int, 9, 0, 10, 0, 100");
    assert_eq!(
        iteration(1, 9)
            .trial(&frozen, 9.0, u64::MAX.into())
            .map(|it| frozen.text(it)),
        ["9", "9"]
    );
    assert_near(iteration(1, 9).step(&frozen, 9.0, UP.into(), 2), 9.0, 0.0);
}

#[test]
fn values_are_written_as_engines_read_them() {
    let [int, float] =
        ["int", "float"].map(|kind| parameter(&format!("A, {kind}, 0, -9, 9, 1, 1")));
    assert_eq!([-0.2, 2.5].map(|value| int.text(value)), ["0", "3"]);
    assert_eq!(
        [2.0, 1e-7, 1.0 / 3.0].map(|value| float.text(value)),
        ["2.0", "0.0000001", "0.3333333"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_line_that_is_read_can_be_tuned(line in "[a-z\"]{0,2}(, ?(int|float))?([,;\t] ?-?[0-9]{1,2}(\\.5|e14|e-300)?){4,6}", bits: u64) {
        if let Ok(parameter) = Parameter::parse(&line, 1) {
            let (first, draw) = (iteration(1, 1_000_000_000), RandomDraw::from(bits));
            let [dev, base] = first.trial(&parameter, parameter.start, draw);
            for value in [dev, base, first.step(&parameter, parameter.start, draw, 2)] {
                prop_assert!((parameter.min..=parameter.max).contains(&value));
            }
        }
    }
}
