//! Sums as people type them.

const MOST_BRACKETS: usize = 32;
const LONGEST_NUMBER: usize = 64;

/// What a sum is worked out in. An operation gives `None` where it has no result.
pub(super) trait Term: Sized {
    /// `digits` is a number with no sign, as Rust reads an `f64`.
    fn read(digits: &str) -> Option<Self>;
    fn negated(self) -> Option<Self>;
    fn plus(self, other: Self) -> Option<Self>;
    fn times(self, other: Self) -> Option<Self>;
    fn over(self, other: Self) -> Option<Self>;
}

impl Term for f64 {
    fn read(digits: &str) -> Option<Self> {
        digits.parse().ok()
    }

    fn negated(self) -> Option<Self> {
        Some(-self)
    }

    fn plus(self, other: Self) -> Option<Self> {
        Some(self + other)
    }

    fn times(self, other: Self) -> Option<Self> {
        Some(self * other)
    }

    fn over(self, other: Self) -> Option<Self> {
        Some(self / other)
    }
}

/// An exact number in its lowest terms, with a positive denominator.
#[derive(Clone, Copy)]
pub(super) struct Fraction(i128, i128);

impl Fraction {
    fn new(above: i128, below: i128) -> Option<Self> {
        let (mut divisor, mut rest) = (above.checked_abs()?, below.checked_abs()?);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let divisor = divisor * below.signum();
        Some(Self(above.checked_div(divisor)?, below / divisor))
    }

    /// The nearest whole number, with halves going away from zero.
    pub fn rounded(self) -> i128 {
        let rest = (self.0 % self.1).abs();
        self.0 / self.1 + if rest >= self.1 - rest { self.0.signum() } else { 0 }
    }
}

impl Term for Fraction {
    fn read(digits: &str) -> Option<Self> {
        let (digits, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
        let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent = exponent.parse::<i32>().ok()?.checked_sub(decimals.len() as i32)?;
        let number = Self(format!("{whole}{decimals}").parse().ok()?, 1);
        let scale = Self(10_i128.checked_pow(exponent.unsigned_abs())?, 1);
        if exponent < 0 { number.over(scale) } else { number.times(scale) }
    }

    fn negated(self) -> Option<Self> {
        Some(Self(self.0.checked_neg()?, self.1))
    }

    fn plus(self, other: Self) -> Option<Self> {
        let above = self.0.checked_mul(other.1)?.checked_add(other.0.checked_mul(self.1)?)?;
        Self::new(above, self.1.checked_mul(other.1)?)
    }

    fn times(self, other: Self) -> Option<Self> {
        Self::new(self.0.checked_mul(other.0)?, self.1.checked_mul(other.1)?)
    }

    fn over(self, other: Self) -> Option<Self> {
        self.times(Self::new(other.1, other.0)?)
    }
}

/// The value of a sum of products, with brackets. A comma is a decimal point.
pub(super) fn evaluate<T: Term>(text: &str) -> Option<T> {
    let text: String = text.replace(',', ".").replace('−', "-").split_whitespace().collect();
    let mut rest = text.as_str();
    sum(&mut rest, 0).filter(|_| rest.is_empty())
}

fn eat(rest: &mut &str, sign: char) -> bool {
    let Some(after) = rest.strip_prefix(sign) else { return false };
    *rest = after;
    true
}

fn sum<T: Term>(rest: &mut &str, depth: usize) -> Option<T> {
    let mut total: T = product(rest, depth)?;
    while rest.starts_with(['+', '-']) {
        total = total.plus(product(rest, depth)?)?;
    }
    Some(total)
}

fn product<T: Term>(rest: &mut &str, depth: usize) -> Option<T> {
    let mut total: T = factor(rest, depth)?;
    loop {
        total = match () {
            () if eat(rest, '*') => total.times(factor(rest, depth)?)?,
            () if eat(rest, '/') => total.over(factor(rest, depth)?)?,
            () => return Some(total),
        }
    }
}

fn factor<T: Term>(rest: &mut &str, depth: usize) -> Option<T> {
    match () {
        () if depth > MOST_BRACKETS => None,
        () if eat(rest, '-') => factor::<T>(rest, depth + 1)?.negated(),
        () if eat(rest, '+') => factor(rest, depth + 1),
        () if eat(rest, '(') => {
            let inner = sum(rest, depth + 1)?;
            eat(rest, ')').then_some(inner)
        }
        () => {
            let (digits, after) = (1..=rest.len().min(LONGEST_NUMBER))
                .rev()
                .filter_map(|end| rest.split_at_checked(end))
                .find(|(digits, _)| f64::read(digits).is_some())?;
            *rest = after;
            T::read(digits)
        }
    }
}
