//! From the fields of a request to a call of the coordinator. Forms and the API share these.

use std::num::NonZeroU32;
use std::time::Duration;

use axum::http::StatusCode;
use elomill_model::{Edit, Job, Series, State, Test};
use elomill_proto::{Digest, TestId};
use elomill_server::{
    Account, Basis, Caller, Coordinator, Engine, InvitationLink, Role, TokenId, Webhook,
    WebhookFormat,
    internal::{AccountChange, EngineChange, ForgeChange, ForgeKind, Invite, NamedRole, WorkDraft},
};
use elomill_submit::read_length;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;
use crate::error::{Error, Result};
use crate::fields::{FieldSpec, Fields};

/// The field that keeps a test which is sent twice from being queued twice.
pub const SUBMISSION_KEY: &str = "key";
pub const INVITATION_DAYS: u16 = 7;
const ROLE: &str = "admin, developer or worker";
const NAMED_ROLE: &str = "admin, approver, developer or worker";
const SWITCH: &str = "true or false";

pub const PRIORITY_FIELDS: &[FieldSpec] = &[FieldSpec::required::<i32>("priority")];
pub const ENGINE_FIELDS: &[FieldSpec] = &[
    FieldSpec::required::<String>("name"),
    FieldSpec::required::<String>("url").help("https://HOST/PATH or git@HOST:PATH"),
];
pub const ENGINE_CHANGE_FIELDS: &[FieldSpec] = &[
    FieldSpec::optional::<String>("url").help("Another address of its repository; for admins"),
    FieldSpec::optional::<String>("network").help("A name from /networks; blank for none"),
    FieldSpec::optional::<String>("settings")
        .help("The elomill.toml of commits that have none; blank for none"),
];
pub const FORGE_FIELDS: &[FieldSpec] = &[
    FieldSpec::optional::<ForgeKind>("kind").help("Needed unless the repository is on github.com"),
    FieldSpec::optional::<String>("url")
        .help("https://HOST/OWNER/NAME; by default, from the engine's address"),
    FieldSpec::optional::<String>("token").help("Needed for a new repository"),
    FieldSpec::optional::<String>("secret").help("That of the repository's webhook"),
    FieldSpec::optional::<u32>("poll_seconds").help("The seconds between polls; by default, 60"),
];
pub const EDIT_FIELDS: &[FieldSpec] = &[
    FieldSpec::optional::<String>("name"),
    FieldSpec::optional::<String>("notes").help("Blank removes them"),
    FieldSpec::optional::<NonZeroU32>("weight"),
];
pub const EXTEND_FIELDS: &[FieldSpec] = &[
    FieldSpec::optional::<serde_json::Value>("max-games")
        .help("The new total of games, or off for no cap"),
    FieldSpec::optional::<u64>("games").help("The same as max-games"),
];
pub const RERUN_FIELDS: &[FieldSpec] = &[FieldSpec::optional::<String>(SUBMISSION_KEY)
    .help("Any text. A request that is sent again with it gives the first one's test")];
pub const TOKEN_FIELDS: &[FieldSpec] = &[
    FieldSpec::optional::<String>("name"),
    FieldSpec::required::<Role>("role"),
    FieldSpec::optional::<String>("owner").help("Another account, for admins"),
];
pub const ACCOUNT_FIELDS: &[FieldSpec] = &[
    FieldSpec::optional::<Role>("role"),
    FieldSpec::optional::<bool>("trusted"),
    FieldSpec::optional::<bool>("disabled"),
    FieldSpec::optional::<bool>("approver"),
];
pub const INVITATION_FIELDS: &[FieldSpec] = &[
    FieldSpec::optional::<Role>("role"),
    FieldSpec::optional::<bool>("trusted"),
    FieldSpec::optional::<u16>("days"),
    FieldSpec::optional::<bool>("approver"),
    FieldSpec::optional::<u32>("uses").help("The accounts that it can make"),
];
pub const WEBHOOK_FIELDS: &[FieldSpec] = &[
    FieldSpec::required::<String>("url"),
    FieldSpec::optional::<WebhookFormat>("format"),
];

