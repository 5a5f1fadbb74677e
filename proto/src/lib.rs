//! The gRPC protocol between Elomill's coordinator, its workers and its clients.
//!
//! [`v1`] holds the generated messages, which may contain anything. The types at the root are
//! their validated counterparts: `TryFrom` checks a message on its way in, and `From` makes one.

mod bad_endpoint;
mod blobs;
#[allow(missing_docs)]
mod capabilities;
mod codec;
mod compat;
mod connection;
mod digest;
mod model;
mod transfer;
mod trust;
pub mod validate;

pub use bad_endpoint::BadEndpoint;
pub use blobs::{BlobStore, BlobWriter};
#[doc(hidden)]
pub use capabilities::{Capability, Peer};
pub use compat::*;
pub use connection::{Connection, Transport, is_transient, reason_for};
pub use digest::Digest;
pub use model::*;
pub use transfer::{TransferError, read_chunks};
pub use trust::crypto_provider;
pub use validate::Invalid;

/// The successors of released types of the same names, and what builds share. Internal to Elomill.
#[doc(hidden)]
pub mod internal {
    pub use crate::model::machine::Machine;
    pub use crate::model::product::{Product, is_aside, is_cpp};
}

/// The version of the protocol. It changes only when older workers could no longer take part.
pub const PROTOCOL_VERSION: u32 = 1;

/// The generated messages, clients and servers.
#[allow(missing_docs, clippy::pedantic, clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("elomill.v1");

    /// The protocol's own description, for gRPC reflection.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}
