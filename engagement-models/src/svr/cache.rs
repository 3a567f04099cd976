//! Rows of a kernel matrix, within a bound on memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::kernel::BLOCK;

/// The rows of a square matrix that were made last. Threads share it, and seldom wait, as each row has its own lock.
pub(super) struct Cache {
    rows: Vec<Mutex<Option<Arc<[f32]>>>>,
    oldest_first: Mutex<VecDeque<usize>>,
    spare: Mutex<Vec<Arc<[f32]>>>,
    capacity: usize,
    padded: usize,
}

impl Cache {
    pub(super) fn new(rows: usize, bytes: usize) -> Self {
        let padded = rows.max(1).next_multiple_of(BLOCK);
        Self {
            rows: (0..rows).map(|_| Mutex::default()).collect(),
            oldest_first: Mutex::default(),
            spare: Mutex::default(),
            capacity: rows.min(bytes / (padded * size_of::<f32>())),
            padded,
        }
    }

    /// Takes all the memory now, on one thread. Allocators keep what is freed for the thread that asked for it, so
    /// rows allocated all over a pool would leave the process larger than the bound.
    pub(super) fn reserved(self) -> Self {
        Self { spare: Mutex::new((0..self.capacity).map(|_| self.blank()).collect()), ..self }
    }

    fn blank(&self) -> Arc<[f32]> {
        std::iter::repeat_n(0.0, self.padded).collect()
    }

    /// A row and its padding, from `fill` unless it is here already.
    pub(super) fn get(&self, row: usize, fill: impl FnOnce(&mut [f32])) -> Arc<[f32]> {
        let mut slot = lock(&self.rows[row]);
        if let Some(values) = &*slot {
            return values.clone();
        }
        let spare = lock(&self.spare).pop();
        let mut values = spare.or_else(|| self.evict()).unwrap_or_else(|| self.blank());
        fill(Arc::make_mut(&mut values));
        let mut oldest_first = lock(&self.oldest_first);
        if oldest_first.len() < self.capacity {
            oldest_first.push_back(row);
            *slot = Some(values.clone());
        }
        values
    }

    /// Takes out the oldest row, if there is no room for another.
    fn evict(&self) -> Option<Arc<[f32]>> {
        let mut oldest_first = lock(&self.oldest_first);
        let is_full = oldest_first.len() >= self.capacity;
        let oldest = oldest_first.pop_front_if(|_| is_full)?;
        drop(oldest_first);
        lock(&self.rows[oldest]).take()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    #[test]
    fn threads_together_keep_no_more_than_the_bound() {
        let cache = Cache::new(BLOCK, 10 * BLOCK * size_of::<f32>()).reserved();
        let fetch = |request: usize| {
            let row = request * request % 61;
            let values = cache.get(row, |values| values.fill(row as f32));
            assert_eq!(values[0], row as f32);
            Arc::downgrade(&values)
        };
        let fetched: Vec<_> = (0..2000).into_par_iter().map(fetch).collect();
        let alive: std::collections::HashSet<_> =
            fetched.iter().filter_map(|values| Some(values.upgrade()?[0] as usize)).collect();
        assert_eq!(alive.len(), 10);
        for row in alive {
            cache.get(row, |_| unreachable!("a row that is kept is not made again"));
        }
    }
}
