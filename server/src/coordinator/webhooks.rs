//! Managing webhooks, and delivering their messages.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use elomill_model::{Job, Series, State};
use elomill_proto::TestId;
use futures_util::future::join_all;

use super::Coordinator;
use crate::store::Delivery;
use crate::webhooks::{Message, WebhookUrl};
use crate::{Caller, Error, Role, Webhook, WebhookFormat};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// The wait doubles from a second with each failure, so these take about a day and a half.
const RETRIES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_secs(1))
    .without_max_delay()
    .with_max_times(17);
const FOREVER: Duration = Duration::from_hours(1000 * 365 * 24);

impl Coordinator {
    /// All webhooks. For admins.
    pub async fn webhooks(&self, caller: &Caller) -> Result<Vec<Webhook>, Error> {
        caller.require(Role::Admin)?;
        self.0.store.webhooks().await
    }

    /// Has `url` told of each test that ends by itself from now on. For admins.
    pub async fn add_webhook(
        &self,
        caller: &Caller,
        url: &str,
        format: WebhookFormat,
    ) -> Result<Webhook, Error> {
        caller.require(Role::Admin)?;
        let url = url.trim();
        url.parse::<WebhookUrl>()?;
        self.0.store.add_webhook(url, format, caller.name()).await
    }

    /// Removes a webhook with the messages that wait for it. For admins.
    pub async fn remove_webhook(&self, caller: &Caller, id: i64) -> Result<(), Error> {
        caller.require(Role::Admin)?;
        self.0.store.remove_webhook(id, caller.name()).await
    }

    /// Sends each message at least once, for as long as it is polled.
    pub(crate) async fn deliver_webhooks(&self) {
        let mut updates = self.0.journal.updates();
        loop {
            match self.deliver_due().await {
                Ok(0) => _ = tokio::time::timeout(POLL_INTERVAL, updates.changed()).await,
                Ok(_) => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot deliver to webhooks");
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
            }
        }
    }

    /// Returns the number of attempts.
    async fn deliver_due(&self) -> Result<usize, Error> {
        let due = self.0.store.due_deliveries().await?;
        let attempts = join_all(due.iter().map(|delivery| self.deliver(delivery))).await;
        attempts.into_iter().collect::<Result<(), _>>()?;
        Ok(due.len())
    }

    /// What has ended by itself, if anything. A chat hears of a series once, at its end.
    async fn news_of(&self, delivery: &Delivery) -> Result<Option<Job>, Error> {
        let test = self.0.store.listed(delivery.test).await?;
        let job = match test
            .series
            .filter(|_| delivery.format != WebhookFormat::Json)
        {
            None => test.into(),
            Some(id) => match self.advanced_series(id).await {
                Err(Error::Damaged(_)) => test.into(),
                Ok(_) if self.0.store.has_later_delivery(delivery, id).await? => return Ok(None),
                series => Job::Series(series?),
            },
        };
        // What was reopened meanwhile gets another message at its next end.
        Ok(Some(job).filter(|job| !job.is_active() && job.state() != State::Stopped))
    }

    /// Results that are used again can end a series without another test, and so without a message.
    async fn advanced_series(&self, id: TestId) -> Result<Series, Error> {
        self.start_due_members(id, &self.0.series_guard.lock().await)
            .await?;
        self.get_series(id).await
    }

    async fn deliver(&self, delivery: &Delivery) -> Result<(), Error> {
        let outcome = match self.news_of(delivery).await? {
            Some(job) => {
                let link = self.base_url() + &job.path();
                let message = Message {
                    // A restored backup uses the numbers of deliveries again, but not those of tests.
                    id: format!("{}-{}-{}", self.id(), delivery.test, delivery.id),
                    json: delivery.format.message(&job, &link).to_string(),
                    key: delivery.signing_key.clone(),
                };
                delivery.url.post(message).await
            }
            None => Ok(()),
        };
        let store = &self.0.store;
        let Err(mut failure) = outcome else {
            return store.note_attempt(delivery, None, None, None).await;
        };
        let mut pause = Some(failure.retry_after).filter(|wait| !wait.is_zero());
        // A deleted chat webhook is never restored, and Discord blocks hosts that keep trying one.
        if failure.is_gone && delivery.format != WebhookFormat::Json {
            failure.reason += ", so it is sent nothing more; remove it, and add a new one";
            pause = Some(FOREVER);
        }
        let error = failure.reason.as_str();
        tracing::warn!(webhook = delivery.webhook, test = %delivery.test, error, "a webhook failed");
        let retry = RETRIES.build().nth(delivery.failures as usize);
        let retry = retry.filter(|_| !failure.is_gone);
        store
            .note_attempt(delivery, Some(error), retry, pause)
            .await
    }
}
