//! A file's bytes as text, and back to the same bytes.

use std::borrow::Cow;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Fault;
use super::lexer::Lexer;

const MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Charset {
    #[default]
    Utf8,
    /// UTF-16 or UTF-32, by the bytes in a unit.
    Wide {
        unit: usize,
        big_endian: bool,
    },
    Windows1252,
}

/// All that is needed to write text back as it was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::scene) struct Encoding {
    charset: Charset,
    marked: bool,
    /// Lines end in a lone carriage return, which the text holds as a line feed.
    returns_only: bool,
}

impl Encoding {
    pub(in crate::scene) fn decode(bytes: Vec<u8>) -> Result<(String, Self), Fault> {
        // A scene starts with a byte-order mark or with ASCII, so its zeros tell the wide forms.
        let wide = |unit, big_endian| Charset::Wide { unit, big_endian };
        let mut charset = match bytes[..] {
            [0xff, 0xfe, 0, 0, ..] | [1..=255, 0, 0, 0, ..] => wide(4, false),
            [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=255, ..] => wide(4, true),
            [0xff, 0xfe, ..] | [1..=255, 0, ..] => wide(2, false),
            [0xfe, 0xff, ..] | [0, 1..=255, ..] => wide(2, true),
            _ => Charset::Utf8,
        };
        let mut text = match charset {
            Charset::Wide { unit, big_endian } => decode_wide(&bytes, unit, big_endian)?,
            _ => match String::from_utf8(bytes) {
                Ok(text) => text,
                Err(error) => {
                    charset = Charset::Windows1252;
                    decode_legacy(error.as_bytes(), error.utf8_error().valid_up_to())?
                }
            },
        };
        let marked = text.starts_with(MARK);
        if marked {
            text.remove(0);
        }
        let returns_only = !text.contains('\n') && text.contains('\r');
        if returns_only {
            text = text.replace('\r', "\n");
        }
        Ok((text, Self { charset, marked, returns_only }))
    }

    /// Whether nothing in the file said which encoding it has.
    pub(in crate::scene) fn is_guess(self) -> bool {
        self.charset == Charset::Windows1252
    }

    /// This encoding, or UTF-8 if `text` would not be read back from it as it is.
    pub(in crate::scene) fn fit_for(self, text: impl FnOnce() -> String) -> Self {
        if self.charset == Charset::Windows1252 && !survives_legacy(&text()) {
            return Self { charset: Charset::Utf8, ..self };
        }
        self
    }

    /// The bytes that a file starts with.
    pub(in crate::scene) fn mark(self) -> Cow<'static, [u8]> {
        self.encode(if self.marked { "\u{feff}" } else { "" })
    }

    pub(in crate::scene) fn encode(self, text: &str) -> Cow<'_, [u8]> {
        if self.returns_only {
            let text = text.replace('\n', "\r");
            return Self { returns_only: false, ..self }.encode(&text).into_owned().into();
        }
        match self.charset {
            Charset::Utf8 => text.as_bytes().into(),
            Charset::Wide { unit: 2, big_endian } => {
                let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                text.encode_utf16().flat_map(bytes).collect()
            }
            Charset::Wide { big_endian, .. } => {
                let bytes = if big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
                text.chars().map(u32::from).flat_map(bytes).collect()
            }
            Charset::Windows1252 => encode_legacy(text).into(),
        }
    }
}

fn decode_wide(bytes: &[u8], unit: usize, big_endian: bool) -> Result<String, Fault> {
    let text = match unit {
        2 => {
            let utf16 = if big_endian { UTF_16BE } else { UTF_16LE };
            utf16.decode_without_bom_handling_and_without_replacement(bytes).map(Cow::into_owned)
        }
        // No library of web encodings has UTF-32, which is a number for each character.
        _ => {
            let number = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
            let (units, rest) = bytes.as_chunks();
            units
                .iter()
                .map(|unit| char::from_u32(number(*unit)))
                .collect::<Option<_>>()
                .filter(|_| rest.is_empty())
        }
    };
    text.ok_or_else(|| {
        let bits = unit * 8;
        Fault::new(0, format!("the file starts as UTF-{bits} text, but is damaged or cut short"))
    })
}

/// `valid` is how much of `bytes` is UTF-8.
fn decode_legacy(bytes: &[u8], valid: usize) -> Result<String, Fault> {
    let (clean, _) = bytes.split_at(valid);
    if !clean.is_ascii() {
        let line = clean.iter().filter(|byte| **byte == b'\n').count() + 1;
        let cause = format!("the file starts as UTF-8 text, but is damaged in line {line}");
        return Err(Fault::new(0, cause));
    }
    Ok(WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned())
}

fn legacy_byte(character: char) -> Option<u8> {
    let mut utf8 = [0; 4];
    let (bytes, _, is_lacking) = WINDOWS_1252.encode(character.encode_utf8(&mut utf8));
    bytes.first().copied().filter(|_| !is_lacking)
}

/// A character that the encoding lacks is escaped, as a string may have it.
fn encode_legacy(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match legacy_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.escape_unicode().to_string().bytes()),
        }
    }
    bytes
}

fn survives_legacy(text: &str) -> bool {
    let bytes = encode_legacy(text);
    let taken_for_utf8 = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    taken_for_utf8.is_ascii() && needs_escapes_only_in_strings(text)
}

/// In a comment, a raw string or a name, an escape is not read as one.
fn needs_escapes_only_in_strings(text: &str) -> bool {
    let mut lexer = Lexer::new(text, 0);
    while let Some(first) = lexer.rest().chars().next() {
        let start = lexer.at;
        let stepped = match first {
            '/' => lexer.comment().map(drop),
            '\'' => lexer.character(),
            _ if lexer.at_string() => lexer.string(),
            _ => Ok(()),
        };
        lexer.at = lexer.at.max(start + first.len_utf8());
        let token = text.get(start..lexer.at).unwrap_or_default();
        if stepped.is_err() || first != '"' && !token.chars().all(|it| legacy_byte(it).is_some()) {
            return false;
        }
    }
    true
}
