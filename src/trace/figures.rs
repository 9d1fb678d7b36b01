//! Figures as people read them: always with their unit, and with a fixed number of decimals so
//! that a right-aligned column holds still.

const MEGABYTE: f64 = 1024.0 * 1024.0;

/// What stands in for a figure that nothing measured.
pub(crate) const UNKNOWN: &str = "–";

pub(crate) fn ms(value: f32) -> String {
    format!("{value:.2} ms")
}

/// For a column whose heading gives the unit.
pub(crate) fn digits(value: impl Into<Option<f32>>) -> String {
    value.into().map_or_else(|| UNKNOWN.to_owned(), |value| format!("{value:.2}"))
}

pub(crate) fn maybe_ms(value: Option<f32>) -> String {
    value.map_or_else(|| UNKNOWN.to_owned(), ms)
}

pub(crate) fn megabytes(bytes: u64) -> f32 {
    (bytes as f64 / MEGABYTE) as f32
}

pub(crate) fn mb(bytes: u64) -> String {
    format!("{:.1} MB", megabytes(bytes))
}

/// A size that may be far below a megabyte.
pub(crate) fn bytes(bytes: u64) -> String {
    if (bytes as f64) < MEGABYTE { format!("{:.1} kB", bytes as f64 / 1024.0) } else { mb(bytes) }
}

pub(crate) fn percent(share: f32) -> String {
    format!("{:.0}%", share * 100.0)
}

/// Minutes, seconds and tenths on the engine's clock.
pub(crate) fn clock(time_s: f64) -> String {
    let tenths = (time_s.max(0.0) * 10.0).round() as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

/// `count` with its noun, which takes an s unless there is one.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The value below which `share` of `sorted` lies, by the nearest rank.
pub(crate) fn percentile(sorted: &[f32], share: f32) -> Option<f32> {
    let rank = (sorted.len() as f64 * f64::from(share) - 1e-4).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_carries_when_it_rounds() {
        assert_eq!([clock(0.0), clock(59.96), clock(754.32)], ["0:00.0", "1:00.0", "12:34.3"]);
    }

    #[test]
    fn a_percentile_is_one_of_the_values() {
        let values: Vec<f32> = (1..=100).map(|n| n as f32).collect();
        assert_eq!(percentile(&values, 0.5), Some(50.0));
        assert_eq!(percentile(&values, 0.99), Some(99.0));
        assert_eq!(percentile(&[7.0], 0.99), Some(7.0));
        assert_eq!(percentile(&[], 0.5), None);
    }
}
