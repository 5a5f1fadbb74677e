//! Exports in the formats that release 0.1.0 had.

use elomill_arena::SampleFilter;
use elomill_proto::{Invalid, TestId, v1};
use serde::Deserialize;

use crate::{Coordinator, Error, ExportPage, internal};

/// A form in which games are exported.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    /// Whole games.
    Pgn,
    /// Lines of `FEN | score | result`, from White's side.
    #[default]
    Text,
    /// The 32-byte records that the bullet trainer reads.
    #[strum(to_string = "bullet", serialize = "bulletformat")]
    #[serde(alias = "bulletformat")]
    Bullet,
}

/// What to export of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    /// The form.
    pub format: Format,
    /// The positions to keep, in the forms that hold positions.
    pub filter: SampleFilter,
}

impl Export {
    /// All games, or the usual choice of their positions.
    pub fn of(format: Format) -> Self {
        Self {
            format,
            filter: SampleFilter::default(),
        }
    }

    /// The request for a page.
    pub fn request(self, test_id: u64, first_pair: u64) -> v1::ExportRequest {
        internal::Export::from(self).request(test_id, first_pair)
    }
}

impl From<Export> for internal::Export {
    fn from(Export { format, filter }: Export) -> Self {
        let format = match format {
            Format::Pgn => internal::Format::Pgn,
            Format::Text => internal::Format::Text,
            Format::Bullet => internal::Format::Bullet,
        };
        Self { format, filter }
    }
}

impl TryFrom<v1::ExportRequest> for Export {
    type Error = Invalid;

    fn try_from(request: v1::ExportRequest) -> Result<Self, Invalid> {
        let internal::Export { format, filter } = request.try_into()?;
        let unknown = |_| Invalid::new("format", format!("{format} is not known"));
        let format = format.to_string().parse().map_err(unknown)?;
        Ok(Self { format, filter })
    }
}

impl Coordinator {
    /// A page of the counted games, in the order of their pairs, from the index `first_pair` on.
    /// It fails if a pair is damaged.
    pub async fn export(
        &self,
        id: TestId,
        export: Export,
        first_pair: u64,
    ) -> Result<ExportPage, Error> {
        let page = self.export_undamaged(id, export.into(), first_pair).await?;
        Error::refuse_damage(&page.damage).map(|()| page)
    }
}
