//! Checking a scene's scripts, which runs none of its logic.

use std::collections::BTreeMap;

use khora_engine::assets::{load_now, locate};
use khora_engine::components::Script;
use khora_engine::core::{Diagnostic, likely_word};
use khora_engine::scene::{EntityId, GameFile};
use khora_engine::script::ScriptFields;
use khora_engine::sdk::Engine;

const MOST_WARNINGS: usize = 200;

/// A script that cannot be compiled is an error. A missing one has its warning already.
pub(super) fn problems(engine: &Engine) -> Vec<Diagnostic> {
    let mut users = BTreeMap::<_, Vec<_>>::new();
    for (id, script) in engine.world().query::<(&EntityId, &Script)>() {
        users.entry(script.path.as_str()).or_default().push((*id, script));
    }
    let mut problems = match GameFile::around(engine.document().folder()) {
        Ok(game) => game.problems(),
        Err(problem) => vec![problem],
    };
    for (path, users) in
        users.into_iter().filter(|(path, _)| !path.is_empty() && locate(path.as_ref()).is_some())
    {
        let loaded = match load_now::<ScriptFields>(path) {
            Ok(loaded) => loaded,
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
        problems.extend(loaded.warnings);
        let misfits = users
            .iter()
            .flat_map(|(id, script)| misfits(script, &loaded.data).map(move |cause| (id, cause)));
        for (id, cause) in misfits.take(MOST_WARNINGS) {
            let mut warning =
                Diagnostic::warning(format!("in {:?}, {cause}", engine.document().label(*id)));
            warning.file = engine.document().path().map(Into::into);
            problems.push(warning);
        }
    }
    problems
}

/// A script may read a value that it has no default for, so only a likely slip is warned of.
fn misfits<'a>(script: &'a Script, known: &'a ScriptFields) -> impl Iterator<Item = String> + 'a {
    script.values.iter().filter_map(|(name, value)| {
        match known.fields.iter().find(|it| it.name == name) {
            Some(field) if value.as_kind(&field.kind).is_some() => None,
            Some(field) => Some(format!("the script's {name} should be {}", field.kind.describe())),
            None => likely_word(name, known.fields.iter().map(|field| field.name)).map(|likely| {
                format!("the script has no field {name:?}; did you mean {likely:?}?")
            }),
        }
    })
}
