//! Names beside the marks of a network, where they hide the least.

use super::canvas::{Canvas, Point, width_of};
use crate::text::shorten;

/// Half the height of a name.
const HALF: f64 = 7.0;

/// The centre of a mark, and its radius.
pub(super) type Spot = (Point, f64);

/// A centre, and half the width and the height.
#[derive(Clone, Copy, Debug)]
struct Area(Point, Point);

impl Area {
    fn meets(self, Self(centre, half): Self) -> bool {
        (self.0.0 - centre.0).abs() < self.1.0 + half.0 && (self.0.1 - centre.1).abs() < self.1.1 + half.1
    }
}

/// Writes each name on the side of its spot where it covers the fewest `marks`, or on the spot if that has no radius.
///
/// A name is left out if earlier ones are in the way on every side.
pub(super) fn write_names(canvas: &mut Canvas, names: Vec<(Spot, &str)>, marks: &[Spot]) {
    let mut taken: Vec<Area> = Vec::new();
    canvas.haloed(|canvas| {
        for (((x, y), radius), name) in names {
            let name = shorten(name, 11.0);
            let half = width_of(&name) / 2.0;
            let (across, down) = if radius > 0.0 {
                (radius * 1.2 + half + 2.0, radius * 1.2 + HALF + 1.0)
            } else {
                (0.0, 0.0)
            };
            let sides = [(x, y - down), (x, y + down), (x + across, y), (x - across, y)]
                .map(|(x, y)| Area((x.max(half).min(canvas.width - half), y), (half, HALF)));
            let covered = |side: &Area| {
                marks.iter().filter(|&&(centre, radius)| side.meets(Area(centre, (radius, radius)))).count()
            };
            let free = sides.into_iter().filter(|side| !taken.iter().any(|other| side.meets(*other)));
            if let Some(side) = free.min_by_key(covered) {
                canvas.centred(side.0, &name);
                taken.push(side);
            }
        }
    });
}
