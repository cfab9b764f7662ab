//! The constants and the structs of the C ABI, as the `ffi` crate's source declares them.

use std::path::Path;

use anyhow::{Context, Result};
use syn::{Attribute, Expr, ExprLit, Item, Lit, Meta, Type};

use crate::shell::files;

#[derive(Default)]
pub struct Abi {
    pub constants: Vec<Constant>,
    pub structs: Vec<Struct>,
}

pub struct Constant {
    pub name: String,
    pub rust_type: String,
    /// None unless it is written as a plain number.
    pub number: Option<i64>,
    pub doc: String,
}

pub struct Struct {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: String,
    /// Such as `u32`, `KeelFixed` or `*c_char`.
    pub rust_type: String,
    pub doc: String,
}

impl Abi {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut abi = Self::default();
        for file in files(folder, &["rs"])? {
            abi.add(&std::fs::read_to_string(&file)?).with_context(|| format!("reading {}", file.display()))?;
        }
        Ok(abi)
    }

    pub fn add(&mut self, source: &str) -> Result<()> {
        for item in syn::parse_file(source)?.items {
            match item {
                Item::Const(it) if it.ident.to_string().starts_with("KEEL_") => self.constants.push(Constant {
                    name: it.ident.to_string(),
                    rust_type: type_name(&it.ty),
                    number: match *it.expr {
                        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
                        _ => None,
                    },
                    doc: doc(&it.attrs),
                }),
                Item::Struct(it) if it.ident.to_string().starts_with("Keel") => {
                    let fields = it.fields.iter().filter_map(|field| {
                        let name = field.ident.as_ref()?.to_string();
                        Some(Field { name, rust_type: type_name(&field.ty), doc: doc(&field.attrs) })
                    });
                    self.structs.push(Struct {
                        name: it.ident.to_string(),
                        doc: doc(&it.attrs),
                        fields: fields.collect(),
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn find_struct(&self, name: &str) -> Result<&Struct> {
        self.structs.iter().find(|it| it.name == name).with_context(|| format!("ffi has no struct {name}"))
    }
}

impl Struct {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

fn type_name(of: &Type) -> String {
    match of {
        Type::Path(it) => it.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default(),
        Type::Ptr(it) => format!("*{}", type_name(&it.elem)),
        _ => String::new(),
    }
}

/// A doc comment on one line.
fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join(" ")
}
