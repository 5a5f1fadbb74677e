//! Every route and method, for every kind of caller.

use std::collections::BTreeSet;

use serde_json::json;

use super::http::Reply;
use super::submit;
use super::user::{User, between, operation};
use crate::support::Team;

/// A mark each for a stranger, a wrong token, a worker, an untrusted developer, another developer,
/// an approver, the test's author and an admin: `+` is let through, `?` gets 401 and `-` gets 403.
type Marks = &'static str;

/// On a public coordinator, and on a private one.
const ANYONE: [Marks; 2] = ["++++++++"; 2];
const READERS: [Marks; 2] = ["+?++++++", "??-+++++"];
const MEMBERS: [Marks; 2] = ["??++++++"; 2];
const DEVELOPERS: [Marks; 2] = ["??-+++++"; 2];
const AUTHOR: [Marks; 2] = ["??---+++"; 2];
const APPROVERS: [Marks; 2] = ["??---+-+"; 2];
const ADMIN: [Marks; 2] = ["??-----+"; 2];

/// Each request, who may make it, and the status that they get. Pages are asked with a session and
/// the API with a token. Most requests are left incomplete, so that they change nothing.
#[rustfmt::skip]
const ROUTES: &[(&str, [Marks; 2], u16)] = &[
    ("GET /assets/{version}/{name}", ANYONE, 404),
    ("GET /login", ANYONE, 303),
    ("POST /login", ANYONE, 401),
    ("GET /join/{code}", ANYONE, 404),
    ("POST /join/{code}", ANYONE, 404),
    ("GET /enter/{code}", ANYONE, 200),
    ("POST /enter/{code}", ANYONE, 404),
    ("POST /forge/{name}", ANYONE, 403),
    ("GET /", READERS, 200),
    ("GET /live/tests", READERS, 200),
    ("GET /live/tests/{id}", READERS, 200),
    ("GET /live/workers", READERS, 200),
    ("GET /tests/{id}", READERS, 200),
    ("GET /tests/{id}/diff", READERS, 404),
    ("GET /tests/{id}/games", READERS, 200),
    ("GET /tests/{id}/games/{round}", READERS, 404),
    ("GET /series", READERS, 200),
    ("GET /series/{series}", READERS, 200),
    ("GET /live/series/{series}", READERS, 200),
    ("POST /series/{series}/stop", AUTHOR, 303),
    ("POST /series/{series}/resume", AUTHOR, 303),
    ("GET /workers", READERS, 200),
    ("GET /workers/{worker}", READERS, 404),
    ("GET /user/{*rest}", READERS, 303),
    ("GET /test/{*rest}", READERS, 404),
    ("GET /tune/{*rest}", READERS, 404),
    ("GET /datagen/{*rest}", READERS, 404),
    ("GET /viewTest/{*rest}", READERS, 404),
    ("GET /contributors", READERS, 200),
    ("GET /calculator", READERS, 200),
    ("GET /engines", READERS, 200),
    ("GET /books", READERS, 200),
    ("GET /networks", READERS, 200),
    ("GET /account", MEMBERS, 200),
    ("POST /account", MEMBERS, 400),
    ("GET /tokens", MEMBERS, 200),
    ("POST /tokens", MEMBERS, 400),
    ("POST /tokens/{id}/revoke", MEMBERS, 404),
    ("GET /tests/new", DEVELOPERS, 200),
    ("POST /tests/new", DEVELOPERS, 400),
    ("GET /tests/{id}/clone", DEVELOPERS, 200),
    ("POST /tests/{id}/clone", DEVELOPERS, 200),
    ("POST /books", DEVELOPERS, 400),
    ("POST /books/{name}/remove", DEVELOPERS, 404),
    ("POST /networks", DEVELOPERS, 400),
    ("POST /networks/{name}/remove", DEVELOPERS, 404),
    ("POST /tests/{id}/stop", AUTHOR, 303),
    ("POST /tests/{id}/resume", AUTHOR, 303),
    ("POST /tests/{id}/priority", AUTHOR, 303),
    ("GET /tests/{id}/edit", DEVELOPERS, 200),
    ("POST /tests/{id}/edit", AUTHOR, 303),
    ("POST /tests/{id}/extend", AUTHOR, 303),
    ("POST /tests/{id}/rerun", DEVELOPERS, 303),
    ("POST /tests/{id}/delete", AUTHOR, 303),
    ("POST /tests/{id}/undelete", AUTHOR, 303),
    ("POST /tests/{id}/purge", ADMIN, 409),
    ("POST /tests/{id}/approve", APPROVERS, 303),
    ("POST /series/{series}/approve", APPROVERS, 303),
    ("GET /approvals", APPROVERS, 200),
    ("POST /approvals/{id}/approve", APPROVERS, 404),
    ("POST /approvals/{id}/reject", APPROVERS, 404),
    ("GET /engines/{name}", READERS, 404),
    ("POST /engines/{name}", APPROVERS, 404),
    ("POST /workers/{worker}/block", ADMIN, 404),
    ("POST /workers/{worker}/unblock", ADMIN, 404),
    ("POST /tests/{id}/workers/{worker}/exclude", ADMIN, 404),
    ("POST /tests/{id}/workers/{worker}/restore", ADMIN, 404),
    ("POST /engines", ADMIN, 400),
    ("POST /engines/{name}/remove", ADMIN, 404),
    ("GET /engines/{name}/forge", ADMIN, 404),
    ("POST /engines/{name}/forge", ADMIN, 404),
    ("POST /engines/{name}/forge/remove", ADMIN, 404),
    ("GET /admin/accounts", ADMIN, 200),
    ("POST /admin/accounts/{name}", ADMIN, 400),
    ("POST /admin/accounts/{name}/reset", ADMIN, 404),
    ("GET /admin/invitations", ADMIN, 200),
    ("POST /admin/invitations", ADMIN, 200),
    ("POST /admin/invitations/{id}/withdraw", ADMIN, 404),
    ("GET /admin/webhooks", ADMIN, 200),
    ("POST /admin/webhooks", ADMIN, 400),
    ("POST /admin/webhooks/{id}/remove", ADMIN, 404),
    ("GET /admin/audit-log", ADMIN, 200),
    ("GET /api/v1/openapi.json", READERS, 200),
    ("GET /api/v1/tests", READERS, 200),
    ("GET /api/v1/tests/{id}", READERS, 200),
    ("GET /api/v1/tests/{id}/outlook", READERS, 200),
    ("GET /api/v1/tests/{id}/checkpoints", READERS, 200),
    ("GET /api/v1/tests/{id}/diff", READERS, 404),
    ("GET /api/v1/tests/{id}/pairs", READERS, 200),
    ("GET /api/v1/tests/{id}/pairs/{pair}", READERS, 404),
    ("GET /api/v1/tests/{id}/pgn", READERS, 200),
    ("GET /api/v1/tests/{id}/export", READERS, 200),
    ("GET /api/v1/tests/{id}/waypoints", READERS, 200),
    ("GET /api/v1/series", READERS, 200),
    ("GET /api/v1/series/{series}", READERS, 200),
    ("POST /api/v1/series/{series}/stop", AUTHOR, 200),
    ("POST /api/v1/series/{series}/resume", AUTHOR, 200),
    ("GET /api/v1/facets", READERS, 200),
    ("GET /api/v1/fleet", READERS, 200),
    ("GET /api/v1/workers", READERS, 200),
    ("GET /api/v1/contributors", READERS, 200),
    ("GET /api/v1/calculator", READERS, 200),
    ("GET /api/v1/engines", READERS, 200),
    ("GET /api/v1/books", READERS, 200),
    ("GET /api/v1/networks", READERS, 200),
    ("GET /api/v1/me", MEMBERS, 200),
    ("GET /api/v1/tokens", DEVELOPERS, 200),
    ("POST /api/v1/tokens", DEVELOPERS, 200),
    ("DELETE /api/v1/tokens/{id}", DEVELOPERS, 404),
    ("POST /api/v1/tests", DEVELOPERS, 400),
    ("POST /api/v1/tests/preview", DEVELOPERS, 400),
    ("POST /api/v1/tests/{id}/clone", DEVELOPERS, 200),
    ("POST /api/v1/tests/{id}/clone/preview", DEVELOPERS, 200),
    ("GET /api/v1/engines/{name}/branches", DEVELOPERS, 404),
    ("PUT /api/v1/books/{name}", DEVELOPERS, 400),
    ("DELETE /api/v1/books/{name}", DEVELOPERS, 404),
    ("PUT /api/v1/networks/{name}", DEVELOPERS, 400),
    ("DELETE /api/v1/networks/{name}", DEVELOPERS, 404),
    ("POST /api/v1/tests/{id}/stop", AUTHOR, 200),
    ("POST /api/v1/tests/{id}/resume", AUTHOR, 200),
    ("POST /api/v1/tests/{id}/priority", AUTHOR, 200),
    ("PATCH /api/v1/tests/{id}", AUTHOR, 200),
    ("POST /api/v1/tests/{id}/extend", AUTHOR, 409),
    ("POST /api/v1/tests/{id}/rerun", DEVELOPERS, 200),
    ("DELETE /api/v1/tests/{id}", AUTHOR, 200),
    ("POST /api/v1/tests/{id}/undelete", AUTHOR, 200),
    ("POST /api/v1/tests/{id}/purge", ADMIN, 409),
    ("POST /api/v1/tests/{id}/approve", APPROVERS, 200),
    ("POST /api/v1/series/{series}/approve", APPROVERS, 200),
    ("POST /api/v1/series", DEVELOPERS, 400),
    ("PATCH /api/v1/engines/{name}", APPROVERS, 400),
    ("GET /api/v1/engines/{name}/presets", DEVELOPERS, 404),
    ("GET /api/v1/networks/{name}", DEVELOPERS, 404),
    ("GET /api/v1/workers/{worker}", READERS, 404),
    ("POST /api/v1/workers/{worker}/block", ADMIN, 404),
    ("POST /api/v1/workers/{worker}/unblock", ADMIN, 404),
    ("POST /api/v1/tests/{id}/workers/{worker}/exclude", ADMIN, 404),
    ("POST /api/v1/tests/{id}/workers/{worker}/restore", ADMIN, 404),
    ("POST /api/v1/engines", ADMIN, 400),
    ("DELETE /api/v1/engines/{name}", ADMIN, 404),
    ("GET /api/v1/engines/{name}/forge", ADMIN, 404),
    ("PUT /api/v1/engines/{name}/forge", ADMIN, 404),
    ("DELETE /api/v1/engines/{name}/forge", ADMIN, 404),
    ("GET /api/v1/accounts", ADMIN, 200),
    ("PATCH /api/v1/accounts/{name}", ADMIN, 400),
    ("POST /api/v1/accounts/{name}/reset", ADMIN, 404),
    ("GET /api/v1/invitations", ADMIN, 200),
    ("POST /api/v1/invitations", ADMIN, 200),
    ("DELETE /api/v1/invitations/{id}", ADMIN, 404),
    ("GET /api/v1/webhooks", ADMIN, 200),
    ("POST /api/v1/webhooks", ADMIN, 400),
    ("DELETE /api/v1/webhooks/{id}", ADMIN, 404),
    ("GET /api/v1/audit-log", ADMIN, 200),
    ("POST /logout", MEMBERS, 303),
];

