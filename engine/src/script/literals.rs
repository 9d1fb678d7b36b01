//! The strings that a script spells out, some of which name files.

/// What the code around a string does with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Required,
    /// It is given to `game.spawn`, `game.play_sound` or `game.preload`.
    Loaded,
    /// It is given to `game.load_scene` or `field.file`.
    Named,
    /// It is joined to something else, so it is no whole path.
    Joined,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Literal {
    pub text: String,
    pub line: u32,
    pub used: Use,
}

/// Those of a script that has compiled, so that every string and comment in it ends.
pub(super) fn of(source: &str) -> Vec<Literal> {
    let (mut found, mut at, mut counted) = (Vec::new(), 0, (0, 1));
    while let Some(offset) = source[at..].find(['-', '[', '"', '\'', '`']) {
        let (start, rest) = (at + offset, &source[at + offset..]);
        let (text, length) = match (rest.strip_prefix("--"), long_bracket(rest)) {
            (Some(comment), _) => {
                let line_length = || comment.find('\n').unwrap_or(comment.len());
                (None, 2 + long_bracket(comment).map_or_else(line_length, |(_, length)| length))
            }
            (None, Some((inside, length))) => (Some(inside.to_owned()), length),
            (None, None) if rest.starts_with(['-', '[']) => (None, 1),
            (None, None) => quoted(rest),
        };
        at = start + length;
        if let Some(text) = text {
            counted = (start, counted.1 + source[counted.0..start].matches('\n').count() as u32);
            found.push(Literal {
                text,
                line: counted.1,
                used: use_between(&source[..start], &source[at..]),
            });
        }
    }
    found
}

/// What lies inside `[[ ]]` or `[==[ ]==]`, and the length of it all.
fn long_bracket(text: &str) -> Option<(&str, usize)> {
    let opened = text.strip_prefix('[')?;
    let signs = opened.len() - opened.trim_start_matches('=').len();
    let inside = opened[signs..].strip_prefix('[')?;
    let end = inside.find(&format!("]{}]", &opened[..signs]))?;
    Some((&inside[..end], end + 2 * (signs + 2)))
}

/// The string that `text` begins with, unless it is interpolated, and its length there.
fn quoted(text: &str) -> (Option<String>, usize) {
    let (mut letters, mut inside) = (text.char_indices(), String::new());
    let quote = letters.next().map(|(_, quote)| quote);
    while let Some((at, letter)) = letters.next() {
        if Some(letter) == quote {
            return (Some(inside).filter(|it| letter != '`' || !it.contains('{')), at + 1);
        }
        inside.extend(if letter == '\\' { letters.next().map(|it| it.1) } else { Some(letter) });
    }
    (None, text.len())
}

fn use_between(before: &str, after: &str) -> Use {
    let before = before.trim_end();
    if before.ends_with("..") || after.trim_start().starts_with("..") {
        return Use::Joined;
    }
    let callee = before.strip_suffix('(').unwrap_or(before).trim_end();
    match callee.rsplit(|letter: char| !(letter.is_alphanumeric() || "._".contains(letter))).next()
    {
        Some("require") => Use::Required,
        Some("game.spawn" | "game.play_sound" | "game.preload") => Use::Loaded,
        Some("game.load_scene" | "field.file") => Use::Named,
        _ => Use::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_found_with_their_uses_and_comments_are_passed_over() {
        let source = "-- it's \"a.ron\"\nlocal a = require './b' --[==[ 'c'\n]==]\n\
                      game.spawn(\"d\\\\e.ron\", t[1] - 2)\nx = 'level' .. n\ny = {[[f.ogg]], `{g}.ron`}";
        let found: Vec<_> = of(source).into_iter().map(|it| (it.text, it.line, it.used)).collect();
        let expected = [
            ("./b", 2, Use::Required),
            ("d\\e.ron", 4, Use::Loaded),
            ("level", 5, Use::Joined),
            ("f.ogg", 6, Use::Unknown),
        ];
        assert_eq!(found, expected.map(|(text, line, used)| (text.to_owned(), line, used)));
    }

    #[test]
    fn no_text_makes_it_panic() {
        let mut random = fastrand::Rng::with_seed(20);
        for _ in 0..3000 {
            let letters = (0..random.usize(..24))
                .filter_map(|_| random.choice("-[]=\"'`\\é\n.({".chars().collect::<Vec<_>>()));
            let source: String = letters.collect();
            assert!(of(&source).iter().all(|it| it.text.len() < source.len()), "{source}");
        }
    }
}
