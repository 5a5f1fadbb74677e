//! The calls that are made to a forge. All that differs between forges' data is decided here.

use axum::http::Method;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::{Client, Failure};
use super::connection::Connection;
use crate::Error;

/// GitHub refuses longer ones.
const MAX_DESCRIPTION_CHARS: usize = 140;

/// A head commit, and the branch that it is aimed at. A result holds for one such.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Revision {
    pub head: String,
    pub target: String,
}

/// A pull request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pull {
    pub number: u64,
    pub revision: Revision,
    pub branch: String,
    pub title: String,
    pub author: String,
    pub url: String,
    pub labels: Vec<String>,
    pub is_open: bool,
    pub is_draft: bool,
    /// Whether the head is in the repository itself, or in its author's fork.
    pub is_authors_code: bool,
    pub updated_at: Timestamp,
    /// What is older than the repository was imported, and is shown under the importer's name.
    pub repository_created_at: Timestamp,
}

/// Something that has happened to a pull request.
pub(super) struct Event {
    pub id: u64,
    pub at: Timestamp,
    pub by: String,
    pub kind: EventKind,
}

pub(super) enum EventKind {
    Comment(String),
    Label(String),
    Push {
        /// GitHub reports only the pushes that are forced, so others may have followed.
        is_every_one_reported: bool,
    },
}

/// A commit's status.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Status {
    pub revision: Revision,
    pub state: StatusState,
    pub description: String,
    pub link: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum StatusState {
    Pending,
    Success,
    Failure,
    Error,
}

/// The name of the status. It has the target in it, so that a pass under one branch's rules cannot
/// open the gate of another.
pub(super) fn context(target: &str) -> String {
    format!("elomill/{target}")
}

/// Whether `text` is a full SHA-1 or SHA-256.
pub(super) fn is_commit(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.bytes().all(|it| it.is_ascii_hexdigit())
}

/// One repository on a forge.
pub(super) struct Api {
    pub client: Client,
    /// The repository's path in the API.
    pub path: String,
}

impl Api {
    pub fn new(connection: &Connection) -> Self {
        Self {
            client: Client::new(connection),
            path: connection.api().1,
        }
    }

    /// The name of the token's user.
    pub async fn login(&self) -> Result<String, Failure> {
        Ok(text(
            &self.client.get::<Value>("/user").await?.body["login"],
        ))
    }

    pub async fn open_pulls(&self) -> Result<Vec<Pull>, Failure> {
        let items = self
            .client
            .list(&format!("{}/pulls", self.path), "state=open&")
            .await?;
        Ok(items.iter().filter_map(pull).collect())
    }

    /// A pull request, and the forge's time when it was so.
    pub async fn pull(&self, number: u64) -> Result<(Pull, Timestamp), Failure> {
        let reply = self
            .client
            .get(&format!("{}/pulls/{number}", self.path))
            .await?;
        let found = pull(&reply.body)
            .filter(|it| it.number == number && (is_commit(&it.revision.head) || !it.is_open));
        let found = found
            .ok_or_else(|| Error::Conflict("the forge names no head commit for it".to_owned()))?;
        Ok((found, reply.date))
    }

    /// Oldest first. Gitea gives them all at once, since no page is asked for.
    pub async fn events(&self, number: u64) -> Result<Vec<Event>, Failure> {
        let items = self
            .client
            .list(&format!("{}/issues/{number}/timeline", self.path), "")
            .await?;
        let mut events: Vec<_> = items.iter().filter_map(event).collect();
        events.sort_by_key(|event| event.at);
        Ok(events)
    }

