//! Webhooks, against a receiver on loopback.

use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::host::Host;
use super::user::{User, mistake_at};
use super::{play, submit};
use crate::support::{Team, wait_until};

/// Answers with a status of the test's choosing, and keeps what it has accepted.
struct Receiver {
    host: Host,
    status: Arc<AtomicU16>,
    accepted: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Receiver {
    fn answering(status: u16) -> Self {
        let (status, accepted) = (
            Arc::new(AtomicU16::new(status)),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let (reply, inbox) = (Arc::clone(&status), Arc::clone(&accepted));
        let host = Host::start(move |path, body| {
            let status = reply.load(Ordering::SeqCst);
            if status < 300 {
                let message = serde_json::from_slice(body).unwrap();
                inbox.lock().unwrap().push((path.to_owned(), message));
            }
            (status, Vec::new())
        });
        Self {
            host,
            status,
            accepted,
        }
    }

    /// Waits until no message is left to send, and gives those that came to `path`.
    fn messages(&self, admin: &User, path: &str) -> Vec<Value> {
        wait_until("all messages are sent", || {
            let webhooks = admin.read("/webhooks");
            webhooks
                .as_array()
                .unwrap()
                .iter()
                .all(|it| it["waiting"] == 0)
        });
        let accepted = self.accepted.lock().unwrap();
        let wanted = accepted.iter().filter(|(to, _)| to == path);
        wanted.map(|(_, message)| message.clone()).collect()
    }
}

#[test]
fn each_format_tells_of_a_verdict_once_and_of_a_stop_never() {
    let (team, receiver) = (Team::start(""), Receiver::answering(204));
    let admin = User::admin(&team);
    for format in ["json", "discord", "slack"] {
        let url = receiver.host.url(&format!("/{format}"));
        admin.call("POST /webhooks", &json!({ "url": url, "format": format }));
    }
    submit(&team, "");
    admin.call("POST /tests/1/stop", &Value::Null);
    let _worker = team.worker("rack");
    play(
        &team,
        "--dev-depth 4 --base-depth 1 --sprt 0,100 --name '``` <!channel> @everyone'",
    );

    let only = |path| <[Value; 1]>::try_from(receiver.messages(&admin, path)).unwrap();
    let ([plain], [discord], [slack]) = (only("/json"), only("/discord"), only("/slack"));
    let link = format!("http://{}/tests/2", team.address);
    assert_eq!([&plain["url"], &plain["test"]["state"]], [&link, "passed"]);
    assert_eq!(plain["test"]["llr"], team.show(2)["llr"]);
    assert_eq!(discord["allowed_mentions"], json!({ "parse": [] }));
    for text in [&discord["content"], &slack["text"]].map(|text| text.as_str().unwrap()) {
        assert!(
            text.starts_with("Test 2 passed\n```") && text.ends_with(&format!("```\n<{link}>"))
        );
        assert!(
            text.contains("LLR   | ") && text.matches("```").count() == 2,
            "{text}"
        );
    }
    assert!(slack["text"].as_str().unwrap().contains("&lt;!channel&gt;"));
}

#[test]
fn a_refused_message_is_tried_again_even_after_a_crash() {
    let (mut team, receiver) = (Team::start(""), Receiver::answering(503));
    let admin = User::admin(&team);
    let refusal = admin
        .post("/admin/webhooks", &[("url", "file:///hook")])
        .expect(400);
    assert!(mistake_at(&refusal, "url").contains("https://HOST/PATH"));
    admin
        .post("/admin/webhooks", &[("url", &receiver.host.url("/secret"))])
        .expect(303);
    let worker = team.worker("rack");
    play(&team, "--depth 1 --games 2");
    drop(worker);
    wait_until("an attempt has failed", || {
        admin.page("/admin/webhooks").contains("answered 503")
    });
    for path in ["/admin/webhooks", "/admin/audit-log", "/api/v1/webhooks"] {
        assert!(!admin.page(path).contains("/secret"), "{path}");
    }

    team.kill();
    receiver.status.store(200, Ordering::SeqCst);
    team.serve();
    assert_eq!(receiver.messages(&admin, "/secret")[0]["test"]["id"], 1);
    assert_eq!(admin.read("/webhooks")[0]["last_error"], Value::Null);
    admin.call("DELETE /webhooks/1", &Value::Null);
    assert_eq!(admin.read("/webhooks"), json!([]));
}
