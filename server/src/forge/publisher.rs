//! Bringing a pull request's status and comment up to date, with no needless or doubled write.

use elomill_proto::Digest;
use jiff::Timestamp;

use super::api::{Api, EventKind, Status, StatusState};
use super::client::Failure;
use super::comment::Comment;
use super::order::MARK;
use super::record::Record;
use super::runner::Runner;

pub(super) struct Publisher<'a> {
    pub api: &'a Api,
    pub runner: &'a Runner,
}

impl Publisher<'_> {
    pub async fn set_status(&self, record: &mut Record, status: Status) -> Result<(), Failure> {
        if record.sent.status.as_ref() != Some(&status) || record.sent.is_in_doubt {
            record.sent.is_in_doubt = true;
            self.runner.save(record, false).await?;
            self.api.set_status(&status).await?;
            (record.sent.status, record.sent.is_in_doubt) = (Some(status), false);
        }
        Ok(())
    }

    /// Ends a status that would otherwise be pending for ever.
    pub async fn end_status(&self, record: &mut Record, description: &str) -> Result<(), Failure> {
        let Some(sent) = record
            .sent
            .status
            .clone()
            .filter(|it| it.state == StatusState::Pending)
        else {
            return Ok(());
        };
        let commit = sent.revision.head.clone();
        let last = Status {
            state: StatusState::Error,
            description: description.to_owned(),
            ..sent
        };
        match self.set_status(record, last).await {
            Err(Failure {
                status: Some(..500),
                ..
            }) => Ok(()),
            // Gitea answers 500 for a commit that it has dropped since it was pushed away.
            Err(Failure {
                status: Some(500), ..
            }) if !self.api.has_commit(&commit).await? => Ok(()),
            outcome => outcome,
        }
    }

    /// Progress alone is written only if `has_turn`, which it then clears.
    pub async fn set_comment(
        &self,
        record: &mut Record,
        comment: Comment<'_>,
        has_turn: &mut bool,
    ) -> Result<(), Failure> {
        let body = comment.text(true);
        let [outline, text] = [&comment.text(false), &body].map(|it| Digest::of(it).to_string());
        if outline == record.sent.outline && (text == record.sent.text || !std::mem::take(has_turn))
        {
            return Ok(());
        }
        let (number, sent) = (record.pull.number, &mut record.sent);
        sent.outline.clear();
        if sent.comment.is_none() {
            // It may have been made by a request whose answer was lost.
            sent.comment = self.find_comment(number).await?;
        }
        let edited = match sent.comment {
            Some(id) => Some(self.api.edit_comment(id, &body).await),
            None => None,
        };
        match edited {
            Some(Err(Failure {
                status: Some(404), ..
            }))
            | None => {
                sent.comment = None;
                sent.comment = self.api.add_comment(number, &body).await?;
            }
            Some(edited) => edited?,
        }
        (sent.outline, sent.text, sent.edited_at) = (outline, text, Timestamp::now());
        Ok(())
    }

    async fn find_comment(&self, number: u64) -> Result<Option<u64>, Failure> {
        let (login, events) = (self.api.login().await?, self.api.events(number).await?);
        let mut own = events.iter().filter(|event| event.by == login);
        let found = own.find(
            |event| matches!(&event.kind, EventKind::Comment(text) if text.starts_with(MARK)),
        );
        Ok(found.map(|event| event.id))
    }
}
