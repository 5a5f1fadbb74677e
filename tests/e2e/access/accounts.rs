//! What accounts can do to tokens, and admins to accounts.

use elomill_server::{AccountChange, Error, Role, TokenOrder};
use tonic::Code;

use super::instance::{HOME, Instance, code, invite};

#[tokio::test]
async fn a_token_is_never_stronger_than_its_maker_or_its_account() {
    let instance = Instance::public().await;
    let coordinator = &instance.coordinator;
    let volunteer = instance.person("volunteer", Role::Worker).await.caller;
    let boss = instance.token("boss", Role::Admin).await.caller;
    let bosss_laptop = instance.token("boss", Role::Developer).await.caller;
    for (maker, owner, role, answer) in [
        (&volunteer, None, Role::Worker, Code::Ok),
        (&volunteer, None, Role::Developer, Code::PermissionDenied),
        (
            &volunteer,
            Some("boss"),
            Role::Worker,
            Code::PermissionDenied,
        ),
        (&bosss_laptop, None, Role::Admin, Code::PermissionDenied),
        (&boss, Some("volunteer"), Role::Worker, Code::Ok),
        (
            &boss,
            Some("volunteer"),
            Role::Developer,
            Code::InvalidArgument,
        ),
        (&boss, Some("nobody"), Role::Worker, Code::NotFound),
    ] {
        let made = coordinator.create_token(maker, owner, "name", role).await;
        assert_eq!(
            code(made),
            answer,
            "{} for {owner:?} as {role}",
            maker.name()
        );
    }
    let order = TokenOrder {
        owner: Some("volunteer".to_owned()),
        ..TokenOrder::new(Role::Admin)
    };
    assert_eq!(
        code(instance.dir.create_token(&order).await),
        Code::InvalidArgument
    );
}

#[tokio::test]
async fn people_see_and_revoke_their_own_tokens_and_admins_all() {
    let instance = Instance::public().await;
    let coordinator = &instance.coordinator;
    let boss = instance.token("boss", Role::Admin).await.caller;
    let bosss_laptop = instance.token("boss", Role::Developer).await.caller;
    let member = instance.token("member", Role::Developer).await.caller;
    let all = coordinator.tokens(&boss).await.unwrap();
    assert_eq!(coordinator.tokens(&member).await.unwrap(), all[2..]);

    let revoke =
        async |caller, place: usize| code(coordinator.revoke_token(caller, all[place].id).await);
    assert_eq!(revoke(&member, 1).await, Code::NotFound);
    assert_eq!(revoke(&bosss_laptop, 0).await, Code::PermissionDenied);
    assert_eq!(revoke(&member, 2).await, Code::Ok);
    assert_eq!(revoke(&boss, 1).await, Code::Ok);
    assert_eq!(coordinator.tokens(&boss).await.unwrap(), all[..1]);
}

#[tokio::test]
async fn a_demotion_weakens_tokens_for_good_and_voids_invitations() {
    let instance = Instance::public().await;
    let coordinator = &instance.coordinator;
    instance.token("boss", Role::Admin).await;
    let deputy = instance.token("deputy", Role::Admin).await;
    let link = coordinator
        .invite(&deputy.caller, invite(Role::Admin))
        .await
        .unwrap();

    instance
        .change("deputy", |change| change.role = Some(Role::Developer))
        .await;
    assert!(matches!(
        coordinator.accounts(&deputy.caller).await,
        Err(Error::AccessChanged)
    ));
    assert_eq!(
        code(coordinator.invitation(&link.code, HOME).await),
        Code::NotFound
    );
    instance
        .change("deputy", |change| change.role = Some(Role::Admin))
        .await;
    assert_eq!(
        instance.holder(deputy.secret).await.caller.role(),
        Role::Developer
    );
}

#[tokio::test]
async fn the_last_admin_cannot_be_demoted_or_disabled() {
    let instance = Instance::public().await;
    instance.person("boss", Role::Admin).await;
    let demotion = AccountChange {
        role: Some(Role::Developer),
        ..AccountChange::default()
    };
    let disabling = AccountChange {
        disabled: Some(true),
        ..AccountChange::default()
    };
    let apply = async |name, change| {
        instance
            .coordinator
            .change_account(&instance.operator, name, change)
            .await
    };
    for change in [demotion, disabling] {
        assert!(matches!(apply("boss", change).await, Err(Error::LastAdmin)));
    }
    assert_eq!(
        code(apply(instance.operator.name(), disabling).await),
        Code::NotFound
    );

    instance.token("deputy", Role::Admin).await;
    let (first, second) = tokio::join!(apply("boss", demotion), apply("deputy", disabling));
    assert_ne!(first.is_ok(), second.is_ok());
}

#[tokio::test]
async fn the_audit_log_has_each_act_and_comes_in_pages() {
    let instance = Instance::public().await;
    let coordinator = &instance.coordinator;
    let boss = instance.token("boss", Role::Admin).await.caller;
    let id = instance.untrusted("newcomer").await.submit("engine").await;
    coordinator.approve(&boss, id).await.unwrap();
    coordinator.stop(&boss, id).await.unwrap();
    coordinator.resume(&boss, id).await.unwrap();
    let link = coordinator
        .invite(&boss, invite(Role::Worker))
        .await
        .unwrap();
    coordinator
        .withdraw_invitation(&boss, link.invitation.id)
        .await
        .unwrap();
    let expected = [
        "newcomer submit-test",
        "boss approve-test",
        "boss stop-test",
        "boss resume-test",
        "boss invite",
        "boss withdraw-invitation",
    ];
    assert_eq!(instance.log().await[2..], expected);

    let page = async |before, limit| coordinator.audit_log(&boss, before, limit).await.unwrap();
    let (all, newest) = (page(None, 100).await, page(None, 3).await);
    assert_eq!(
        [page(None, 3).await, page(Some(newest[2].id), 100).await].concat(),
        all
    );
    assert_eq!(newest[2].detail, "test 1");
}
