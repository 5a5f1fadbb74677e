//! Who is calling, and what they may do.

mod account;
mod audit_log;
mod caller;
mod password;
mod role;
mod secret;
mod site;
mod throttle;
mod tls;
mod wire;

pub use self::account::is_local;
pub use self::account::{Account, AccountChange, Invitation, Invite, Token, TokenId, TokenOrder};
pub(crate) use self::account::{AccountId, check_new_name, label, local_name};
pub(crate) use self::audit_log::Action;
pub use self::audit_log::AuditEntry;
pub(crate) use self::audit_log::AuditEvent;
pub use self::caller::{Caller, Slot};
pub(crate) use self::caller::{Rights, SlotKind};
pub use self::password::MIN_PASSWORD_CHARS;
pub(crate) use self::password::{Passwords, hash_from_django};
pub use self::role::{NamedRole, Role};
pub(crate) use self::secret::{SecretKind, random_bytes};
pub use self::site::{Readers, Site, Visitor, WebAddress};
pub(crate) use self::throttle::LoginThrottle;
pub use self::tls::Tls;
pub use self::wire::{decode_role, encode_role};
