//! A file that is one struct with a version, such as a material.

use std::path::Path;

use super::Findings;
use super::value::{read_component, whole};
use crate::core::{Diagnostic, Severity};
use crate::reflect::{ComponentSchema, Value};
use crate::scene::text::{Encoding, Tree};

pub(in crate::scene) struct Record {
    pub text: String,
    pub encoding: Encoding,
    /// With no field left out.
    pub value: Value,
    pub warnings: Vec<Diagnostic>,
}

impl Record {
    /// `what` is the file's kind in plain words, and `newest` the latest version that is known.
    pub fn read(
        (path, bytes): (&Path, Vec<u8>),
        (schema, what): (&ComponentSchema, &str),
        newest: u32,
    ) -> Result<Self, Diagnostic> {
        let (mut findings, mut value) = (Findings::default(), Value::Struct(Vec::new()));
        let (text, encoding) = Encoding::decode(bytes).unwrap_or_else(|fault| {
            findings.fault(fault);
            Default::default()
        });
        match Tree::file(&text) {
            Ok(tree) => {
                let (root, version) = (tree.root(), tree.root().member("version"));
                let number = version.and_then(|it| whole(it.plain())).unwrap_or(newest.into());
                let name = schema.name;
                if !root.name().is_empty() && !root.name().eq_ignore_ascii_case(name) {
                    let cause = format!("this is not {what}; {what} is `{name}(version: 1, ..)`");
                    findings.error(root.span().start, || cause);
                } else if number > newest.into() {
                    let cause =
                        || format!("this is version {number}, and this Khora reads up to {newest}");
                    findings.error(version.map_or(0, |it| it.span().start), cause);
                } else {
                    value = read_component(root, schema, &mut findings);
                }
            }
            Err(fault) => findings.fault(fault),
        }
        let warnings = findings.report(&text, Some(path));
        match warnings.iter().find(|it| it.severity == Severity::Error) {
            Some(error) => Err(error.clone()),
            None => Ok(Self { value: schema.complete(&value), text, encoding, warnings }),
        }
    }
}
