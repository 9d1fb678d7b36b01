//! The numbers that a field can hold. A whole number never passes through a float.

use super::sum::{Fraction, evaluate};

/// From here up, a float is shown with one decimal instead of three.
const LARGE: f32 = 100.0;

pub(crate) trait Quantity:
    Copy + Default + PartialOrd + std::fmt::Display + Send + Sync + 'static
{
    /// The least and the greatest.
    const RANGE: (Self, Self);

    /// The value of a sum.
    fn typed(text: &str) -> Option<Self>;

    /// After a drag over `points`, each of which adds `step`.
    fn dragged(self, points: f64, step: f64) -> Option<Self>;

    /// As a field shows it at rest.
    fn brief(self) -> String;

    /// For a screen reader, which takes no other type.
    fn roughly(self) -> f64;
}

impl Quantity for f32 {
    const RANGE: (Self, Self) = (Self::MIN, Self::MAX);

    fn typed(text: &str) -> Option<Self> {
        // By way of an f64, a plain number would be rounded twice.
        let plain = text.parse().ok();
        plain.or_else(|| Some(evaluate::<f64>(text)? as f32)).filter(|value| value.is_finite())
    }

    fn dragged(self, points: f64, step: f64) -> Option<Self> {
        let unit = 10_f64.powf(step.log10().floor().min(0.0));
        let value = (((f64::from(self) + points * step) / unit).round() * unit) as f32 + 0.0;
        value.is_finite().then_some(value)
    }

    fn brief(self) -> String {
        let decimals = if self.abs() < LARGE { 3 } else { 1 };
        let digits = format!("{self:.decimals$}");
        match digits.trim_end_matches('0').trim_end_matches('.') {
            "0" | "-0" if self != 0.0 => format!("{self:.1e}").replace(".0", ""),
            digits => digits.to_owned(),
        }
    }

    fn roughly(self) -> f64 {
        self.into()
    }
}

impl Quantity for i64 {
    const RANGE: (Self, Self) = (Self::MIN, Self::MAX);

    fn typed(text: &str) -> Option<Self> {
        let (least, most) = (Self::MIN.into(), Self::MAX.into());
        let whole = evaluate(text).map(Fraction::rounded).or_else(|| {
            // What is too large to work out exactly still has an end of the range to stop at.
            let rough = evaluate::<f64>(text).filter(|rough| rough.is_finite())? as i128;
            (!(least..=most).contains(&rough)).then_some(rough)
        })?;
        whole.clamp(least, most).try_into().ok()
    }

    fn dragged(self, points: f64, step: f64) -> Option<Self> {
        Some(self.saturating_add((points * step).round() as Self))
    }

    fn brief(self) -> String {
        self.to_string()
    }

    fn roughly(self) -> f64 {
        self as f64
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity;

    #[test]
    fn sums_are_read_as_people_type_them() {
        let cases = [
            ("2+3*4", 14.0),
            ("(2 + 3) * -4", -20.0),
            ("1,5", 1.5),
            ("1e-3", 0.001),
            ("10-2-3", 5.0),
            ("90/4", 22.5),
            ("7.038531e-26", 7.038531e-26),
        ];
        for (text, value) in cases {
            assert_eq!(f32::typed(text), Some(value), "{text}");
        }
        for text in ["", "2+", "(1", "one", "1é", "1/0", "0/0", "inf", "nan"] {
            assert_eq!((f32::typed(text), i64::typed(text)), (None, None), "{text}");
        }
    }

    #[test]
    fn whole_sums_are_exact_and_rounded_once() {
        let cases = [
            ("-9223372036854775808", i64::MIN),
            ("9223372036854775807 - 1", i64::MAX - 1),
            ("9007199254740993.0", 9_007_199_254_740_993),
            ("9007199254740993/2*2", 9_007_199_254_740_993),
            ("1e18+1", 1_000_000_000_000_000_001),
            ("3037000499*3037000499", 3_037_000_499 * 3_037_000_499),
            ("5/2", 3),
            ("5/-2", -3),
            (".4", 0),
            ("1/3+1/3+1/3", 1),
            ("1e19", i64::MAX),
            ("-1e300", i64::MIN),
        ];
        for (text, value) in cases {
            assert_eq!(i64::typed(text), Some(value), "{text}");
        }
        assert_eq!(i64::typed("1e40+1-1e40"), None);
    }

    #[test]
    fn any_number_survives_being_shown_and_typed() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let (whole, real) = (random.i64(..) >> random.u8(..64), f32::from_bits(random.u32(..)));
            assert_eq!(i64::typed(&whole.brief()), Some(whole));
            assert_eq!(whole.dragged(5.0, 0.2), Some(whole.saturating_add(1)));
            assert_eq!(f32::typed(&real.to_string()), real.is_finite().then_some(real));
        }
    }

    #[test]
    fn only_zero_is_shown_as_zero() {
        let shown =
            [0.0, 0.0001, -0.00025, 0.5, 100.0, 1234.56].map(Quantity::brief as fn(f32) -> _);
        assert_eq!(shown, ["0", "1e-4", "-2.5e-4", "0.5", "100", "1234.6"]);
    }
}
