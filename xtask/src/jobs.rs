//! Runs independent checks side by side.

use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Result, ensure};

/// A check that can run beside others, since it writes only its own files. It must start no debug build, or Cargo would
/// replace the programs that the Rust suite is testing.
pub struct Job {
    name: String,
    /// About how many seconds it takes. Long jobs start first, so that none is left running alone at the end.
    seconds: u32,
    work: Box<dyn FnOnce() -> Result<()> + Send>,
}

impl Job {
    pub fn new(name: impl Into<String>, seconds: u32, work: impl FnOnce() -> Result<()> + Send + 'static) -> Self {
        Self { name: name.into(), seconds, work: Box::new(work) }
    }
}

/// All of them run, so that one run shows every failure.
pub fn run(mut jobs: Vec<Job>) -> Result<()> {
    jobs.sort_by_key(|job| job.seconds);
    let state = Mutex::new((jobs, Vec::new()));
    let lock = || state.lock().expect("no job runs under the lock");
    let next = || lock().0.pop();
    // One more than there are cores, since the Godot jobs often wait.
    let workers = std::thread::available_parallelism().map_or(1, usize::from) + 1;
    std::thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some(Job { name, work, .. }) = next() {
                    let start = Instant::now();
                    match work() {
                        Ok(()) => println!("Passed in {} s: {name}", start.elapsed().as_secs()),
                        Err(cause) => {
                            println!("Failed: {name}");
                            lock().1.push(format!("{name} failed: {cause:#}"));
                        }
                    }
                }
            });
        }
    });
    let failures = &lock().1;
    ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::time::Duration;

    use super::*;

    #[test]
    fn jobs_run_side_by_side_and_a_failure_names_its_job() {
        let (send, receive) = channel();
        let waits = Job::new("waits", 2, move || Ok(receive.recv_timeout(Duration::from_secs(60))?));
        run(vec![waits, Job::new("sends", 1, move || Ok(send.send(())?))]).unwrap();

        let jobs = vec![Job::new("sound", 1, || Ok(())), Job::new("broken", 1, || anyhow::bail!("the cause"))];
        assert_eq!(run(jobs).unwrap_err().to_string(), "broken failed: the cause");
    }
}
