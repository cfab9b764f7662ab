use std::sync::{Arc, LazyLock};

use keel_core::base::{BeingId, Fixed};
use keel_core::knowledge::Knowledge;
use keel_core::rules::{self, Backend, Value};
use keel_core::runtime::{Phase, Runtime, Stamp, StepKind, WorldId, WorldOptions};

use crate::samples::{self, named};
use crate::{Dice, Outcome, Target, bundle, exercise, mutate};

const GAME: [(&str, &str); 3] =
    [("base/a.json", samples::FIEF), ("base/a.rules", samples::FIEF_RULES), ("mod/a.rules", samples::FIEF_MOD)];

static BASE: LazyLock<Arc<Knowledge>> =
    LazyLock::new(|| Arc::new(exercise::knowledge::build(&named(&GAME[..2])).unwrap()));

/// A save of the unchanged game, for each variant to load as a patch would.
static OLD_SAVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut game = Game::new(&BASE);
    game.tick(7);
    game.save()
});

/// Rules and their data, through the parser and the compiler, and then for some ticks.
pub const RULES: Target = Target {
    seeds: || [&GAME[..2], &GAME].map(|files| bundle::join(&named(files))).into(),
    mutate: mutate::bundle,
    run: |input| {
        let Some(built) = exercise::knowledge::build(&bundle::split(input)).filter(Knowledge::has_rules) else {
            return Outcome::Refused;
        };
        let opened = Knowledge::open(&built.bake()).expect("a baked file should open");
        assert_eq!(opened.content_hash(), built.content_hash());
        // The limits let a loop take seconds, which is no fault and would only slow the fuzzer down.
        let may_be_slow = memchr::memmem::find(&input.to_ascii_lowercase(), b"range").is_some();
        if !may_be_slow && !rules::outline(&opened).expect("what was built should have an outline").uses_map {
            play(&Arc::new(built), &Arc::new(opened));
        }
        Outcome::Used
    },
};

/// The byte form of values. What is read also goes to a world, as the argument of formulas and of an action.
pub const VALUE: Target = Target {
    seeds: || {
        let numbers = Value::List(vec![Value::Int(1), Value::Fixed(Fixed::from_bits(3 << 31))]);
        let action = Value::List(vec![Value::Row(1), "Barn".into()]);
        let others = Value::List(vec![Value::Nothing, Value::Bool(true), Value::Date(24), Value::Being(BeingId(1))]);
        let record = Value::record([("Oats", Value::Int(2))]);
        [Value::Int(1), "Oats".into(), numbers, action, others, record].iter().map(bytes_of).collect()
    },
    mutate: |input, dice: &mut Dice| match dice.below(4) {
        0 => mutate::bytes::resize(input, 16, dice.one_in(2)),
        _ => mutate::bytes::change_element(input, dice.pick(&[4, 8]), dice),
    },
    run: |input| {
        let Ok(value) = Value::read(input) else { return Outcome::Refused };
        assert_eq!(Value::read(&bytes_of(&value)).expect("what was written should be read"), value);
        let mut game = Game::new(&BASE);
        game.tick(1);
        let world = game.runtime.world_mut(game.id).unwrap();
        let argument = [("a", value.clone())];
        for formula in ["\"{a}\"", "a + a", "size(a)", "farms[a].crop", "sum(x in a)"] {
            _ = world.query(formula, &argument);
        }
        for statements in ["houses[1].store = a", "farms[1].works = a", "news = a", "began = a"] {
            _ = world.execute(statements, &argument);
        }
        if let Value::List(arguments) = &value {
            _ = world.submit_action(Stamp { player: 1, ..Stamp::default() }, "Raise", arguments);
        }
        game.tick(1);
        let saved = game.save();
        assert!(game.load(&saved, false), "a game's own save should load");
        Outcome::Used
    },
};

fn bytes_of(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.write(&mut bytes);
    bytes
}

fn play(built: &Arc<Knowledge>, opened: &Arc<Knowledge>) {
    let (mut game, mut twin) = (Game::new(built), Game::new(opened));
    twin.runtime.world_mut(twin.id).unwrap().set_backend(Backend::Plain).unwrap();
    assert_eq!(game.tick(6), twin.tick(6), "the back ends differ");
    let saved = game.save();
    let hashes = game.tick(3);
    assert!(twin.load(&saved, false), "a game's own save should load");
    assert_eq!(twin.tick(3), hashes, "a loaded game differs");
    if game.load(&OLD_SAVE, true) {
        game.tick(2);
        assert!(twin.load(&game.save(), false), "a patched game's save should load");
        assert_eq!(game.tick(2), twin.tick(2), "a patched game differs after a save");
    }
}

struct Game {
    runtime: Runtime,
    id: WorldId,
}

impl Game {
    fn new(knowledge: &Arc<Knowledge>) -> Self {
        let mut runtime = Runtime::new();
        runtime.start().unwrap();
        let options =
            WorldOptions { knowledge: Some(knowledge.clone()), grid_size: Some([4, 4]), ..Default::default() };
        let id = runtime.create_world(options).expect("rules that were built should make a world");
        Self { runtime, id }
    }

    /// Ends the pass, and gives the hash and the bytes of each step of a kind.
    fn pull(&mut self, kind: StepKind) -> Vec<(u64, Vec<u8>)> {
        let mut found = Vec::new();
        while let Some(step) = self.runtime.next_step() {
            found.extend((step.kind == kind).then(|| (step.hash, self.runtime.step_bytes().unwrap().to_vec())));
        }
        found
    }

    fn tick(&mut self, count: u64) -> Vec<u64> {
        self.runtime.begin_ticks(self.id, count).unwrap();
        let hashes: Vec<_> = self.pull(StepKind::TickEnded).into_iter().map(|step| step.0).collect();
        assert_eq!(hashes.len() as u64, count, "no fault of the rules may stop the game");
        hashes
    }

    fn save(&mut self) -> Vec<u8> {
        self.runtime.save(self.id, b"").unwrap();
        self.runtime.begin_phase(Phase::AfterUpdate, 0).unwrap();
        self.pull(StepKind::Saved).pop().expect("a world should always save").1
    }

    fn load(&mut self, file: &[u8], accept_losses: bool) -> bool {
        let is_asked = self.runtime.load(self.id, file, accept_losses).is_ok();
        self.runtime.begin_phase(Phase::AfterUpdate, 0).unwrap();
        !self.pull(StepKind::Loaded).is_empty() && is_asked
    }
}
