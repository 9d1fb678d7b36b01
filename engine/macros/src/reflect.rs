//! `#[derive(Reflect)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, Error, Fields};

use crate::{attributes, variants};

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a reflected type cannot be generic"));
    }
    let methods = match &input.data {
        Data::Struct(data) => struct_methods(&data.fields)?,
        Data::Enum(data) if data.variants.iter().all(|it| it.fields.is_empty()) => {
            name_methods(data)
        }
        Data::Enum(data) => variants::methods(data)?,
        Data::Union(_) => return Err(Error::new_spanned(name, "a union cannot be reflected")),
    };
    Ok(quote! {
        const _: () = {
            use ::khora_engine::reflect;
            use ::std::result::Result;

            #[automatically_derived]
            impl reflect::Reflect for #name {
                #methods
            }
        };
    })
}

fn struct_methods(fields: &Fields) -> syn::Result<TokenStream> {
    let (mut members, mut names, mut schemas) = (Vec::new(), Vec::new(), Vec::new());
    for field in fields {
        let Some(member) = &field.ident else {
            let advice = "reflected fields need names; otherwise add #[component(runtime)]";
            return Err(Error::new_spanned(field, advice));
        };
        if attributes::default_of(field)?.is_some() {
            return Err(Error::new_spanned(field, "a struct's defaults come from its `Default`"));
        }
        let Some(options) = attributes::field_options(field)? else { continue };
        let (name, doc) = (member.unraw().to_string(), attributes::summary(&field.attrs));
        schemas.push(quote!({
            let mut field = reflect::FieldSchema::of(#name, #doc, &defaults.#member);
            #options
            field
        }));
        members.push(member);
        names.push(name);
    }
    let places: Vec<_> = (0..members.len()).collect();
    Ok(quote! {
        fn reflected_field(&self, place: usize) -> ::std::option::Option<reflect::Value> {
            match place {
                #(#places => ::std::option::Option::Some(reflect::Reflect::to_value(&self.#members)),)*
                _ => ::std::option::Option::None,
            }
        }

        fn apply_to_field(
            &mut self,
            place: usize,
            value: &reflect::Value,
        ) -> Result<(), reflect::ReflectError> {
            match place {
                #(#places => reflect::Reflect::apply(&mut self.#members, value),)*
                _ => Err(reflect::ReflectError::BadPath(place.to_string())),
            }
        }

        fn kind() -> reflect::FieldKind {
            static FIELDS: ::std::sync::OnceLock<Vec<reflect::FieldSchema>> =
                ::std::sync::OnceLock::new();
            reflect::FieldKind::Struct(FIELDS.get_or_init(|| {
                let defaults = <Self as Default>::default();
                vec![#(#schemas),*]
            }))
        }

        fn to_value(&self) -> reflect::Value {
            reflect::Value::Struct(vec![#((#names, reflect::Reflect::to_value(&self.#members))),*])
        }

        fn apply(&mut self, value: &reflect::Value) -> Result<(), reflect::ReflectError> {
            let reflect::Value::Struct(fields) = value else {
                return Err(reflect::ReflectError::wrong_shape(&<Self as reflect::Reflect>::kind()));
            };
            fields.iter().try_for_each(|(name, value)| match *name {
                #(#names => reflect::Reflect::apply(&mut self.#members, value),)*
                other => Err(reflect::ReflectError::no_such_field(other, &[#(#names),*])),
            })
        }
    })
}

/// For an enum of plain names.
fn name_methods(data: &DataEnum) -> TokenStream {
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let names: Vec<_> = variants.iter().map(|variant| variant.unraw().to_string()).collect();
    let docs = data.variants.iter().map(|variant| attributes::summary(&variant.attrs));
    quote! {
        fn kind() -> reflect::FieldKind {
            reflect::FieldKind::Enum(&[#(reflect::Variant { name: #names, doc: #docs }),*])
        }

        fn to_value(&self) -> reflect::Value {
            reflect::Value::Enum(match self { #(Self::#variants => #names),* })
        }

        fn apply(&mut self, value: &reflect::Value) -> Result<(), reflect::ReflectError> {
            *self = match value {
                #(reflect::Value::Enum(#names) => Self::#variants,)*
                _ => {
                    let kind = <Self as reflect::Reflect>::kind();
                    return Err(reflect::ReflectError::wrong_shape(&kind));
                }
            };
            Ok(())
        }
    }
}
