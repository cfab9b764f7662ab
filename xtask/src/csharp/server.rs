//! A match between a C++ server and a C# client, each in a process of its own, on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::dotnet::{Host, Program};
use crate::native::{Library, Linking};
use crate::shell::{Run, scratch};

pub fn check(library: &Library, tests: &Program) -> Result<()> {
    let (source, program) = ("tests/native/match_server.cpp".into(), scratch("match-server")?.join("server"));
    let program = library.link(&[source], Linking::Static, program)?;
    for host in [Host::Mono, Host::DotNet] {
        let mut server = Command::new(&program).stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(server.stdout.take().context("reading the server")?).lines();
        let port = lines.next().context("the C++ server printed no port")??;
        let played = tests.on(host).and_then(|mut client| client.args(["--join", &port]).read());
        if played.is_err() {
            server.kill()?;
        }
        let (ended, served) = (server.wait()?, lines.next().transpose()?.unwrap_or_default());
        let played = played?;
        ensure!(
            ended.success() && played.trim() == served,
            "the C++ server says `{served}`, and the client `{played}`"
        );
        println!("A C++ server and a client on {host:?}. {served}");
    }
    Ok(())
}
