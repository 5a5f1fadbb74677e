//! TLS, and the names under which a coordinator answers.

use elomill_server::Site;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

use super::instance::Instance;
use crate::support::{Running, Workspace, self_play};

/// Writes `NAME.pem` and `NAME.key`: a self-signed authority, as `openssl req -x509` makes one.
fn authority(workspace: &Workspace, name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
        .distinguished_name
        .push(rcgen::DnType::CommonName, name);
    let key = KeyPair::generate().unwrap();
    workspace.write(&format!("{name}.key"), key.serialize_pem());
    let issuer = CertifiedIssuer::self_signed(params, key).unwrap();
    workspace.write(&format!("{name}.pem"), issuer.pem());
    issuer
}

/// Writes `ca.pem`, and `server.pem` and `server.key` for `host`.
fn certify(workspace: &Workspace, host: &str) {
    let (params, key) = (
        CertificateParams::new([host.to_owned()]),
        KeyPair::generate().unwrap(),
    );
    let certificate = params.unwrap().signed_by(&key, &authority(workspace, "ca"));
    workspace.write("server.pem", certificate.unwrap().pem());
    workspace.write("server.key", key.serialize_pem());
}

fn serve(workspace: &Workspace, name: &str) -> (Running, String) {
    let flags = format!("--listen 127.0.0.1:0 --tls-cert {name}.pem --tls-key {name}.key");
    let mut server = workspace.start(&format!("serve {flags}"));
    let address = server.wait_for(" at https://");
    (server, address)
}

#[test]
fn a_test_is_played_over_tls_and_local_commands_still_work() {
    let workspace = Workspace::new();
    certify(&workspace, "127.0.0.1");
    let (_server, address) = serve(&workspace, "server");
    let token = workspace
        .run("token create --role developer")
        .with_code(0)
        .stdout;
    let remote = format!("--server https://{address} --token {token}");

    let mut worker = workspace.command(&format!("worker {remote} --data worker --concurrency 1"));
    worker.env("ELOMILL_CA_CERT", "ca.pem");
    let _worker = Running::start(worker);
    let settings = format!("{} --depth 1 --games 2 --max-moves 5", self_play());
    let test = workspace.json(&format!("test {settings} {remote} --ca-cert ca.pem"));
    assert_eq!(test["games"], 2);
    assert_eq!(workspace.json("show 1")["state"], "finished");
    workspace
        .run(&format!("list --server {address}"))
        .with_code(2)
        .saying("https://");
}

#[test]
fn a_certificate_from_another_issuer_or_for_another_name_is_refused() {
    let workspace = Workspace::new();
    certify(&workspace, "tests.example");
    authority(&workspace, "stranger");
    let (_server, address) = serve(&workspace, "server");
    let list = |ca| {
        workspace.start(&format!(
            "list --server https://{address} --ca-cert {ca}.pem"
        ))
    };
    for (attempt, why) in [
        (list("stranger"), "not trusted"),
        (list("ca"), "not valid for name"),
    ] {
        attempt.finish().with_code(3).saying(why);
    }
}

#[test]
fn a_self_signed_certificate_is_trusted_as_it_stands() {
    let workspace = Workspace::new();
    authority(&workspace, "own");
    let (_server, address) = serve(&workspace, "own");
    // As PowerShell's `>` saves it.
    let text = std::fs::read_to_string(workspace.path("own.pem")).unwrap();
    let units = "\u{FEFF}".encode_utf16().chain(text.encode_utf16());
    workspace.write(
        "utf16.pem",
        units.flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    for file in ["own.pem", "utf16.pem"] {
        let line = format!("list --server https://{address} --ca-cert {file}");
        workspace.run(&line).with_code(0);
    }
}

#[test]
fn unusable_files_are_named_with_the_reason() {
    let workspace = Workspace::new();
    certify(&workspace, "127.0.0.1");
    let serve = "serve --listen 127.0.0.1:0 --tls-cert";
    for (line, why) in [
        (
            format!("{serve} absent.pem --tls-key server.key"),
            "absent.pem: No such file",
        ),
        (
            format!("{serve} server.key --tls-key server.key"),
            "server.key: it holds no certificate",
        ),
        (
            format!("{serve} server.pem --tls-key server.pem"),
            "server.pem: it holds no unencrypted private key",
        ),
        (
            format!("{serve} server.pem --tls-key ca.key"),
            "ca.key: it is not the key of",
        ),
        (format!("{serve} server.pem"), "--tls-key"),
    ] {
        workspace.run(&line).with_code(2).saying(why);
    }
    let (_server, address) = self::serve(&workspace, "server");
    let list = workspace.run(&format!("list --server https://{address} --ca-cert ca.key"));
    list.with_code(2)
        .saying("ca.key as --ca-cert: it holds no certificate");
}

#[tokio::test]
async fn pages_are_served_only_under_the_coordinators_own_names() {
    let public_url = Some("https://tests.example".parse().unwrap());
    let mut site = Site::default();
    site.public_url = public_url;
    let proxied = Instance::facing(site).await;
    assert_eq!(proxied.coordinator.base_url(), "https://tests.example");
    let plain = Instance::public().await;
    for (host, statuses) in [
        ("LocalHost:8080", [200, 200]),
        ("[::1]", [200, 200]),
        ("tests.example", [421, 200]),
        ("localhost.example", [421, 421]),
        ("127.0.0.1.example", [421, 421]),
    ] {
        let header = format!("Host: {host}");
        let found = [
            plain.request("/", &header).await.0,
            proxied.request("/", &header).await.0,
        ];
        assert_eq!(found, statuses, "{host}");
    }
}
