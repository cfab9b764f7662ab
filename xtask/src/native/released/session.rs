//! A session of the `keel` command: each call, then what it printed on both streams, then its exit status.
//!
//! `$OUT` is a folder to write in. Of a call that ends in `> anything`, only the status is promised.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{Run, cargo, target};

const PROMPT: &str = "$ keel ";
const UNREAD: &str = " > anything";
/// The keys of a diagnostic whose wording may improve.
const FOR_PEOPLE: [&str; 2] = ["message", "suggestion"];

/// The session as this build plays its calls in `folder`.
pub fn record(session: &str, folder: &Path, out: &Path) -> Result<String> {
    cargo("build --locked --package keel-cli").run()?;
    session.lines().filter_map(|line| line.strip_prefix(PROMPT)).map(|call| play(call, folder, out)).collect()
}

/// Fails at the first call that this build answers otherwise, or else gives how many there are.
pub fn check(session: &str, folder: &Path, out: &Path) -> Result<usize> {
    let (now, calls) = (record(session, folder, out)?, session.matches(PROMPT).count());
    ensure!(calls > 0, "the session has no call");
    for (released, now) in session.split(PROMPT).zip(now.split(PROMPT)) {
        ensure!(keeps(released, now), "this build gives\n{PROMPT}{now}in place of\n{PROMPT}{released}");
    }
    Ok(calls)
}

fn play(call: &str, folder: &Path, out: &Path) -> Result<String> {
    let words = call.trim_end_matches(UNREAD).split(' ').map(|word| word.replace("$OUT", &out.to_string_lossy()));
    let output = Command::new(target().join("debug/keel")).current_dir(folder).args(words).output()?;
    let status = output.status.code().with_context(|| format!("`keel {call}` ended with {}", output.status))?;
    let printed = if call.ends_with(UNREAD) { Vec::new() } else { [output.stdout, output.stderr].concat() };
    let lines: String = String::from_utf8(printed)?.lines().map(|line| promised(line) + "\n").collect();
    Ok(format!("{PROMPT}{call}\n{lines}exit {status}\n\n"))
}

fn promised(line: &str) -> String {
    let Ok(Value::Object(mut object)) = serde_json::from_str(line) else { return line.to_owned() };
    object.retain(|key, _| !FOR_PEOPLE.contains(&key.as_str()));
    Value::Object(object).to_string()
}

/// Lines must be equal, but an object of JSON on one line may gain keys.
fn keeps(released: &str, now: &str) -> bool {
    let keeps_line = |(released, now)| match (serde_json::from_str(released), serde_json::from_str(now)) {
        (Ok(released @ Value::Object(_)), Ok(now)) => holds(&now, &released),
        _ => released == now,
    };
    released.lines().count() == now.lines().count() && released.lines().zip(now.lines()).all(keeps_line)
}

fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| holds(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        _ => whole == part,
    }
}

#[cfg(test)]
mod tests {
    use super::keeps;

    #[test]
    fn json_may_gain_keys_and_nothing_else_may_change() {
        let released = "1.5\n{\"steps\":[{\"line\":2}]}\nexit 0\n";
        assert!(keeps(released, &released.replace(":2}", ":2,\"more\":true}")));
        for (old, new) in
            [("1.5", "1.50"), (":2", ":3"), ("line", "row"), ("}]", "},{}]"), ("0\n", "1\n"), ("0\n", "0\nx")]
        {
            assert!(!keeps(released, &released.replace(old, new)), "{new}");
        }
    }
}
