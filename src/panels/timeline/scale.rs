//! A chart's upright axis. It is even up to a little past the target and then logarithmic, so that
//! no frame is cut off and a hitch does not flatten the rest.

/// The knee's share of the target, and how much of its height each factor of e takes past it.
const KNEE: f32 = 1.25;
const SQUEEZE: f32 = 0.3;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    knee: f32,
}

impl Scale {
    /// With no target it is even all the way.
    pub fn around(target: Option<f32>) -> Self {
        Self { knee: target.map_or(f32::MAX, |ms| (KNEE * ms).max(1e-3)) }
    }

    pub fn height(self, amount: f32) -> f32 {
        if amount <= self.knee {
            amount
        } else {
            self.knee * (1.0 + SQUEEZE * (amount / self.knee).ln())
        }
    }

    /// Round amounts up to the height `top`, whose heights are at least `gap` apart.
    pub fn marks(self, top: f32, gap: f32) -> Vec<f32> {
        let round = || (-2..7).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10_f32.powi(power)));
        let step = round().find(|step| *step >= gap).unwrap_or(f32::MAX);
        let even = (1..100).map(|it| it as f32 * step).take_while(|it| *it <= self.knee);
        let mut marks = Vec::new();
        for amount in even.chain(round().filter(|it| *it > self.knee)) {
            let below = marks.last().map_or(0.0, |last| self.height(*last));
            if (below + 0.999 * gap..top).contains(&self.height(amount)) {
                marks.push(amount);
            }
        }
        marks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hitch_fits_and_leaves_the_target_a_third_of_the_height() {
        let scale = Scale::around(Some(16.0));
        let top = scale.height(1000.0);
        assert!(scale.height(16.0) > top / 3.0 && scale.height(900.0) < top);
        assert_eq!(scale.marks(top, 5.0), [5.0, 10.0, 15.0, 20.0, 50.0, 200.0, 500.0]);
    }
}
