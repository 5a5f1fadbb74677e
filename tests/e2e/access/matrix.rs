//! Every call and every kind of page, for every kind of caller.

use std::collections::BTreeSet;

use elomill_proto::{Connection, Digest, TestId, v1};
use elomill_server::{
    Duty, Export, Format, Part, Plan, PlannedMember, Role, SeriesKind, Spec, encode_role,
};
use prost::Message;
use prost_types::FileDescriptorSet;
use tonic::Code;

use super::instance::{Instance, code, declining, download, join, submit, upload};

const CALLERS: [&str; 7] = [
    "anonymous",
    "bad token",
    "worker",
    "untrusted developer",
    "another developer",
    "author",
    "admin",
];

/// One mark for each of [`CALLERS`]: `+` is let through, `?` is unauthenticated, `-` is denied.
type Marks = &'static str;

/// On a public coordinator, and on a private one.
const READERS: [Marks; 2] = ["+?+++++", "??-++++"];
const TOKENS: [Marks; 2] = ["??+++++"; 2];
const DEVELOPERS: [Marks; 2] = ["??-++++"; 2];
const TRUSTED: [Marks; 2] = ["??--+++"; 2];
const AUTHOR: [Marks; 2] = ["??---++"; 2];
const ADMIN: [Marks; 2] = ["??----+"; 2];

/// Each call, who may make it, and the answer to those who may.
const CALLS: [(&str, [Marks; 2], Code); 43] = [
    ("Accounts/ChangeAccount", ADMIN, Code::Ok),
    ("Accounts/CreateToken", DEVELOPERS, Code::Ok),
    ("Accounts/Invite", ADMIN, Code::Ok),
    ("Accounts/ListAccounts", ADMIN, Code::Ok),
    ("Accounts/ListInvitations", ADMIN, Code::Ok),
    ("Accounts/ListTokens", DEVELOPERS, Code::Ok),
    ("Accounts/ReadAuditLog", ADMIN, Code::Ok),
    ("Accounts/ResetPassword", ADMIN, Code::Ok),
    ("Accounts/RevokeToken", DEVELOPERS, Code::NotFound),
    ("Accounts/WithdrawInvitation", ADMIN, Code::Ok),
    ("Blobs/Download", TRUSTED, Code::Ok),
    ("Blobs/Find", DEVELOPERS, Code::Ok),
    ("Blobs/LookUp", DEVELOPERS, Code::NotFound),
    ("Blobs/Upload", DEVELOPERS, Code::Ok),
    ("Changes/Edit", AUTHOR, Code::Ok),
    ("Changes/Extend", AUTHOR, Code::FailedPrecondition),
    ("Changes/Purge", ADMIN, Code::FailedPrecondition),
    ("Changes/Rerun", DEVELOPERS, Code::Ok),
    ("Changes/SetDeleted", AUTHOR, Code::Ok),
    ("Tests/Approve", ADMIN, Code::Ok),
    ("Tests/Export", READERS, Code::Ok),
    ("Tests/Get", READERS, Code::Ok),
    ("Tests/List", READERS, Code::Ok),
    ("Tests/ListWorkers", READERS, Code::Ok),
    ("Tests/Stop", AUTHOR, Code::Ok),
    ("Tests/Resume", AUTHOR, Code::Ok),
    ("Tests/SetExcluded", ADMIN, Code::NotFound),
    ("Tests/SetPriority", AUTHOR, Code::Ok),
    ("Tests/Submit", DEVELOPERS, Code::Ok),
    ("Tests/Watch", READERS, Code::Ok),
    ("Work/Decline", TOKENS, Code::Ok),
    ("Work/Join", TOKENS, Code::Ok),
    ("Work/Leave", TOKENS, Code::Ok),
    ("Work/Next", TOKENS, Code::Ok),
    ("Work/Progress", TOKENS, Code::Ok),
    ("Work/Ready", TOKENS, Code::Ok),
    ("Work/Report", TOKENS, Code::Ok),
    ("TestSeries/Get", READERS, Code::Ok),
    ("TestSeries/List", READERS, Code::Ok),
    ("TestSeries/Stop", AUTHOR, Code::Ok),
    ("TestSeries/Resume", AUTHOR, Code::Ok),
    ("TestSeries/Submit", DEVELOPERS, Code::Ok),
    ("TestSeries/Watch", READERS, Code::Ok),
];

const PAGES: [&str; 11] = [
    "/",
    "/live/tests",
    "/tests/1",
    "/live/tests/1",
    "/tests/1/games",
    "/workers",
    "/live/workers",
    "/contributors",
    "/api/v1/tests",
    "/api/v1/tests/1",
    "/metrics",
];

const STRAY_FILE: &str = "a file of no test";
const ABSENT: u64 = 999;

