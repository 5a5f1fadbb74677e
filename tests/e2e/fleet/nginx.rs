//! A coordinator behind a real nginx, with the file from `deploy/`.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::Signal;
use tokio::net::TcpSocket;
use ureq::tls::TlsConfig;

use super::fixture::{BOOK, MATE, engine_that, finished, pairs, submit, test_when};
use crate::support::{Running, Team, repository, wait_until, word};

/// While the workspace has a file of such a name, nginx gives that answer itself.
const FAULTS: &str = r#"
    if (-f $document_root/503) { return 503; }
    if (-f $document_root/429) { return 429; }
    if (-f $document_root/504) { return 504 "$arg_empty"; }
    if (-f $document_root/404) { return 404; }
    location = /elomill.v1.Tests/Export { return 503; }
    location = /elomill.v1.Work/Report {
        if (-f $document_root/413) { return 413 "$arg_empty"; }
        grpc_pass grpc://elomill_grpc;
    }
"#;

struct Nginx {
    process: Running,
    url: String,
    /// Bound but not listening, which keeps the port from other tests but not from nginx.
    _port: TcpSocket,
}

impl Nginx {
    fn start(team: &Team, edit: impl FnOnce(String) -> String) -> Self {
        let (workspace, port) = (&team.workspace, TcpSocket::new_v4().unwrap());
        port.set_reuseaddr(true).unwrap();
        port.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let address = port.local_addr().unwrap();
        let keys = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        workspace.write("fullchain.pem", keys.cert.pem());
        workspace.write("key.pem", keys.signing_key.serialize_pem());

        let site = fs::read_to_string(repository().join("deploy/nginx/elomill.conf")).unwrap();
        assert_eq!(site.matches("listen 443").count(), 1);
        let site = edit(site)
            .replace("127.0.0.1:8080", &team.address)
            .replace("listen 443", &format!("listen {address}"))
            .replace("/etc/ssl/elomill/", "");
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let folders = folders.map(|it| format!("{it}_temp_path temp;")).concat();
        let main = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
             http {{ root .; access_log /dev/stdout; {folders}\n{site} }}"
        );
        let mut nginx = Command::new("nginx");
        nginx.args(["-e", "stderr", "-p"]).arg(workspace.path(""));
        nginx.arg("-c").arg(workspace.write("nginx.conf", main));
        let process = Running::start(nginx);
        wait_until("nginx listens", || {
            assert!(!process.stderr().contains("emerg"), "{}", process.stderr());
            TcpStream::connect(address).is_ok()
        });
        Self {
            process,
            url: format!("https://{address}"),
            _port: port,
        }
    }

    fn run(&self, team: &Team, line: &str) -> Running {
        let (url, token) = (&self.url, &team.developer_token);
        let flags = format!("--server {url} --token {token} --ca-cert fullchain.pem");
        team.workspace.start(&format!("{line} {flags}"))
    }

    fn worker(&self, team: &Team, name: &str) -> Running {
        self.run(team, &format!("worker --concurrency 1 --data {name}"))
    }

    /// Waits until each of these calls has been answered with `status`.
    fn wait_for(&self, status: u16, calls: &[&str]) {
        wait_until(&format!("nginx answers {calls:?} with {status}"), || {
            let log = self.process.stdout();
            let is_logged = |call| log.contains(&format!("/{call} HTTP/2.0\" {status} "));
            calls.iter().all(is_logged)
        });
    }
}

/// The start of a command whose engine is over nginx's default limit of 1 MB.
fn large_test(team: &Team, searches: &str) -> &'static str {
    let padding = format!("exit\n{}", "#".repeat(3 << 20));
    let engine = engine_that(searches) + &padding;
    let engine = team.workspace.write("large", engine);
    fs::set_permissions(engine, fs::Permissions::from_mode(0o755)).unwrap();
    team.workspace.write("book.epd", BOOK);
    "test --dev-cmd ./large --base-cmd ./large --book book.epd --tc 600+0"
}

