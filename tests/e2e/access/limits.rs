//! Bounds on what one caller can send and hold.

use elomill_proto::v1;
use elomill_server::{Options, Role};
use futures_util::{StreamExt, stream};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tonic::Code;

use super::instance::{Instance, code, in_time, submit};

#[tokio::test]
async fn an_untrusted_developer_has_a_quota() {
    let mut options = Options::default();
    options.upload_quota_mb = Some(1);
    let instance = Instance::start(options).await;
    let newcomer = instance.untrusted("newcomer").await;
    let send = async |byte, kb: usize| code(newcomer.upload(&vec![byte; kb << 10]).await);
    assert_eq!(send(1, 600).await, Code::Ok);
    assert_eq!(send(2, 425).await, Code::ResourceExhausted);
    assert_eq!(send(3, 424).await, Code::Ok);
    assert_eq!(send(4, 0).await, Code::ResourceExhausted);
    assert_eq!(
        instance
            .dir
            .root()
            .join("blobs")
            .read_dir()
            .unwrap()
            .count(),
        2
    );

    instance
        .change("newcomer", |change| change.trusted = Some(true))
        .await;
    assert_eq!(send(5, 2000).await, Code::Ok);
}

#[tokio::test]
async fn an_untrusted_developer_uploads_one_file_at_a_time() {
    let instance = Instance::public().await;
    let newcomer = instance.untrusted("newcomer").await;
    let meanwhile = stream::iter([b"first"]).then(async |chunk| {
        assert_eq!(code(newcomer.upload(b"second").await), Code::Unavailable);
        Ok::<_, elomill_server::Error>(chunk)
    });
    instance
        .coordinator
        .upload(&newcomer.caller, meanwhile)
        .await
        .unwrap();
    assert_eq!(code(newcomer.upload(b"second").await), Code::Ok);
}

#[tokio::test]
async fn only_so_many_tests_wait_for_approval() {
    let instance = Instance::public().await;
    let newcomer = instance.untrusted("newcomer").await;
    let spec = newcomer.spec("engine").await;
    let another = async || submit(&newcomer.to, spec.clone()).await;
    for _ in 1..20 {
        another().await.unwrap();
    }
    let last = another().await.unwrap().id;
    assert_eq!(code(another().await), Code::ResourceExhausted);
    instance
        .coordinator
        .approve(&instance.operator, last)
        .await
        .unwrap();
    assert_eq!(code(another().await), Code::Ok);
}

#[tokio::test]
async fn an_untrusted_token_holds_only_so_many_streams() {
    let instance = Instance::public().await;
    let (newcomer, other) = (
        instance.untrusted("newcomer").await,
        instance.untrusted("other").await,
    );
    let request = v1::TestRequest {
        test_id: other.submit("engine").await.0,
    };
    let slot = |_| {
        instance
            .coordinator
            .reader_slot(Some(&newcomer.caller))
            .unwrap()
    };
    let mut held: Vec<_> = (0..256).map(slot).collect();
    assert_eq!(
        code(newcomer.to.tests().watch(request).await),
        Code::Unavailable
    );
    assert_eq!(code(other.to.tests().watch(request).await), Code::Ok);
    held.pop();
    assert_eq!(code(newcomer.to.tests().watch(request).await), Code::Ok);
}

#[tokio::test]
async fn oversized_messages_and_headers_are_refused() {
    let instance = Instance::public().await;
    let member = instance.token("member", Role::Developer).await;
    for (mb, answer) in [(3, Code::Ok), (5, Code::OutOfRange)] {
        let chunks = stream::iter([v1::Chunk {
            data: vec![0; mb << 20],
        }]);
        assert_eq!(code(member.to.blobs().upload(chunks).await), answer);
    }
    for (kb, status) in [(16, 200), (80, 431)] {
        let headers = format!("Host: localhost\r\nCookie: {}", "x".repeat(kb << 10));
        assert_eq!(instance.request("/metrics", &headers).await.0, status);
    }
}

#[tokio::test]
#[ignore = "needs half a minute"]
async fn a_silent_connection_is_closed_and_a_quiet_worker_is_not() {
    let instance = Instance::public().await;
    let worker = instance.token("volunteer", Role::Worker).await.join().await;
    let mut silent = TcpStream::connect(instance.coordinator.address())
        .await
        .unwrap();
    assert_eq!(in_time(silent.read(&mut [0])).await.unwrap(), 0);
    assert_eq!(worker.next().await, None);
}
