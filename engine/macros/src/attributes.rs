//! Reads doc comments and `#[field(..)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Expr, ExprLit, Field, Ident, Lit, LitStr, Meta};

/// The first paragraph of a doc comment, on one line.
pub(crate) fn summary(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Statements that put a field's options into a `FieldSchema` named `field`, or `None` for a
/// field that is skipped.
pub(crate) fn field_options(field: &Field) -> syn::Result<Option<TokenStream>> {
    let mut statements = TokenStream::new();
    let mut skipped = false;
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("field")) {
        attribute.parse_nested_meta(|option| {
            let key = option.path.require_ident()?;
            match key.to_string().as_str() {
                "skip" => skipped = true,
                "min" | "max" | "step" => {
                    let number: Expr = option.value()?.parse()?;
                    statements.extend(quote!(field.#key = Some((#number) as f32);));
                }
                "default" => drop(option.value()?.parse::<Expr>()?),
                "unit" => {
                    let unit: LitStr = option.value()?.parse()?;
                    statements.extend(quote!(field.unit = Some(#unit);));
                }
                "asset" => {
                    let kind: Ident = option.value()?.parse()?;
                    let kind = quote!(::khora_engine::reflect::AssetKind::#kind);
                    statements.extend(quote!(field.kind.set_asset_kind(#kind);));
                }
                _ => {
                    return Err(
                        option.error("expected min, max, step, unit, asset, default or skip")
                    );
                }
            }
            Ok(())
        })?;
    }
    Ok((!skipped).then_some(statements))
}

/// What `#[field(default = ..)]` gives.
pub(crate) fn default_of(field: &Field) -> syn::Result<Option<Expr>> {
    let mut default = None;
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("field")) {
        attribute.parse_nested_meta(|option| {
            if let Ok(value) = option.value() {
                let value = value.parse()?;
                if option.path.is_ident("default") {
                    default = Some(value);
                }
            }
            Ok(())
        })?;
    }
    Ok(default)
}
