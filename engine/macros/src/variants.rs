//! `#[derive(Reflect)]` for an enum that holds data.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{DataEnum, Error, Variant};

use crate::attributes;

/// One variant's part of each method.
struct Parts {
    schema: TokenStream,
    to_value: TokenStream,
    apply: TokenStream,
}

pub(crate) fn methods(data: &DataEnum) -> syn::Result<TokenStream> {
    let parts: Vec<_> = data.variants.iter().map(parts).collect::<Result<_, _>>()?;
    let schemas = parts.iter().map(|parts| &parts.schema);
    let to_values = parts.iter().map(|parts| &parts.to_value);
    let applies = parts.iter().map(|parts| &parts.apply);
    Ok(quote! {
        fn kind() -> reflect::FieldKind {
            static VARIANTS: ::std::sync::OnceLock<Vec<reflect::VariantSchema>> =
                ::std::sync::OnceLock::new();
            reflect::FieldKind::Variants(VARIANTS.get_or_init(|| vec![#(#schemas),*]))
        }

        fn to_value(&self) -> reflect::Value {
            let (name, fields) = match self { #(#to_values,)* };
            reflect::Value::Variant(name, Box::new(reflect::Value::Struct(fields)))
        }

        fn apply(&mut self, value: &reflect::Value) -> Result<(), reflect::ReflectError> {
            if let reflect::Value::Variant(name, fields) = value {
                if let reflect::Value::Struct(fields) = &**fields {
                    #(#applies)*
                }
            }
            Err(reflect::ReflectError::wrong_shape(&<Self as reflect::Reflect>::kind()))
        }
    })
}

fn parts(variant: &Variant) -> syn::Result<Parts> {
    let (ident, doc) = (&variant.ident, attributes::summary(&variant.attrs));
    let (mut members, mut bindings, mut names, mut schemas) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut defaults = Vec::new();
    for (place, (field, member)) in variant.fields.iter().zip(variant.fields.members()).enumerate()
    {
        let kind = &field.ty;
        let default = attributes::default_of(field)?
            .map_or_else(|| quote!(<#kind as Default>::default()), |given| quote!(#given));
        defaults.push(default.clone());
        let Some(options) = attributes::field_options(field)? else {
            if field.ident.is_none() {
                return Err(Error::new_spanned(field, "a field that is skipped needs a name"));
            }
            continue;
        };
        let name = field.ident.as_ref().map_or(place.to_string(), |name| name.unraw().to_string());
        let doc = attributes::summary(&field.attrs);
        schemas.push(quote!({
            let mut field = reflect::FieldSchema::of::<#kind>(#name, #doc, &#default);
            #options
            field
        }));
        members.push(member);
        bindings.push(format_ident!("field_{place}"));
        names.push(name);
    }
    let (name, all) = (ident.unraw().to_string(), variant.fields.members());
    let pattern = quote!(Self::#ident { #(#members: #bindings,)* .. });
    Ok(Parts {
        schema: quote!(reflect::VariantSchema::new(
            #name,
            #doc,
            reflect::FieldKind::Struct(vec![#(#schemas),*].leak()),
        )),
        to_value: quote!(#pattern => (#name, vec![#((#names, reflect::Reflect::to_value(#bindings))),*])),
        apply: quote! {
            if *name == #name {
                if !matches!(self, Self::#ident { .. }) {
                    *self = Self::#ident { #(#all: #defaults),* };
                }
                #[allow(irrefutable_let_patterns)]
                if let #pattern = self {
                    return fields.iter().try_for_each(|(name, value)| match *name {
                        #(#names => reflect::Reflect::apply(#bindings, value),)*
                        other => Err(reflect::ReflectError::no_such_field(other, &[#(#names),*])),
                    });
                }
            }
        },
    })
}
