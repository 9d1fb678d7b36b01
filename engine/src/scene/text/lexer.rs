//! A cursor that steps over RON's tokens, and words what it finds in their place.

use super::{Fault, literal};

pub(super) struct Lexer<'a> {
    pub(super) text: &'a str,
    /// Always on a character boundary.
    pub(super) at: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    #[inline]
    pub(super) fn peek(&self) -> Option<u8> {
        self.ahead(0)
    }

    #[inline]
    pub(super) fn ahead(&self, distance: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + distance).copied()
    }

    #[inline]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    pub(super) fn eat_str(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    #[inline]
    fn eat_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
    }

    /// Skips spaces and comments.
    #[inline]
    pub(super) fn skip_trivia(&mut self) -> Result<(), Fault> {
        loop {
            self.eat_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r'));
            let more = match self.peek() {
                Some(b'/') => self.comment()?,
                Some(0x80..) => self.wide_space(),
                _ => false,
            };
            if !more {
                return Ok(());
            }
        }
    }

    fn wide_space(&mut self) -> bool {
        ["\u{85}", "\u{200e}", "\u{200f}", "\u{2028}", "\u{2029}"].iter().any(|s| self.eat_str(s))
    }

    /// Skips one comment, but not the line end that closes it.
    pub(super) fn comment(&mut self) -> Result<bool, Fault> {
        let start = self.at;
        if self.eat_str("//") {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            return Ok(true);
        }
        let mut depth = usize::from(self.eat_str("/*"));
        while depth > 0 {
            self.eat_while(|byte| byte != b'/' && byte != b'*');
            if self.eat_str("/*") {
                depth += 1;
            } else if self.eat_str("*/") {
                depth -= 1;
            } else if !self.eat(b'/') && !self.eat(b'*') {
                return Err(Fault::new(start, "this comment is never closed with `*/`"));
            }
        }
        Ok(self.at > start)
    }

    /// Skips an identifier, if one starts here.
    #[inline]
    pub(super) fn identifier(&mut self) -> bool {
        let start = self.at;
        let raw = self.peek() == Some(b'r') && self.ahead(1) == Some(b'#');
        if raw {
            self.at += 2;
        } else if self.peek().is_none_or(|first| first.is_ascii_digit()) {
            return false;
        }
        let name = self.at;
        loop {
            self.eat_while(|byte| {
                byte.is_ascii_alphanumeric() || byte == b'_' || raw && b".+-".contains(&byte)
            });
            let wide = self.peek().filter(|byte| !byte.is_ascii()).and(self.rest().chars().next());
            match wide {
                Some(letter) if continues_a_word(letter) => self.at += letter.len_utf8(),
                _ => break,
            }
        }
        if self.at == name {
            self.at = start;
        }
        self.at > start
    }

    /// Whether a string, raw string or byte string starts here.
    #[inline]
    pub(super) fn at_string(&self) -> bool {
        let mut distance = usize::from(self.peek() == Some(b'b'));
        if self.ahead(distance) == Some(b'r') {
            distance += 1;
            while self.ahead(distance) == Some(b'#') {
                distance += 1;
            }
        }
        self.ahead(distance) == Some(b'"')
    }

    /// Skips the string that [`Self::at_string`] found.
    pub(super) fn string(&mut self) -> Result<(), Fault> {
        let start = self.at;
        let unclosed =
            || Fault::new(start, "the file ends inside this string; it may have been cut short");
        let of_bytes = self.eat(b'b');
        if self.eat(b'r') {
            let hashes = self.rest().find('"').ok_or_else(unclosed)?;
            let closing = format!("\"{}", "#".repeat(hashes));
            self.at += hashes + 1;
            self.at += self.rest().find(&closing).ok_or_else(unclosed)? + closing.len();
            return Ok(());
        }
        self.at += 1;
        let (inside, mut escaped) = (self.at, false);
        loop {
            self.eat_while(|byte| byte != b'"' && byte != b'\\');
            if self.eat(b'"') {
                break;
            } else if !self.eat(b'\\') {
                return Err(unclosed());
            }
            escaped = true;
            if !self.eat(b'"') {
                self.eat(b'\\');
            }
        }
        if escaped {
            let bytes = literal::unescape(self.text.get(inside..self.at - 1).unwrap_or_default());
            let bytes = bytes.map_err(|offset| Fault::new(inside + offset, BAD_ESCAPE))?;
            if !of_bytes && std::str::from_utf8(&bytes).is_err() {
                return Err(Fault::new(start, "the `\\x` escapes in this string are not UTF-8"));
            }
        }
        Ok(())
    }

    /// Skips a character or a byte in single quotes.
    pub(super) fn character(&mut self) -> Result<(), Fault> {
        let start = self.at;
        self.eat(b'b');
        self.at += 1;
        let rest = self.rest();
        let first = rest.chars().next().map_or(0, char::len_utf8);
        let escape = rest.strip_prefix('\\').and_then(|rest| rest.get(1..)?.find('\''));
        let length = escape.map_or(first, |length| length + 2);
        self.at += length;
        if rest.get(..length).is_some_and(|inside| literal::unescape(inside).is_ok())
            && self.eat(b'\'')
        {
            return Ok(());
        }
        Err(Fault::new(start, "single quotes hold one character; write text in double quotes"))
    }

    /// Whether a number in digits, or with a sign, starts here.
    #[inline]
    pub(super) fn at_number(&self) -> bool {
        match self.peek() {
            Some(b'.') => self.ahead(1) != Some(b'.'),
            first => matches!(first, Some(b'0'..=b'9' | b'+' | b'-')),
        }
    }

    /// Skips the number that [`Self::at_number`] found.
    pub(super) fn number(&mut self) -> Result<(), Fault> {
        let start = self.at;
        if !self.eat(b'-') {
            self.eat(b'+');
        }
        let digits = self.at;
        self.eat_while(|byte| byte.is_ascii_digit());
        let whole = self.at > digits;
        if whole && self.ahead(1) != Some(b'.') && self.eat(b'.') {
            self.eat_while(|byte| byte.is_ascii_digit());
        }
        let plain = self.at;
        let mut previous = b' ';
        while let Some(byte) = self.peek().filter(|&byte| match byte {
            b'.' => self.ahead(1) != Some(b'.'),
            b'+' | b'-' => previous.eq_ignore_ascii_case(&b'e'),
            _ => byte.is_ascii_alphanumeric() || byte == b'_',
        }) {
            previous = byte;
            self.at += 1;
        }
        let token = self.text.get(start..self.at).unwrap_or_default();
        if whole && self.at == plain || literal::number(token).is_some() {
            return Ok(());
        }
        Err(Fault::new(start, format!("`{}` is not a number", super::excerpt(token))))
    }

    /// The fault of finding what is here, where `wanted` belongs.
    pub(super) fn expected(&self, wanted: &str) -> Fault {
        let rest = self.rest();
        let markers = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];
        if markers.iter().any(|marker| rest.starts_with(marker)) {
            let cause =
                "this is a merge conflict marker; resolve the conflict and remove the markers";
            return Fault::new(self.at, cause);
        }
        let Some(found) = rest.chars().next() else {
            let cause = format!("the file ends where {wanted} belongs; it may have been cut short");
            return Fault::new(self.text.trim_end().len(), cause);
        };
        let hint = match found {
            '“' | '”' | '„' | '‘' | '’' | '«' | '»' => "; use straight quotes",
            '−' | '–' => "; use a plain `-`",
            '#' => "; a comment starts with `//`",
            _ if found.is_whitespace() => "; use a plain space",
            _ => "",
        };
        let found = match found {
            '"' | '\'' | '\\' => found.to_string(),
            _ => found.escape_debug().to_string(),
        };
        Fault::new(self.at, format!("expected {wanted}, but found `{found}`{hint}"))
    }
}

