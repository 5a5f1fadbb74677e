//! What each end of a connection understands. Internal to Elomill.
//!
//! An older program ignores a field that it does not know. So a test that depends on a new field
//! needs a [`Capability`], and goes only to the workers and coordinators that have named it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use strum::VariantArray;
use tonic::codegen::http::{HeaderMap, HeaderValue};

const VERSION_HEADER: &str = "elomill-version";
const CAPABILITIES_HEADER: &str = "elomill-capabilities";
/// The only release that sends neither header, so a peer without them is taken to be this one.
const FIRST_RELEASE: &str = "0.1.0";
const MAX_VERSION_CHARS: usize = 40;

/// Something that release 0.1.0 did not understand. The names are part of the protocol.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::EnumString,
    strum::IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Capability {
    BookOrder,
    BookStart,
    Changes,
    CheckPv,
    EngineSyzygy,
    GameFormats,
    IndexOrder,
    Launch,
    Log,
    Method,
    OneSidedResign,
    OptionFiles,
    PgnExtras,
    Pins,
    Population,
    Restart,
    ScaleBy,
    SourceFiles,
    Speed,
    SpsaARatio,
    SpsaAlpha,
    SpsaGamma,
    Systems,
    SyzygyIgnoreFifty,
    SyzygyPieces,
    SyzygyResults,
    Teams,
    Tuners,
    UnnamedEngines,
    UnscaledClocks,
    Warnings,
    WorkerSyzygy,
}

/// A phrase for messages, to follow the name of a program that has the capability.
impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BookOrder | Self::BookStart => "takes openings in a given order",
            Self::Changes => "keeps notes, and can edit, extend, rerun and delete tests",
            Self::CheckPv => "checks principal variations",
            Self::Teams => {
                "has approvers, invitations for many uses and a worker's choice of engines"
            }
            Self::EngineSyzygy | Self::WorkerSyzygy => "can use a worker's own tablebases",
            Self::Launch => "starts engines with arguments, variables and files, or with no bench",
            Self::Log => "logs what engines say",
            Self::Method | Self::Population => "has a choice of tuners",
            Self::SpsaARatio | Self::SpsaAlpha | Self::SpsaGamma => "takes a schedule for SPSA",
            Self::Speed => "can compare the speed of two benches",
            Self::Tuners => "can find a tune's parameters and their steps",
            Self::OneSidedResign => "lets an engine resign by its own score",
            Self::PgnExtras => "records more of each search",
            Self::Restart => "restarts engines between games",
            Self::ScaleBy => "scales clocks by either side's speed",
            Self::SyzygyIgnoreFifty | Self::SyzygyPieces | Self::SyzygyResults => {
                "can limit adjudication by tablebases"
            }
            Self::GameFormats => "exports viriformat and binpack",
            Self::IndexOrder => "counts pairs in the order of their index",
            Self::OptionFiles => "passes on the files that options name",
            Self::Pins => "checks that local files have not changed",
            Self::SourceFiles => "gives an engine the files beside it in its source",
            Self::Systems => "gives a test only to the systems that its engine names",
            Self::UnnamedEngines => "finds the engine that a build has made, or starts it by `run`",
            Self::UnscaledClocks => "can leave clocks unscaled",
            Self::Warnings => "shows what weakens a result",
        })
    }
}

/// A worker, client or coordinator, as the headers of its calls or replies describe it.
#[derive(Clone, Debug)]
pub struct Peer {
    pub version: String,
    capabilities: BTreeSet<Capability>,
}

impl Peer {
    /// Reads the headers. A capability that this release does not know is ignored.
    pub fn of(headers: &HeaderMap) -> Self {
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let version = text(VERSION_HEADER).unwrap_or(FIRST_RELEASE);
        let names = text(CAPABILITIES_HEADER).unwrap_or_default().split(',');
        Self {
            version: format!("{version:.MAX_VERSION_CHARS$}"),
            capabilities: names.flat_map(|name| name.trim().parse()).collect(),
        }
    }

    /// Describes this release in the headers of a call or a reply.
    pub fn announce(headers: &mut HeaderMap) {
        static NAMES: LazyLock<Option<HeaderValue>> = LazyLock::new(|| {
            let names: Vec<&str> = Capability::VARIANTS.iter().map(Into::into).collect();
            names.join(",").parse().ok()
        });
        let version = HeaderValue::from_static(env!("CARGO_PKG_VERSION"));
        headers.insert(VERSION_HEADER, version);
        if let Some(names) = NAMES.clone() {
            headers.insert(CAPABILITIES_HEADER, names);
        }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// The first of `needs` that it does not have.
    pub fn lacks(&self, needs: impl IntoIterator<Item = Capability>) -> Option<Capability> {
        needs.into_iter().find(|&need| !self.has(need))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peer_has_what_it_names_and_nothing_else() {
        let mut headers = HeaderMap::new();
        let released = Peer::of(&headers);
        assert_eq!(released.version, "0.1.0");
        assert_eq!(released.lacks([Capability::Pins]), Some(Capability::Pins));

        Peer::announce(&mut headers);
        let released = "index-order,option-files,pins,source-files,unscaled-clocks,warnings";
        let announced = headers[CAPABILITIES_HEADER].to_str().unwrap().split(',');
        let known = announced.filter(|name| released.split(',').any(|it| it == *name));
        assert_eq!(known.collect::<Vec<_>>().join(","), released);
        assert_eq!(
            Peer::of(&headers).lacks(Capability::VARIANTS.to_vec()),
            None
        );

        headers.insert(CAPABILITIES_HEADER, "telepathy, pins".parse().unwrap());
        let later = Peer::of(&headers);
        assert!(later.has(Capability::Pins) && !later.has(Capability::Warnings));
    }
}
