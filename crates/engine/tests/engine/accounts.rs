use std::net::IpAddr;
use std::time::Duration;

use futures::future::join_all;
use katachi_api::*;
use katachi_engine::{Credential, Session};

use crate::world::World;

const PASSWORD: &str = "plum rain on tiles";
const DAY: Duration = Duration::from_hours(24);

impl World {
    async fn invite(&self, name: &str, role: Role) -> Result<String> {
        let user = AddUser { name: name.into(), role };
        Ok(code(&self.engine.add_user(&self.admin, &user).await?.path))
    }

    async fn signed_in(&self, name: &str, role: Role) -> Session {
        let code = self.invite(name, role).await.unwrap();
        self.engine.accept_link(&code, "", PASSWORD).await.unwrap()
    }

    async fn token(&self, owner: &Actor, days: Option<u32>) -> Credential {
        let token = CreateToken { days, ..Default::default() };
        Credential::Token(self.engine.create_token(owner, &token).await.unwrap().token)
    }

    async fn role_of(&self, credential: &Credential) -> Option<Role> {
        match self.engine.authenticate(credential).await {
            Err(Error::Unauthenticated) => None,
            actor => Some(actor.unwrap().role),
        }
    }

    async fn sign_in(&self, name: &str, password: &str, from: &str) -> Result<String> {
        let session = self.engine.sign_in(name, password, from.parse().unwrap()).await?;
        Ok(session.actor.name)
    }

    async fn change(&self, name: &str, role: Option<Role>, disabled: Option<bool>) -> Result<()> {
        self.engine.change_user(&self.admin, name, &ChangeUser { role, disabled }).await.map(drop)
    }
}

fn code(path: &str) -> String {
    path.strip_prefix("/welcome?code=").unwrap().into()
}

fn cookie(session: &Session) -> Credential {
    Credential::Session(session.secret.clone())
}

#[tokio::test]
async fn set_up_links_make_one_admin_between_them() {
    let world = World::new().await;
    let first = code(&world.engine.set_up_link().await.unwrap().unwrap());
    let second = code(&world.engine.set_up_link().await.unwrap().unwrap());
    assert_eq!(world.engine.welcome(&first).await, Ok(Welcome::SetUp));

    let (one, other) = tokio::join!(
        world.engine.accept_link(&first, "one", PASSWORD),
        world.engine.accept_link(&second, "other", PASSWORD)
    );
    let mut outcomes = [one, other].map(|session| session.map(|session| session.actor.role));
    outcomes.sort_by_key(Result::is_err);
    assert_eq!(outcomes, [Ok(Role::Admin), Err(Error::LinkExpired)]);
    assert_eq!(world.engine.welcome(&first).await, Err(Error::LinkExpired));
    assert_eq!(world.engine.set_up_link().await, Ok(None));
}

#[tokio::test]
async fn a_link_survives_a_weak_password_and_works_once_for_a_week() {
    let world = World::new().await;
    let early = world.invite("early", Role::Editor).await.unwrap();
    let late = world.invite("late", Role::Editor).await.unwrap();
    for weak in ["", "elevenchars", "aaaaaaaaaaaaaaaa", &"abcde".repeat(52)] {
        let refused = world.engine.accept_link(&early, "", weak).await.err();
        assert_eq!(refused, Some(Error::WeakPassword));
    }
    world.clock.advance(6 * DAY);
    let session = world.engine.accept_link(&early, "late", PASSWORD).await.unwrap();
    assert_eq!(session.actor.name, "early");
    assert_eq!(
        world.engine.accept_link(&early, "", PASSWORD).await.err(),
        Some(Error::LinkExpired)
    );
    world.clock.advance(DAY);
    assert_eq!(world.engine.accept_link(&late, "", PASSWORD).await.err(), Some(Error::LinkExpired));
}

#[tokio::test]
async fn a_secret_serves_only_its_own_purpose() {
    let world = World::new().await;
    let link = world.invite("invited", Role::Admin).await.unwrap();
    let session = world.signed_in("editor", Role::Editor).await;
    assert_eq!(world.role_of(&Credential::Session(link.clone())).await, None);
    assert_eq!(world.role_of(&Credential::Token(link)).await, None);
    assert_eq!(world.role_of(&Credential::Token(session.secret.clone())).await, None);
    assert_eq!(world.engine.welcome(&session.secret).await, Err(Error::LinkExpired));
}

#[tokio::test]
async fn names_and_passwords_are_read_as_people_type_them() {
    let world = World::new().await;
    world.signed_in(" Editor　１ ", Role::Editor).await;
    let full_width = "ｐｌｕｍ　ｒａｉｎ　ｏｎ　ｔｉｌｅｓ";
    assert_eq!(world.sign_in("ＥＤＩＴＯＲ 1 ", full_width, "::1").await.unwrap(), "Editor 1");
    assert_eq!(world.invite("editor  1", Role::Editor).await, Err(Error::NameTaken));
    for name in ["編集部・第二", "desk+2@example.com"] {
        world.invite(name, Role::Editor).await.unwrap();
    }
    for name in ["", " ", "..", "(command line)", "a\u{202e}b", "a\0", "a/b", "=1", &"a".repeat(65)]
    {
        assert_eq!(world.invite(name, Role::Editor).await, Err(Error::InvalidName), "{name:?}");
    }
}

