//! A session of the `keel` command: each call, then what it printed on both streams, then its exit status.
//!
//! `$OUT` is a folder to write in. Of a call that ends in `> anything`, only the status is promised.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::keel;

pub const PROMPT: &str = "$ keel ";
const UNREAD: &str = " > anything";
/// The keys of a diagnostic whose wording may improve.
const FOR_PEOPLE: [&str; 2] = ["message", "suggestion"];

/// The session as this build plays its calls in `folder`.
pub fn record(session: &str, folder: &Path, out: &Path) -> Result<String> {
    session.lines().filter_map(|line| line.strip_prefix(PROMPT)).map(|call| play(call, folder, out)).collect()
}

fn play(call: &str, folder: &Path, out: &Path) -> Result<String> {
    let words = call.trim_end_matches(UNREAD).split(' ').map(|word| word.replace("$OUT", &out.to_string_lossy()));
    let output = keel("")?.current_dir(folder).args(words).output()?;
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

/// An object of JSON on one line may gain keys, so each is replaced by the fullest released one that it holds.
pub fn narrow(released: &str, now: &str) -> String {
    let object = |line| serde_json::from_str(line).ok().filter(Value::is_object);
    let objects: Vec<_> = released.lines().filter_map(|line| Some((line, object(line)?))).collect();
    let held = |whole: Value| objects.iter().filter(|it| holds(&whole, &it.1)).map(|it| it.0).max_by_key(|it| it.len());
    now.lines().flat_map(|line| [object(line).and_then(held).unwrap_or(line), "\n"]).collect()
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
    fn keeps(released: &str, now: &str) -> bool {
        super::narrow(released, now) == released
    }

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
