//! What a match costs: rollback, idle traffic, joining, and many peers.

mod games;
mod network;

use std::process::ExitCode;

use keel_bench::Report;
use keel_core::base::Result;
use keel_core::net::MatchState;

use crate::games::Game;
use crate::network::{FRAMES_A_SECOND, Network};

const ROUND_TRIP: u64 = 130;
/// The rows of a table whose save has 5 MB.
const LARGE: usize = 50_000;
/// Every run is the same, so the least time of each frame over so many runs leaves out the machine's noise.
const RUNS: usize = 3;

fn main() -> ExitCode {
    let mut report = Report::new("Matches, at 60 ticks a second and a round trip of 130 ms");
    for measure in [rollback, idle_traffic, joining, many_peers] {
        measure(&mut report).expect("the benchmark's calls should succeed");
    }
    report.finish()
}

/// A match of so many peers that have all joined.
fn playing(peers: usize, rollback: bool, game: impl Fn() -> Result<Game>) -> Result<Network> {
    let mut network = Network::new(game()?, rollback, ROUND_TRIP)?;
    (1..peers).try_for_each(|_| network.join(game()?))?;
    network.idle(3)?;
    assert!(network.peers[1..].iter_mut().all(|peer| peer.info().state == MatchState::Joined));
    Ok(network)
}

/// The last of several runs, with the least time that each frame has taken in any.
fn steadiest(run: impl Fn() -> Result<Network>) -> Result<Network> {
    (1..RUNS).try_fold(run()?, |earlier, _| {
        let mut network = run()?;
        for (peer, earlier) in network.peers.iter_mut().zip(earlier.peers) {
            peer.frames.iter_mut().zip(earlier.frames).for_each(|(time, other)| *time = time.min(other));
        }
        Ok(network)
    })
}

fn percentile(frames: &mut [f64], place: usize) -> f64 {
    frames.sort_by(f64::total_cmp);
    frames[(frames.len() * place).div_ceil(100) - 1]
}

/// Each player acts ten times a second, and each action of the host's makes the guest roll back.
fn rollback(report: &mut Report) -> Result<()> {
    let mut network = steadiest(|| {
        let mut network = playing(2, true, Game::colony)?;
        network
            .run(5, |frame, peer, game| if (frame + peer as u64).is_multiple_of(6) { game.act() } else { Ok(()) })?;
        Ok(network)
    })?;
    let [host, guest] = &mut network.peers[..] else { unreachable!("two play") };
    report.figure("Rollback, on the colony with 10,000 creatures: rollbacks in 300 frames", guest.info().rollbacks);
    report.time("  the host's mean frame, which is one tick and its snapshot", host.frames.iter().sum::<f64>() / 300.0);
    report.time("  a guest's middle frame", percentile(&mut guest.frames, 50));
    report.at_most("  a guest's 99th frame in 100, in ms", percentile(&mut guest.frames, 99) * 1e3, 8.0);
    Ok(())
}

fn idle_traffic(report: &mut Report) -> Result<()> {
    for (rows, rollback) in [(100, false), (LARGE, false), (LARGE, true)] {
        let mut network = playing(2, rollback, || Game::of_table(rows, 1))?;
        network.idle(10)?;
        let mode = if rollback { "rollback" } else { "lockstep" };
        let what = format!("An idle player's kB a second, both ways, in {mode} with {rows} rows");
        report.at_most(&what, network.peers[1].traffic as f64 / 10e3, 2.0);
    }
    Ok(())
}

fn joining(report: &mut Report) -> Result<()> {
    let mut network = steadiest(|| {
        let mut network = playing(2, false, || Game::of_table(LARGE, 1))?;
        network.join(Game::of_table(LARGE, 1)?)?;
        network.idle(3)?;
        assert_eq!(network.peers[2].info().state, MatchState::Joined);
        Ok(network)
    })?;
    network.peers[0].game.save()?;
    let [size, sent] = [network.peers[0].game.saved_size, network.peers[2].traffic].map(|bytes| bytes as f64 / 1e6);
    report.figure("Joining: the MB of the world, and those that travel", format!("{size:.1} and {sent:.1}"));
    let frame = (1e5 / FRAMES_A_SECOND as f64).round() / 100.0;
    for (peer, who) in network.peers.iter_mut().zip(["the host", "a player", "the guest that joins"]) {
        report.at_most(&format!("  the longest frame of {who}, in ms"), percentile(&mut peer.frames, 100) * 1e3, frame);
    }
    Ok(())
}

/// The game does next to nothing, so all the time counts as the match's.
fn many_peers(report: &mut Report) -> Result<()> {
    let network = steadiest(|| {
        let mut network = playing(32, false, || Game::of_table(100, 0))?;
        network
            .run(10, |frame, peer, game| if (frame + peer as u64).is_multiple_of(12) { game.act() } else { Ok(()) })?;
        Ok(network)
    })?;
    for (peer, who) in network.peers.iter().zip(["the host", "a guest"]) {
        let what = format!("32 peers in lockstep, each with 5 commands a second: % of a core on {who}");
        report.at_most(&what, peer.frames.iter().sum::<f64>() / 10.0 * 100.0, 5.0);
    }
    Ok(())
}
