//! Numbers the distinct cells of a column, without allocating for those that it has seen.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A key is some bytes and a number that belongs with them, such as a name and its id.
///
/// A lookup waits mostly for memory, so slots are small and the keys' bytes lie together.
pub(super) struct Interner<V> {
    slots: HashTable<Slot>,
    hasher: RandomState,
    bytes: Vec<u8>,
    /// Each key's bytes and number, and its value.
    values: Vec<((Range<usize>, u64), V)>,
}

struct Slot {
    tag: u64,
    start: usize,
    len: u32,
    number: u32,
}

impl<V> Default for Interner<V> {
    fn default() -> Self {
        Self {
            slots: HashTable::new(),
            hasher: RandomState::default(),
            bytes: Vec::new(),
            values: Vec::new(),
        }
    }
}

impl Slot {
    #[inline]
    fn key<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.start..][..self.len as usize]
    }
}

#[inline]
fn hash(hasher: &RandomState, key: &[u8], tag: u64) -> u64 {
    let mut state = hasher.build_hasher();
    state.write(key);
    state.write_u64(tag);
    state.finish()
}

impl<V> Interner<V> {
    #[inline(always)]
    pub(super) fn find(&self, key: &[u8], tag: u64) -> Option<u32> {
        let is_it = |slot: &Slot| slot.tag == tag && slot.key(&self.bytes) == key;
        self.slots.find(hash(&self.hasher, key, tag), is_it).map(|slot| slot.number)
    }

    /// The number and the value of a key. If the key is new, its value is what `make` gives.
    #[inline(always)]
    pub(super) fn intern(&mut self, key: &[u8], tag: u64, make: impl FnOnce() -> V) -> (u32, &mut V) {
        let number = self.find(key, tag).unwrap_or_else(|| self.add(key, tag, make));
        (number, &mut self.values[number as usize].1)
    }

    #[inline]
    pub(super) fn at_mut(&mut self, number: u32) -> &mut V {
        &mut self.values[number as usize].1
    }

    #[inline]
    pub(super) fn at(&self, number: u32) -> &V {
        &self.values[number as usize].1
    }

    /// The number here of what has this number in `other`. It is added if it is new.
    pub(super) fn copy(&mut self, other: &Self, number: u32) -> u32
    where
        V: Clone,
    {
        let ((range, tag), value) = &other.values[number as usize];
        self.intern(&other.bytes[range.clone()], *tag, || value.clone()).0
    }

    #[cold]
    fn add(&mut self, key: &[u8], tag: u64, make: impl FnOnce() -> V) -> u32 {
        let (start, number) = (self.bytes.len(), self.values.len() as u32);
        self.bytes.extend_from_slice(key);
        self.values.push(((start..self.bytes.len(), tag), make()));
        let hash_of = |slot: &Slot| hash(&self.hasher, slot.key(&self.bytes), slot.tag);
        let slot = Slot { tag, start, len: key.len() as u32, number };
        self.slots.insert_unique(hash_of(&slot), slot, hash_of);
        number
    }

    /// Each key's bytes and value, in the order of their numbers.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &V)> + Clone {
        self.values.iter().map(|((range, _), value)| (&self.bytes[range.clone()], value))
    }
}
