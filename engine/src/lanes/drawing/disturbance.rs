//! Where things have moved, come or gone.

use crate::assets::Bounds;

/// Past this many boxes, neighbours in the list are joined.
const MOST_BOXES: usize = 1024;

/// Boxes that hold all that was added, each by itself while there are few.
#[derive(Default)]
pub(super) struct Disturbance {
    pub boxes: Vec<Bounds>,
    /// How often the list has been halved, and how many more the last box is to take in.
    halvings: u32,
    room_in_last: u32,
}

impl Disturbance {
    #[inline]
    pub fn add(&mut self, region: Bounds) {
        if !(region.min.is_finite() && region.max.is_finite()) {
            return;
        }
        if let Some(last) = self.boxes.last_mut().filter(|_| self.room_in_last > 0) {
            *last = last.union(region);
            self.room_in_last -= 1;
            return;
        }
        if self.boxes.len() == MOST_BOXES {
            for at in 0..MOST_BOXES / 2 {
                self.boxes[at] = self.boxes[2 * at].union(self.boxes[2 * at + 1]);
            }
            self.boxes.truncate(MOST_BOXES / 2);
            self.halvings += 1;
        }
        self.boxes.push(region);
        self.room_in_last = (1 << self.halvings) - 1;
    }

    /// What lies between the two places of a thing that has jumped is left alone.
    #[inline]
    pub fn add_move(&mut self, from: Bounds, to: Bounds) {
        if (from.min.cmple(to.max) & to.min.cmple(from.max)).all() {
            self.add(from.union(to));
        } else {
            self.add(from);
            self.add(to);
        }
    }

    pub fn clear(&mut self) {
        self.boxes.clear();
        (self.halvings, self.room_in_last) = (0, 0);
    }
}
