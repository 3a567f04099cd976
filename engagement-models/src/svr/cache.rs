//! Rows of a kernel matrix, within a bound on memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::kernel::BLOCK;

/// The rows of a square matrix that were made last. Threads share it, and seldom wait, as each row has its own lock.
pub(super) struct Cache {
    rows: Vec<Mutex<Option<Arc<[f32]>>>>,
    oldest_first: Mutex<VecDeque<usize>>,
    capacity: usize,
}

impl Cache {
    pub(super) fn new(rows: usize, bytes: usize) -> Self {
        let row_bytes = rows.max(1).next_multiple_of(BLOCK) * size_of::<f32>();
        Self {
            rows: (0..rows).map(|_| Mutex::default()).collect(),
            oldest_first: Mutex::default(),
            capacity: bytes / row_bytes,
        }
    }

    pub(super) fn get(&self, row: usize, make: impl FnOnce() -> Arc<[f32]>) -> Arc<[f32]> {
        let mut slot = lock(&self.rows[row]);
        if let Some(values) = &*slot {
            return values.clone();
        }
        let values = slot.insert(make()).clone();
        drop(slot);
        let mut oldest_first = lock(&self.oldest_first);
        oldest_first.push_back(row);
        if oldest_first.len() > self.capacity
            && let Some(oldest) = oldest_first.pop_front()
        {
            *lock(&self.rows[oldest]) = None;
        }
        values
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
        let cache = Cache::new(BLOCK, 10 * BLOCK * size_of::<f32>());
        let fetch = |request: usize| {
            let row = request * request % 61;
            let values = cache.get(row, || vec![row as f32; BLOCK].into());
            assert_eq!(values[0], row as f32);
            Arc::downgrade(&values)
        };
        let fetched: Vec<_> = (0..2000).into_par_iter().map(fetch).collect();
        let alive: std::collections::HashSet<_> =
            fetched.iter().filter_map(|values| Some(values.upgrade()?[0] as usize)).collect();
        assert_eq!(alive.len(), 10);
        for row in alive {
            cache.get(row, || unreachable!("a row that is kept is not made again"));
        }
    }
}
