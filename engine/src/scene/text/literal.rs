//! RON's numbers and strings, to and from Rust's.

use std::borrow::Cow;
use std::fmt::Write;

/// A number as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) enum Number {
    Whole(i128),
    /// Rounded once, straight from its digits.
    Real(f32),
}

const WHOLE_SUFFIXES: [&str; 10] =
    ["i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128"];

/// Reads any of RON's spellings of a number.
pub(in crate::scene) fn number(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let negative = text.starts_with('-');
    let whole = WHOLE_SUFFIXES.iter().find_map(|s| unsigned.strip_suffix(s)).unwrap_or(unsigned);
    let (radix, digits) = match whole.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, whole),
    };
    if digits.starts_with(|first: char| first.is_digit(radix))
        && let Ok(size) = i128::from_str_radix(&without_underscores(digits), radix)
    {
        return Some(Number::Whole(if negative { -size } else { size }));
    }
    let real = ["f32", "f64"].iter().find_map(|s| unsigned.strip_suffix(s)).unwrap_or(unsigned);
    let spelled = real.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    if !spelled && real != "inf" && real != "NaN" {
        return None;
    }
    let size: f32 = without_underscores(real).parse().ok()?;
    Some(Number::Real(if negative { -size } else { size }))
}

/// Reads a number as an `f32`, which may not be finite.
pub(in crate::scene) fn real(text: &str) -> Option<f32> {
    // Rust's own syntax covers nearly every file, and keeps the sign of `-0`.
    text.parse().ok().or_else(|| match number(text)? {
        Number::Whole(0) if text.starts_with('-') => Some(-0.0),
        Number::Whole(whole) => Some(whole as f32),
        Number::Real(real) => Some(real),
    })
}

fn without_underscores(digits: &str) -> Cow<'_, str> {
    if digits.contains('_') { digits.replace('_', "").into() } else { digits.into() }
}

/// The text of a string literal, raw or not, unless it is no string or has a bad escape.
pub(in crate::scene) fn string(literal: &str) -> Option<Cow<'_, str>> {
    if let Some(raw) = literal.strip_prefix('r') {
        return Some(raw.trim_matches('#').strip_prefix('"')?.strip_suffix('"')?.into());
    }
    let inside = literal.strip_prefix('"')?.strip_suffix('"')?;
    if !inside.contains('\\') {
        return Some(inside.into());
    }
    String::from_utf8(unescape(inside).ok()?).ok().map(Cow::Owned)
}

/// The bytes that `inside` stands for, or the offset of its first bad escape.
pub(super) fn unescape(inside: &str) -> Result<Vec<u8>, usize> {
    let mut bytes = Vec::with_capacity(inside.len());
    let mut rest = inside;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        rest = take_escape(escape, &mut bytes).ok_or(inside.len() - escape.len() - 1)?;
    }
    bytes.extend_from_slice(rest.as_bytes());
    Ok(bytes)
}

/// Reads what follows a backslash into `bytes`, and returns the text after it.
fn take_escape<'a>(escape: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let hex = |digits: &str| {
        let plain = digits.len() <= 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        u32::from_str_radix(digits, 16).ok().filter(|_| plain)
    };
    let (letter, mut rest) = escape.split_at_checked(1)?;
    match letter {
        "'" | "\"" | "\\" => bytes.extend_from_slice(letter.as_bytes()),
        "n" => bytes.push(b'\n'),
        "r" => bytes.push(b'\r'),
        "t" => bytes.push(b'\t'),
        "0" => bytes.push(0),
        "x" => {
            let (digits, after) = rest.split_at_checked(2)?;
            bytes.push(u8::try_from(hex(digits)?).ok()?);
            rest = after;
        }
        "u" => {
            let (digits, after) = rest.strip_prefix('{')?.split_once('}')?;
            let character = char::from_u32(hex(digits)?)?;
            bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            rest = after;
        }
        _ if escape.starts_with('\n') || escape.starts_with("\r\n") => {
            rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
        }
        _ => return None,
    }
    Some(rest)
}

/// `text` as a string literal on one line, with only what must be escaped escaped.
pub(in crate::scene) fn quote(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    literal.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => literal.extend(character.escape_default()),
            _ if character.is_control() => {
                write!(literal, "{}", character.escape_unicode()).unwrap_or_default();
            }
            _ => literal.push(character),
        }
    }
    literal.push('"');
    literal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_number_is_read() {
        let spellings = ["16", "+16.", "1_6.0", "0x10", "0o20", "0b1_0000", ".16e2", "1.6E+1"];
        for text in spellings.into_iter().chain(["16u8", "16f32", "160e-1f64", "0x10i64"]) {
            assert_eq!(real(text), Some(16.0), "{text}");
        }
        assert_eq!(real("-0").map(f32::to_bits), Some((-0.0_f32).to_bits()));
        assert_eq!(number("0x1f32"), Some(Number::Whole(0x1f32)));
        for text in ["1.2.3", "0x", "_1", "--1", "+-1", "0x-1", "1e", "1m", ".", "-infinity"] {
            assert_eq!(number(text), None, "{text}");
        }
    }

    #[test]
    fn every_spelling_of_a_string_is_read() {
        let spellings =
            [r#""é\"""#, r#""\u{e9}\x22""#, r#""\xc3\xa9\"""#, "\"é\\\n   \\\"\"", "r##\"é\"\"##"];
        for literal in spellings {
            assert_eq!(string(literal).as_deref(), Some("é\""), "{literal}");
        }
        assert_eq!(unescape(r"a\nb\wall"), Err(4));
        assert_eq!(string(r#""\u{d800}""#), None);
    }

    #[test]
    fn quoted_text_comes_back_whole() {
        let text = "a \"b\" \\ \n\r\t\0\u{85} é 箱 */ //";
        assert_eq!(string(&quote(text)).as_deref(), Some(text));
        assert_eq!(ron::from_str::<String>(&quote(text)).as_deref(), Ok(text));
    }
}
