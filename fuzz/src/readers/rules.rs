use std::sync::{Arc, LazyLock};

use keel_core::knowledge::Knowledge;
use keel_core::rules::{self, Backend};
use keel_core::runtime::{Phase, Runtime, StepKind, WorldId, WorldOptions};

use crate::samples::{self, named};
use crate::{Outcome, Target, bundle, exercise, mutate};

const GAME: [(&str, &str); 3] =
    [("base/a.json", samples::FIEF), ("base/a.rules", samples::FIEF_RULES), ("mod/a.rules", samples::FIEF_MOD)];

/// A save of the unchanged game, for each variant to load as a patch would.
static OLD_SAVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut game = Game::new(&Arc::new(exercise::knowledge::build(&named(&GAME[..2])).unwrap()));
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
