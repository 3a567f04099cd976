use std::f64::consts::PI;

use engagement_graph::{Lanczos, Lanes, Wanted};

use crate::{QUIET, assert_close};

fn diagonal(values: &[f64], wanted: Wanted) -> Vec<f64> {
    let multiply = |input: &[Lanes], output: &mut [Lanes]| {
        for ((output, input), value) in output.iter_mut().zip(input).zip(values) {
            *output = input.map(|lane| lane * value);
        }
    };
    Lanczos::default().solve(values.len(), wanted, QUIET, multiply).expect("the values are finite").values
}

#[test]
fn a_path_has_cosines_for_values_and_sines_for_vectors() {
    for size in [1, 2, 7, 8, 9, 17, 150] {
        let found = Lanczos::default().solve(size, Wanted::Top(5), QUIET, |input, output| {
            for (node, output) in output.iter_mut().enumerate() {
                for other in [node.wrapping_sub(1), node + 1].into_iter().filter_map(|other| input.get(other))
                {
                    output.iter_mut().zip(other).for_each(|(sum, value)| *sum += value);
                }
            }
        });
        let (found, turn) = (found.unwrap(), PI / (size + 1) as f64);
        let expected: Vec<f64> = (1..=size.min(5)).map(|wave| 2.0 * (wave as f64 * turn).cos()).collect();
        assert_close(&found.values, &expected, 1e-11);
        let sines: Vec<f64> =
            (1..=size).map(|node| (node as f64 * turn).sin() * (2.0 * turn / PI).sqrt()).collect();
        assert_close(&found.vectors[0].iter().map(|value| value.abs()).collect::<Vec<_>>(), &sines, 1e-6);
    }
}

#[test]
fn every_copy_of_a_repeated_value_is_found() {
    let values: Vec<f64> =
        [vec![9.0; 21], vec![5.0; 3], (0..400).map(|at| 1.0 / f64::from(at + 1)).collect()].concat();
    assert_close(&diagonal(&values, Wanted::Above(2.0)), &values[..24], 1e-10);
    assert_close(&diagonal(&values, Wanted::Top(26)), &values[..26], 1e-10);
}

#[test]
fn low_rank_and_empty_requests_end() {
    let values = [vec![3.0, 2.0], vec![0.0; 200]].concat();
    assert_close(&diagonal(&values, Wanted::Top(40)), &values[..40], 1e-12);
    assert_close(&diagonal(&[0.0; 50], Wanted::Top(usize::MAX)), &[0.0; 50], 0.0);
    assert_eq!(diagonal(&values, Wanted::Above(4.0)), [0.0; 0]);
    assert_eq!(diagonal(&values, Wanted::Top(0)), [0.0; 0]);
    assert_eq!(diagonal(&[], Wanted::Top(3)), [0.0; 0]);
    let broken = Lanczos::default().solve(9, Wanted::Top(1), QUIET, |_, output| output[0][0] = f64::NAN);
    assert!(broken.unwrap_err().to_string().contains("not finite"));
}

#[test]
fn the_bound_divides_close_values() {
    let values: Vec<f64> = (0..600).map(|at| 2.0 - f64::from(at) / 300.0).collect();
    assert_close(&diagonal(&values, Wanted::Above(values[9] - 1e-6)), &values[..10], 1e-10);
}