/// A new token, with the secret that cannot be had again.
#[derive(Serialize, JsonSchema)]
pub struct NewToken {
    pub id: TokenId,
    pub role: Role,
    pub secret: String,
}

/// What a caller can do with the fields that they have sent.
pub struct Actions<'a> {
    pub coordinator: &'a Coordinator,
    pub caller: &'a Caller,
    pub fields: &'a Fields,
}

impl App {
    pub fn actions<'a>(&'a self, caller: &'a Caller, fields: &'a Fields) -> Actions<'a> {
        let coordinator = &self.coordinator;
        Actions {
            coordinator,
            caller,
            fields,
        }
    }
}

impl Actions<'_> {
    /// New work on a registered engine, or a clone of `original`.
    pub async fn draft(&self, original: Option<TestId>) -> Result<WorkDraft> {
        let basis = match original {
            Some(id) => Basis::Test(id),
            None => Basis::Engine(self.fields.required("engine")?.to_owned()),
        };
        let mut settings: Vec<_> = self.fields.filled().collect();
        settings.retain(|&(key, _)| key != SUBMISSION_KEY && (key, original) != ("engine", None));
        Ok(Box::pin(self.coordinator.draft_work(self.caller, basis, &settings)).await?)
    }

    pub async fn submit(&self, original: Option<TestId>, draft: WorkDraft) -> Result<Job> {
        Ok(self
            .coordinator
            .submit_work(self.caller, draft, self.key(original))
            .await?)
    }

    /// The same key with other settings, as after going back in a browser, is another test.
    fn key(&self, original: Option<TestId>) -> String {
        let request: Vec<_> = self.fields.filled().collect();
        match self.fields.get(SUBMISSION_KEY) {
            Some(_) => Digest::of(format!("{original:?} {request:?}")).to_string(),
            None => new_submission_key(),
        }
    }

    pub async fn rerun(&self, id: TestId) -> Result<Job> {
        self.fields.only(RERUN_FIELDS)?;
        let key = format!("rerun {}", self.key(Some(id)));
        Ok(Box::pin(self.coordinator.rerun(self.caller, id, key)).await?)
    }

    pub async fn edit(&self, id: TestId) -> Result<Job> {
        self.fields.only(EDIT_FIELDS)?;
        let edit = Edit {
            name: self.fields.given("name").map(str::to_owned),
            notes: self.fields.given("notes").map(str::to_owned),
            weight: self.fields.parsed("weight", "a whole number from 1 up")?,
            priority: None,
        };
        Ok(self.coordinator.edit(self.caller, id, edit).await?)
    }

    pub async fn extend(&self, id: TestId) -> Result<Job> {
        self.fields.only(EXTEND_FIELDS)?;
        let [(key, text)] = self.fields.filled().collect::<Vec<_>>()[..] else {
            return Err(Error::bad_request("give either max-games or games").at("max-games"));
        };
        let games = read_length(text).map_err(|problem| Error::bad_request(problem).at(key))?;
        Ok(self.coordinator.extend(self.caller, id, games).await?)
    }

    pub async fn change_engine(&self, name: &str) -> Result<Engine> {
        self.fields.only(ENGINE_CHANGE_FIELDS)?;
        let change = EngineChange {
            url: self.fields.get("url"),
            network: self.fields.given("network"),
            settings: self.fields.given("settings"),
        };
        Ok(self
            .coordinator
            .change_engine(self.caller, name, change)
            .await?)
    }

    pub async fn connect_forge(&self, engine: &str) -> Result<()> {
        self.fields.only(FORGE_FIELDS)?;
        let change = ForgeChange {
            kind: self.fields.parsed("kind", "github, gitea or forgejo")?,
            url: self.fields.get("url"),
            token: self.fields.get("token"),
            secret: self.fields.get("secret"),
            poll_seconds: self
                .fields
                .parsed("poll_seconds", "a whole number of seconds")?,
        };
        Ok(self
            .coordinator
            .connect_forge(self.caller, engine, change)
            .await?)
    }

    /// The role and the flag for an approver, which a role that is given clears unless it is named.
    fn role(&self) -> Result<(Option<Role>, Option<bool>)> {
        let named: Option<NamedRole> = self.fields.parsed("role", NAMED_ROLE)?;
        let approver = self.fields.parsed("approver", SWITCH)?;
        Ok((
            named.map(|it| it.role),
            approver.or(named.map(|it| it.approver)),
        ))
    }

    pub async fn set_priority(&self, id: TestId) -> Result<Test> {
        self.fields.only(PRIORITY_FIELDS)?;
        let priority = self.fields.parsed("priority", "a whole number")?;
        let priority = priority.ok_or_else(|| Fields::missing("priority"))?;
        Ok(self
            .coordinator
            .set_priority(self.caller, id, priority)
            .await?)
    }

    pub async fn resume(&self, id: TestId) -> Result<Test> {
        let before = self.coordinator.summary(id).await?.progress.state;
        let test = self.coordinator.resume(self.caller, id).await?;
        check_resumable(&format!("test {id}"), before).map(|()| test)
    }

    pub async fn resume_series(&self, id: TestId) -> Result<Series> {
        let before = self.coordinator.get_series(id).await?.status().state;
        let series = self
            .coordinator
            .resume_series_tests(self.caller, id)
            .await?;
        check_resumable(&format!("series {id}"), before).map(|()| series)
    }

    pub async fn register_engine(&self) -> Result<Engine> {
        self.fields.only(ENGINE_FIELDS)?;
        let (name, url) = (self.fields.required("name")?, self.fields.required("url")?);
        Ok(self
            .coordinator
            .register_engine(self.caller, name, url)
            .await?)
    }

    pub async fn create_token(&self) -> Result<NewToken> {
        self.fields.only(TOKEN_FIELDS)?;
        let role = self.fields.parsed("role", ROLE)?;
        let role = role.ok_or_else(|| Fields::missing("role"))?;
        let (owner, name) = (self.fields.get("owner"), self.fields.raw("name"));
        let made = self
            .coordinator
            .create_token(self.caller, owner, name, role);
        let (id, secret) = made.await?;
        Ok(NewToken { id, role, secret })
    }

    pub async fn change_account(&self, name: &str) -> Result<Account> {
        self.fields.only(ACCOUNT_FIELDS)?;
        let (role, approver) = self.role()?;
        let change = AccountChange {
            role,
            approver,
            trusted: self.fields.parsed("trusted", SWITCH)?,
            disabled: self.fields.parsed("disabled", SWITCH)?,
        };
        Ok(self
            .coordinator
            .update_account(self.caller, name, change)
            .await?)
    }

    pub async fn invite(&self) -> Result<InvitationLink> {
        self.fields.only(INVITATION_FIELDS)?;
        let days = self.fields.parsed("days", "a whole number of days")?;
        let (role, approver) = self.role()?;
        let invite = Invite {
            role: role.unwrap_or(Role::Developer),
            approver: approver.unwrap_or(false),
            uses: self.fields.parsed("uses", "a whole number")?.unwrap_or(1),
            trusted: self.fields.parsed("trusted", SWITCH)?.unwrap_or(false),
            lifetime: Duration::from_hours(24 * u64::from(days.unwrap_or(INVITATION_DAYS))),
        };
        Ok(self
            .coordinator
            .create_invitation(self.caller, invite)
            .await?)
    }

    pub async fn add_webhook(&self) -> Result<Webhook> {
        self.fields.only(WEBHOOK_FIELDS)?;
        let format = self.fields.parsed("format", "json, discord or slack")?;
        let (url, format) = (
            self.fields.required("url")?,
            format.unwrap_or(WebhookFormat::Json),
        );
        Ok(self
            .coordinator
            .add_webhook(self.caller, url, format)
            .await?)
    }
}

/// The coordinator ignores a request to resume what has ended, so the error is made here.
fn check_resumable(what: &str, state: State) -> Result<()> {
    if state.is_active() || state.is_interrupted() {
        return Ok(());
    }
    let why = format!(
        "{what} has ended ({state}) and cannot go on; extend it or rerun it for more games"
    );
    Err(Error::new(StatusCode::CONFLICT, why))
}

pub fn new_submission_key() -> String {
    format!("{:032x}", fastrand::u128(..))
}