#[test]
fn the_table_has_every_call_of_the_protocol() {
    let files = FileDescriptorSet::decode(v1::DESCRIPTORS).unwrap().file;
    let mut declared = BTreeSet::new();
    for service in files.iter().flat_map(|file| &file.service) {
        let methods = service.method.iter();
        declared.extend(methods.map(|method| format!("{}/{}", service.name(), method.name())));
    }
    let listed = CALLS.iter().map(|(name, ..)| name.to_string()).collect();
    assert_eq!(declared, listed);
}

#[tokio::test]
async fn a_public_coordinator_lets_each_caller_do_exactly_their_part() {
    try_everything(&Instance::public().await, 0).await;
}

#[tokio::test]
async fn a_private_coordinator_lets_each_caller_do_exactly_their_part() {
    try_everything(&Instance::private().await, 1).await;
}

#[tokio::test]
async fn a_token_cannot_act_as_the_worker_of_another() {
    let instance = Instance::public().await;
    let own = instance.token("volunteer", Role::Worker).await;
    let other = instance.token("volunteer", Role::Worker).await;
    let worker = own.join().await;
    for name in ["Next", "Progress", "Ready", "Decline", "Report", "Leave"] {
        assert_eq!(
            call_work(name, &other.to, worker.id).await,
            Code::Aborted,
            "{name}"
        );
        assert_eq!(
            call_work(name, &own.to, worker.id).await,
            Code::Ok,
            "{name}"
        );
    }
}

async fn try_everything(instance: &Instance, column: usize) {
    let author = instance.token("author", Role::Developer).await;
    author.upload(STRAY_FILE.as_bytes()).await.unwrap();
    let (test, spec) = (author.submit("engine").await, author.spec("engine").await);
    let series = author
        .to
        .series()
        .submit(chain_of(&spec))
        .await
        .unwrap()
        .into_inner()
        .id;
    let tokens = [
        None,
        Some(format!("elomill_{}", Digest::of("made up"))),
        Some(instance.token("volunteer", Role::Worker).await.secret),
        Some(instance.untrusted("newcomer").await.secret),
        Some(instance.token("colleague", Role::Developer).await.secret),
        Some(author.secret),
        Some(instance.token("boss", Role::Admin).await.secret),
    ];
    for (place, (caller, token)) in CALLERS.iter().zip(&tokens).enumerate() {
        let to = instance.connect(token.as_deref());
        let worker = join(&to, &[]).await.ok();
        let worker_id = worker.as_ref().map_or(ABSENT, |worker| worker.id);
        let expect = |marks: [Marks; 2], allowed| match marks[column].as_bytes()[place] {
            b'+' => (allowed, 200),
            b'?' => (Code::Unauthenticated, 401),
            _ => (Code::PermissionDenied, 403),
        };
        for (name, marks, allowed) in CALLS {
            let answer = match name.split_once('/').unwrap() {
                ("Accounts", method) => call_accounts(method, &to).await,
                ("Blobs", method) => call_blobs(method, &to).await,
                ("Changes", method) => call_changes(method, &to, test, series).await,
                ("Tests", method) => call_tests(method, &to, test, &spec).await,
                ("TestSeries", method) => call_series(method, &to, series, &spec).await,
                (_, method) => call_work(method, &to, worker_id).await,
            };
            assert_eq!(answer, expect(marks, allowed).0, "{name} as {caller}");
        }
        for path in PAGES {
            let (status, _) = instance.get(path, token.as_deref()).await;
            assert_eq!(status, expect(READERS, Code::Ok).1, "{path} as {caller}");
        }
    }
}

async fn call_accounts(method: &str, to: &Connection) -> Code {
    let (mut accounts, role) = (to.accounts(), encode_role(Role::Worker));
    let (name, done) = ("volunteer".to_owned(), v1::Done {});
    match method {
        "ChangeAccount" => {
            let request = v1::ChangeAccountRequest {
                name,
                role: Some(role),
                ..Default::default()
            };
            code(accounts.change_account(request).await)
        }
        "CreateToken" => code(
            accounts
                .create_token(v1::CreateTokenRequest {
                    role,
                    name,
                    owner: None,
                })
                .await,
        ),
        "Invite" => code(
            accounts
                .invite(v1::InviteRequest {
                    role,
                    lifetime_seconds: 3600,
                    ..Default::default()
                })
                .await,
        ),
        "ListAccounts" => code(accounts.list_accounts(done).await),
        "ListInvitations" => code(accounts.list_invitations(done).await),
        "ListTokens" => code(accounts.list_tokens(done).await),
        "ReadAuditLog" => code(
            accounts
                .read_audit_log(v1::ReadAuditLogRequest::default())
                .await,
        ),
        "ResetPassword" => code(
            accounts
                .reset_password(v1::ResetPasswordRequest { name })
                .await,
        ),
        "RevokeToken" => code(accounts.revoke_token(v1::IdRequest { id: -1 }).await),
        "WithdrawInvitation" => code(accounts.withdraw_invitation(v1::IdRequest { id: 1 }).await),
        _ => panic!("no request for {method}"),
    }
}

