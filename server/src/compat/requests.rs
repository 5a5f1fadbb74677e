//! Requests with the fields that release 0.1.0 had.

use std::num::NonZeroU32;
use std::time::Duration;

use elomill_model::{State, Test};
use serde::{Deserialize, Serialize};

use crate::{
    Account, Caller, Coordinator, Error, InvitationLink, Page, PairFilter, PairList, Role, internal,
};

/// What to change about an account. `None` leaves a setting as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct AccountChange {
    /// A lower role also weakens the account's tokens, for good.
    pub role: Option<Role>,
    /// See [`Account::trusted`].
    pub trusted: Option<bool>,
    /// See [`Account::disabled`].
    pub disabled: Option<bool>,
}

/// The terms of an invitation to make.
#[derive(Clone, Copy, Debug)]
pub struct Invite {
    /// The role of the new account.
    pub role: Role,
    /// Whether the new account is trusted from the start.
    pub trusted: bool,
    /// How long it can be used.
    pub lifetime: Duration,
}

/// The tests to list. Each condition that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestFilter {
    /// Words, each of which is the test's number or occurs, in any case, in its name, its engine's
    /// or its author's, or in either side's label, commit or subject.
    #[serde(rename = "q")]
    pub words: Option<String>,
    /// The name of the engine's project.
    pub engine: Option<String>,
    /// Who submitted it.
    pub author: Option<String>,
    /// Where it stands.
    pub state: Option<State>,
}

impl From<AccountChange> for internal::AccountChange {
    fn from(old: AccountChange) -> Self {
        Self {
            role: old.role,
            trusted: old.trusted,
            disabled: old.disabled,
            approver: None,
        }
    }
}

impl From<Invite> for internal::Invite {
    fn from(old: Invite) -> Self {
        Self {
            role: old.role,
            trusted: old.trusted,
            lifetime: old.lifetime,
            approver: false,
            uses: 1,
        }
    }
}

impl From<TestFilter> for internal::TestFilter {
    fn from(old: TestFilter) -> Self {
        Self {
            words: old.words,
            engine: old.engine,
            author: old.author,
            state: old.state,
            ..Self::default()
        }
    }
}

impl Coordinator {
    /// Changes an account's role, trust or state, with effect at once. For admins.
    pub async fn change_account(
        &self,
        caller: &Caller,
        name: &str,
        change: AccountChange,
    ) -> Result<Account, Error> {
        self.update_account(caller, name, change.into()).await
    }

    /// Invites someone to make an account. For admins.
    pub async fn invite(&self, caller: &Caller, invite: Invite) -> Result<InvitationLink, Error> {
        self.create_invitation(caller, invite.into()).await
    }

    /// The running tests, then those that wait, then those that ended last, without their details.
    pub async fn search(&self, filter: &TestFilter, page: NonZeroU32) -> Result<Page<Test>, Error> {
        self.find_tests(&filter.clone().into(), page).await
    }

    /// A page of the test's pairs that pass the filter, from the index `first` on. It fails if
    /// the result of one is damaged.
    pub async fn pairs(
        &self,
        test: &Test,
        filter: PairFilter,
        first: u64,
    ) -> Result<PairList, Error> {
        let (list, damage) = self.undamaged_pairs(test, filter, first).await?;
        Error::refuse_damage(&damage).map(|()| list)
    }
}
