//! Chooses the network to embed, as the Makefile does: `EVALFILE`, or else the one in this folder.

use std::{env, io, path};

fn main() -> io::Result<()> {
    let chosen = env::var_os("EVALFILE").filter(|path| !path.is_empty());
    let network = path::absolute(chosen.unwrap_or("default.nnue".into()))?;
    println!("cargo::rerun-if-env-changed=EVALFILE");
    println!("cargo::rustc-env=ELOMILL_NETWORK={}", network.display());
    Ok(())
}
