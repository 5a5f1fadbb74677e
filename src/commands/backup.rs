//! `elomill backup`.

use std::path::PathBuf;

use crate::endpoint::{DataArgs, Intent};
use crate::os::Interrupts;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A new folder for the copy. To restore it, copy it to where the data folder was.
    target: PathBuf,
    #[command(flatten)]
    data: DataArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let data = args.data.open_to(Intent::Change)?;
    let copying = async { Ok(data.back_up(&args.target).await?) };
    Interrupts::catch()?.with_hangups()?.unless(copying).await?;
    let target = args.target.display();
    Ok(terminal::print(format!(
        "Copied to {target}; `elomill doctor --data {}` checks it.",
        crate::os::quote(&target.to_string())
    ))?)
}
