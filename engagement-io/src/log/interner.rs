//! Numbers the distinct cells of a column, without allocating for those that it has seen.

use std::hash::{Hash, Hasher};

use foldhash::fast::RandomState;
use indexmap::{Equivalent, IndexMap};

/// Some bytes and a number that belongs with them, such as a name and its id.
#[derive(PartialEq, Eq)]
struct Key<B>(B, u64);

impl<B: AsRef<[u8]>> Hash for Key<B> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.0.as_ref());
        state.write_u64(self.1);
    }
}

impl Equivalent<Key<Box<[u8]>>> for Key<&[u8]> {
    #[inline]
    fn equivalent(&self, key: &Key<Box<[u8]>>) -> bool {
        self.1 == key.1 && *self.0 == *key.0
    }
}

pub(super) struct Interner<V>(IndexMap<Key<Box<[u8]>>, V, RandomState>);

impl<V> Default for Interner<V> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<V> Interner<V> {
    /// The number and the value of a key. If the key is new, its value is what `make` gives.
    #[inline]
    pub(super) fn intern(&mut self, bytes: &[u8], tag: u64, make: impl FnOnce() -> V) -> (u32, &mut V) {
        let index = self.0.get_index_of(&Key(bytes, tag));
        let index = index.unwrap_or_else(|| self.0.insert_full(Key(bytes.into(), tag), make()).0);
        (index as u32, &mut self.0[index])
    }

    pub(super) fn find(&self, bytes: &[u8], tag: u64) -> Option<u32> {
        self.0.get_index_of(&Key(bytes, tag)).map(|index| index as u32)
    }

    /// Each key's bytes and value, in the order of their numbers.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &V)> + Clone {
        self.0.iter().map(|(key, value)| (&*key.0, value))
    }
}
