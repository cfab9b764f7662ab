//! Seeded matches of 2 to 8 peers on a bad network. All must end with the hash of the recorded replay.

use keel_core::base::Random;
use keel_core::net::{MatchOptions, MatchState, NoticeKind};
use keel_core::runtime::{Certainty, Stamp};
use keel_core::time::Ratio;

use crate::game::{Game, PAY};
use crate::network::{MS, Network};

const FRAMES: u64 = 900;

/// What the seeds have met between them, so that none of it can drop out unseen.
#[derive(Debug, Default)]
struct Met {
    rollbacks: u64,
    rejoins: usize,
    lags: usize,
    early_commands: usize,
}

struct Simulation {
    network: Network,
    random: Random,
    /// The options of each guest.
    options: Vec<MatchOptions>,
    /// The commands of each guest since it was last cut off, which must all apply, in order.
    sent: Vec<Vec<Vec<u8>>>,
    commands: u32,
}

impl Simulation {
    fn chance(&mut self, one_in: u64) -> bool {
        self.random.below(one_in) == 0
    }

    fn add_guest(&mut self) {
        let watch = !self.options.is_empty() && self.chance(6);
        let options = MatchOptions { watch, report_outcomes: true, ..Default::default() };
        let index = self.network.add(Game::new(), options.clone(), self.random.below(150));
        self.network.guests[index].jitter = self.random.below(60) * MS;
        self.options.push(options);
        self.sent.push(Vec::new());
    }

    fn next_command(&mut self) -> Vec<u8> {
        self.commands += 1;
        self.commands.to_le_bytes().into()
    }

    fn play(&mut self, index: usize) {
        let (bytes, roll) = (self.next_command(), self.random.below(600));
        let speed = Ratio::new(self.random.below(6) as u32 + 1, 2).unwrap();
        let game = self.network.guest(index);
        match roll {
            0..40 => self.sent[index].extend(game.submit(PAY, &bytes).map(|_| bytes)),
            40 => {
                let tick = game.info().confirmed_tick + 1 + self.random.below(100);
                // It is refused if the guest has heard of that tick already.
                _ = game.world().submit(Stamp { tick, ..Stamp::default() }, PAY, &[1]);
            }
            41 => game.pause(true),
            42..60 => game.pause(false),
            60 => game.clock().write().unwrap().set_speed(speed),
            61..120 => game.runtime.apply_commands(game.id).unwrap(),
            120 => game.runtime.save(game.id, b"").unwrap(),
            _ => {}
        }
    }

    /// Guest 0 is never cut off, so that it can record the whole match.
    fn disturb(&mut self, index: usize, met: &mut Met) {
        let until = self.network.now + self.random.below(1500) * MS;
        match (self.network.guest(index).info().state, self.random.below(900)) {
            (MatchState::Alone, 0..60) => {
                self.network.join(index, self.options[index].clone());
                met.rejoins += 1;
            }
            (_, 0) => self.network.guests[index].stalled_until = until,
            (_, 1) => self.network.guests[index].frozen_until = until,
            (_, 2) if index > 0 => {
                let host_notices = self.options[index].watch || self.chance(2);
                self.network.cut(index, host_notices);
                self.sent[index].clear();
                self.network.guest(index).frame(0);
            }
            _ => {}
        }
    }
}

