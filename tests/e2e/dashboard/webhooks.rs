//! Webhooks, against a receiver on loopback.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::hmac;
use serde_json::{Value, json};

use super::host::{Host, RETRY_AFTER_SECONDS, Request};
use super::user::{User, mistake_at};
use super::{play, submit};
use crate::support::scripted::GENEROUS;
use crate::support::{Team, wait_until, word};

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
fn every_attempt_is_signed_with_the_secret_that_admins_see() {
    let (team, (sender, received)) = (Team::start(""), mpsc::channel());
    let mut statuses = [500, 204].into_iter();
    let host = Host::with_headers(move |request| {
        sender.send(request).unwrap();
        (statuses.next().unwrap(), String::new(), Vec::new())
    });
    let admin = User::admin(&team);
    let webhook = admin.call(
        "POST /webhooks",
        &json!({ "url": host.url("/"), "format": "json" }),
    );
    let secret = webhook["secret"].as_str().unwrap();
    assert!(admin.page("/admin/webhooks").contains(secret));
    let _worker = team.worker("rack");
    play(&team, "--depth 1 --games 2");

    let key = BASE64_STANDARD
        .decode(secret.strip_prefix("whsec_").unwrap())
        .unwrap();
    let [first, second] = [(); 2].map(|()| {
        let Request { headers, body, .. } = received.recv_timeout(GENEROUS).unwrap();
        let start = format!(
            "{}.{}.",
            headers["webhook-id"], headers["webhook-timestamp"]
        );
        let tag = hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, &key),
            &[start.as_bytes(), &body].concat(),
        );
        assert_eq!(
            headers["webhook-signature"],
            format!("v1,{}", BASE64_STANDARD.encode(tag))
        );
        headers["webhook-id"].clone()
    });
    assert_eq!(first, second);
}

#[test]
fn a_chat_hears_of_a_chain_once_at_its_end_and_json_of_each_stage() {
    let ((team, _engine, admin), receiver) = (super::kinds::with_mater(), Receiver::answering(204));
    for format in ["json", "discord"] {
        admin.call(
            "POST /webhooks",
            &json!({ "url": receiver.host.url(&format!("/{format}")), "format": format }),
        );
    }
    let _worker = team.worker("rack");
    let chain = json!({"engine": "Toy", "dev": "strong", "sprt": "0,100", "then": "sprt=0,100 dev-option=Skill=0"});
    admin.call("POST /series", &chain);
    assert_eq!(admin.ended("/series/1")["state"], "failed");

    let states: Vec<_> = receiver
        .messages(&admin, "/json")
        .into_iter()
        .map(|mut it| it["test"]["state"].take())
        .collect();
    assert_eq!(states, ["passed", "failed"]);
    let [message] = <[Value; 1]>::try_from(receiver.messages(&admin, "/discord")).unwrap();
    let text = message["content"].as_str().unwrap();
    assert!(
        text.starts_with("Chain 1 failed") && text.ends_with("/series/1>"),
        "{text}"
    );
}

