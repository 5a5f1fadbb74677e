//! Taking rights away from someone who is connected.

use elomill_proto::{Digest, v1};
use elomill_server::Role;
use futures_util::{StreamExt, stream};
use tokio::io::AsyncReadExt;
use tonic::Code;

use super::instance::{Instance, code, end_of, eventually, in_time, join};

#[tokio::test]
async fn revoking_a_token_ends_its_streams_and_no_others() {
    let instance = Instance::private().await;
    let coordinator = &instance.coordinator;
    let revoked = instance.token("member", Role::Developer).await;
    let kept = instance.token("member", Role::Developer).await;
    let test_id = kept.submit("engine").await.0;
    let (mut worker, survivor) = (revoked.join().await, kept.join().await);
    let watch = revoked.to.tests().watch(v1::TestRequest { test_id }).await;
    let (status, mut feed) = instance.get("/live/tests", Some(&revoked.secret)).await;
    assert_eq!(status, 200);

    let id = coordinator.tokens(&kept.caller).await.unwrap()[0].id;
    coordinator.revoke_token(&kept.caller, id).await.unwrap();
    assert_eq!(end_of(&mut worker.notices).await, Code::Aborted);
    assert_eq!(end_of(watch.unwrap().get_mut()).await, Code::Aborted);
    _ = in_time(feed.read_to_end(&mut Vec::new())).await;
    assert_eq!(code(join(&revoked.to, &[]).await), Code::Unauthenticated);

    eventually(async || (coordinator.online_workers().len() == 1).then_some(())).await;
    assert!(survivor.next().await.is_some());
}

#[tokio::test]
async fn disabling_an_account_ends_an_upload_and_enabling_lets_it_back() {
    let instance = Instance::public().await;
    let member = instance.token("member", Role::Developer).await;
    let disable = stream::once(async {
        instance
            .change("member", |change| change.disabled = Some(true))
            .await;
        Ok::<_, elomill_server::Error>(b"half")
    });
    let endless = disable.chain(stream::pending());
    let upload = instance.coordinator.upload(&member.caller, endless);
    assert_eq!(code(in_time(upload).await), Code::Aborted);
    assert_eq!(code(member.upload(b"file").await), Code::Unauthenticated);

    instance
        .change("member", |change| change.disabled = Some(false))
        .await;
    assert_eq!(code(member.upload(b"file").await), Code::Ok);
}

#[tokio::test]
async fn a_demotion_by_another_process_ends_streams() {
    let instance = Instance::private().await;
    let member = instance.token("member", Role::Developer).await;
    let request = v1::TestRequest {
        test_id: member.submit("engine").await.0,
    };
    let mut watch = member.to.tests().watch(request).await.unwrap();
    instance
        .sql("UPDATE accounts SET role = 'worker' WHERE name = 'member'")
        .await;
    assert_eq!(end_of(watch.get_mut()).await, Code::Aborted);
    assert_eq!(
        code(member.to.tests().watch(request).await),
        Code::PermissionDenied
    );
}

#[tokio::test]
async fn trouble_with_the_database_never_looks_like_a_bad_token() {
    let instance = Instance::public().await;
    let known = instance.token("member", Role::Developer).await.secret;
    let unseen = format!("elomill_{}", Digest::of("unseen"));
    let check = async |token| code(instance.coordinator.authenticate(token).await);

    let mut busy = instance.database().await;
    sqlx::raw_sql("BEGIN IMMEDIATE")
        .execute(&mut busy)
        .await
        .unwrap();
    assert_eq!(check(&known).await, Code::Ok);
    assert_eq!(check(&unseen).await, Code::Unauthenticated);

    sqlx::raw_sql("DROP VIEW rights; COMMIT")
        .execute(&mut busy)
        .await
        .unwrap();
    assert_eq!(check(&known).await, Code::Ok);
    assert_eq!(check(&unseen).await, Code::Unavailable);
}
