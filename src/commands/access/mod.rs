//! The commands on who may use a coordinator: `token`, `account`, `invite`, `login` and
//! `audit-log`.

pub mod account;
pub mod audit_log;
pub mod invite;
pub mod login;
pub mod token;

use elomill_proto::validate::required;
use elomill_proto::{Capability, Connection, v1};
use elomill_server::{Invitation, Role};
use tonic::{Response, Status};

use crate::client::Client;
use crate::endpoint::{Endpoint, EndpointArgs, serve_command};
use crate::serve_marker::ServeMarker;
use crate::terminal;

const ROLES: &str = "admin|developer|worker";
const NAMED_ROLES: &str = "admin|approver|developer|worker";
const TIME_FORMAT: &str = "%Y-%m-%d %H:%M UTC";

/// The flags of a command that lists something.
#[derive(clap::Args)]
pub struct ListArgs {
    #[command(flatten)]
    endpoint: EndpointArgs,
    /// Print an array as JSON
    #[arg(long)]
    json: bool,
}

fn role(text: &str) -> Result<Role, &'static str> {
    text.parse()
        .map_err(|_| "the roles are admin, developer and worker")
}

/// Asks for a link, and prints it alone on stdout.
async fn print_link(
    endpoint: Endpoint,
    need: Option<Capability>,
    call: impl AsyncFn(&Connection) -> Result<Response<v1::InvitationLink>, Status>,
) -> anyhow::Result<()> {
    Client::with(endpoint, async |client| {
        if need.is_some() {
            client.require(need).await?;
        }
        let link = client.call(call).await?;
        let invitation: Invitation = required("invitation", link.invitation)?;
        let base = match &client.endpoint {
            Endpoint::Remote(_) => client.connection.url(),
            Endpoint::Local(dir) if ServeMarker::of(dir).is_set() => &link.base_url,
            // A local test's port closes with its command, so a link to it would not work later.
            Endpoint::Local(dir) => {
                terminal::note(format!(
                    "Start `{}`, and put its address before:",
                    serve_command(dir)
                ));
                ""
            }
        };
        terminal::print(format!("{base}{}", link.path))?;
        let end = invitation.expires_at.strftime(TIME_FORMAT);
        let times = if invitation.uses > 1 {
            format!("{} times", invitation.uses)
        } else {
            "once".to_owned()
        };
        terminal::note(format!("The link works {times}, until {end}."));
        Ok(())
    })
    .await
}

fn yes_or_no(flag: bool) -> String {
    if flag { "yes" } else { "no" }.to_owned()
}
