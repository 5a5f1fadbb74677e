//! Whatever is typed or saved is either read or refused with its key or file.

use elomill_submit::{KEYS, Settings};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::fixture::Folder;

const VALUE: &str = "([0-9]{1,21}|[-+.,_:/=\"' #\\[\\]{}\r\n]|e|s|ms|off|Hash|score|“|\\PC){0,8}";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 500,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_value_is_refused_by_key_or_can_be_given_twice(key in select(KEYS), value in VALUE) {
        let mut settings = Settings::default();
        match settings.set(key.name, &value, "".as_ref()) {
            Ok(()) => prop_assert_eq!(settings.set(key.name, &value, "".as_ref()), Ok(())),
            Err(error) => prop_assert_eq!(error.key(), key.name),
        }
    }

    #[test]
    fn a_grouped_number_keeps_its_value(number in 1..u32::MAX, mark in "[,_ ']") {
        let digits = number.to_string();
        let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        let typed = groups.collect::<Vec<_>>().join(&mark);
        let mut settings = Settings::default();
        settings.set("concurrency", &typed, "".as_ref())?;
        prop_assert_eq!(settings.run().concurrency.map(u32::from), Some(number));
    }

    #[test]
    fn any_file_is_read_or_refused_by_name(
        lines in prop::collection::vec((select(KEYS), VALUE), 0..4),
        tail in prop::collection::vec(any::<u8>(), 0..3),
    ) {
        let lines = lines.iter().flat_map(|(key, value)| [key.name, " = ", value, "\n"]);
        let bytes: Vec<u8> = lines.flat_map(str::bytes).chain(tail).collect();
        if let Err(error) = Settings::read(Folder::empty().write("a.toml", bytes)) {
            prop_assert!(error.to_string().contains("a.toml"), "{}", error);
        }
    }
}