#[tokio::test]
async fn every_failed_sign_in_looks_the_same() {
    let world = World::new().await;
    world.signed_in("known", Role::Editor).await;
    world.signed_in("disabled", Role::Editor).await;
    world.change("disabled", None, Some(true)).await.unwrap();
    world.invite("invited", Role::Editor).await.unwrap();
    world.engine.add_demo_accounts().await.unwrap();
    for (name, password) in [
        ("known", "x"),
        ("unknown", PASSWORD),
        ("disabled", PASSWORD),
        ("invited", ""),
        ("admin", ""),
    ] {
        assert_eq!(world.sign_in(name, password, "::1").await, Err(Error::WrongPassword), "{name}");
    }
}

#[tokio::test]
async fn guesses_are_throttled_even_when_sent_together() {
    let world = World::new().await;
    world.signed_in("editor", Role::Editor).await;
    let one_network: Vec<_> = (1..=12).map(|host| format!("2001:db8::{host}")).collect();
    let guesses =
        join_all(one_network.iter().map(|from| world.sign_in("Editor", "guess", from))).await;
    let count = |error: Error| guesses.iter().filter(|guess| **guess == Err(error.clone())).count();
    assert_eq!((count(Error::WrongPassword), count(Error::TooManyTries)), (5, 7));

    assert_eq!(world.sign_in("editor", PASSWORD, "2001:db8::99").await, Err(Error::TooManyTries));
    world.sign_in("editor", PASSWORD, "192.0.2.1").await.expect("no one is locked out from afar");
    world.clock.advance(Duration::from_mins(15));
    world.sign_in("editor", PASSWORD, "2001:db8::99").await.unwrap();
}

#[tokio::test]
async fn guesses_spread_over_names_or_networks_are_throttled_too() {
    let world = World::new().await;
    for number in 0..50 {
        let guess = world.sign_in(&format!("name{number}"), "guess", "192.0.2.1").await;
        assert_eq!(guess, Err(Error::WrongPassword));
    }
    assert_eq!(world.sign_in("another", "guess", "192.0.2.1").await, Err(Error::TooManyTries));
    for number in 0..100 {
        let guess = world.sign_in("target", "guess", &format!("198.51.100.{number}")).await;
        assert_eq!(guess, Err(Error::WrongPassword));
    }
    assert_eq!(world.sign_in("target", "guess", "203.0.113.1").await, Err(Error::TooManyTries));
}

