//! Reading, writing and refusing what people type.

use elomill_stats::{Bounds, Model, Pentanomial, Sprt, SprtError};
use serde_json::json;

use crate::sprt;

#[test]
fn bounds_read_as_people_write_them() {
    for (text, shown) in [
        ("0,5", "[0.00, 5.00]"),
        (" [0.00, 5.00] ", "[0.00, 5.00]"),
        ("<0,2>", "[0.00, 2.00]"),
        ("{-1.75,0.25}", "[-1.75, 0.25]"),
        ("-1.75,0.25", "[-1.75, 0.25]"),
        ("(-0 +0.125)", "[0.00, 0.125]"),
    ] {
        assert_eq!(text.parse::<Bounds>().unwrap().to_string(), shown);
    }
    for text in [
        "", "5", "0,5,9", "0,,5", "0,5 1,5", "[0,5", "0,inf", "nan,1",
    ] {
        let error = text.parse::<Bounds>().unwrap_err().to_string();
        assert!(error.contains("such as 0,5"), "{error}");
    }
}

#[test]
fn counts_read_and_print() {
    let counts = Pentanomial([1, 2, 3, 4, 5]);
    for text in ["1,2,3,4,5", "[1, 2, 3, 4, 5]", "1 2 3 4 5"] {
        assert_eq!(text.parse(), Ok(counts));
    }
    for text in ["1,2,3,4", "1,2,3,4,5,6", "1,2,-3,4,5", "1,2,3.5,4,5"] {
        assert!(text.parse::<Pentanomial>().is_err(), "{text}");
    }
    assert_eq!(counts.to_string(), "[1, 2, 3, 4, 5]");
    assert_eq!(json!(counts), json!([1, 2, 3, 4, 5]));
}

#[test]
fn counts_saturate() {
    let mut counts = Pentanomial([u64::MAX, 1, 0, 0, 0]);
    counts.record(0);
    counts.record(3);
    assert_eq!(counts + counts, Pentanomial([u64::MAX, 2, 0, 2, 0]));
    assert_eq!(counts.pairs(), u64::MAX);
}

#[test]
fn models_read_in_any_case() {
    assert_eq!("LOGISTIC".parse(), Ok(Model::Logistic));
    assert_eq!("Normalized".parse(), Ok(Model::default()));
    assert!("bayes".parse::<Model>().is_err());
}

#[test]
fn invalid_settings_are_refused() {
    let refusal = |elo0, elo1, alpha, beta| {
        Sprt::new(Bounds { elo0, elo1 }, alpha, beta, Model::Normalized).unwrap_err()
    };
    assert_eq!(
        refusal(-1500.0, -500.0, 0.05, 0.05).to_string(),
        "the bounds [-1500.00, -500.00] are out of range; keep both between -500 and 500 Elo"
    );
    let not_a_number = refusal(0.0, f64::NAN, 0.05, 0.05);
    assert!(matches!(not_a_number, SprtError::BoundsOutOfRange(_)));
    for elo1 in [0.0, 5.0] {
        let error = refusal(5.0, elo1, 0.05, 0.05);
        assert!(matches!(error, SprtError::BoundsOutOfOrder(_)));
    }
    for rate in [-0.05, 0.0, 0.5, 5.0, f64::NAN] {
        assert!(matches!(refusal(0.0, 5.0, rate, 0.05), SprtError::Alpha(_)));
        assert!(matches!(refusal(0.0, 5.0, 0.05, rate), SprtError::Beta(_)));
    }
}

#[test]
fn a_stored_test_is_flat_and_validated() {
    let test = sprt(0.0, 5.0, Model::Logistic);
    let mut stored =
        json!({"elo0": 0.0, "elo1": 5.0, "alpha": 0.05, "beta": 0.05, "model": "logistic"});
    assert_eq!(json!(test), stored);
    assert_eq!(serde_json::from_value(stored.clone()).ok(), Some(test));

    stored["elo0"] = json!(9);
    let error = serde_json::from_value::<Sprt>(stored).unwrap_err();
    assert!(error.to_string().contains("do not increase"), "{error}");
}
