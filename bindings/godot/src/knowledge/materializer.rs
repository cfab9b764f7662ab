use std::collections::HashMap;
use std::sync::Arc;

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use keel_core::base::{BeingId, Result, names};
use keel_core::knowledge::{FieldId, Kind, Knowledge, Value};
use keel_core::{error, refuse};

use super::KeelKnowledge;
use super::conversion::convert;
use super::values::to_variant;
use crate::bridge::{Answer, Any, required, text};
use crate::engine;

/// Applies a being's aspects to a node.
///
/// An aspect with a handler or a bound field goes only there. Any other, say `Health`, goes to the first of
/// these that the node has: a method `_apply_health(value)`; a child named `Health`, whose script variables
/// take the fields (`Max` sets `max`); a script variable `health`; script variables such as `health_max`.
/// The engine's own properties are set only through `bind_property`, so a mod cannot reach them.
///
/// Values convert to the property's type: a list of numbers to a vector or a colour, text to a colour, a
/// reference to its name or its id. If one does not fit, nothing is applied.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelMaterializer {
    knowledge: Gd<KeelKnowledge>,
    handlers: Vec<(String, Callable)>,
    bindings: Vec<(FieldId, NodePath)>,
}

/// One action of a materialisation. An earlier one may have freed its node.
enum Action {
    Set(InstanceId, NodePath, Variant),
    Call(Callable, Vec<Variant>),
}

#[godot_api]
impl KeelMaterializer {
    /// A materializer for the beings of a knowledge.
    #[func]
    fn create(knowledge: Option<Gd<KeelKnowledge>>) -> Answer<Gd<Self>> {
        Ok(Gd::from_object(Self { knowledge: required(knowledge)?, handlers: Vec::new(), bindings: Vec::new() }))
    }

    /// Has `handler(node, value)` apply an aspect.
    #[func]
    fn bind_aspect(&mut self, aspect: StringName, handler: Callable) -> Answer {
        if !handler.is_valid() {
            refuse!(InvalidArgument, "the handler of `{aspect}` cannot be called");
        }
        self.handlers.push((aspect.to_string(), handler));
        Ok(())
    }

    /// Has a field set a property, given as in an animation track: `^":speed"` or `^"Sprite:modulate:a"`.
    #[func]
    fn bind_property(&mut self, field: Any, property: NodePath) -> Answer {
        if property.get_subname_count() == 0 {
            refuse!(InvalidArgument, "`{property}` names no property; write `:{property}` for one of the node's own");
        }
        let field = self.knowledge.bind().field(&field)?;
        self.bindings.push((field, property));
        Ok(())
    }

    /// Applies a being's aspects to a node, in the order that the being has them.
    #[func(gd_self)]
    fn apply(this: Gd<Self>, being: Any, node: Any) -> Answer {
        let target = node.0.try_to::<Gd<Node>>().map_err(|_| node.mismatch("the node", "a Node"))?;
        let plan = {
            let own = this.bind();
            let knowledge = own.knowledge.bind();
            let (handlers, bindings) = (own.handlers.clone(), own.bindings.clone());
            Plan { being: knowledge.being(&being)?, knowledge: knowledge.shared(), handlers, bindings }
        };
        for action in plan.actions(&target)? {
            match action {
                Action::Set(node, property, value) => alive(node)?.set_indexed(&property, &value),
                Action::Call(handler, arguments) if handler.is_valid() && target.is_instance_valid() => {
                    engine::call(&handler, &arguments, if arguments.len() == 1 { "value" } else { "node, value" })?;
                }
                Action::Call(..) => refuse!(WrongState, "the node or a handler has been freed"),
            }
        }
        Ok(())
    }
}

fn alive(node: InstanceId) -> Result<Gd<Node>> {
    Gd::try_from_instance_id(node).map_err(|_| error!(WrongState, "the node was freed while a being was applied to it"))
}

struct Plan {
    knowledge: Arc<Knowledge>,
    being: BeingId,
    handlers: Vec<(String, Callable)>,
    bindings: Vec<(FieldId, NodePath)>,
}