#[test]
fn each_format_has_the_warnings_of_its_result() {
    let (team, receiver) = (Team::start(""), Receiver::answering(204));
    let admin = User::admin(&team);
    let paths = ["/json", "/discord", "/slack"];
    for path in paths {
        let webhook = json!({ "url": receiver.host.url(path), "format": path[1..] });
        admin.call("POST /webhooks", &webhook);
    }
    let _worker = team.worker("rack");
    (team.workspace).write("one.epd", "7k/8/6K1/8/8/8/8/R7 w - - 0 1");
    play(&team, "--tc 600 --max-moves 1 --book one.epd --games 4");
    for path in paths {
        let message = receiver.messages(&admin, path)[0].to_string();
        assert!(
            message.contains("1 of 2 pairs reused an opening"),
            "{message}"
        );
    }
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

#[test]
fn retry_after_holds_back_every_message_and_a_404_is_not_tried_again() {
    let (team, (log, requests)) = (Team::start(""), mpsc::channel());
    let mut is_limited = true;
    let host = Host::start(move |path, _| {
        log.send((path.to_owned(), Instant::now())).unwrap();
        let status = match path {
            "/busy" if std::mem::take(&mut is_limited) => 429,
            "/busy" => 200,
            _ => 404,
        };
        (status, Vec::new())
    });
    let admin = User::admin(&team);
    for (path, format) in [("/busy", "json"), ("/gone", "json"), ("/chat", "discord")] {
        let webhook = json!({ "url": host.url(path), "format": format });
        admin.call("POST /webhooks", &webhook);
    }
    let _worker = team.worker("rack");
    for _ in 0..2 {
        play(&team, "--depth 1 --games 2");
    }
    wait_until("the messages are sent or dropped", || {
        let webhooks = admin.read("/webhooks");
        [0, 1, 2].map(|index| &webhooks[index]["waiting"]) == [0, 0, 1]
    });

    let requests: Vec<_> = requests.try_iter().collect();
    let times = |path| {
        let wanted = requests.iter().filter(|(to, _)| to == path);
        wanted.map(|(_, time)| *time).collect::<Vec<_>>()
    };
    let [busy, gone, chat] = ["/busy", "/gone", "/chat"].map(times);
    assert_eq!([busy.len(), gone.len(), chat.len()], [3, 2, 1]);
    assert!((busy[1] - busy[0]).as_secs() >= RETRY_AFTER_SECONDS);
    let page = admin.page("/admin/webhooks");
    assert!(page.contains("404 Not Found, so it is sent nothing more"));
}

/// A proxy that leads every tunnel to `receiver`. Gives its address and its requests' first lines.
fn tunnel_to(receiver: String) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (log, requests)) = (listener.local_addr().unwrap(), mpsc::channel());
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            log.send(head[0].clone()).unwrap();
            let server = TcpStream::connect(&receiver).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    (address.to_string(), requests)
}

#[test]
fn https_goes_through_the_proxy_unless_exempt_and_checks_the_certificate() {
    let mut team = Team::start("");
    let names = ["hooks.invalid", "127.0.0.1"].map(str::to_owned);
    let keys = rcgen::generate_simple_self_signed(names).unwrap();
    let certificate = word(team.workspace.write("tls.pem", keys.cert.pem()));
    let key = keys.signing_key.serialize_pem();
    team.workspace.write("tls.key", key);
    // Any server with TLS will do as the receiver. This one answers 404.
    let flags = "--data other --listen 127.0.0.1:0 --tls-cert tls.pem --tls-key tls.key";
    let mut receiver = team.workspace.start(&format!("serve {flags}"));
    let address = receiver.wait_for(" at https://");
    let (proxy, requests) = tunnel_to(address.clone());
    team.kill();
    team.serve_after(&format!(
        "unset ALL_PROXY all_proxy no_proxy; \
         export HTTPS_PROXY=http://{proxy} NO_PROXY=127.0.0.1 SSL_CERT_FILE={certificate}"
    ));

    let admin = User::admin(&team);
    for host in ["hooks.invalid", &address, "impostor.invalid"] {
        let webhook = json!({ "url": format!("https://{host}/hook"), "format": "json" });
        admin.call("POST /webhooks", &webhook);
    }
    let _worker = team.worker("rack");
    play(&team, "--depth 1 --games 2");
    let error = |index: usize| admin.read("/webhooks")[index]["last_error"].clone();
    wait_until("each is tried", || (0..3).all(|it| error(it).is_string()));
    assert_eq!([error(0), error(1)], ["it answered 404 Not Found"; 2]);
    assert!(error(2).to_string().contains("not valid for name"));
    let tunnels: Vec<_> = requests.try_iter().collect();
    assert!(tunnels.contains(&"CONNECT hooks.invalid:443 HTTP/1.1".to_owned()));
    assert!(tunnels.iter().all(|it| it.contains(".invalid:443")));
}
