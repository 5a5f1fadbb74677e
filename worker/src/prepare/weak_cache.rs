//! Large values that are loaded once, however many tests use them.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// Remembers values by key for as long as anybody else holds them.
pub struct WeakCache<K, V>(Mutex<Vec<(K, Weak<V>)>>);

impl<K: PartialEq, V> WeakCache<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// The value for `key`, loaded only if it is not in use already.
    pub fn get<E>(&self, key: K, load: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        let mut values = self.0.lock();
        values.retain(|(_, value)| value.strong_count() > 0);
        let kept = values.iter().find(|(kept, _)| *kept == key);
        if let Some(value) = kept.and_then(|(_, value)| value.upgrade()) {
            return Ok(value);
        }
        drop(values);
        let value = Arc::new(load()?);
        self.0.lock().push((key, Arc::downgrade(&value)));
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_shared_while_it_is_in_use() {
        let cache = WeakCache::new();
        let get = |key, value| cache.get(key, || Ok::<_, ()>(value)).unwrap();
        let first = get("book", 1);
        assert_eq!((*get("book", 2), *get("other", 3)), (1, 3));
        drop(first);
        assert_eq!(*get("book", 4), 4);
    }
}
