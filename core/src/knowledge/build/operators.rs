//! Applies an object of operators, and does the arithmetic of `$mul` and `$add`.

use super::merge::Merger;
use crate::base::Fixed;
use crate::knowledge::flat::{Node, tag};
use crate::knowledge::{Action, Form, Type};

/// The nearest whole number, halves away from zero.
fn round(float: f64) -> Option<i64> {
    let whole = float.round();
    (i64::MIN as f64..-(i64::MIN as f64)).contains(&whole).then_some(whole as i64)
}

/// The product or sum of a whole number and a fraction, rounded as [`round`] does. The fraction is taken as its
/// shortest decimal, which is what the author wrote: in floating point, 50 x 1.15 falls just below 57.5 and would round
/// down.
fn round_exactly(whole: i64, fraction: f64, multiplies: bool) -> Option<i64> {
    /// A fraction with more decimals is too small to change a rounded sum or product.
    const MOST_DECIMALS: usize = 36;
    let text = fraction.to_string();
    let (units, decimals) = text.split_once('.')?;
    let unit = 10i128.pow(decimals.len().min(MOST_DECIMALS) as u32);
    let digits: i128 = if decimals.len() > MOST_DECIMALS { 0 } else { format!("{units}{decimals}").parse().ok()? };
    let scaled = match i128::from(whole).checked_mul(if multiplies { digits } else { unit }) {
        Some(product) if multiplies => product,
        Some(scaled) => scaled.checked_add(digits)?,
        None => return Some(whole),
    };
    (scaled / unit + scaled % unit * 2 / unit).try_into().ok()
}

impl Merger<'_> {
    /// Applies an object of operators to `base`, or else to the default.
    pub fn operate(&mut self, base: Option<Node>, operators: &Node, ty: Option<&Type>) -> Node {
        let drafts = self.drafts;
        let default = ty.and_then(|ty| ty.default).map(|id| drafts.arenas[0][id.0 as usize - 1]);
        let seed = default.map(|it| Node { action: Action::Default as u8, earlier: 0, ..it });
        let Some(mut value) = base.filter(|base| base.tag != tag::NULL).or(seed) else {
            if let Some(first) = drafts.children(operators).first().filter(|_| !self.is_lenient) {
                let [operator, key] = [first.key, operators.key].map(|key| drafts.flat().key(key));
                let message = format!("`{operator}` has nothing to work on: `{key}` is not set and has no default");
                self.scratch.faults.error("bad-operator", first.key_at(), message);
            }
            return base.unwrap_or(Node::new(tag::NULL, 0, operators.at));
        };
        for operator in drafts.children(operators) {
            value = self.apply(value, operator, operators.key, ty);
        }
        value
    }

    /// Applies one operator to the value under `key`. After a fault the value stays as it was.
    pub fn apply(&mut self, value: Node, operator: &Node, key: u32, ty: Option<&Type>) -> Node {
        self.try_apply(&value, operator, key, ty).unwrap_or_else(|why| {
            let [name, key] = [operator.key, key].map(|key| self.drafts.flat().key(key));
            let message = format!("`{name}` cannot apply to `{key}`: {why}");
            self.scratch.faults.error("bad-operator", operator.key_at(), message);
            value
        })
    }

    fn try_apply(&mut self, value: &Node, operator: &Node, key: u32, ty: Option<&Type>) -> Result<Node, String> {
        let action = Action::of(operator);
        let unfit = |wanted| format!("it is {}, not {wanted}", value.kind());
        match action {
            Action::Append | Action::Remove | Action::Patch if value.tag != tag::LIST => Err(unfit("a list")),
            Action::Append => Ok(self.append(*value, operator)),
            Action::Remove => Ok(self.remove(value, operator, key, ty)),
            Action::Patch => self.patch(value, operator, key, ty),
            _ if value.as_float().is_none() => Err(unfit("a number")),
            _ => {
                let form = ty.map_or(&Form::Any, |ty| &ty.form);
                if matches!(form, Form::Int(_)) && value.as_int().is_none() {
                    return Err(format!("it is {}, not a whole number", self.drafts.knowledge.describe(value)));
                }
                let result = self.calculate(value, operator, action == Action::Mul, form);
                let (tag, data) = result.ok_or("the result is too large for its type")?;
                Ok(Node { tag, data, ..self.succeed(value, operator, action) })
            }
        }
    }

    fn calculate(&self, value: &Node, operand: &Node, multiplies: bool, form: &Form) -> Option<(u8, u64)> {
        let in_floats = || {
            let (a, b) = (value.as_float()?, operand.as_float()?);
            Some(if multiplies { a * b } else { a + b }).filter(|result| result.is_finite())
        };
        let exactly = |a: i64, b: i64| if multiplies { a.checked_mul(b) } else { a.checked_add(b) };
        let whole = |result: Option<i64>| result.map(|whole| (tag::INT, whole as u64));
        match (form, value.as_int(), operand.as_int()) {
            (Form::Fixed(_), ..) => {
                let [a, b] = [value, operand].map(|node| self.drafts.knowledge.exact_fixed(node));
                let result = if multiplies { a?.checked_mul(b?) } else { a?.checked_add(b?) };
                result.map(|result| (tag::FIXED, Fixed::to_bits(result) as u64))
            }
            (Form::Int(_), Some(a), Some(b)) => whole(exactly(a, b)),
            (Form::Int(_), Some(a), None) if operand.as_float()?.fract() != 0.0 => {
                whole(round_exactly(a, operand.as_float()?, multiplies))
            }
            (Form::Int(_), ..) => whole(in_floats().and_then(round)),
            (Form::Any, Some(a), Some(b)) if (value.tag, operand.tag) == (tag::INT, tag::INT) => whole(exactly(a, b)),
            _ => in_floats().map(|result| (tag::FLOAT, result.to_bits())),
        }
    }
}
