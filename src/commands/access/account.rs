//! `elomill account`.

use elomill_proto::{Capability, v1};
use elomill_server::{Account, encode_role, internal::NamedRole};

use super::{ListArgs, NAMED_ROLES, print_link, yes_or_no};
use crate::client::{Client, ask};
use crate::endpoint::{EndpointArgs, Intent};
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the accounts
    List(ListArgs),
    /// Change an account's role or trust, or disable it
    Set(SetArgs),
    /// Clear an account's password, and print the link that sets a new one
    Reset {
        /// The account's name
        name: String,
        #[command(flatten)]
        endpoint: EndpointArgs,
    },
}

#[derive(clap::Args)]
pub struct SetArgs {
    /// The account's name
    name: String,
    #[command(flatten)]
    change: Change,
    #[command(flatten)]
    list: ListArgs,
}

#[derive(clap::Args)]
#[group(required = true)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
struct Change {
    /// The most that it and its tokens may do
    #[arg(long, value_name = NAMED_ROLES)]
    role: Option<NamedRole>,
    /// Run its new tests without approval
    #[arg(long, conflicts_with = "untrusted")]
    trusted: bool,
    /// Have its new tests wait for approval
    #[arg(long)]
    untrusted: bool,
    /// Shut it out, with all of its tokens
    #[arg(long, conflicts_with = "enabled")]
    disabled: bool,
    /// Let it in again
    #[arg(long)]
    enabled: bool,
}

pub async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::List(args) => {
            let reply = ask(args.endpoint.resolve_to(Intent::Read)?, async |to| {
                to.accounts().list_accounts(v1::Done {}).await
            });
            print(reply.await?.accounts, args.json)
        }
        Command::Set(args) => set(args).await,
        Command::Reset { name, endpoint } => {
            let request = v1::ResetPasswordRequest { name };
            print_link(endpoint.resolve_to(Intent::Change)?, None, async |to| {
                to.accounts().reset_password(request.clone()).await
            })
            .await
        }
    }
}

async fn set(SetArgs { name, change, list }: SetArgs) -> anyhow::Result<()> {
    let switch = |on: bool, off: bool| (on || off).then_some(on);
    let request = v1::ChangeAccountRequest {
        name,
        role: change.role.map(|it| encode_role(it.role)),
        approver: change.role.map(|it| it.approver),
        trusted: switch(change.trusted, change.untrusted),
        disabled: switch(change.disabled, change.enabled),
    };
    let changed = Client::with(list.endpoint.resolve_to(Intent::Change)?, async |client| {
        if request.approver == Some(true) {
            client.require([Capability::Teams]).await?;
        }
        client
            .call(async |to| to.accounts().change_account(request.clone()).await)
            .await
    });
    print(vec![changed.await?], list.json)
}

fn print(accounts: Vec<v1::Account>, json: bool) -> anyhow::Result<()> {
    let accounts: Vec<Account> = terminal::known(accounts, |it| format!("Account {}", it.name));
    let headings = ["NAME", "ROLE", "TRUSTED", "DISABLED", "PASSWORD"];
    terminal::print_list(&accounts, json, headings, |account| {
        [
            account.name.clone(),
            account.role_name().to_owned(),
            yes_or_no(account.trusted),
            yes_or_no(account.disabled),
            yes_or_no(account.has_password),
        ]
    })
}