/// The callers in the order of the marks, each with a session and with a token.
fn callers(team: &mut Team) -> Vec<[User; 2]> {
    let operator = User::admin(team);
    let mut callers = vec![User::stranger(team), User::holding(team, "elomill_wrong")]
        .into_iter()
        .map(|user| [user.clone(), user])
        .collect::<Vec<_>>();
    for (name, role, trusted) in [
        ("volunteer", "worker", false),
        ("newcomer", "developer", false),
        ("colleague", "developer", true),
        ("reviewer", "approver", true),
        ("author", "developer", true),
        ("keeper", "admin", true),
    ] {
        let session = operator.invite(team, name, role, trusted);
        let role = role.replace("approver", "developer");
        let token = operator.call("POST /tokens", &json!({ "owner": name, "role": role }));
        let token = token["secret"].as_str().unwrap();
        callers.push([session, User::holding(team, token)]);
        if name == "author" {
            token.clone_into(&mut team.developer_token);
            submit(team, "");
            submit(team, "--then ltc");
        }
    }
    callers
}

/// Test 1 and series 2 are there. Nothing else that a path names exists.
fn example(pattern: &str) -> String {
    let pattern = pattern
        .replace("/tests/{id}", "/tests/1")
        .replace("{series}", "2");
    let parts = pattern.split('/');
    let parts = parts.map(|part| if part.starts_with('{') { "999" } else { part });
    parts.collect::<Vec<_>>().join("/")
}

