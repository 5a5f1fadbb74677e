//! `elomill invite`.

use std::num::NonZeroU32;
use std::time::Duration;

use elomill_proto::{Capability, v1};
use elomill_server::{Invitation, encode_role, internal::NamedRole};

use super::{ListArgs, NAMED_ROLES, TIME_FORMAT, print_link, yes_or_no};
use crate::client::ask;
use crate::endpoint::{EndpointArgs, Intent};
use crate::terminal;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The role of the new account
    #[arg(long, value_name = NAMED_ROLES, default_value = "developer")]
    role: NamedRole,
    /// How many people can use the link
    #[arg(long, value_name = "N", default_value_t = NonZeroU32::MIN)]
    uses: NonZeroU32,
    /// Run the new account's tests without approval
    #[arg(long)]
    trusted: bool,
    /// How long the link works
    #[arg(long, value_name = "N", default_value_t = 7)]
    days: u16,
    #[command(flatten)]
    endpoint: EndpointArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the invitations that can still be used
    List(ListArgs),
    /// Make an invitation useless
    Revoke {
        /// The invitation's number, as `elomill invite list` gives it
        id: i64,
        #[command(flatten)]
        endpoint: EndpointArgs,
    },
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    match args.command {
        None => {
            let request = v1::InviteRequest {
                role: encode_role(args.role.role),
                approver: args.role.approver,
                uses: args.uses.get(),
                trusted: args.trusted,
                lifetime_seconds: Duration::from_hours(24 * u64::from(args.days)).as_secs(),
            };
            let endpoint = args.endpoint.resolve_to(Intent::Add)?;
            let need = (request.approver || request.uses > 1).then_some(Capability::Teams);
            print_link(endpoint, need, async |to| {
                to.accounts().invite(request).await
            })
            .await
        }
        Some(Command::List(args)) => list(args).await,
        Some(Command::Revoke { id, endpoint }) => {
            let request = v1::IdRequest { id };
            ask(endpoint.resolve_to(Intent::Change)?, async |to| {
                to.accounts().withdraw_invitation(request).await
            })
            .await?;
            Ok(terminal::print(format!("Revoked invitation {id}."))?)
        }
    }
}

async fn list(args: ListArgs) -> anyhow::Result<()> {
    let reply = ask(args.endpoint.resolve_to(Intent::Read)?, async |to| {
        to.accounts().list_invitations(v1::Done {}).await
    });
    let invitations: Vec<Invitation> = terminal::known(reply.await?.invitations, |it| {
        format!("Invitation {}", it.id)
    });
    let headings = ["ID", "ROLE", "TRUSTED", "EXPIRES", "BY", "USES", "RESETS"];
    terminal::print_list(&invitations, args.json, headings, |invitation| {
        [
            invitation.id.to_string(),
            invitation.role_name().to_owned(),
            yes_or_no(invitation.trusted),
            invitation.expires_at.strftime(TIME_FORMAT).to_string(),
            invitation.invited_by.clone().unwrap_or_default(),
            invitation.uses.to_string(),
            invitation.account.clone().unwrap_or_default(),
        ]
    })
}
