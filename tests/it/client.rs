//! The typed Rust client, against the real sidecar.

use std::process::Command;

use serde_json::json;
use skillcar::client::{Client, Error, Event, Options};
use skillcar::model::error::ErrorCode;
use skillcar::model::skill::{Caller, Reason};
use skillcar::protocol::*;

use crate::support::World;

async fn spawn(world: &World) -> Client {
    Client::spawn(world.command(), Options::in_folder(world.path("app"))).await.unwrap()
}

fn root_at(world: &World, folder: &str) -> AddRootParams {
    AddRootParams { path: world.shown(folder), ..AddRootParams::default() }
}

fn load(skill: &str) -> LoadParams {
    serde_json::from_value(json!({"skill": skill, "caller": Caller::User})).unwrap()
}

#[tokio::test]
async fn results_and_refusals_are_typed_and_options_reach_the_session() {
    let world = World::new();
    world.skill("app", "mine");
    world.skill("home", "help");
    world.skill("home", "pdf");
    let options = Options {
        trusted: false,
        reserved_names: vec!["help".into()],
        ..Options::in_folder(world.path("app"))
    };
    let client = Client::spawn(world.command(), options).await.unwrap();

    assert_eq!(client.call::<InvocationLoad>(load("pdf")).await.unwrap().skill.body, "Body of pdf in home.");
    for (skill, reason) in [("mine", Reason::Untrusted), ("help", Reason::Reserved)] {
        let Err(Error::Refused(refusal)) = client.call::<InvocationLoad>(load(skill)).await else {
            panic!("{skill}")
        };
        assert_eq!((refusal.code, refusal.reason), (ErrorCode::SkillUnavailable, Some(reason)));
    }
}

#[tokio::test]
async fn a_program_or_folder_that_is_not_there_is_an_error() {
    let world = World::new();
    let absent = Client::spawn(Command::new(world.path("absent")), Options::default()).await;
    assert!(matches!(absent, Err(Error::Spawn(_))));
    let nowhere = Client::spawn(world.command(), Options::in_folder(world.path("nowhere"))).await;
    assert_eq!(nowhere.err().unwrap().code(), Some(ErrorCode::WorkspaceMissing));

    let mut not_a_server = world.command();
    not_a_server.arg("--version");
    assert!(matches!(Client::spawn(not_a_server, Options::default()).await, Err(Error::Disconnected)));
}

#[tokio::test]
async fn a_request_over_the_limit_is_refused_and_the_connection_lives() {
    let world = World::new();
    let client = spawn(&world).await;
    let huge = CompleteParams { text: "a".repeat(16 << 20), ..CompleteParams::default() };
    assert_eq!(
        client.call::<CatalogComplete>(huge).await.unwrap_err().code(),
        Some(ErrorCode::LimitExceeded)
    );
    assert_eq!(client.call::<ServerStatus>(Empty {}).await.unwrap().epoch, client.handshake().epoch);
}

#[tokio::test]
async fn an_event_is_queued_before_the_reply_and_names_what_was_revoked() {
    let world = World::new();
    world.skill("api", "deploy");
    let client = spawn(&world).await;
    client.call::<RootAdd>(root_at(&world, "api")).await.unwrap();
    let id = client.call::<InvocationLoad>(load("/api:deploy")).await.unwrap().skill.id;

    let mut events = client.events();
    let change = client.call::<RootRemove>(RootParams { session: None, root: "api".into() }).await.unwrap();
    let Ok(Event::Changed(event)) = events.try_recv() else { panic!("no event") };
    assert_eq!((event.generation, event.revoked), (change.generation, vec![id]));
}

