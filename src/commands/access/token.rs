//! `elomill token`.

use anyhow::ensure;
use elomill_proto::v1;
use elomill_server::{Role, Token, TokenOrder, encode_role};

use super::{ListArgs, ROLES, TIME_FORMAT, role};
use crate::client::ask;
use crate::endpoint::{Endpoint, EndpointArgs, Intent};
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a token and print it. It cannot be shown again.
    Create(CreateArgs),
    /// List your tokens, or as an admin everyone's
    List(ListArgs),
    /// Make a token useless, and end its connections
    Revoke {
        /// The token's number, as `elomill token list` gives it
        id: i64,
        #[command(flatten)]
        endpoint: EndpointArgs,
    },
}

#[derive(clap::Args)]
pub struct CreateArgs {
    #[command(flatten)]
    endpoint: EndpointArgs,
    /// What it may do
    #[arg(long, value_name = ROLES, value_parser = role)]
    role: Role,
    /// Its account, which on a data folder is made if need be [default: one named after the role;
    /// with --server, yours]
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// What it is for, as `elomill token list` will show
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Make its account one whose tests wait for approval [default owner: guest]
    #[arg(long)]
    untrusted: bool,
}

pub async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Create(args) => Ok(terminal::print(create(args).await?)?),
        Command::List(args) => list(args).await,
        Command::Revoke { id, endpoint } => {
            let request = v1::IdRequest { id };
            let token = ask(endpoint.resolve_to(Intent::Change)?, async |to| {
                to.accounts().revoke_token(request).await
            });
            let owner = token.await?.owner;
            Ok(terminal::print(format!("Revoked token {id} of {owner}."))?)
        }
    }
}

async fn create(args: CreateArgs) -> anyhow::Result<String> {
    let order = TokenOrder {
        role: args.role,
        owner: args.owner,
        name: args.name.unwrap_or_default(),
        trusted: !args.untrusted,
    };
    let endpoint = args.endpoint.resolve_to(Intent::Add)?;
    if let Endpoint::Local(dir) = endpoint {
        return Ok(dir.create_token(&order).await?);
    }
    ensure!(
        order.trusted,
        "with a server, a token is as trusted as its account; see `elomill account set`"
    );
    let request = v1::CreateTokenRequest {
        role: encode_role(order.role),
        name: order.name,
        owner: order.owner,
    };
    let made = ask(endpoint, async |to| {
        to.accounts().create_token(request.clone()).await
    });
    Ok(made.await?.secret)
}

async fn list(args: ListArgs) -> anyhow::Result<()> {
    let reply = ask(args.endpoint.resolve_to(Intent::Read)?, async |to| {
        to.accounts().list_tokens(v1::Done {}).await
    });
    let tokens: Vec<Token> = terminal::known(reply.await?.tokens, |it| format!("Token {}", it.id));
    let headings = ["ID", "OWNER", "ROLE", "CREATED", "NAME"];
    terminal::print_list(&tokens, args.json, headings, |token| {
        [
            token.id.0.to_string(),
            token.owner.clone(),
            token.role.to_string(),
            token.created_at.strftime(TIME_FORMAT).to_string(),
            token.name.clone(),
        ]
    })
}
