//! The macro that turns the rows of the table of settings into code.

/// Declares `KEYS`, and `Values` with a field for each plain setting. `table.rs` explains a row.
macro_rules! settings {
    ($($heading:literal {$(
        $name:literal, $value:expr, $group:ident, $scopes:expr,
        $help:literal $(, default $default:literal)? $(, form $form:expr)?
        => $([$($target:tt)+])? $($field:ident: $type:ty = $read:expr $(, sent $capability:expr)?)?;
    )+})+) => {
        /// Every setting, in the order in which to show them.
        pub const KEYS: &[Key] = &[$($(Key {
            name: $name,
            value: $value,
            help: concat!($help $(, " [default: ", $default, "]")?),
            heading: $heading,
            scopes: $scopes,
            // The first element of each array is the row's own, if it has one.
            field: [$(Some($form),)? None][0],
            target: [$(Target::$($target)+,)? Target::Plain][0],
            group: Group::$group,
        },)+)+];

        /// The plain settings. Each is `None` unless it was given.
        #[derive(Clone, Default)]
        pub struct Values {
            $($($(pub $field: Option<$type>,)?)+)+
        }

        impl Values {
            pub(super) fn assign(&mut self, key: &Key, input: &Input<'_>) -> Result<(), String> {
                match key.name {
                    $($($($name => once(&mut self.$field, $read(input)?),)?)+)+
                    _ => Err("there is no such setting".to_owned()),
                }
            }

            pub(super) fn over(self, lower: Self) -> Self {
                Self { $($($($field: self.$field.or(lower.$field),)?)+)+ }
            }

            /// Those that were given and are marked `sent`, as text.
            pub(crate) fn sent(&self) -> ExtraSettings {
                let values: [Option<(Capability, String)>; _] =
                    [$($($($(self.$field.as_ref().map(|it| ($capability, it.to_string())),)?)?)+)+];
                ExtraSettings(values.into_iter().flatten().collect())
            }
        }
    };
}

pub(super) use settings;

#[cfg(test)]
mod tests {
    use std::path::Path;

    use elomill_proto::{Capability, ExtraSettings};

    use crate::settings::key::{Group, Key, Target, ValueKind::One};
    use crate::settings::parse::{Input, once, whole};

    settings! {
        "Trial" {
            "far", One("N"), All, &[], "For workers", default "3" => far: u64 = whole, sent Capability::Pins;
            "near", One("N"), All, &[], "For the command" => near: u64 = whole;
        }
    }

    #[test]
    fn a_row_is_read_layered_and_sent() {
        let layer = |key: usize, text| {
            let (mut values, folder) = (Values::default(), Path::new("."));
            values
                .assign(&KEYS[key], &Input { text, folder })
                .map(|()| values)
        };
        assert_eq!(KEYS[0].help, "For workers [default: 3]");
        assert!(layer(0, "many").is_err());
        let near = layer(1, "7").unwrap();
        assert_eq!(near.sent(), ExtraSettings::default());
        let all = near
            .over(layer(0, "1,000").unwrap())
            .over(layer(0, "5").unwrap());
        assert_eq!(all.near, Some(7));
        assert_eq!(all.sent().0, [(Capability::Pins, "1000".to_owned())].into());
    }
}
