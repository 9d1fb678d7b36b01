//! `+=0.5` and its like.

use super::{Quantity, within};

/// A sum that begins with whatever the value is.
pub(crate) struct Change {
    sign: char,
    operand: String,
}

impl Change {
    pub(super) fn read(text: &str) -> Option<Self> {
        let (sign, operand) = text.split_once('=')?;
        let sign = sign.trim().parse().ok().filter(|sign| "+-*/".contains(*sign))?;
        Some(Self { sign, operand: operand.to_owned() })
    }

    /// None if the sum has no result.
    pub fn applied_to<N: Quantity>(&self, value: N, range: (N, N)) -> Option<N> {
        N::typed(&format!("({value}){}({})", self.sign, self.operand)).map(|new| within(new, range))
    }
}
