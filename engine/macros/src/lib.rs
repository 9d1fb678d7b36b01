//! Derive macros for `khora-engine`, which re-exports each beside its trait.

mod attributes;
mod component;
mod reflect;
mod variants;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a type a component and, unless it is marked `runtime`, reflects its fields.
///
/// `#[component(..)]` takes `domain = Spatial` (or `Render`, `Physics`, `Audio`, `Logic`, or a
/// name in quotes) and `runtime`. `#[field(..)]` takes `min`, `max`, `step`, `unit`, `asset` and
/// `skip`. Doc comments become tooltips, and `Default` gives the defaults.
#[proc_macro_derive(Component, attributes(component, field))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    component::expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets an enum, or a struct with named fields, be a component's field. A variant's field
/// starts at its type's default, or at what `#[field(default = ..)]` gives.
#[proc_macro_derive(Reflect, attributes(field))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    reflect::expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}