const BAD_ESCAPE: &str =
    "this backslash starts no known escape; write `/` in a path, or `\\\\` for a backslash";

/// Letters and digits of any script, and the marks and joiners that go with them.
fn continues_a_word(letter: char) -> bool {
    letter.is_alphanumeric()
        || matches!(letter, '·' | '\u{300}'..='\u{36f}' | '\u{591}'..='\u{1dff}' | '‿' | '⁀')
}

/// Where the line ends if only spaces and comments remain on it after `at`.
pub(in crate::scene) fn line_end(text: &str, at: usize) -> Option<usize> {
    let mut lexer = Lexer::new(text, at);
    loop {
        lexer.eat_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
        if lexer.eat(b'\n') {
            return Some(lexer.at);
        }
        if lexer.peek() != Some(b'/') || !lexer.comment().ok()? {
            return None;
        }
    }
}

/// Where the last of the comments that follow `at` ends, with the rest of its line if blank.
pub(in crate::scene) fn comments_end(text: &str, at: usize) -> Option<usize> {
    let (mut lexer, mut end) = (Lexer::new(text, at), None);
    loop {
        lexer.eat_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r'));
        match lexer.peek() {
            Some(b'/') if lexer.comment().ok()? => end = Some(lexer.at),
            Some(0x80..) if lexer.wide_space() => {}
            _ => return end.map(|end| line_end(text, end).unwrap_or(end)),
        }
    }
}