#[tokio::test]
async fn sessions_end_when_idle_or_old_and_tokens_when_told() {
    let world = World::new().await;
    let idle = cookie(&world.signed_in("idle", Role::Editor).await);
    let busy = world.signed_in("busy", Role::Editor).await;
    let brief = world.token(&busy.actor, Some(10)).await;
    let lasting = world.token(&busy.actor, None).await;
    for days in [6, 12, 18, 24, 30] {
        world.clock.advance(6 * DAY);
        assert_eq!(world.role_of(&cookie(&busy)).await.is_some(), days < 30);
        assert_eq!(world.role_of(&brief).await.is_some(), days < 10);
        if days == 12 {
            assert_eq!(world.role_of(&idle).await, None);
        }
    }
    assert_eq!(world.role_of(&lasting).await, Some(Role::Editor));
    assert_eq!(world.engine.tokens(&busy.actor).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_new_role_applies_at_once_and_disabling_ends_everything_for_good() {
    let world = World::new().await;
    let session = world.signed_in("person", Role::Editor).await;
    let credentials = [cookie(&session), world.token(&session.actor, None).await];
    let roles = || join_all(credentials.iter().map(|credential| world.role_of(credential)));

    world.change("person", Some(Role::Engineer), None).await.unwrap();
    assert_eq!(roles().await, [Some(Role::Engineer); 2]);
    world.change("person", None, Some(true)).await.unwrap();
    assert_eq!(roles().await, [None; 2]);
    world.change("person", None, Some(false)).await.unwrap();
    assert_eq!(roles().await, [None; 2]);
    world.sign_in("person", PASSWORD, "::1").await.unwrap();
}

#[tokio::test]
async fn a_reset_ends_the_password_the_sessions_the_tokens_and_earlier_links() {
    let world = World::new().await;
    let session = world.signed_in("person", Role::Editor).await;
    let token = world.token(&session.actor, None).await;
    let earlier = code(&world.engine.reset_user(&world.admin, "person").await.unwrap().path);
    let later = code(&world.engine.reset_user(&world.admin, "person").await.unwrap().path);

    assert_eq!((world.role_of(&cookie(&session)).await, world.role_of(&token).await), (None, None));
    assert_eq!(world.sign_in("person", PASSWORD, "::1").await, Err(Error::WrongPassword));
    assert_eq!(world.engine.welcome(&earlier).await, Err(Error::LinkExpired));
    world.engine.accept_link(&later, "", "another password").await.unwrap();
}

#[tokio::test]
async fn changing_a_password_needs_the_old_one_and_ends_other_sessions() {
    let world = World::new().await;
    let old = world.signed_in("person", Role::Editor).await;
    let token = world.token(&old.actor, None).await;
    let from = IpAddr::from([127, 0, 0, 1]);
    let change =
        |current| world.engine.change_password(&old.actor, current, "another password", from);

    assert_eq!(change("a guess").await.err(), Some(Error::WrongPassword));
    let new = change(PASSWORD).await.unwrap();
    assert_eq!(world.role_of(&cookie(&old)).await, None);
    assert!(world.role_of(&cookie(&new)).await.is_some() && world.role_of(&token).await.is_some());
    world.sign_in("person", "another password", "::1").await.unwrap();

    world.engine.sign_out(&new.secret).await.unwrap();
    assert_eq!(world.role_of(&cookie(&new)).await, None);
}

#[tokio::test]
async fn the_last_admin_who_can_sign_in_stays() {
    let world = World::new().await;
    let first = world.signed_in("first", Role::Admin).await.actor;
    let invited = world.invite("second", Role::Admin).await.unwrap();
    assert_eq!(world.change("first", Some(Role::Engineer), None).await, Err(Error::LastAdmin));
    assert_eq!(world.change("first", None, Some(true)).await, Err(Error::LastAdmin));
    assert_eq!(world.engine.reset_user(&first, "first").await.err(), Some(Error::LastAdmin));

    world.engine.accept_link(&invited, "", PASSWORD).await.unwrap();
    let at_once = tokio::join!(
        world.change("first", None, Some(true)),
        world.change("second", Some(Role::Editor), None)
    );
    assert!(
        matches!(at_once, (Ok(()), Err(Error::LastAdmin)) | (Err(Error::LastAdmin), Ok(()))),
        "{at_once:?}"
    );
}

#[tokio::test]
async fn people_reach_only_their_own_tokens() {
    let world = World::new().await;
    let one = world.signed_in("one", Role::Engineer).await.actor;
    let other = world.signed_in("other", Role::Engineer).await.actor;
    let token = world.token(&one, None).await;
    let id = world.engine.tokens(&one).await.unwrap()[0].id;

    assert_eq!(world.engine.tokens(&other).await, Ok(vec![]));
    assert_eq!(world.engine.revoke_token(&other, id).await, Err(Error::not_found(Kind::Token, id)));
    let for_one = CreateToken { user: Some("one".into()), ..Default::default() };
    let refused = world.engine.create_token(&other, &for_one).await.err();
    assert_eq!(refused, Some(Error::Forbidden { permission: Permission::Administer }));

    world.engine.revoke_token(&world.admin, id).await.unwrap();
    assert_eq!(world.role_of(&token).await, None);
}

#[tokio::test]
async fn the_audit_log_is_filtered_and_paged() {
    let world = World::new().await;
    let lead = world.signed_in("Lead", Role::Admin).await.actor;
    world.clock.advance(DAY);
    let midway = world.clock.now();
    let user = katachi_api::AddUser { name: "new_desk".into(), role: Role::Editor };
    world.engine.add_user(&lead, &user).await.unwrap();
    world.change("new_desk", Some(Role::Engineer), Some(true)).await.unwrap();

    use AuditAction::*;
    let actions = async |filter: AuditFilter| {
        let (mut paging, mut actions) = (Paging { cursor: None, limit: Some(2) }, vec![]);
        loop {
            let page = world.engine.audit_log(&lead, &filter, &paging).await.unwrap();
            actions.extend(page.items.iter().map(|entry| entry.action));
            let Some(cursor) = page.next_cursor else { return actions };
            paging.cursor = Some(cursor);
        }
    };
    let all = AuditFilter::default;
    assert_eq!(
        actions(AuditFilter { since: Some(midway), ..all() }).await,
        [DisableUser, SetRole, AddUser]
    );
    assert_eq!(
        actions(AuditFilter { actor: Some("lead".into()), ..all() }).await,
        [AddUser, SetPassword]
    );
    assert_eq!(actions(AuditFilter { q: Some("ENGINEER".into()), ..all() }).await, [SetRole]);
    assert_eq!(actions(AuditFilter { q: Some("l_ad".into()), ..all() }).await, []);
    let early_additions = AuditFilter { action: Some(AddUser), before: Some(midway), ..all() };
    assert_eq!(actions(early_additions).await, [AddUser]);
}
