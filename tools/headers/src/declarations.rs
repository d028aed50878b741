//! The items of the `abi` module that C can see, made plain enough for cbindgen.

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, Result};
use quote::{ToTokens, format_ident};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Item, ItemConst, Type, parse_quote};

pub struct Declarations(Vec<(String, Item)>);

impl Declarations {
    pub fn of(library: &syn::File) -> Result<Self> {
        let is_abi = |item: &&Item| matches!(item, Item::Mod(module) if module.ident == "abi");
        let mut found = Collector::default();
        found.visit_item(library.items.iter().find(is_abi).context("the library has no abi module")?);

        let mut rewriter = Rewriter::default();
        library.items.iter().filter(|item| !is_abi(item)).for_each(|item| rewriter.visit_item(item));
        found.0.iter().for_each(|(name, _)| drop(rewriter.inner_aliases.remove(name)));
        found.0.iter_mut().for_each(|(_, item)| rewriter.visit_item_mut(item));
        Ok(Self(gather_enumerations(found.0)))
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, _)| name.clone())
    }

    /// Writes the items that are `owned`, and the types that are not `foreign`.
    pub fn write(
        &self,
        out: &mut impl Write,
        owned: impl Fn(&str) -> bool,
        foreign: impl Fn(&str) -> bool,
    ) -> Result<()> {
        for (name, item) in &self.0 {
            let is_type = !matches!(item, Item::Fn(_) | Item::Static(_) | Item::Const(_));
            if owned(name) || (is_type && !foreign(name)) {
                writeln!(out, "{}", item.to_token_stream())?;
            }
        }
        Ok(())
    }
}

fn has_attribute(attributes: &[Attribute], word: &str) -> bool {
    let mut others = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc"));
    others.any(|attribute| attribute.to_token_stream().to_string().contains(word))
}

/// Finds items at any depth, since exported variables are also defined inside initialisers.
#[derive(Default)]
struct Collector(Vec<(String, Item)>);

impl Visit<'_> for Collector {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            // A naked function jumps to a variadic one, whose signature Rust cannot state.
            Item::Fn(item) if has_attribute(&item.attrs, "naked") => None,
            Item::Fn(item) => has_attribute(&item.attrs, "no_mangle").then_some(&item.sig.ident),
            Item::Static(item) => has_attribute(&item.attrs, "no_mangle").then_some(&item.ident),
            Item::Const(item) => matches!(item.vis, syn::Visibility::Public(_)).then_some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Union(item) => Some(&item.ident),
            _ => None,
        };
        self.0.extend(name.map(|name| (name.to_string(), item.clone())));
        visit::visit_item(self, item);
    }
}

#[derive(Default)]
struct Rewriter {
    /// Aliases from the layers below, whose names mean nothing to C.
    inner_aliases: HashMap<String, Type>,
}

impl Visit<'_> for Rewriter {
    fn visit_item_type(&mut self, alias: &syn::ItemType) {
        if matches!(alias.vis, syn::Visibility::Public(_)) && matches!(*alias.ty, Type::BareFn(_)) {
            self.inner_aliases.insert(alias.ident.to_string(), (*alias.ty).clone());
        }
    }
}

fn type_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = ty else { return None };
    Some(path.path.segments.last()?.ident.to_string())
}

impl VisitMut for Rewriter {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Some(meaning) = type_name(ty).and_then(|name| self.inner_aliases.get(&name)) {
            *ty = meaning.clone();
        }
        visit_mut::visit_type_mut(self, ty);
    }

    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        function.block.stmts.clear();
        visit_mut::visit_item_fn_mut(self, function);
    }

    fn visit_item_static_mut(&mut self, variable: &mut syn::ItemStatic) {
        variable.vis = parse_quote!(pub);
        *variable.expr = parse_quote!(0);
    }

    fn visit_item_const_mut(&mut self, constant: &mut ItemConst) {
        // A C macro has no type but that of its literal.
        if type_name(&constant.ty).is_some_and(|name| name == "GrB_Index") {
            let value = &constant.expr;
            *constant.expr = parse_quote!(#value as u64);
            *constant.ty = parse_quote!(u64);
        }
    }

    fn visit_pat_ident_mut(&mut self, parameter: &mut syn::PatIdent) {
        // <complex.h> takes the name `I`, and only Rust needs to be told that a parameter is unused.
        let name = parameter.ident.to_string();
        match name.strip_prefix('_') {
            Some(rest) if syn::parse_str::<syn::Ident>(rest).is_ok() => parameter.ident = format_ident!("{rest}"),
            _ => {}
        }
        if parameter.ident == "I" {
            parameter.ident = format_ident!("I_");
        }
    }
}

/// Turns each alias of `c_int` that has constants into an enumeration of them.
fn gather_enumerations(items: Vec<(String, Item)>) -> Vec<(String, Item)> {
    let is_integer_alias =
        |item: &Item| matches!(item, Item::Type(alias) if type_name(&alias.ty).is_some_and(|name| name == "c_int"));
    let mut members: HashMap<String, Vec<ItemConst>> =
        items.iter().filter(|(_, item)| is_integer_alias(item)).map(|(name, _)| (name.clone(), Vec::new())).collect();

    let mut kept = items;
    kept.retain(|(_, item)| {
        let Item::Const(constant) = item else { return true };
        let list = type_name(&constant.ty).and_then(|name| members.get_mut(&name));
        list.map(|list| list.push(constant.clone())).is_none()
    });
    for (name, item) in &mut kept {
        if let (Item::Type(alias), Some(constants @ [_, ..])) = (&*item, members.get(name).map(Vec::as_slice)) {
            let variants = constants.iter().map(|ItemConst { attrs, ident, expr, .. }| -> syn::Variant {
                parse_quote!(#(#attrs)* #ident = #expr)
            });
            let syn::ItemType { attrs, ident, .. } = alias;
            *item = parse_quote!(#(#attrs)* #[repr(C)] pub enum #ident { #(#variants),* });
        }
    }
    kept
}
