//! Accounts, with their roles, their passwords and the games that they have given.

use std::collections::HashSet;

use serde_json::{Value, json};
use sqlx::sqlite::SqliteRow;

use super::ImportReport;
use super::installation::{Config, Fields, Installation};
use crate::auth::{hash_from_django, is_local, label};
use crate::store::{ImportedAccount, Store};
use crate::{Account, Error, Role};

pub(super) async fn import(
    source: &Installation,
    rows: &[SqliteRow],
    store: &Store,
    report: &mut ImportReport,
) -> Result<(), Error> {
    let (mut accounts, mut names) = (Vec::new(), HashSet::new());
    for row in rows {
        let name: String = row.field("username").unwrap_or_default();
        let mut leave_out =
            |what: &str, why: &str| report.left_out.push(format!("{what} {name:?}: {why}"));
        match read(row, &source.config) {
            Err(why) => leave_out("the account", &why),
            Ok(_) if !names.insert(name.to_ascii_lowercase()) => {
                leave_out(
                    "the account",
                    "an older one has the same name in another letter case",
                );
            }
            Ok(account) => {
                if account.password_hash.is_none() {
                    leave_out(
                        "the password of",
                        "it is not hashed by PBKDF2-SHA256 or Argon2; an admin can reset it",
                    );
                }
                accounts.push(account);
            }
        }
    }
    let (added, taken) = store.import_accounts(&accounts).await?;
    report.accounts = added;
    report.left_out.extend(taken.iter().map(|name| {
        format!("the role and the password of {name:?}: an account here has that name, and now has its tests and games")
    }));
    if source.config.require_login_to_view {
        report
            .left_out
            .push("require_login_to_view: give `elomill serve` the flag --private".to_owned());
    }
    Ok(())
}

fn read(row: &SqliteRow, config: &Config) -> Result<ImportedAccount, String> {
    let name =
        label("name", &row.field::<String>("username")?).map_err(|error| error.to_string())?;
    if is_local(&name) {
        return Err("names that end in @local are reserved".to_owned());
    }
    let (is_admin, approver): (bool, bool) =
        (row.field("is_superuser")?, row.or_default("approver")?);
    let is_enabled = row.field::<bool>("is_active")? && (is_admin || row.or_default("enabled")?);
    let password_hash = hash_from_django(&row.field::<String>("password")?).map(str::to_owned);
    let engine: String = row.or_default("engine")?;
    let repositories: Value =
        serde_json::from_str(&row.or_default::<String>("repos")?).unwrap_or_default();
    Ok(ImportedAccount {
        account: Account {
            name,
            role: if is_admin {
                Role::Admin
            } else {
                Role::Developer
            },
            trusted: is_admin || (approver && !config.use_cross_approval),
            approver: approver && !is_admin,
            disabled: !is_enabled,
            has_password: password_hash.is_some(),
            created_at: row.moment("date_joined")?,
        },
        password_hash,
        games: row.or_default("games")?,
        last_used: json!({"dev-repo": repositories[&engine].as_str().unwrap_or_default(), "engine": engine}),
    })
}
