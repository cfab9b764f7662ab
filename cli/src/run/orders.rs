//! The actions of `--do`.

use std::str::FromStr;

use keel_core::base::Result;
use keel_core::refuse;
use keel_core::runtime::{Stamp, World};

#[derive(Clone)]
pub struct Order {
    pub tick: u64,
    player: u32,
    /// The action with its arguments, such as `Build(towns[3], @Market)`.
    call: String,
}

impl FromStr for Order {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let word = |text| str::trim_start(text).split_once(char::is_whitespace);
        let order = word(text).and_then(|(tick, rest)| {
            let (player, call) = word(rest)?;
            Some(Self { tick: tick.parse().ok()?, player: player.parse().ok()?, call: call.trim().into() })
        });
        order.ok_or("write a tick, a player and an action, as in \"24 1 Build(towns[3], @Market)\"")
    }
}

impl Order {
    /// Refuses an order whose tick lies outside the run.
    pub fn check(&self, start: u64, end: u64) -> Result<()> {
        if self.tick <= start || self.tick > end {
            refuse!(
                InvalidArgument,
                "--do `{}` is for tick {}, but this run goes from tick {start} to tick {end}",
                self.call,
                self.tick
            );
        }
        Ok(())
    }

    /// Evaluates the arguments and submits the action. Call it just before the order's tick.
    pub fn send(&self, world: &mut World) -> Result<()> {
        let (name, formulas) = keel_core::rules::split_call(&self.call);
        let arguments: Result<Vec<_>> = formulas.into_iter().map(|formula| world.query(formula, &[])).collect();
        let stamp = Stamp { tick: self.tick, player: self.player, sequence: 0 };
        let sent = arguments.and_then(|arguments| world.submit_action(stamp, name, &arguments));
        sent.map(drop).map_err(|cause| cause.within(format_args!("--do `{}`", self.call)))
    }
}
