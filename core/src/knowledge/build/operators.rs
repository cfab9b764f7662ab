//! `$mul`, `$add`, `$remove` and `$append`.

use foldhash::HashSet;

use super::merge::Merger;
use crate::base::Fixed;
use crate::base::names::fold;
use crate::knowledge::content::encode_text;
use crate::knowledge::flat::{Node, tag};
use crate::knowledge::{Action, Form, Type};

/// The nearest whole number, halves away from zero.
fn round(float: f64) -> Option<i64> {
    let whole = float.round();
    (i64::MIN as f64..-(i64::MIN as f64)).contains(&whole).then_some(whole as i64)
}

/// The product or sum of a whole number and a fraction, rounded as [`round`] does. The fraction counts as its shortest
/// decimal, which is what was written: as a float, 50 x 1.15 would fall short of its half.
fn round_exactly(whole: i64, fraction: f64, multiplies: bool) -> Option<i64> {
    /// With more, the fraction is too small to move a sum, or to lift a product to a half.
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
            match self.apply(&value, operator, ty) {
                Ok(result) => value = result,
                Err(why) => {
                    let [name, key] = [operator.key, operators.key].map(|key| drafts.flat().key(key));
                    let message = format!("`{name}` cannot apply to `{key}`: {why}");
                    self.scratch.faults.error("bad-operator", operator.key_at(), message);
                }
            }
        }
        value
    }

    fn apply(&mut self, value: &Node, operator: &Node, ty: Option<&Type>) -> Result<Node, String> {
        let action = Action::of(operator);
        let unfit = |wanted| format!("it is {}, not {wanted}", value.kind());
        match action {
            Action::Append | Action::Remove if value.tag != tag::LIST => Err(unfit("a list")),
            Action::Append => Ok(self.append(*value, operator)),
            Action::Remove => Ok(self.remove(value, operator, ty)),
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

    /// Takes out every item that equals one of the operator's.
    fn remove(&mut self, list: &Node, operator: &Node, ty: Option<&Type>) -> Node {
        let item_type = ty.and_then(|ty| if let Form::List(items) = &ty.form { Some(&**items) } else { None });
        let unwanted = self.drafts.children(operator);
        let identities: HashSet<Vec<u8>> = unwanted.iter().map(|item| self.identity(item, item_type)).collect();
        // A reference is shown as its name, so a name removes a reference, and the other way round.
        let drafts = self.drafts;
        let name_of = |item: &Node| Some((item.tag == tag::TEXT, fold(drafts.knowledge.text_of(item)?)));
        let names: HashSet<_> = unwanted.iter().filter_map(name_of).map(|(is_text, name)| (!is_text, name)).collect();
        let mut shorter = self.succeed(list, operator, Action::Remove);
        let open = self.thaw(&mut shorter);
        let mut items = std::mem::take(&mut self.scratch.open[open].nodes);
        let is_named = |item: &Node| name_of(item).is_some_and(|name| names.contains(&name));
        self.scratch.work += items.len();
        items.retain(|item| !is_named(item) && !identities.contains(&self.identity(item, item_type)));
        self.scratch.open[open].nodes = items;
        shorter
    }

    /// The identity of what a missing field of a struct is given, if anything.
    fn filling(&self, ty: &Type) -> Option<Vec<u8>> {
        let default = ty.default.map(|id| self.drafts.arenas[0][id.0 as usize - 1]);
        let empty = || ty.fills_gap().then(|| Node::new(tag::OBJECT, 0, 0));
        Some(self.identity(&default.or_else(empty)?, Some(ty)))
    }

    /// Bytes that are equal for values that mean the same.
    pub fn identity(&self, node: &Node, ty: Option<&Type>) -> Vec<u8> {
        let flat = self.drafts.flat();
        let is_name = node.tag != tag::TEXT || ty.is_some_and(|ty| matches!(ty.form, Form::Ref(_) | Form::Enum(_)));
        let mut bytes = vec![node.tag];
        if let Some(whole) = node.as_int() {
            bytes = [&[tag::INT][..], &whole.to_le_bytes()].concat();
        } else if let Some(text) = self.drafts.knowledge.text_of(node) {
            bytes[0] = if is_name { tag::LINK } else { tag::TEXT };
            encode_text(&if is_name { fold(text) } else { text.into() }, &mut bytes);
        } else if node.is_container() {
            let mut children: Vec<&Node> = self.scratch.children(self.drafts, node).iter().collect();
            if node.tag != tag::LIST {
                children.retain(|child| child.tag != tag::NULL);
                children.sort_by_key(|child| flat.name_of(child.key));
            }
            let is_struct = ty.is_some_and(|ty| matches!(ty.form, Form::Struct(_)));
            for child in children {
                let name = flat.name_of(child.key);
                let inner =
                    ty.and_then(|ty| if let Form::List(items) = &ty.form { Some(&**items) } else { ty.inner(name) });
                let identity = self.identity(child, inner);
                if inner.filter(|_| is_struct).and_then(|inner| self.filling(inner)).as_ref() != Some(&identity) {
                    bytes.extend(name.to_le_bytes().into_iter().chain(identity));
                }
            }
            // No name has this number.
            bytes.extend(u32::MAX.to_le_bytes());
        } else {
            bytes.extend(node.data.to_le_bytes());
        }
        bytes
    }
}