impl Plan {
    fn actions(&self, node: &Gd<Node>) -> Result<Vec<Action>> {
        let (id, own, mut actions) = (node.instance_id(), Variables::of(node), Vec::new());
        for (aspect, value) in self.knowledge.being(self.being).into_iter().flat_map(Value::entries) {
            let handlers = self.handlers.iter().filter(|(name, _)| names::same(name, aspect));
            let bindings = self.bindings.iter().filter(|(field, _)| names::same(self.aspect_of(*field), aspect));
            if handlers.clone().count() + bindings.clone().count() == 0 {
                self.by_convention(&alive(id)?, &own, aspect, value, &mut actions)?;
            }
            for (field, path) in bindings {
                if let Some(value) = self.knowledge.get(self.being, *field) {
                    actions.push(self.bound(&alive(id)?, path, value)?);
                }
            }
            let node = alive(id)?.to_variant();
            actions.extend(handlers.map(|(_, call)| Action::Call(call.clone(), vec![node.clone(), to_variant(value)])));
        }
        Ok(actions)
    }

    fn aspect_of(&self, mut field: FieldId) -> &str {
        while let Some(parent) = self.knowledge.field_parent(field).filter(|&parent| parent != FieldId::NONE) {
            field = parent;
        }
        self.knowledge.field_name(field).unwrap_or_default()
    }

    fn bound(&self, node: &Gd<Node>, path: &NodePath, value: Value<'_>) -> Result<Action> {
        let holder = if path.get_name_count() == 0 { Some(node.clone()) } else { node.get_node_or_null(path) };
        let holder = holder.ok_or_else(|| error!(NotFound, "`{}` has no node `{path}`", node.get_name()))?;
        let (id, property) = (holder.instance_id(), NodePath::from(&format!(":{}", path.get_concatenated_subnames())));
        match holder.get_indexed(&property) {
            now if now.is_nil() => refuse!(NotFound, "`{path}` is not a property with a value"),
            now => Ok(Action::Set(id, property, self.convert(value, &now, &path.to_string())?)),
        }
    }

    fn by_convention(
        &self,
        node: &Gd<Node>,
        own: &Variables,
        aspect: &str,
        value: Value<'_>,
        out: &mut Vec<Action>,
    ) -> Result<()> {
        let method = format!("_apply_{}", text(aspect).to_snake_case());
        let named = |child: &Gd<Node>| names::same(&child.get_name().to_string(), aspect);
        if node.has_method(&method) {
            out.push(Action::Call(node.callable(&method), vec![to_variant(value)]));
        } else if let Some(child) =
            node.get_children().iter_shared().find(named).filter(|_| value.kind() == Kind::Object)
        {
            let variables = Variables::of(&child);
            value.entries().try_for_each(|(field, value)| self.assign(&variables, field, value, out))?;
        } else {
            self.assign(own, aspect, value, out)?;
        }
        Ok(())
    }

    /// Sets the variable called `name`, or else those whose names are `name` followed by one of the value's fields.
    fn assign(&self, variables: &Variables, name: &str, value: Value<'_>, out: &mut Vec<Action>) -> Result<()> {
        let Some((property, kind)) = variables.by_name.get(&plain(name)) else {
            return value
                .entries()
                .try_for_each(|(field, value)| self.assign(variables, &format!("{name}{field}"), value, out));
        };
        let now = if *kind == VariantType::NIL { Variant::nil() } else { alive(variables.node)?.get(property) };
        if *kind != VariantType::OBJECT {
            out.push(Action::Set(variables.node, property.into(), self.convert(value, &now, property)?));
        }
        Ok(())
    }

    /// The value in the type of `now`.
    fn convert(&self, value: Value<'_>, now: &Variant, property: &str) -> Result<Variant> {
        convert(value, now).ok_or_else(|| {
            let (being, wanted) =
                (self.knowledge.being_name(self.being).unwrap_or_default(), crate::bridge::type_name(now));
            error!(
                WrongType,
                "{}: `{being}` has {}, which does not fit the {wanted} `{property}`",
                value.place(),
                value.describe()
            )
        })
    }
}

/// A name without case or underscores, so that `MaxHP` matches `max_hp`.
fn plain(name: &str) -> String {
    names::fold(name).replace('_', "")
}

/// The public variables of a node's script.
struct Variables {
    node: InstanceId,
    by_name: HashMap<String, (String, VariantType)>,
}

impl Variables {
    fn of(node: &Gd<Node>) -> Self {
        let read = |entry: VarDictionary| {
            let (name, usage) = (entry.get("name")?.to_string(), entry.get("usage")?.try_to::<i64>().ok()?);
            let is_variable = usage as u64 & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0 && !name.starts_with('_');
            is_variable.then_some((plain(&name), (name, entry.get("type")?.try_to().ok()?)))
        };
        let properties = node.get_script().map(|script| script.get_script_property_list()).unwrap_or_default();
        Self { node: node.instance_id(), by_name: properties.iter_shared().filter_map(read).collect() }
    }
}
