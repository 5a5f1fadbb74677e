//! Released items that Elomill itself no longer uses.

use std::collections::{BTreeMap, BTreeSet};
use std::{num::NonZeroU32, sync::Arc};

use elomill_arena::{Book, BookError, BookOrder, Opening};
use tokio_rustls::rustls::ClientConfig;

use crate::trust::CertificateVerifier;
use crate::{BadEndpoint, Invalid, Location, SandboxLevel, Setup, crypto_provider, internal, v1};

/// The TLS settings of a client that trusts the system's root certificates.
pub fn system_tls_config() -> Result<ClientConfig, BadEndpoint> {
    let builder = ClientConfig::builder_with_provider(crypto_provider())
        .with_safe_default_protocol_versions();
    let builder = builder.map_err(|_| BadEndpoint::NoRoots)?;
    Ok(builder
        .with_webpki_verifier(Arc::clone(&CertificateVerifier::new(None)?.roots))
        .with_no_client_auth())
}

impl Setup {
    /// The openings of a pair's games, unless the engine generates them.
    pub fn book_openings(&self, book: &Book, pair: u64) -> Result<Option<[Opening; 2]>, BookError> {
        self.openings_in(BookOrder::default(), book, pair)
    }

    /// Whether only a worker beside the coordinator can play it.
    pub fn uses_local_files(&self) -> bool {
        self.locations()
            .iter()
            .any(|location| matches!(location, Location::Local(_)))
    }
}

/// A worker's description of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    /// What people call it.
    pub name: String,
    /// As [`this_platform`](crate::this_platform) gives it.
    pub platform: String,
    /// The processor's model.
    pub cpu: String,
    /// Instruction set extensions in lower case, such as `avx2`.
    pub cpu_features: BTreeSet<String>,
    /// The cores that it lends.
    pub cores: NonZeroU32,
    /// The memory that it lends.
    pub memory_mb: u64,
    /// Build tools and their dotted versions.
    pub tools: BTreeMap<String, String>,
    /// Whether it runs on the coordinator's machine, and so may use local files without copying
    /// them.
    pub local: bool,
    /// How it confines builds and engines. The coordinator cannot verify this.
    pub sandbox: SandboxLevel,
    /// Whether it takes builds that need the network.
    pub allows_build_network: bool,
}

impl From<Machine> for internal::Machine {
    fn from(machine: Machine) -> Self {
        Self {
            name: machine.name,
            platform: machine.platform,
            cpu: machine.cpu,
            cpu_features: machine.cpu_features,
            cores: machine.cores,
            memory_mb: machine.memory_mb,
            tools: machine.tools,
            local: machine.local,
            sandbox: machine.sandbox,
            allows_build_network: machine.allows_build_network,
            only_engines: Vec::new(),
            preferred_engines: Vec::new(),
        }
    }
}

impl From<Machine> for v1::Machine {
    fn from(machine: Machine) -> Self {
        internal::Machine::from(machine).into()
    }
}

impl TryFrom<v1::Machine> for Machine {
    type Error = Invalid;

    fn try_from(machine: v1::Machine) -> Result<Self, Invalid> {
        let machine = internal::Machine::try_from(machine)?;
        Ok(Self {
            name: machine.name,
            platform: machine.platform,
            cpu: machine.cpu,
            cpu_features: machine.cpu_features,
            cores: machine.cores,
            memory_mb: machine.memory_mb,
            tools: machine.tools,
            local: machine.local,
            sandbox: machine.sandbox,
            allows_build_network: machine.allows_build_network,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_released_machine_keeps_every_field_and_is_validated() {
        let message = v1::Machine {
            name: "desk".into(),
            platform: "linux-x86_64".into(),
            cpu: "Ryzen".into(),
            cpu_features: vec!["avx2".into()],
            cores: 8,
            memory_mb: 4096,
            tools: [("make".into(), "4.3".into())].into(),
            local: true,
            sandbox: SandboxLevel::Basic.encode(),
            ..v1::Machine::default()
        };
        let machine = Machine::try_from(message.clone()).unwrap();
        assert_eq!(v1::Machine::from(machine), message);
        assert!(
            Machine::try_from(v1::Machine {
                cores: 0,
                ..message
            })
            .is_err()
        );
    }
}
