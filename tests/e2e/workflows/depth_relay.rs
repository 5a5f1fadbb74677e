//! Runs as `relay DEPTH ENGINE`, and makes the engine search to the depth of an option `Depth`.
//! A shell could do it, but reads a byte at a time, which costs more than these searches.

use std::io::{self, Write};
use std::process::{Command, Stdio};

fn main() -> io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let mut depth = arguments.next().unwrap();
    let mut engine = Command::new(arguments.next().unwrap())
        .stdin(Stdio::piped())
        .spawn()?;
    let mut input = engine.stdin.take().unwrap();
    for line in io::stdin().lines() {
        let mut line = line?;
        if let Some(value) = line.strip_prefix("setoption name Depth value ") {
            depth = value.to_owned();
            continue;
        }
        match line.split(' ').next() {
            Some("uci") => println!("option name Depth type spin default {depth} min 1 max 9"),
            Some("go") => line = format!("go depth {depth}"),
            Some("quit") => break,
            _ => {}
        }
        input.write_all((line + "\n").as_bytes())?;
    }
    drop(input);
    engine.wait().map(drop)
}