#[test]
#[ignore = "needs nginx"]
fn a_test_behind_nginx_outlasts_a_restart_of_the_coordinator() {
    let mut team = Team::start("--trust-forwarded-for");
    let nginx = Nginx::start(&team, |site| site);
    let [games, open] = ["games", "open"].map(|name| word(team.workspace.path(name)));
    let held_after_four_games = format!(
        "echo >>{games}; until [ $(wc -l <{games}) -le 4 -o -e {open} ]; do sleep 0.05; done; {MATE}"
    );
    let test = large_test(&team, &held_after_four_games);
    let mut follower = nginx.run(&team, &format!("{test} --games 20 --json --pgn games.pgn"));
    follower.wait_for("/tests/1");
    let _worker = nginx.worker(&team, "early");
    test_when(&team, |test| pairs(test) == 2);

    team.kill();
    team.workspace.write("open", "");
    let (list, mut late) = (nginx.run(&team, "list --json"), nginx.worker(&team, "late"));
    late.wait_for("will keep trying: a proxy answered 502 Bad Gateway");
    nginx.wait_for(502, &["List", "Watch"]);
    team.serve();

    assert_eq!(list.finish().with_code(0).json()[0]["id"], 1);
    late.wait_for("joined https://");
    let result = follower.finish().with_code(0).json();
    assert_eq!(result["pentanomial"], serde_json::json!([0, 0, 10, 0, 0]));
    let pgn = fs::read_to_string(team.workspace.path("games.pgn")).unwrap();
    assert_eq!(pgn.matches("[Result \"1-0\"]").count(), 20);

    let tls = TlsConfig::builder()
        .disable_verification(true)
        .unversioned_rustls_crypto_provider(elomill_proto::crypto_provider());
    let page = ureq::get(format!("{}/tests/1", nginx.url)).config();
    let page = page.proxy(None).tls_config(tls.build()).build().call();
    let page = page.unwrap().body_mut().read_to_string().unwrap();
    assert!(page.contains("large"), "{page}");
}

#[test]
#[ignore = "needs nginx"]
fn nginx_s_passing_faults_are_waited_out_and_its_lasting_ones_are_named() {
    let team = Team::start("");
    let nginx = Nginx::start(&team, |site| {
        site.replace("client_max_body_size 0;", FAULTS)
    });
    let fault = |status: u16| team.workspace.write(&status.to_string(), "");

    let large = nginx.run(&team, large_test(&team, MATE)).finish();
    large.with_code(2).saying("`client_max_body_size 0`");
    let file = fault(404);
    let list = nginx.run(&team, "list").finish();
    list.with_code(2).saying("a proxy answered 404 Not Found");
    fs::remove_file(file).unwrap();

    let [too_large, passing @ ..] = [413, 503, 429, 504].map(|status| (status, fault(status)));
    let (list, mut worker) = (nginx.run(&team, "list --json"), nginx.worker(&team, "rack"));
    for (status, file) in passing {
        nginx.wait_for(status, &["List", "Join"]);
        fs::remove_file(file).unwrap();
    }
    assert_eq!(list.finish().with_code(0).stdout, "[]\n");

    submit(&team, MATE, "--depth 1 --games 2");
    worker.wait_for("they stay in the outbox: a proxy answered 413 Payload Too Large; raise");
    fs::remove_file(too_large.1).unwrap();
    assert_eq!(pairs(&finished(&team)), 1);

    // An export that waits for its first page is in the middle of replacing its file.
    let file = team.workspace.write("out/games.pgn", "earlier");
    for (signal, code) in [
        (Signal::INT, Some(3)),
        (Signal::TERM, Some(3)),
        (Signal::KILL, None),
    ] {
        let mut export = nginx.run(&team, "export 1 --out out/games.pgn");
        export.wait_for("503 Service Unavailable; trying again");
        export.signal(signal);
        assert_eq!(export.finish().code, code);
        assert_eq!(fs::read_to_string(&file).unwrap(), "earlier");
        assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
    }
}

#[test]
#[ignore = "needs nginx"]
fn a_worker_says_when_its_coordinator_is_newer() {
    let team = Team::start("");
    let newer = "grpc_hide_header elomill-version; add_header elomill-version 10.0.0; grpc_pass";
    let nginx = Nginx::start(&team, |site| site.replace("grpc_pass", newer));
    let mut behind = nginx.worker(&team, "behind");
    behind.wait_for("the coordinator runs Elomill 10.0.0");
    let mut current = team.worker("current");
    current.wait_for("no new work");
    assert!(!current.stderr().contains("the coordinator runs"));
}
