//! RON's grammar: from text to a [`Tree`] of spans.

use super::lexer::Lexer;
use super::tree::{Item, Kind, Tree};
use super::{Fault, literal};
use crate::scene::limits;

const EXTENSIONS: [&str; 4] =
    ["unwrap_newtypes", "implicit_some", "unwrap_variant_newtypes", "explicit_struct_names"];

/// A scene, its fields, and the entries of `entities`.
const OUTLINE_DEPTH: usize = 2;
/// Room in an outline for what is not an entity.
const OUTLINE_SLACK: usize = 100_000;

impl<'a> Tree<'a> {
    /// Checks the syntax of a whole file, and keeps only its outer levels.
    pub(in crate::scene) fn outline(text: &'a str) -> Result<Self, Fault> {
        let mut parser = Parser::new(text, OUTLINE_DEPTH, limits::ENTITIES + OUTLINE_SLACK);
        parser.extensions()?;
        if parser.lexer.peek().is_none() {
            return Err(Fault::new(0, "the file is empty; a scene starts with `Scene(`"));
        }
        parser.value(0, 0..0)?;
        parser.finish()
    }

    /// Reads all of a small file.
    pub(in crate::scene) fn file(text: &'a str) -> Result<Self, Fault> {
        let mut parser = Parser::new(text, usize::MAX, usize::MAX);
        parser.extensions()?;
        parser.value(0, 0..0)?;
        parser.finish()
    }

    /// Reads one `key: value` of a map, with the comma after it if there is one.
    pub(in crate::scene) fn entry(text: &'a str) -> Result<Self, Fault> {
        let mut parser = Parser::new(text, usize::MAX, usize::MAX);
        parser.lexer.skip_trivia()?;
        parser.member(OUTLINE_DEPTH, Kind::Map)?;
        parser.finish()
    }

