//! What the compiler of rules needs of a knowledge: the files, and the places of formulas in the data.

use std::any::Any;
use std::sync::Arc;

use super::flat::{HOST, role};
use super::{Knowledge, Origin, Value};
use crate::base::Place;
use crate::syntax::{Snippet, Span};

impl Knowledge {
    /// Whether any source has a `.rules` file.
    pub fn has_rules(&self) -> bool {
        self.rule_files().next().is_some()
    }

    /// Each file of rules with the index of its source, in the order that they apply.
    pub(crate) fn rule_files(&self) -> impl Iterator<Item = (u32, Snippet<'_>)> {
        let files = self.flat.files.iter().zip(&self.texts).filter(|(file, _)| file.role == role::RULES);
        files.map(|(file, text)| {
            (file.source, Snippet { text: text.text(), start: file.extent.start, is_verbatim: true })
        })
    }

    /// What the rules compile to, which is worked out once.
    pub(crate) fn compiled(&self, compile: impl FnOnce() -> Arc<dyn Any + Send + Sync>) -> Arc<dyn Any + Send + Sync> {
        Arc::clone(self.compiled.get_or_init(compile))
    }

    /// The decoded text of a file that it was built from, without a byte-order mark.
    pub fn file_text(&self, name: &str) -> Option<&str> {
        self.texts.iter().find(|text| text.name() == name).map(|text| text.text())
    }

    /// The same with its position.
    pub(crate) fn file_snippet(&self, name: &str) -> Option<Snippet<'_>> {
        let (file, text) = self.flat.files.iter().zip(&self.texts).find(|(_, text)| text.name() == name)?;
        Some(Snippet { text: text.text(), start: file.extent.start, is_verbatim: true })
    }

    /// The text of a span, unless its file spells it otherwise.
    pub(crate) fn span_text(&self, span: Span) -> &str {
        let Some(index) = self.flat.file_at(span.start) else { return "" };
        let start = (span.start - self.flat.files[index].extent.start) as usize;
        self.texts[index].text().get(start..start + span.len as usize).unwrap_or_default()
    }

    pub(crate) fn span_place(&self, span: Span) -> Place {
        let is_plain = |index: &usize| !matches!(self.flat.files[*index].role, role::LOADED | role::WORKSHEET);
        match self.flat.file_at(span.start).filter(is_plain) {
            Some(index) if !self.span_text(span).is_empty() => {
                let start = (span.start - self.flat.files[index].extent.start) as usize;
                self.texts[index].place(start..start + span.len as usize)
            }
            _ => self.place(span.start),
        }
    }

    pub(crate) fn span_origin(&self, span: Span) -> Origin<'_> {
        Origin { place: self.span_place(span), ..self.origin(span.start) }
    }
}

impl<'a> Value<'a> {
    /// Where it was written.
    pub(crate) fn span(self) -> Span {
        Span { start: self.node.at, len: 0 }
    }

    pub(crate) fn key_span(self) -> Span {
        Span { start: self.node.key_at(), len: 0 }
    }

    /// A number as its file spells it.
    pub(crate) fn written(self) -> &'a str {
        let rest = (1..=24)
            .rev()
            .map(|len| self.knowledge.span_text(Span { start: self.node.at, len }))
            .find(|text| !text.is_empty());
        let rest = rest.unwrap_or_default().trim_start_matches('"');
        rest.split_inclusive('%').next().filter(|text| !text.contains([';', '\t', '\n', '"'])).unwrap_or_default()
    }

    /// The index of the source that wrote it. What a host declared counts as the last source's.
    pub(crate) fn source(self) -> u32 {
        let flat = &self.knowledge.flat;
        flat.file_at(self.node.at).map_or(HOST, |file| flat.files[file].source)
    }

    /// Its text as a formula to parse.
    pub(crate) fn snippet(self) -> Option<Snippet<'a>> {
        let (text, at) = (self.as_text()?, self.node.at);
        // The text may stand in quotes.
        let is_at = |&start: &u32| self.knowledge.span_text(Span { start, len: text.len() as u32 }) == text;
        let start = [at, at + 1].into_iter().find(is_at);
        Some(Snippet { text, start: start.unwrap_or(at), is_verbatim: start.is_some() })
    }
}