#[tokio::test]
async fn the_live_catalog_equals_a_fresh_list_after_each_change_and_fetches_only_the_difference() {
    let world = World::new();
    world.skill("app", "untouched");
    world.skill("app", "edited");
    world.skill("api", "deploy");
    let client = spawn(&world).await;
    let catalog = client.live_catalog(None);
    let first = catalog.changed().await.unwrap();

    let changes: [&dyn Fn(); 6] = [
        &|| drop(world.ok("root add ../api")),
        &|| drop(world.ok("root set api --alias-id web")),
        &|| drop(world.skill_with("app", "edited", "user-invokable: no\nuser-invocable: yes")),
        &|| drop(world.ok("disable deploy")),
        &|| drop(world.skill("app", "added")),
        &|| world.remove("app/.agents/skills/edited"),
    ];
    for change in changes {
        change();
        let fresh: SkillList = serde_json::from_value(world.json("list")).unwrap();
        let mut live = catalog.changed().await.unwrap();
        while (&live.skills, Some(&live.problems)) != (&fresh.skills, fresh.problems.as_ref()) {
            live = catalog.changed().await.unwrap();
        }
        assert!(std::sync::Arc::ptr_eq(
            &first.skills[1],
            live.skills.iter().find(|it| it.name == "untouched").unwrap()
        ));
    }
}

#[tokio::test]
async fn a_live_catalog_follows_the_session_that_it_was_given() {
    let world = World::new();
    world.skill("other", "lint");
    let client = spawn(&world).await;
    let open = OpenParams { trusted: true, origin: Some(world.shown("other")), ..Default::default() };
    let catalog = client.live_catalog(Some(client.call::<SessionOpen>(open).await.unwrap().session));
    assert_eq!(catalog.refresh().await.unwrap().skills[0].reference, "/lint");

    client.restart().await.unwrap();
    assert_eq!(catalog.refresh().await.unwrap_err().code(), Some(ErrorCode::UnknownSession));
}

#[cfg(debug_assertions)]
#[tokio::test]
async fn after_a_crash_calls_fail_and_a_restart_begins_anew_without_replay() {
    let world = World::new();
    world.skill("app", "old");
    world.skill("api", "deploy");
    let client = spawn(&world).await;
    client.call::<RootAdd>(root_at(&world, "home")).await.unwrap();
    let (catalog, mut events, before) = (client.live_catalog(None), client.events(), client.handshake());
    let held = catalog.refresh().await.unwrap();

    world.inject("write.rename", "abort");
    let (pending, waiting) = tokio::join!(client.call::<RootAdd>(root_at(&world, "api")), catalog.changed());
    assert!(matches!((pending, waiting), (Err(Error::Disconnected), Err(Error::Disconnected))));
    assert!(matches!(client.call::<ServerStatus>(Empty {}).await, Err(Error::Disconnected)));
    assert_eq!(events.recv().await, Some(Event::Exited));

    world.lift("write.rename");
    world.remove("app/.agents/skills/old");
    world.skill("app", "new");
    client.restart().await.unwrap();
    assert_eq!(events.recv().await, Some(Event::Restarted(client.handshake())));
    assert_ne!(client.handshake().epoch, before.epoch);
    let now = catalog.changed().await.unwrap();
    assert!(now.generation < held.generation);
    assert_eq!(Vec::from_iter(now.skills.iter().map(|skill| skill.reference.as_str())), ["/new"]);
    assert_eq!(client.call::<RootList>(SessionParams::default()).await.unwrap().roots.len(), 1);
}

#[cfg(debug_assertions)]
#[tokio::test]
async fn a_restart_ends_a_sidecar_that_hangs() {
    let world = World::new();
    let client = spawn(&world).await;
    let hung = client.process_id();
    world.inject("request", "pause");
    let pending = tokio::spawn({
        let client = client.clone();
        async move { client.call::<ServerStatus>(Empty {}).await }
    });
    while world.arrivals("request") == 0 {
        tokio::task::yield_now().await;
    }
    client.restart().await.unwrap();
    assert!(matches!(pending.await.unwrap(), Err(Error::Disconnected)));
    assert_ne!(client.process_id(), hung);
}

#[tokio::test]
async fn the_sidecar_ends_on_shutdown_and_when_its_client_is_dropped() {
    let world = World::new();
    let (kept, dropped) = (spawn(&world).await, spawn(&world).await);
    let (mut first, mut second) = (kept.events(), dropped.events());
    kept.shutdown().await.unwrap();
    assert_eq!(first.try_recv(), Ok(Event::Exited));
    drop(dropped);
    assert_eq!(second.recv().await, Some(Event::Exited));
}
