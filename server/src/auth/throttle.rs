//! Limits on the rate of wrong guesses at passwords and invitations.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use crate::Error;

const PER_ADDRESS: Rate = Rate {
    burst: 10,
    interval: Duration::from_mins(1),
};
/// Higher than the limit of one address, so that a single attacker cannot lock an account.
const PER_ACCOUNT: Rate = Rate {
    burst: 20,
    interval: Duration::from_secs(30),
};
/// Keys are hashed into this many buckets. That bounds the memory, and unlike with eviction, a
/// flood of new keys cannot reset a key's count.
const BUCKETS: u64 = 1 << 16;
/// One subscriber has a whole /64 of IPv6.
const IPV6_NETWORK: u128 = !0 << 64;

/// A guess is charged before it is checked, so that parallel guesses cannot exceed the limit, and
/// refunded if it was right.
pub(crate) struct LoginThrottle {
    addresses: Throttle,
    accounts: Throttle,
}

impl LoginThrottle {
    pub fn new() -> Self {
        Self {
            addresses: Throttle::new(PER_ADDRESS),
            accounts: Throttle::new(PER_ACCOUNT),
        }
    }

    pub fn charge(&mut self, from: IpAddr, name: Option<&str>, now: Instant) -> Result<(), Error> {
        self.addresses.charge(network(from), now)?;
        name.map_or(Ok(()), |name| {
            self.accounts.charge(name.to_ascii_lowercase(), now)
        })
    }

    pub fn refund(&mut self, from: IpAddr, name: Option<&str>) {
        self.addresses.refund(network(from));
        if let Some(name) = name {
            self.accounts.refund(name.to_ascii_lowercase());
        }
    }
}

fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & IPV6_NETWORK).into(),
        four @ IpAddr::V4(_) => four,
    }
}

/// `burst` guesses at once, and then one in each `interval`.
#[derive(Clone, Copy)]
struct Rate {
    burst: u32,
    interval: Duration,
}

struct Throttle {
    rate: Rate,
    hasher: RandomState,
    /// When each bucket's guesses will all have been forgiven.
    clear_at: HashMap<u64, Instant>,
}

impl Throttle {
    fn new(rate: Rate) -> Self {
        Self {
            rate,
            hasher: RandomState::new(),
            clear_at: HashMap::new(),
        }
    }

    fn charge(&mut self, key: impl Hash, now: Instant) -> Result<(), Error> {
        let Rate { burst, interval } = self.rate;
        let clear_at = self.clear_at.entry(self.bucket(key)).or_insert(now);
        let debt = clear_at.saturating_duration_since(now) + interval;
        let wait = debt.saturating_sub(interval * burst);
        if !wait.is_zero() {
            return Err(Error::TooManyGuesses(wait));
        }
        *clear_at = now + debt;
        Ok(())
    }

    fn refund(&mut self, key: impl Hash) {
        if let Some(clear_at) = self.clear_at.get_mut(&self.bucket(key)) {
            *clear_at -= self.rate.interval;
        }
    }

    fn bucket(&self, key: impl Hash) -> u64 {
        self.hasher.hash_one(key) % BUCKETS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spent_allowance_comes_back_one_guess_at_a_time() {
        let (mut throttle, start) = (Throttle::new(PER_ADDRESS), Instant::now());
        let mut allowed = |after| {
            (0..100)
                .filter(|_| throttle.charge("key", start + after).is_ok())
                .count()
        };
        assert_eq!(allowed(Duration::ZERO), 10);
        assert_eq!(allowed(Duration::from_secs(59)), 0);
        assert_eq!(allowed(Duration::from_secs(61)), 1);
        assert_eq!(allowed(Duration::from_hours(24)), 10);
    }

    #[test]
    fn a_flood_of_keys_takes_bounded_memory_and_forgives_nobody() {
        let (mut throttle, now) = (Throttle::new(PER_ADDRESS), Instant::now());
        while throttle.charge("key", now).is_ok() {}
        for key in 0..2 * BUCKETS {
            _ = throttle.charge(key, now);
        }
        assert!(throttle.clear_at.len() as u64 <= BUCKETS);
        assert!(throttle.charge("key", now).is_err());
    }
}