    pub async fn may_write(&self, login: &str) -> Result<bool, Failure> {
        // This leaves out deleted users and GitHub's apps, such as `dependabot[bot]`.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if !login.contains(|c: char| c.is_ascii_alphanumeric()) || !login.chars().all(is_plain) {
            return Ok(false);
        }
        let answer = self
            .find(
                &format!("{}/collaborators/{login}/permission", self.path),
                &[404],
            )
            .await?;
        if answer.is_some_and(|it| allows_writing(&it["permission"])) {
            return Ok(true);
        }
        for (team, _) in self.teams_that_write().await? {
            if self
                .find(&format!("/teams/{team}/members/{login}"), &[403, 404])
                .await?
                .is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Their numbers and names. Gitea calls a user a reader if only such a team lets them push.
    pub async fn teams_that_write(&self) -> Result<Vec<(u64, String)>, Failure> {
        if self.client.is_github {
            return Ok(Vec::new());
        }
        // It answers 405 if the owner is no organization.
        let teams = self
            .find(&format!("{}/teams", self.path), &[405])
            .await?
            .unwrap_or_default();
        let teams = teams.as_array().into_iter().flatten();
        let writing = teams.filter(|team| team["units_map"]["repo.code"] == "write");
        Ok(writing
            .filter_map(|team| Some((team["id"].as_u64()?, text(&team["name"]))))
            .collect())
    }

    pub async fn set_status(&self, status: &Status) -> Result<(), Failure> {
        let Status {
            revision,
            state,
            description,
            link,
        } = status;
        // GitHub refuses characters of four bytes, which the name of a preset may have.
        let description = description.replace(|c: char| c.len_utf8() == 4, "?");
        let body = json!({
            "state": state,
            "context": context(&revision.target),
            "description": format!("{description:.MAX_DESCRIPTION_CHARS$}"),
            "target_url": link,
        });
        let path = format!("{}/statuses/{}", self.path, revision.head);
        self.client.write(Method::POST, &path, body).await.map(drop)
    }

    pub async fn has_commit(&self, commit: &str) -> Result<bool, Failure> {
        let path = format!("{}/git/commits/{commit}", self.path);
        Ok(self.find(&path, &[404, 422]).await?.is_some())
    }

    pub async fn add_comment(&self, number: u64, body: &str) -> Result<Option<u64>, Failure> {
        let path = format!("{}/issues/{number}/comments", self.path);
        Ok(self
            .client
            .write(Method::POST, &path, json!({ "body": body }))
            .await?["id"]
            .as_u64())
    }

    pub async fn edit_comment(&self, id: u64, body: &str) -> Result<(), Failure> {
        let path = format!("{}/issues/comments/{id}", self.path);
        self.client
            .write(Method::PATCH, &path, json!({ "body": body }))
            .await
            .map(drop)
    }

    /// What is at `path`, unless the answer is one of the statuses that mean `absent`.
    pub async fn find(&self, path: &str, absent: &[u16]) -> Result<Option<Value>, Failure> {
        match self.client.get(path).await {
            Err(failure) if failure.status.is_some_and(|it| absent.contains(&it)) => Ok(None),
            reply => Ok(Some(reply?.body)),
        }
    }
}

/// GitHub gives its role `maintain` as `write`, and `triage` as `read`.
fn allows_writing(permission: &Value) -> bool {
    matches!(permission.as_str(), Some("write" | "admin" | "owner"))
}

/// Null stands for what was deleted, such as a user or a fork.
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

fn pull(item: &Value) -> Option<Pull> {
    let (head, base, author) = (&item["head"], &item["base"], &item["user"]["login"]);
    let labels = item["labels"].as_array().into_iter().flatten();
    let repository_created_at = time(&base["repo"]["created_at"]).unwrap_or_default();
    Some(Pull {
        number: item["number"].as_u64()?,
        revision: Revision {
            head: text(&head["sha"]),
            target: text(&base["ref"]),
        },
        branch: text(&head["ref"]),
        title: text(&item["title"]),
        author: text(author),
        url: text(&item["html_url"]),
        labels: labels.map(|label| text(&label["name"])).collect(),
        is_open: item["state"] == "open",
        is_draft: item["draft"] == true,
        repository_created_at,
        is_authors_code: head["repo"].is_object()
            && time(&item["created_at"]) >= Some(repository_created_at)
            && (head["repo"]["id"] == base["repo"]["id"]
                || head["repo"]["owner"]["login"] == *author),
        updated_at: time(&item["updated_at"])?,
    })
}

/// GitHub's names come first in each pattern. Gitea marks an added label with the body `1`.
fn event(item: &Value) -> Option<Event> {
    let name = item["event"].as_str().or(item["type"].as_str())?;
    let (kind, by) = match (name, item["body"].as_str()) {
        ("commented" | "comment", _) => (EventKind::Comment(text(&item["body"])), "user"),
        ("labeled", _) => (EventKind::Label(text(&item["label"]["name"])), "actor"),
        ("label", Some("1")) => (EventKind::Label(text(&item["label"]["name"])), "user"),
        ("head_ref_force_pushed" | "pull_push", _) => (
            EventKind::Push {
                is_every_one_reported: name == "pull_push",
            },
            "user",
        ),
        _ => return None,
    };
    Some(Event {
        id: item["id"].as_u64()?,
        at: time(&item["created_at"])?,
        by: text(&item[by]["login"]),
        kind,
    })
}
