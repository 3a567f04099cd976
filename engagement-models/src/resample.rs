//! Balances the classes of a training set.
