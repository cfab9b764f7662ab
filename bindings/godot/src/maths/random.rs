use std::cell::RefCell;

use godot::prelude::*;
use keel_core::base::{Random, Result};
use keel_core::{error, refuse};

use crate::bridge::{Answer, ints};
use crate::runtime::WorldRef;

const MOST_DRAWS: i64 = 1 << 24;

enum Source {
    Own(RefCell<Random>),
    World(WorldRef),
}

/// The seeded generator, whose sequence is the same on every host.
///
/// A world's own is `KeelWorld.random`, which is saved and hashed with it. A new one has the seed 0.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelRandom {
    #[init(val = Source::Own(Random::new(0).into()))]
    source: Source,
}

impl KeelRandom {
    pub fn of_world(world: WorldRef) -> Gd<Self> {
        Gd::from_object(Self { source: Source::World(world) })
    }

    fn draw<T>(&self, draw: impl FnOnce(&mut Random) -> Result<T>) -> Answer<T> {
        Ok(match &self.source {
            Source::Own(random) => draw(&mut random.borrow_mut()),
            Source::World(world) => world.with(|world| draw(world.random())),
        }?)
    }
}

#[godot_api]
impl KeelRandom {
    /// A generator with a seed. Any seed is good.
    #[func]
    fn create(seed: i64) -> Gd<Self> {
        Gd::from_object(Self { source: Source::Own(Random::new(seed as u64).into()) })
    }

    /// 64 uniform bits.
    #[func]
    fn next(&self) -> Answer<i64> {
        self.draw(|random| Ok(random.next_u64() as i64))
    }

    /// Uniform from 0 up to, and without, `bound`.
    #[func]
    fn below(&self, bound: i64) -> Answer<i64> {
        if bound < 1 {
            refuse!(InvalidArgument, "no number from 0 on is below {bound}");
        }
        self.draw(|random| Ok(random.below(bound as u64) as i64))
    }

    /// Uniform from `low` to `high`, both included.
    #[func]
    fn between(&self, low: i64, high: i64) -> Answer<i64> {
        self.draw(|random| random.between(low, high))
    }

    /// What `count` calls of `between` would give, in one.
    #[func]
    fn between_many(&self, low: i64, high: i64, count: i64) -> Answer<PackedInt64Array> {
        if !(0..=MOST_DRAWS).contains(&count) {
            refuse!(LimitExceeded, "one call draws from 0 to {MOST_DRAWS} numbers, not {count}");
        }
        self.draw(|random| (0..count).map(|_| random.between(low, high)).collect::<Result<Vec<_>>>().map(ints))
    }

    /// A fixed-point number from 0 up to, and without, 1.
    #[func]
    fn fraction(&self) -> Answer<f64> {
        self.draw(|random| Ok(random.fraction().to_f64()))
    }

    /// The four numbers that are all there is to save.
    #[func]
    fn get_state(&self) -> Answer<PackedInt64Array> {
        self.draw(|random| Ok(ints(random.state().map(|word| word as i64))))
    }

    /// Continues from what `get_state` gave.
    #[func]
    fn set_state(&self, state: PackedInt64Array) -> Answer {
        let words = <[i64; 4]>::try_from(state.as_slice());
        let words = words.map_err(|_| error!(InvalidArgument, "a state has 4 numbers, not {}", state.len()))?;
        self.draw(|random| Random::from_state(words.map(|word| word as u64)).map(|next| *random = next))
    }
}
