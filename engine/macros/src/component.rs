//! `#[derive(Component)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Ident, LitStr};

use crate::{attributes, reflect};

struct Options {
    domain: TokenStream,
    reflected: bool,
}

fn options(input: &DeriveInput) -> syn::Result<Options> {
    let mut options = Options { domain: quote!(LOGIC), reflected: true };
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("component")) {
        attribute.parse_nested_meta(|option| {
            if option.path.is_ident("runtime") {
                options.reflected = false;
            } else if option.path.is_ident("domain") {
                let value = option.value()?;
                options.domain = if value.peek(LitStr) {
                    let name: LitStr = value.parse()?;
                    quote!(new(#name))
                } else {
                    let name: Ident = value.parse()?;
                    let constant =
                        format_ident!("{}", name.to_string().to_uppercase(), span = name.span());
                    quote!(#constant)
                };
            } else {
                return Err(option.error("expected domain or runtime"));
            }
            Ok(())
        })?;
    }
    Ok(options)
}

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Options { domain, reflected } = options(input)?;
    let name = &input.ident;
    if !input.generics.params.is_empty() {
        return Err(syn::Error::new_spanned(&input.generics, "a component cannot be generic"));
    }
    let component = quote! {
        impl ::khora_engine::data::Component for #name {
            const DOMAIN: ::khora_engine::data::Domain = ::khora_engine::data::Domain::#domain;
            const PATH: &'static str = concat!(module_path!(), "::", stringify!(#name));

            #[inline]
            fn key() -> &'static ::khora_engine::data::ComponentKey {
                static KEY: ::khora_engine::data::ComponentKey =
                    ::khora_engine::data::ComponentKey::new();
                &KEY
            }
        }
    };
    if !reflected {
        return Ok(component);
    }
    if !matches!(input.data, Data::Struct(_)) {
        let advice = "a reflected component is a struct; otherwise add #[component(runtime)]";
        return Err(syn::Error::new_spanned(name, advice));
    }

    let reflection = reflect::expand(input)?;
    let (text, doc) = (name.to_string(), attributes::summary(&input.attrs));
    Ok(quote! {
        #component
        #reflection

        impl ::khora_engine::reflect::Reflected for #name {
            fn schema() -> &'static ::khora_engine::reflect::ComponentSchema {
                use ::khora_engine::reflect::ComponentSchema;
                static SCHEMA: ::std::sync::OnceLock<ComponentSchema> =
                    ::std::sync::OnceLock::new();
                SCHEMA.get_or_init(|| ComponentSchema::of::<Self>(#text, #doc))
            }
        }
    })
}