fn simulate(seed: u64, met: &mut Met) {
    let (peers, mut random) = (2 + seed as usize % 7, Random::new(seed));
    let (rollback, input_delay, watch) = (seed % 2 == 1, random.below(3) as u32, seed.is_multiple_of(5));
    let mut host = Game::new();
    host.runtime.record(host.id, b"").unwrap();
    let options = MatchOptions { rollback, input_delay, watch, max_players: 16, timeout: 4000, ..Default::default() };
    let mut network = Network::new(host, options);
    network.random = Random::new(!seed);
    let mut simulation = Simulation { network, random, options: Vec::new(), sent: Vec::new(), commands: 0 };
    simulation.add_guest();
    simulation.network.run(1000);
    let recorder = simulation.network.guest(0);
    recorder.runtime.record(recorder.id, b"").unwrap();
    let recorded_from = recorder.steps.len();

    for frame in 0..FRAMES {
        if simulation.options.len() < peers - 1 && frame % 60 == 0 {
            simulation.add_guest();
        }
        for index in 0..simulation.options.len() {
            simulation.disturb(index, met);
            if simulation.network.guest(index).info().state == MatchState::Joined && !simulation.options[index].watch {
                simulation.play(index);
            }
        }
        if simulation.chance(20) {
            let bytes = simulation.next_command();
            simulation.network.host.submit(PAY, &bytes).unwrap();
        }
        simulation.network.frame();
    }

    let Simulation { mut network, options, sent, .. } = simulation;
    network.run(2000);
    for (index, options) in options.iter().enumerate() {
        if network.guest(index).info().state == MatchState::Alone {
            network.join(index, options.clone());
        }
    }
    network.host.pause(false);
    network.run(5000);
    assert_eq!(network.host.heard(NoticeKind::Desync), [], "seed {seed}");

    // A guest's own replay, through all its rollbacks, has the host's hashes.
    let recorder = network.guest(0);
    met.early_commands += recorder.steps[recorded_from..].iter().filter(|step| step.early).count();
    recorder.runtime.end_replay(recorder.id).unwrap();
    recorder.pull();
    let replayed = Game::replay(&recorder.file, None);
    assert!(replayed.hashes.len() > 200, "seed {seed}");
    assert!(replayed.hashes.iter().all(|(tick, hash)| network.host.hashes[tick] == *hash), "seed {seed}");
    // So do its events: each that happened came once.
    network.agree();
    let has_happened = |one: &&(_, Certainty)| matches!(one.1, Certainty::Certain | Certainty::Confirmed);
    let happened = network.guest(0).events.iter().filter(has_happened).count();
    assert_eq!(happened, network.host.applied.len(), "seed {seed}");
    network.host.pause(false);
    network.run(1000);

    // A rollback could wipe the planted fault away, so it is planted at each run of its tick.
    let odd = seed as usize % network.guests.len();
    network.guest(odd).hook = |game, step| {
        if step.kind == keel_core::runtime::StepKind::Tick && game.heard(NoticeKind::Desync).is_empty() {
            game.set_gold(15, 1234);
        }
    };
    network.run(300);
    network.guest(odd).hook = |_, _| {};
    network.run(3000);
    network.agree();
    let reports = network.host.heard(NoticeKind::Desync);
    assert!(
        !reports.is_empty() && reports[0].1.ends_with("towns.columns.gold[14] (row 15): 0 against 1234"),
        "{reports:?}"
    );

    network.host.runtime.end_replay(network.host.id).unwrap();
    network.host.pull();
    let end = Game::replay(&network.host.file, None).world().hash();
    for (guest, sent) in network.guests.iter_mut().zip(sent) {
        let info = guest.game.info();
        assert_eq!((info.state, guest.game.world().hash()), (MatchState::Joined, end), "seed {seed}");
        let applied = network.host.applied.iter().filter(|one| one.1 == info.player && sent.contains(&one.2));
        assert!(applied.map(|one| &one.2).eq(&sent), "seed {seed}: player {}", info.player);
        met.rollbacks += info.rollbacks;
    }
    met.lags += network.host.heard(NoticeKind::Lagging).len();
}

/// `KEEL_MATCH_SEEDS` asks for more.
#[test]
fn every_peer_ends_with_the_hash_of_the_replay() {
    let mut met = Met::default();
    let seeds = std::env::var("KEEL_MATCH_SEEDS").map_or(8, |count| count.parse().unwrap());
    (0..seeds).for_each(|seed| simulate(seed, &mut met));
    assert!(met.rollbacks > 500 && met.rejoins > 3 && met.lags > 3 && met.early_commands > 3, "{met:?}");
}
