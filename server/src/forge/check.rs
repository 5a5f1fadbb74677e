//! Trying a connection, and saying what it lacks.

use std::collections::BTreeMap;

use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::api::{Api, context};
use super::client::Failure;
use super::connection::{Connection, ForgeKind, Health};
use super::target::Source;
use crate::{Coordinator, Error};

/// An engine's connection to its forge, as it has just been tried.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Forge")]
pub struct ForgeReport {
    /// The forge's software.
    pub kind: ForgeKind,
    /// The repository's page.
    pub url: String,
    /// The seconds between two looks at the forge that no delivery has asked for.
    pub poll_seconds: u32,
    /// Where the forge's webhook must send its deliveries.
    pub webhook_url: String,
    /// What works.
    pub working: Vec<String>,
    /// What does not, each with its remedy.
    pub missing: Vec<String>,
}

pub(super) async fn report(
    coordinator: &Coordinator,
    connection: Connection,
    health: Health,
) -> Result<ForgeReport, Error> {
    let mut report = ForgeReport {
        kind: connection.kind,
        url: connection.url.clone(),
        poll_seconds: connection.poll_seconds,
        webhook_url: format!("{}/forge/{}", coordinator.base_url(), connection.engine),
        working: Vec::new(),
        missing: Vec::new(),
    };
    let (api, has_secret) = (Api::new(&connection), connection.secret.is_some());
    let (source, root) = (
        Source {
            coordinator,
            engine: &connection.engine,
        },
        connection.api().0,
    );
    match report.check_token(&api).await {
        Ok(branch) => report.check_rules(&source, branch).await,
        Err(Failure { reason, .. }) => report.missing.push(format!(
            "The API of {} at {root} cannot be used. Check the choice of forge, the address and \
             the token. {reason}",
            report.kind
        )),
    }
    let name = api.path.trim_start_matches("/repos").to_lowercase();
    let git = source.registration().await?.url.web_address();
    if !git
        .to_lowercase()
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .ends_with(&name)
    {
        report.missing.push(format!(
            "The engine's code comes from {git}, which does not end in {name}. Check that both \
             are the same repository."
        ));
    }
    report.check_deliveries(has_secret, &health);
    if coordinator.site().public_url.is_none() {
        report.missing.push(
            "Links lead to the address that the coordinator listens on. Start `elomill serve` \
             with `--public-url`."
                .to_owned(),
        );
    }
    report.missing.extend(health.problem.map(|it| {
        format!("The last look at the pull requests failed, and will be repeated: {it}")
    }));
    Ok(report)
}

impl ForgeReport {
    /// Gives the default branch.
    async fn check_token(&mut self, api: &Api) -> Result<String, Failure> {
        let (login, path, is_github) = (api.login().await?, &api.path, api.client.is_github);
        let repository = api.client.get::<Value>(path).await?.body;
        self.working.push(format!(
            "The token is that of {login}, who can see the repository."
        ));
        let branch = repository["default_branch"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        let missing_before = self.missing.len();
        let (right, role) = if is_github {
            ("push", "write access")
        } else {
            (
                "admin",
                "administrator access, without which it cannot ask who may write",
            )
        };
        if repository["permissions"][right] != true {
            self.missing.push(format!(
                "In the repository's settings, give {login} {role}."
            ));
            // Until then a refusal says nothing of the token.
            return Ok(branch);
        }
        // These writes are invalid, so they change nothing. A token that may not make them gets 403.
        let write = async |to: &str| {
            api.client
                .write(
                    Method::POST,
                    &format!("{path}{to}"),
                    json!({ "state": 0, "body": 0 }),
                )
                .await
                .map(drop)
        };
        let pulls = api
            .client
            .get::<Value>(&format!("{path}/pulls?per_page=1&limit=1"))
            .await
            .map(drop);
        for (outcome, act, on_github, on_gitea) in [
            (
                pulls,
                "read pull requests",
                "Pull requests",
                "write:repository",
            ),
            (
                write(&format!("/statuses/{:040}", 0)).await,
                "set statuses",
                "Commit statuses",
                "write:repository",
            ),
            (
                write("/issues/0/comments").await,
                "comment",
                "Pull requests",
                "write:issue",
            ),
        ] {
            match outcome {
                Err(Failure {
                    status: Some(403), ..
                }) if is_github => self.missing.push(format!(
                    "The token may not {act}. Give it `{on_github}: Read and write`, or the \
                     scope `repo`."
                )),
                Err(Failure {
                    status: Some(403), ..
                }) => self.missing.push(format!(
                    "The token may not {act}. Give it the scope `{on_gitea}`."
                )),
                Err(failure) if failure.status.is_none() => return Err(failure),
                _ => {}
            }
        }
        for (team, name) in api.teams_that_write().await? {
            if api
                .find(&format!("/teams/{team}/members"), &[403, 404])
                .await?
                .is_none()
            {
                self.missing.push(format!(
                    "The team {name} may write, but counts as strangers, as its members are \
                     hidden. Add {login} to it, and give the token the scope \
                     `read:organization`."
                ));
            }
        }
        if self.missing.len() == missing_before {
            self.working.push(
                "It may read pull requests, ask who may write, set statuses and comment."
                    .to_owned(),
            );
        }
        Ok(branch)
    }

    async fn check_rules(&mut self, source: &Source<'_>, branch: String) {
        let targets = source.targets(vec![branch.clone()], &BTreeMap::new()).await;
        let rules = targets
            .map_err(|error| format!("git, which does not use the token, failed. {error}"))
            .and_then(|it| it[&branch].rules.clone());
        match rules {
            Err(problem) => self
                .missing
                .push(format!("The rules of {branch} cannot be read: {problem}")),
            Ok(rules) => self.working.push(format!(
                "On {branch}, {}, and {}. To block merges, require the status `{}` in its \
                 branch rule.",
                if rules.automatic == Some(true) {
                    "tests start by themselves"
                } else {
                    "tests start on a command or a label"
                },
                rules
                    .gate
                    .map_or("any chain that passes will do".to_owned(), |gate| format!(
                        "the gate is `{}`",
                        gate.join(",")
                    )),
                context(&branch),
            )),
        }
    }

    fn check_deliveries(&mut self, has_secret: bool, health: &Health) {
        let [accepted, refused] = [health.accepted_at, health.refused_at]
            .map(|time| time.map(|it| it.strftime("%F %T UTC")));
        match accepted {
            Some(time) => self
                .working
                .push(format!("The latest signed delivery came at {time}.")),
            None if has_secret => self.missing.push(format!(
                "No signed delivery has come. Add a webhook to the repository with the \
                 address `{}` and the same secret, for pull requests, their labels and comments, \
                 and pushes.",
                self.webhook_url
            )),
            None if self.working.is_empty() => {}
            None => self.working.push(format!(
                "There is no webhook secret, so the forge is only polled, every {} s.",
                self.poll_seconds
            )),
        }
        self.missing.extend(refused.map(|time| {
            format!(
                "A delivery at {time} was refused. Give the webhook and this page the same secret."
            )
        }));
    }
}