async fn call_blobs(method: &str, to: &Connection) -> Code {
    let digest = Digest::of(STRAY_FILE).into();
    match method {
        "Download" => download(to, STRAY_FILE).await,
        "Find" => code(to.blobs().find(v1::BlobRequest { sha256: digest }).await),
        "LookUp" => {
            let (shelf, name) = (v1::Shelf::Book.into(), "absent.epd".to_owned());
            code(to.blobs().look_up(v1::LookUpRequest { shelf, name }).await)
        }
        "Upload" => code(upload(to, b"another file").await),
        _ => panic!("no request for {method}"),
    }
}

async fn call_changes(method: &str, to: &Connection, TestId(id): TestId, series: u64) -> Code {
    let mut changes = to.changes();
    match method {
        "Edit" => code(
            changes
                .edit(v1::EditRequest {
                    id,
                    weight: Some(2),
                    ..Default::default()
                })
                .await,
        ),
        "Extend" => code(
            changes
                .extend(v1::ExtendRequest {
                    id: series,
                    games: 2,
                })
                .await,
        ),
        "Purge" => code(changes.purge(v1::JobId { id }).await),
        "Rerun" => code(
            changes
                .rerun(v1::RerunRequest {
                    id,
                    key: "again".to_owned(),
                })
                .await,
        ),
        "SetDeleted" => code(
            changes
                .set_deleted(v1::SetDeletedRequest { id, deleted: false })
                .await,
        ),
        _ => panic!("no request for {method}"),
    }
}

async fn call_tests(method: &str, to: &Connection, TestId(test_id): TestId, spec: &Spec) -> Code {
    let (mut tests, request) = (to.tests(), v1::TestRequest { test_id });
    match method {
        "Approve" => code(tests.approve(request).await),
        "Export" => code(
            tests
                .export(Export::of(Format::Pgn).request(test_id, 0))
                .await,
        ),
        "Get" => code(tests.get(request).await),
        "List" => code(tests.list(v1::ListRequest::default()).await),
        "ListWorkers" => code(tests.list_workers(v1::Done {}).await),
        "Resume" => code(tests.resume(request).await),
        "SetExcluded" => {
            let request = v1::SetExcludedRequest {
                test_id,
                worker_id: ABSENT,
                excluded: true,
            };
            code(tests.set_excluded(request).await)
        }
        "SetPriority" => code(
            tests
                .set_priority(v1::SetPriorityRequest {
                    test_id,
                    priority: -1,
                })
                .await,
        ),
        "Stop" => code(tests.stop(request).await),
        "Submit" => code(submit(to, spec.clone()).await),
        "Watch" => code(tests.watch(request).await),
        _ => panic!("no request for {method}"),
    }
}

fn chain_of(spec: &Spec) -> v1::SubmitSeriesRequest {
    let duty = Duty {
        origin: spec.origins.dev.clone(),
        part: Part::Tested,
        trouble: None,
    };
    let stage = PlannedMember {
        duty,
        spec: Some(spec.clone()),
        identity: None,
    };
    let plan = Plan {
        name: "chain".to_owned(),
        kind: SeriesKind::Chain,
        members: vec![stage; 2],
    };
    v1::SubmitSeriesRequest {
        plan: Some(plan.into()),
        key: fastrand::u128(..).to_string(),
    }
}

async fn call_series(method: &str, to: &Connection, series_id: u64, spec: &Spec) -> Code {
    let (mut client, request) = (to.series(), v1::SeriesRequest { series_id });
    match method {
        "Get" => code(client.get(request).await),
        "List" => code(client.list(v1::ListRequest::default()).await),
        "Resume" => code(client.resume(request).await),
        "Stop" => code(client.stop(request).await),
        "Submit" => code(client.submit(chain_of(spec)).await),
        "Watch" => code(client.watch(request).await),
        _ => panic!("no request for {method}"),
    }
}

async fn call_work(method: &str, to: &Connection, worker_id: u64) -> Code {
    let (mut work, test_id) = (to.work(), ABSENT);
    match method {
        "Decline" => code(work.decline(declining(worker_id, TestId(test_id))).await),
        "Join" => code(join(to, &[]).await),
        "Leave" => code(work.leave(v1::LeaveRequest { worker_id }).await),
        "Next" => code(
            work.next(v1::NextRequest {
                worker_id,
                lease_ids: Vec::new(),
                ..Default::default()
            })
            .await,
        ),
        "Progress" => code(
            work.progress(v1::ProgressRequest {
                worker_id,
                test_id,
                ..Default::default()
            })
            .await,
        ),
        "Ready" => code(
            work.ready(v1::ReadyRequest {
                worker_id,
                test_id,
                measurement: None,
                ..Default::default()
            })
            .await,
        ),
        "Report" => code(
            work.report(v1::ReportRequest {
                worker_id,
                pairs: Vec::new(),
            })
            .await,
        ),
        _ => panic!("no request for {method}"),
    }
}
