//! From a knowledge to its program, which is compiled once and then shared.

use std::sync::Arc;

use super::analysis;
use super::check::Problem;
use super::limits::{MOST_DEPTH, MOST_ERRORS};
use super::program::Program;
use super::stack::with_stack;
use super::types::Type;
use crate::base::{Diagnostic, Diagnostics, Place, Result, Severity};
use crate::knowledge::{Conflict, Knowledge};
use crate::syntax::Span;
use crate::syntax::tree::Unit;

struct Compiled {
    program: Arc<Program>,
    diagnostics: Diagnostics,
}

fn compiled(knowledge: &Knowledge) -> Arc<Compiled> {
    let compiled = knowledge.compiled(|| {
        let (program, problems) = with_stack(MOST_DEPTH, || {
            let (mut program, mut problems) = super::check::check(knowledge);
            if problems.iter().all(|problem| problem.severity != Severity::Error) {
                analysis::analyse(&mut program, &mut problems);
            } else {
                analysis::check_despite_errors(&mut program, &mut problems);
            }
            (program, problems)
        });
        Arc::new(Compiled {
            program: Arc::new(program),
            diagnostics: diagnose(problems, |span| knowledge.span_place(span)),
        })
    });
    compiled.downcast().unwrap_or_else(|_| unreachable!("only this function fills that place"))
}

/// Problems as diagnostics, in the order of the files.
pub(super) fn diagnose(mut problems: Vec<Problem>, place: impl Fn(Span) -> Place) -> Diagnostics {
    problems.sort_by(|a, b| (a.span.start, &a.message).cmp(&(b.span.start, &b.message)));
    problems.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
    let (mut diagnostics, mut counts) = (Diagnostics::default(), [0; 2]);
    for Problem { severity, code, span, message, suggestion } in problems {
        counts[severity as usize] += 1;
        if counts[severity as usize] <= MOST_ERRORS {
            diagnostics.push(Diagnostic { severity, suggestion, ..Diagnostic::error(code, place(span), message) });
        }
    }
    if counts[Severity::Error as usize] > MOST_ERRORS {
        diagnostics.push(Diagnostic::error(
            "limit",
            Place::default(),
            format!("only the first {MOST_ERRORS} errors in the rules are shown"),
        ));
    }
    diagnostics
}

/// Adds the faults of a knowledge's rules. Every build ends with this.
pub fn check(knowledge: &Knowledge, diagnostics: &mut Diagnostics) {
    if knowledge.has_rules() {
        diagnostics.extend(compiled(knowledge).diagnostics.clone());
    }
}

/// What one mod's rules replace or drop of another's.
pub fn conflicts(knowledge: &Knowledge) -> Vec<Conflict<'_>> {
    let conflict = |&(lost, won): &(Span, Span)| Conflict {
        field: knowledge.span_text(won),
        loser: knowledge.span_origin(lost),
        winner: knowledge.span_origin(won),
    };
    knowledge
        .has_rules()
        .then(|| compiled(knowledge))
        .iter()
        .flat_map(|it| &it.program.conflicts)
        .map(conflict)
        .collect()
}

impl Program {
    /// Nothing if the knowledge has no rules.
    pub(crate) fn of(knowledge: &Knowledge) -> Result<Option<Arc<Self>>> {
        let Some(compiled) = knowledge.has_rules().then(|| compiled(knowledge)) else { return Ok(None) };
        compiled.diagnostics.refuse_on_error().map(|()| Some(Arc::clone(&compiled.program)))
    }

    /// A type as rules write it.
    pub(super) fn spell(&self, knowledge: &Knowledge, ty: &Type) -> String {
        match ty {
            Type::Unknown | Type::Nothing | Type::None => "none".into(),
            Type::Int => "int".into(),
            Type::Fixed => "fixed".into(),
            Type::Bool => "bool".into(),
            Type::Text => "text".into(),
            Type::Date => "date".into(),
            Type::Duration(unit) => format!("{}s", Unit::NAMES[*unit as usize]),
            Type::Row(table) => self.tables[*table].name.clone(),
            Type::Being(concept) => {
                concept.and_then(|it| knowledge.concept_name(it)).map_or("being".into(), |name| format!("${name}"))
            }
            Type::List(item) => format!("list[{}]", self.spell(knowledge, item)),
            Type::Map(entry) => {
                format!("map[{}, {}]", self.spell(knowledge, &entry[0]), self.spell(knowledge, &entry[1]))
            }
            Type::Record(path) => path.name.clone(),
            Type::State(_) => "state".into(),
        }
    }
}
