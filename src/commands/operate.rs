//! The operator's commands on a data directory: `token` and `backup`.

use std::path::PathBuf;

use elomill_server::{Role, TokenOrder};

use crate::place::DataArgs;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum TokenCommand {
    /// Make a token and print it. It cannot be shown again.
    Create {
        #[command(flatten)]
        data: DataArgs,
        /// What it may do
        #[arg(long, value_name = "admin|developer|worker", value_parser = role)]
        role: Role,
        /// Whose it is, as tests and workers will show [default: the role]
        #[arg(long, value_name = "NAME")]
        owner: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct BackupArgs {
    /// A new folder for the copy. To restore it, serve it with --data.
    target: PathBuf,
    #[command(flatten)]
    data: DataArgs,
}

pub async fn token(command: TokenCommand) -> anyhow::Result<()> {
    let TokenCommand::Create { data, role, owner } = command;
    let order = TokenOrder {
        owner,
        ..TokenOrder::new(role)
    };
    Ok(terminal::print(data.open()?.create_token(&order).await?)?)
}

pub async fn backup(args: BackupArgs) -> anyhow::Result<()> {
    args.data.open()?.back_up(&args.target).await?;
    let target = args.target.display();
    Ok(terminal::print(format!(
        "Copied to {target}; `elomill serve --data {target}` restores it."
    ))?)
}

fn role(text: &str) -> Result<Role, &'static str> {
    text.parse()
        .map_err(|_| "the roles are admin, developer and worker")
}
