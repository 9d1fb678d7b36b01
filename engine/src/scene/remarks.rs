//! Gives a line and a column to what others have found wrong in a scene.

use super::format::{COMPONENTS, Findings};
use super::text::Node;
use super::{Document, EntityId, limits};
use crate::core::Diagnostic;
use crate::reflect::{FieldPath, Step};

/// A warning about part of a component.
pub(crate) struct Remark {
    pub entity: EntityId,
    pub component: &'static str,
    pub path: FieldPath,
    pub cause: String,
}

impl Document {
    /// The remarks as warnings, in the order of the file.
    pub(crate) fn place_remarks(&self, remarks: Vec<Remark>) -> Vec<Diagnostic> {
        if remarks.is_empty() {
            return Vec::new();
        }
        let (text, mut findings) = (self.text(), Findings::default());
        for (number, remark) in remarks.into_iter().enumerate() {
            // The rest are only counted.
            let at = (number < limits::DIAGNOSTICS).then(|| self.offset_of(&remark, &text));
            findings.enter(0, self.spelling(remark.entity));
            findings.warn(at.flatten().unwrap_or(0), || remark.cause);
        }
        findings.report(&text, self.path())
    }

    /// Where the part is written, or the nearest thing around it. For a prefab's, that is the instance.
    fn offset_of(&self, remark: &Remark, text: &str) -> Option<usize> {
        let own = self.sheet.get(remark.entity);
        let entry = own.or_else(|| self.sheet.get(self.instance_of(remark.entity)?))?;
        let descend = |component: Node<'_>| {
            let mut node = component;
            for step in remark.path.steps() {
                let inner = match *step {
                    Step::Field(name) => node.plain().member(name),
                    Step::Index(at) | Step::Axis(at) => node.plain().members().nth(at),
                    Step::Key(key) => node.plain().members().find(|member| member.key() == key),
                    Step::Variant(_) | Step::Held => Some(node),
                };
                let Some(inner) = inner else { break };
                node = inner;
            }
            node.span().start
        };
        let within = own.and_then(|own| own.with_node(&[COMPONENTS, remark.component], descend));
        Some(text.find(&*entry.text)? + within.unwrap_or(entry.id_offset()))
    }
}
