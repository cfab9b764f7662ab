//! Hidden children that forward the engine's callbacks to a Keel node.
//!
//! They are needed because a script on the node itself would replace its `_ready` and `_process`, and because a node
//! has only one priority.

use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::refusal::log_error;

/// What a driver calls on its parent: `method(tag, delta)`.
#[derive(Clone, Copy)]
pub struct Calls {
    pub method: &'static str,
    pub ready: Option<i64>,
    pub physics: i64,
    pub idle: i64,
}

#[derive(GodotClass)]
#[class(init, internal, base = Node)]
struct KeelDriver {
    /// None in a copy that `duplicate` made, which does nothing.
    calls: Option<(StringName, Calls)>,
    base: Base<Node>,
}

/// Adds a driver with the given priorities for physics and for process.
pub fn attach(parent: &mut Node, calls: Calls, [physics, idle]: [i32; 2]) {
    let mut driver = Gd::from_init_fn(|base| KeelDriver { calls: Some((calls.method.into(), calls)), base });
    driver.set_physics_process_priority(physics);
    driver.set_process_priority(idle);
    parent.add_child_ex(&driver).internal(InternalMode::FRONT).done();
}

fn pass_on(driver: &Gd<KeelDriver>, tag: fn(Calls) -> Option<i64>, delta: f64) {
    let Some((method, calls)) = driver.bind().calls.clone() else { return };
    // Call through the engine, which then refuses to free the parent in the middle of the call.
    if let (Some(tag), Some(mut parent)) = (tag(calls), driver.get_parent())
        && let Err(fault) = parent.try_call(&method, vslice![tag, delta])
    {
        log_error(fault);
    }
}

#[godot_api]
impl INode for KeelDriver {
    #[func(gd_self)]
    fn ready(this: Gd<Self>) {
        pass_on(&this, |calls| calls.ready, 0.0);
    }

    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, delta: f64) {
        pass_on(&this, |calls| Some(calls.physics), delta);
    }

    #[func(gd_self)]
    fn process(this: Gd<Self>, delta: f64) {
        pass_on(&this, |calls| Some(calls.idle), delta);
    }
}
