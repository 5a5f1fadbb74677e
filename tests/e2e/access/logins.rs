//! Invitations, passwords and browser sessions.

use std::fs;
use std::net::{IpAddr, Ipv6Addr};

use elomill_server::{Error, Role};
use tonic::Code;

use super::instance::{HOME, Instance, PASSWORD, code, eventually};

const NEW_PASSWORD: &str = "battery staple";

#[tokio::test]
async fn an_invitation_makes_one_untrusted_account_of_its_role() {
    let instance = Instance::public().await;
    instance.token("taken", Role::Worker).await;
    let invitation = instance.invitation(Role::Developer).await;
    let accept = async |name, password| {
        instance
            .coordinator
            .accept_invitation(&invitation, name, password, HOME)
            .await
    };
    for name in [
        "",
        "two words",
        "<b>",
        "аda",
        "root@local",
        "Admin",
        "developer",
        "guest",
    ] {
        assert_eq!(
            code(accept(name, PASSWORD).await),
            Code::InvalidArgument,
            "{name}"
        );
    }
    assert_eq!(
        code(accept("newcomer", "short").await),
        Code::InvalidArgument
    );
    assert_eq!(code(accept("TAKEN", PASSWORD).await), Code::AlreadyExists);

    let (first, second) = tokio::join!(accept("one", PASSWORD), accept("two", PASSWORD));
    let ((Ok(login), Err(refusal)) | (Err(refusal), Ok(login))) = (first, second) else {
        panic!("exactly one of two must get the account");
    };
    assert!(matches!(refusal, Error::NoSuchInvitation));
    assert_eq!(login.caller.role(), Role::Developer);
    assert!(!login.caller.is_trusted());
}

#[tokio::test]
async fn the_first_admins_link_lasts_only_until_an_admin_can_log_in() {
    let instance = Instance::public().await;
    let link = instance.server.invite_first_admin().await.unwrap().unwrap();
    let (_, first) = link.split_once("/join/").unwrap();
    let look = async || instance.coordinator.invitation(first, HOME).await;
    instance.person("member", Role::Developer).await;
    assert_eq!(look().await.unwrap().role, Role::Admin);

    instance.person("boss", Role::Admin).await;
    assert_eq!(code(look().await), Code::NotFound);
    assert_eq!(instance.server.invite_first_admin().await.unwrap(), None);
}

#[tokio::test]
async fn invitations_and_sessions_expire() {
    let instance = Instance::public().await;
    let coordinator = &instance.coordinator;
    let login = instance.person("member", Role::Developer).await;
    let invitation = instance.invitation(Role::Worker).await;
    coordinator.invitation(&invitation, HOME).await.unwrap();

    instance
        .sql("UPDATE invitations SET expires_at = unixepoch()")
        .await;
    instance
        .sql("UPDATE tokens SET expires_at = unixepoch() WHERE kind = 'session'")
        .await;
    assert_eq!(
        code(coordinator.invitation(&invitation, HOME).await),
        Code::NotFound
    );
    let ended = async || {
        coordinator
            .session(&login.secret)
            .await
            .unwrap()
            .is_none()
            .then_some(())
    };
    eventually(ended).await;
}

#[tokio::test]
async fn all_failed_logins_look_alike_and_are_logged() {
    let instance = Instance::public().await;
    instance.token("fleet", Role::Worker).await;
    instance.person("member", Role::Developer).await;
    instance.person("former", Role::Developer).await;
    instance
        .change("former", |change| change.disabled = Some(true))
        .await;
    let before = instance.log().await.len();

    for (name, password) in [
        ("member", "wrong"),
        ("nobody", PASSWORD),
        ("former", PASSWORD),
        ("fleet", ""),
    ] {
        let refusal = instance.coordinator.log_in(name, password, HOME).await;
        assert!(matches!(refusal, Err(Error::WrongPassword)), "{name}");
    }
    instance
        .coordinator
        .log_in(" Member", PASSWORD, HOME)
        .await
        .unwrap();
    let expected = [
        "member fail-login",
        "(unknown) fail-login",
        "former fail-login",
        "fleet fail-login",
        "member log-in",
    ];
    assert_eq!(instance.log().await[before..], expected);
}

