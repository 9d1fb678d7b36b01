//! Type definitions, for an external editor's Luau language server.

use super::convert::VARIANT;
use crate::reflect::{ComponentRegistry, FieldKind, FieldSchema};

const KEYWORDS: &str = "and break do else elseif end false for function if in local nil not or repeat return then true until while";

/// The text of a `.d.luau` file for all that scripts have, with each of these components.
pub fn type_definitions(registry: &ComponentRegistry) -> String {
    let mut text =
        "-- What Khora gives to scripts. It writes this file anew, so changes are lost.\n\n"
            .to_owned();
    text += "export type Components = {\n";
    for schema in registry.iter().map(|kind| kind.schema()) {
        text +=
            &format!("    --- {}\n    {}: {{\n", schema.doc.replace('\n', " "), key(schema.name));
        for field in schema.fields {
            text += &format!(
                "        --- {}\n        {},\n",
                field.doc.replace('\n', " "),
                member(field)
            );
        }
        text += "    },\n";
    }
    text + "}\n\n" + include_str!("definitions.d.luau")
}

fn key(name: &str) -> String {
    let is_bare = !name.starts_with(|first: char| first.is_ascii_digit())
        && KEYWORDS.split(' ').all(|it| it != name);
    if is_bare { name.to_owned() } else { format!("[{name:?}]") }
}

fn member(field: &FieldSchema) -> String {
    format!("{}: {}", key(field.name), type_of(&field.kind))
}

fn type_of(kind: &FieldKind) -> String {
    let table = |members: Vec<String>| format!("{{ {} }}", members.join(", "));
    match kind {
        FieldKind::Bool => "boolean".into(),
        FieldKind::Int { .. } | FieldKind::Float => "number".into(),
        FieldKind::Text | FieldKind::Asset(_) => "string".into(),
        FieldKind::Vec2 | FieldKind::Vec3 | FieldKind::Color => "vector".into(),
        FieldKind::Quat => "{ number }".into(),
        FieldKind::Entity => "Entity?".into(),
        FieldKind::Any => "any".into(),
        FieldKind::Optional(held) => format!("({})?", type_of(held)),
        FieldKind::List(item) => format!("{{ {} }}", type_of(item)),
        FieldKind::Map(item) => format!("{{ [string]: {} }}", type_of(item)),
        FieldKind::Struct(fields) => table(fields.iter().map(member).collect()),
        FieldKind::Enum(variants) => {
            Vec::from_iter(variants.iter().map(|it| format!("{:?}", it.name))).join(" | ")
        }
        FieldKind::Variants(variants) => {
            let each = variants.iter().map(|variant| {
                let name = format!("{VARIANT}: {:?}", variant.name);
                table(std::iter::once(name).chain(variant.fields().iter().map(member)).collect())
            });
            Vec::from_iter(each).join(" | ")
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use mlua::{Table, Value};

    use super::*;
    use crate::script::sandbox::Sandbox;

    #[test]
    fn the_definitions_parse_and_list_just_what_scripts_have() {
        let text = type_definitions(&crate::components::builtin_registry());
        let (types, _) = text.split_once("declare").unwrap();
        mlua::chunk::Compiler::new().compile(types).unwrap();
        let sandbox = Sandbox::new(None, 0).unwrap();
        for declaration in text.split("declare ").skip(1) {
            let (name, members) = declaration.split_once(": {\n").unwrap();
            mlua::chunk::Compiler::new().compile(format!("type T = {{{members}")).unwrap();
            let declared =
                members.lines().filter_map(|line| Some(line.trim().split_once(':')?.0.to_owned()));
            let library: Table = sandbox.lua.globals().get(name).unwrap();
            let real = library.pairs::<String, Value>().map(|pair| pair.unwrap().0);
            assert_eq!(BTreeSet::from_iter(declared), BTreeSet::from_iter(real), "{name}");
        }
    }
}