fn ask(user: &User, request: &str) -> Reply {
    let request = example(request);
    match request.as_str() {
        "POST /books" | "POST /networks" => user.upload(&request[5..], "empty", ""),
        "POST /tests/1/priority" => user.post(&request[5..], &[("priority", "0")]),
        "POST /api/v1/tests/1/priority" => user.send(&request, r#"{"priority": 0}"#),
        "POST /tests/1/edit" => user.post(&request[5..], &[("weight", "2")]),
        "PATCH /api/v1/tests/1" => user.send(&request, r#"{"weight": 3}"#),
        "POST /tests/1/extend" => user.post(&request[5..], &[("max-games", "off")]),
        "POST /api/v1/tests/1/extend" => user.send(&request, r#"{"games": 2}"#),
        "POST /api/v1/tokens" => user.send(&request, r#"{"role": "worker"}"#),
        _ if request.starts_with("POST") && !request.contains("/api/") => {
            user.post(&request[5..], &[])
        }
        _ => user.send(&request, ""),
    }
}

/// Wrong guesses are limited by address, so each request comes from one of its own.
fn from_elsewhere(user: &User, row: usize, column: usize) -> User {
    user.with(&format!("X-Forwarded-For: 2001:db8:{row}:{column}::1"))
}

#[test]
fn every_route_has_a_row_and_the_api_describes_each_of_its_own() {
    let team = Team::start("");
    let mut served = BTreeSet::new();
    for pattern in elomill_dashboard::paths() {
        let refusal = User::stranger(&team).send(&format!("OPTIONS {}", example(&pattern)), "");
        let methods = refusal.header("allow").unwrap().split(',');
        for method in methods.filter(|&method| method != "HEAD") {
            let path = pattern.strip_prefix("/api/v1");
            let is_described = path.is_none_or(|path| operation(method, path).is_object());
            assert!(is_described, "{method} {pattern} is not in openapi.json");
            served.insert(format!("{method} {pattern}"));
        }
    }
    let rows: BTreeSet<_> = ROUTES.iter().map(|row| row.0.to_owned()).collect();
    let strays: Vec<_> = served.symmetric_difference(&rows).collect();
    assert!(
        strays.is_empty(),
        "a route or a row is missing: {strays:#?}"
    );
}

#[test]
fn each_route_lets_exactly_its_own_callers_through() {
    let mut wrong = Vec::new();
    for (privacy, flag) in ["", "--private"].into_iter().enumerate() {
        let mut team = Team::start(&format!("--trust-forwarded-for {flag}"));
        let callers = callers(&mut team);
        for (row, &(request, marks, success)) in ROUTES.iter().enumerate() {
            for (column, (users, mark)) in callers.iter().zip(marks[privacy].chars()).enumerate() {
                let user = &users[usize::from(request.contains("/api/"))];
                let expected = match (mark, request) {
                    ('?', _) => 401,
                    ('-', _) => 403,
                    // These send on whoever has no need of them.
                    (_, "GET /login") if column < 2 => 200,
                    (_, "GET /enter/{code}") if column == 7 => 303,
                    _ => success,
                };
                let status = ask(&from_elsewhere(user, row, column), request).status;
                if status != expected {
                    wrong.push(format!("{flag} {request}, caller {column}: {status}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn nothing_is_changed_by_another_site_or_without_the_csrf_secret() {
    let mut team = Team::start("");
    let mut callers = callers(&mut team);
    let ([admin, token], [author, _]) = (callers.pop().unwrap(), callers.pop().unwrap());
    let mut borrower = admin.clone();
    borrower.csrf = author.csrf;
    let before = token.read("/audit-log");
    for &(request, marks, _) in ROUTES.iter().filter(|row| !row.0.starts_with("GET")) {
        for header in [
            "Sec-Fetch-Site: same-site",
            "Origin: http://site.example",
            "Origin: null",
        ] {
            let refusal = ask(&admin.with(header), request).expect(403);
            assert!(refusal.contains("another site"), "{request}");
        }
        if request.contains("/api/") {
            assert_eq!(ask(&admin, request).status, 401, "{request} took a cookie");
        } else if marks != ANYONE {
            let refusal = ask(&borrower, request).expect(403);
            assert!(between(&refusal, "<main", "</main>").contains("not from this session"));
        }
    }
    assert_eq!(token.read("/audit-log"), before);
    for header in [
        "Sec-Fetch-Site: same-origin",
        &format!("Origin: http://{}", team.address),
    ] {
        ask(&admin.with(header), "POST /tests/1/stop").expect(303);
    }
}