#[tokio::test]
async fn a_session_has_its_own_csrf_secret_and_ends_at_log_out() {
    let instance = Instance::public().await;
    let coordinator = &instance.coordinator;
    let first = instance.person("member", Role::Developer).await;
    let second = coordinator.log_in("member", PASSWORD, HOME).await.unwrap();
    first
        .caller
        .check_csrf(first.caller.csrf_secret().unwrap())
        .unwrap();
    for wrong in ["", second.caller.csrf_secret().unwrap()] {
        assert_eq!(code(first.caller.check_csrf(wrong)), Code::PermissionDenied);
    }

    let token = instance.token("member", Role::Developer).await;
    assert!(coordinator.session(&token.secret).await.unwrap().is_none());
    assert_eq!(
        code(coordinator.authenticate(&first.secret).await),
        Code::Unauthenticated
    );

    coordinator.log_out(&first.caller).await.unwrap();
    assert!(coordinator.session(&first.secret).await.unwrap().is_none());
    assert!(coordinator.session(&second.secret).await.unwrap().is_some());
}

#[tokio::test]
async fn a_new_password_needs_the_old_one_and_ends_other_sessions() {
    let instance = Instance::public().await;
    let coordinator = &instance.coordinator;
    let old = instance.person("member", Role::Worker).await;
    let change = async |current| {
        coordinator
            .change_password(&old.caller, current, NEW_PASSWORD, HOME)
            .await
    };
    assert_eq!(code(change("wrong").await), Code::Unauthenticated);
    let new = change(PASSWORD).await.unwrap();

    assert!(coordinator.session(&old.secret).await.unwrap().is_none());
    assert!(coordinator.session(&new.secret).await.unwrap().is_some());
    assert_eq!(
        code(coordinator.log_in("member", PASSWORD, HOME).await),
        Code::Unauthenticated
    );
    coordinator
        .log_in("member", NEW_PASSWORD, HOME)
        .await
        .unwrap();
}

#[tokio::test]
async fn a_reset_shuts_out_the_old_password_and_only_its_latest_link_works() {
    let instance = Instance::public().await;
    let (coordinator, operator) = (&instance.coordinator, &instance.operator);
    let old = instance.person("member", Role::Developer).await;
    let stale = coordinator
        .reset_password(operator, "member")
        .await
        .unwrap();
    let link = coordinator
        .reset_password(operator, "member")
        .await
        .unwrap();
    assert!(coordinator.session(&old.secret).await.unwrap().is_none());
    assert_eq!(
        code(coordinator.log_in("member", PASSWORD, HOME).await),
        Code::Unauthenticated
    );

    let accept = async |code| {
        coordinator
            .accept_invitation(code, "other", NEW_PASSWORD, HOME)
            .await
    };
    assert_eq!(code(accept(&stale.code).await), Code::NotFound);
    assert_eq!(accept(&link.code).await.unwrap().caller.name(), "member");
    coordinator
        .log_in("member", NEW_PASSWORD, HOME)
        .await
        .unwrap();
}

#[tokio::test]
async fn an_address_that_keeps_guessing_is_stopped_and_others_are_not() {
    let instance = Instance::public().await;
    let coordinator = &instance.coordinator;
    instance.person("member", Role::Developer).await;
    let invitation = instance.invitation(Role::Worker).await;
    for _ in 0..30 {
        coordinator.invitation(&invitation, HOME).await.unwrap();
    }
    let neighbour = |host| IpAddr::from(Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, host));
    for host in 0..10 {
        assert_eq!(
            code(coordinator.invitation("guess", neighbour(host)).await),
            Code::NotFound
        );
    }
    let refusal = coordinator.log_in("member", PASSWORD, neighbour(10)).await;
    assert!(matches!(refusal, Err(Error::TooManyGuesses(_))));
    coordinator.log_in("member", PASSWORD, HOME).await.unwrap();
}

#[tokio::test]
async fn guesses_at_one_account_from_many_addresses_are_stopped() {
    let instance = Instance::public().await;
    let guess = async |host| {
        let from = IpAddr::from([198, 51, 100, host]);
        code(instance.coordinator.log_in("member", "guess", from).await)
    };
    let answers = futures_util::future::join_all((0..25).map(guess)).await;
    assert_eq!(answers[..20], [Code::Unauthenticated; 20]);
    assert_eq!(answers[20..], [Code::ResourceExhausted; 5]);
}

#[tokio::test]
async fn no_secret_is_stored() {
    let instance = Instance::public().await;
    let session = instance.person("member", Role::Developer).await.secret;
    let token = instance.token("member", Role::Worker).await.secret;
    let invitation = instance.invitation(Role::Admin).await;
    let files = ["elomill.db", "elomill.db-wal"]
        .map(|name| fs::read(instance.dir.root().join(name)).unwrap());
    let stored = files.concat();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("$argon2id$"));
    for secret in [PASSWORD, &session, &token, &invitation] {
        assert!(!stored.contains(secret), "{secret}");
    }
}
