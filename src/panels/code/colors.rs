//! Luau and RON in the theme's colours.

use egui::FontId;
use egui::text::{LayoutJob, TextFormat};

use crate::theme::Theme;

const KEYWORDS: &str = "and break continue do else elseif end for function if in local not or \
                        repeat return then until while";
const LIBRARIES: &str = "game input store field vector math string table self";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    Comment,
    Keyword,
    Library,
    Text,
    Literal,
    Plain,
}

/// The token with which `rest` begins, and its length in bytes.
fn token(rest: &str, is_script: bool) -> (Token, usize) {
    let (line, (opens, closes)) =
        if is_script { ("--", ("--[[", "]]")) } else { ("//", ("/*", "*/")) };
    let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
    let Some(first) = rest.chars().next() else { return (Token::Plain, 0) };
    if rest.starts_with(opens) {
        return (Token::Comment, through(closes));
    }
    if rest.starts_with(line) {
        return (Token::Comment, through("\n"));
    }
    if "\"'`".contains(first) {
        let mut is_escaped = false;
        for (at, next) in rest.char_indices().skip(1) {
            if next == '\n' || next == first && !is_escaped {
                return (Token::Text, at + 1);
            }
            is_escaped = next == '\\' && !is_escaped;
        }
        return (Token::Text, rest.len());
    }
    let is_number = first.is_ascii_digit();
    let in_word = |it: char| it.is_alphanumeric() || it == '_' || is_number && it == '.';
    let word = rest.split(|it| !in_word(it)).next().unwrap_or_default();
    let is_among = |words: &str| is_script && words.split(' ').any(|it| it == word);
    let token = match word {
        "true" | "false" | "nil" => Token::Literal,
        _ if is_number => Token::Literal,
        _ if is_among(KEYWORDS) => Token::Keyword,
        _ if is_among(LIBRARIES) => Token::Library,
        _ => Token::Plain,
    };
    (token, word.len().max(first.len_utf8()))
}

pub(super) fn colored(text: &str, is_script: bool, font: &FontId, theme: &Theme) -> LayoutJob {
    let (mut job, mut rest) = (LayoutJob::default(), text);
    loop {
        let (token, length) = token(rest, is_script);
        let color = match token {
            Token::Comment => theme.text.weak,
            Token::Keyword => theme.status.forced,
            Token::Library => theme.status.info,
            Token::Text => theme.status.good,
            Token::Literal => theme.status.warning,
            Token::Plain => theme.text.normal,
        };
        let (piece, after) = rest.split_at(length);
        job.append(piece, 0.0, TextFormat::simple(font.clone(), color));
        rest = after;
        if rest.is_empty() {
            return job;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_ends_where_its_language_says() {
        for (text, kind, whole) in [
            ("local x", Token::Keyword, "local"),
            ("locals", Token::Plain, "locals"),
            ("-- é\nend", Token::Comment, "-- é\n"),
            ("--[[ a\nb ]] end", Token::Comment, "--[[ a\nb ]]"),
            (r#""a\"b" .. c"#, Token::Text, r#""a\"b""#),
            ("'never closed", Token::Text, "'never closed"),
            ("1.5)", Token::Literal, "1.5"),
            ("→ x", Token::Plain, "→"),
        ] {
            assert_eq!(token(text, true), (kind, whole.len()), "{text}");
        }
    }
}