    /// Reads one value.
    pub(in crate::scene) fn value(text: &'a str) -> Result<Self, Fault> {
        let mut parser = Parser::new(text, usize::MAX, usize::MAX);
        parser.lexer.skip_trivia()?;
        parser.value(0, 0..0)?;
        parser.finish()
    }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    items: Vec<Item>,
    /// Deeper values are checked, and not kept.
    kept_depth: usize,
    most_items: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, kept_depth: usize, most_items: usize) -> Self {
        Self { lexer: Lexer::new(text, 0), items: Vec::with_capacity(24), kept_depth, most_items }
    }

    fn finish(mut self) -> Result<Tree<'a>, Fault> {
        self.lexer.skip_trivia()?;
        match self.lexer.peek() {
            None => Ok(Tree { text: self.lexer.text, items: self.items }),
            Some(_) => Err(self.lexer.expected("nothing more")),
        }
    }

    fn token(&mut self, token: &str) -> Result<(), Fault> {
        if !self.lexer.eat_str(token) {
            return Err(self.lexer.expected(&format!("`{token}`")));
        }
        self.lexer.skip_trivia()
    }

    /// Skips each `#![enable(..)]`. The reader takes every form that they allow anyway.
    fn extensions(&mut self) -> Result<(), Fault> {
        self.lexer.skip_trivia()?;
        while self.lexer.peek() == Some(b'#') {
            let misplaced = self.lexer.expected("a scene");
            self.token("#").and_then(|()| self.token("!")).map_err(|_| misplaced)?;
            self.token("[")?;
            let start = self.lexer.at;
            if self.lexer.eat_str("type") || self.lexer.eat_str("schema") {
                self.lexer.skip_trivia()?;
                self.token("=")?;
                self.unkept(1)?;
            } else {
                self.token("enable")?;
                self.token("(")?;
                while EXTENSIONS.iter().any(|name| self.lexer.eat_str(name)) {
                    self.lexer.skip_trivia()?;
                    self.token(",").unwrap_or_default();
                }
                let unknown = Fault::new(start, "this enables something that RON does not have");
                self.token(")").map_err(|_| unknown)?;
            }
            self.lexer.skip_trivia()?;
            self.token("]")?;
        }
        Ok(())
    }

    fn value(&mut self, depth: usize, key: std::ops::Range<usize>) -> Result<(), Fault> {
        let (start, index) = (self.lexer.at, self.items.len());
        if depth > limits::VALUE_DEPTH {
            let limit = limits::VALUE_DEPTH;
            return Err(Fault::new(start, format!("values nest deeper than the limit of {limit}")));
        }
        let kept = depth <= self.kept_depth;
        if kept {
            if index >= self.most_items {
                return Err(Fault::too_many_entities(start));
            }
            self.items.push(Item::starting(key, start));
        }
        let (kind, open) = self.shape(depth)?;
        let after = self.items.len();
        if let Some(item) = self.items.get_mut(index).filter(|_| kept) {
            item.close(kind, open, self.lexer.at, after);
        }
        Ok(())
    }

    fn unkept(&mut self, depth: usize) -> Result<(), Fault> {
        let kept_depth = std::mem::take(&mut self.kept_depth);
        self.value(depth, 0..0)?;
        self.kept_depth = kept_depth;
        Ok(())
    }

    /// Steps over a value, and returns its kind and where its bracket opens.
    fn shape(&mut self, depth: usize) -> Result<(Kind, usize), Fault> {
        let lexer = &mut self.lexer;
        let start = lexer.at;
        let kind = match lexer.peek() {
            Some(b'(' | b'[' | b'{') => self.group(depth)?,
            Some(b'"') => lexer.string().map(|()| Kind::Text)?,
            Some(b'r') if lexer.at_string() => lexer.string().map(|()| Kind::Text)?,
            Some(b'b') if lexer.at_string() => lexer.string().map(|()| Kind::Other)?,
            Some(b'\'') => lexer.character().map(|()| Kind::Other)?,
            Some(b'b') if lexer.ahead(1) == Some(b'\'') => {
                lexer.character()?;
                self.range(Kind::Other)?
            }
            _ if lexer.at_number() => {
                lexer.number()?;
                self.range(Kind::Number)?
            }
            Some(b'.') => self.range(Kind::Other)?,
            _ => return self.named(depth),
        };
        Ok((kind, start))
    }

    /// Steps over the rest of a range, if the value so far, of `kind`, begins one.
    #[inline]
    fn range(&mut self, kind: Kind) -> Result<Kind, Fault> {
        let lexer = &mut self.lexer;
        if lexer.peek() != Some(b'.') || !lexer.eat_str("..") {
            return Ok(kind);
        }
        lexer.eat(b'=');
        if lexer.at_number() {
            lexer.number()?;
        } else if lexer.rest().starts_with("b'") {
            lexer.character()?;
        } else {
            lexer.identifier();
        }
        Ok(Kind::Other)
    }

    /// A word, alone or before parentheses.
    fn named(&mut self, depth: usize) -> Result<(Kind, usize), Fault> {
        let start = self.lexer.at;
        if !self.lexer.identifier() {
            return Err(self.lexer.expected("a value"));
        }
        let end = self.lexer.at;
        let word = self.lexer.text.get(start..end).unwrap_or_default();
        if word.starts_with(['i', 'N']) && literal::number(word).is_some() {
            return Ok((self.range(Kind::Number)?, start));
        }
        self.lexer.skip_trivia()?;
        let open = self.lexer.at;
        if self.lexer.peek() == Some(b'(') {
            return Ok((self.group(depth)?, open));
        }
        self.lexer.at = end;
        Ok((Kind::Word, end))
    }

    fn group(&mut self, depth: usize) -> Result<Kind, Fault> {
        let opening = self.lexer.peek();
        self.lexer.at += 1;
        self.lexer.skip_trivia()?;
        let (kind, closing) = match opening {
            Some(b'[') => (Kind::List, b']'),
            Some(b'{') => (Kind::Map, b'}'),
            _ if self.at_field()? => (Kind::Struct, b')'),
            _ => (Kind::Tuple, b')'),
        };
        while !self.lexer.eat(closing) {
            let start = self.lexer.at;
            if !self.member(depth + 1, kind)? && self.lexer.peek() != Some(closing) {
                return Err(self.unseparated(start, closing));
            }
        }
        Ok(kind)
    }

    fn at_field(&mut self) -> Result<bool, Fault> {
        let start = self.lexer.at;
        let named = self.lexer.identifier();
        self.lexer.skip_trivia()?;
        let found = named && matches!(self.lexer.peek(), Some(b':' | b'='));
        self.lexer.at = start;
        Ok(found)
    }

    /// Steps over one member of a group of `kind`, and says whether a comma followed it.
    fn member(&mut self, depth: usize, kind: Kind) -> Result<bool, Fault> {
        let start = self.lexer.at;
        match kind {
            Kind::Map => self.unkept(depth)?,
            Kind::Struct if !self.lexer.identifier() => {
                return Err(self.lexer.expected("a field's name or `)`"));
            }
            _ => {}
        }
        let key = start..self.lexer.at;
        if !key.is_empty() {
            self.lexer.skip_trivia()?;
            if !self.lexer.eat(b':') {
                return Err(self
                    .runaway_string(start)
                    .unwrap_or_else(|| self.lexer.expected("`:`")));
            }
            self.lexer.skip_trivia()?;
        }
        let index = self.items.len();
        self.value(depth, key)?;
        self.lexer.skip_trivia()?;
        let comma = self.lexer.eat(b',');
        if let Some(item) = self.items.get_mut(index).filter(|_| comma) {
            item.end_with_comma(self.lexer.at);
        }
        self.lexer.skip_trivia()?;
        Ok(comma)
    }

    fn unseparated(&self, member: usize, closing: u8) -> Fault {
        let wanted = format!("`,` or `{}`", char::from(closing));
        self.runaway_string(member).unwrap_or_else(|| self.lexer.expected(&wanted))
    }

    /// A string that lacks its closing quote runs on to the next opening one, lines later.
    fn runaway_string(&self, from: usize) -> Option<Fault> {
        let before = self.lexer.text.get(from..self.lexer.at)?.strip_suffix('"')?;
        let (lead, inside) = before.rsplit_once('"')?;
        let cause = "this string lacks its closing quote";
        inside.contains('\n').then(|| Fault::new(from + lead.len(), cause))
    }
}
