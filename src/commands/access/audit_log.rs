//! `elomill audit-log`.

use elomill_proto::{v1, validate};
use elomill_server::AuditEntry;

use super::{ListArgs, TIME_FORMAT};
use crate::client::ask;
use crate::endpoint::Intent;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// How many entries to show, up to 500
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=500))]
    limit: u32,
    /// Show the entries that are older than this one
    #[arg(long, value_name = "ID")]
    before: Option<i64>,
    #[command(flatten)]
    list: ListArgs,
}

pub async fn run(
    Args {
        limit,
        before,
        list,
    }: Args,
) -> anyhow::Result<()> {
    let request = v1::ReadAuditLogRequest { before, limit };
    let reply = ask(list.endpoint.resolve_to(Intent::Read)?, async |to| {
        to.accounts().read_audit_log(request).await
    });
    let entries: Vec<AuditEntry> = validate::each(reply.await?.entries)?;
    let headings = ["ID", "WHEN", "WHO", "WHAT", "DETAIL"];
    terminal::print_list(&entries, list.json, headings, |entry| {
        [
            entry.id.to_string(),
            entry.at.strftime(TIME_FORMAT).to_string(),
            entry.actor.clone(),
            entry.action.clone(),
            entry.detail.clone(),
        ]
    })
}
