//! Logging in, and the pages and calls on accounts and tokens.

use serde_json::{Value, json};

use super::MARKUP;
use super::user::{PASSWORD, User, between, mistake_at, path_of};
use crate::support::Team;

#[test]
fn the_first_link_makes_an_admin_who_can_log_out_and_in() {
    let mut team = Team::start("--private");
    let link = format!("/join/{}", team.server().wait_for("/join/"));
    let stranger = User::stranger(&team);
    assert!(stranger.page(&link).contains("first admin"));
    let short = stranger
        .post(&link, &[("name", "keeper"), ("password", "tiny-1")])
        .expect(400);
    assert!(mistake_at(&short, "password").contains("at least 10"));
    assert!(short.contains("value=\"keeper\"") && !short.contains("tiny-1"));

    let credentials = [("name", "keeper"), ("password", PASSWORD)];
    let welcome = stranger.post(&link, &credentials);
    let cookie = welcome.header("set-cookie").unwrap();
    assert!(cookie.ends_with("HttpOnly; SameSite=Strict"), "{cookie}");
    stranger.post(&link, &credentials).expect(404);
    let admin = User::logged_in(&team, &welcome);
    assert_eq!(admin.read("/me")["role"], "admin");

    assert!(
        admin
            .post("/logout", &[])
            .header("set-cookie")
            .unwrap()
            .contains("Max-Age=0")
    );
    let shut = admin.send("GET /workers?page=2", "").expect(401);
    assert!(shut.contains("/login?next=%2Fworkers%3Fpage%3D2"));
    for (next, destination) in [
        ("/workers?page=2", "/workers?page=2"),
        ("//site.example", "/"),
        ("/\\site.example", "/"),
        ("/\t/site.example", "/"),
        ("https://site.example", "/"),
    ] {
        let welcome = stranger.post("/login", &[credentials[0], credentials[1], ("next", next)]);
        assert_eq!(welcome.header("location"), Some(destination));
    }
    let refusal = stranger.post("/login", &[("name", MARKUP)]).expect(401);
    assert!(refusal.contains("the password is wrong") && !refusal.contains(MARKUP));
}

#[test]
fn behind_a_proxy_with_tls_the_cookie_is_secure_and_the_public_origin_is_its_own() {
    let mut team = Team::start("--public-url https://tests.example");
    let link = format!("/join/{}", team.server().wait_for("/join/"));
    let browser = User::stranger(&team).with("Origin: https://tests.example");
    let welcome = browser.post(&link, &[("name", "keeper"), ("password", PASSWORD)]);
    let cookie = welcome.header("set-cookie").unwrap();
    assert!(
        cookie.starts_with("__Host-") && cookie.ends_with("; Secure"),
        "{cookie}"
    );
}

#[test]
fn whoever_has_the_data_folder_logs_in_by_a_link_that_works_once() {
    let mut team = Team::start("");
    let link = team.workspace.run("login").with_code(0).stdout;
    let (stranger, path) = (User::stranger(&team), path_of(&link));
    stranger.page(path);
    let operator = User::logged_in(&team, &stranger.post(path, &[]));
    assert!(operator.page("/account").contains("@local"));
    operator.page("/admin/audit-log");
    assert!(
        stranger
            .post(path, &[])
            .expect(404)
            .contains("elomill login")
    );

    team.kill();
    team.workspace
        .run("login")
        .with_code(2)
        .saying("no coordinator is running");
}

#[test]
fn a_password_is_changed_by_its_owner_and_reset_by_an_admin() {
    let team = Team::start("");
    let admin = User::admin(&team);
    let old = admin.invite(&team, "tuner", "developer", false);
    let change = |current| {
        old.post(
            "/account",
            &[("current", current), ("password", "battery staple")],
        )
    };
    assert_eq!(
        mistake_at(&change("guess").expect(400), "current"),
        "This is not your password"
    );
    let new = User::logged_in(&team, &change(PASSWORD));
    old.send("GET /account", "").expect(401);

    let link = admin.call("POST /accounts/tuner/reset", &Value::Null);
    new.send("GET /account", "").expect(401);
    let welcome = new.post(
        path_of(link["url"].as_str().unwrap()),
        &[("password", PASSWORD)],
    );
    assert_eq!(
        User::logged_in(&team, &welcome).read("/me")["name"],
        "tuner"
    );
}

#[test]
fn a_token_is_shown_once_and_works_until_it_is_revoked() {
    let team = Team::start("");
    let user = User::admin(&team).invite(&team, "tuner", "developer", false);
    user.post("/tokens", &[("role", "admin")]).expect(403);
    let made = user
        .post("/tokens", &[("name", MARKUP), ("role", "developer")])
        .expect(200);
    let secret = between(&made, "id=\"secret\" tabindex=\"0\">", "<");
    let list = user.page("/tokens");
    assert!(list.contains("alert(1)") && !list.contains(MARKUP) && !list.contains(secret));

    let holder = User::holding(&team, secret);
    let id = &holder.read("/tokens")[0]["id"];
    user.post(&format!("/tokens/{id}/revoke"), &[]).expect(303);
    assert_eq!(holder.try_call("GET /me", &Value::Null).0, 401);
}

#[test]
fn an_admin_manages_accounts_and_invitations_and_reads_what_was_done() {
    let team = Team::start("");
    let api = User::admin(&team);
    let admin = api.invite(&team, "keeper", "admin", true);
    team.token(&format!("--role developer --untrusted --owner '{MARKUP}'"));
    let accounts = admin.page("/admin/accounts");
    let address = "/admin/accounts/%3Cscript%3Ealert%281%29%3C%2Fscript%3E";
    assert!(accounts.contains(address) && !accounts.contains(MARKUP));
    admin.post(address, &[("trusted", "true")]).expect(303);
    assert_eq!(api.read("/accounts")[0]["trusted"], true);
    let changed = api.call("PATCH /accounts/worker", &json!({ "disabled": true }));
    assert_eq!(changed["disabled"], true);
    let (status, typo) = api.try_call("PATCH /accounts/worker", &json!({ "disable": false }));
    assert_eq!((status, &typo["field"]), (400, &json!("disable")));

    let long = admin
        .post("/admin/invitations", &[("days", "91")])
        .expect(400);
    assert!(mistake_at(&long, "days").contains("90 days"));
    let made = admin
        .post("/admin/invitations", &[("role", "worker")])
        .expect(200);
    let link = path_of(between(&made, "id=\"link\" tabindex=\"0\">", "<"));
    assert!(
        User::stranger(&team)
            .page(link)
            .contains("<b>keeper</b> has invited you")
    );
    let id = api.read("/invitations").as_array().unwrap().last().unwrap()["id"].clone();
    api.call(&format!("DELETE /invitations/{id}"), &Value::Null);
    User::stranger(&team)
        .send(&format!("GET {link}"), "")
        .expect(404);

    let log = admin.page("/admin/audit-log");
    assert!(
        log.contains("Withdraw invitation") && log.contains("alert(1)") && !log.contains(MARKUP)
    );
    assert_eq!(api.read("/audit-log?before=2").as_array().unwrap().len(), 1);
}
