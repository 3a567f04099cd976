//! A column as its distinct values, so that logarithms and splines are worked out once for each.

pub(super) struct Distinct {
    /// In rising order.
    pub values: Vec<f64>,
    /// Each row's index into `values`.
    pub of_row: Vec<u32>,
}

impl Distinct {
    pub(super) fn new(column: &[f64]) -> Self {
        Self::of_counts(column).unwrap_or_else(|| Self::by_sorting(column))
    }

    /// Small whole numbers need no sorting.
    fn of_counts(column: &[f64]) -> Option<Self> {
        let mut index = Vec::new();
        for &value in column {
            let count = value as u16;
            if f64::from(count) != value {
                return None;
            }
            index.resize(index.len().max(usize::from(count) + 1), None);
            index[usize::from(count)] = Some(0);
        }
        let mut values = Vec::new();
        for (count, slot) in index.iter_mut().enumerate().filter(|(_, slot)| slot.is_some()) {
            *slot = Some(values.len() as u32);
            values.push(count as f64);
        }
        Some(Self {
            values,
            of_row: column.iter().map(|&value| index[value as usize].unwrap_or(0)).collect(),
        })
    }

    fn by_sorting(column: &[f64]) -> Self {
        let mut sorted: Vec<(f64, usize)> = column.iter().copied().zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut values, mut of_row) = (Vec::new(), vec![0; column.len()]);
        for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
            equal.iter().for_each(|&(_, row)| of_row[row] = values.len() as u32);
            values.push(equal[0].0);
        }
        Self { values, of_row }
    }

    /// The share of the rows that each value has.
    pub(super) fn shares(&self) -> Vec<f64> {
        let mut counts = vec![0_u32; self.values.len()];
        self.of_row.iter().for_each(|&index| counts[index as usize] += 1);
        counts.into_iter().map(|count| f64::from(count) / self.of_row.len() as f64).collect()
    }
}
