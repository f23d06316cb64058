use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use katachi_api::{
    Actor, AddUser, AuditEntry, AuditFilter, ChangeUser, CreateToken, CreatedToken, Invitation,
    Page, Paging, Token, TokenId, User,
};
use katachi_engine::Engine;
use utoipa_axum::routes;

use super::{Created, Reply, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_caller))
        .routes(routes!(list_users, add_user))
        .routes(routes!(change_user))
        .routes(routes!(reset_user))
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
        .routes(routes!(list_audit_log))
}

/// Whose token this is, and their role.
#[utoipa::path(get, path = "/me", responses((status = OK, body = Actor)))]
async fn get_caller(Extension(actor): Extension<Actor>) -> Json<Actor> {
    Json(actor)
}

/// Everyone who has an account.
#[utoipa::path(get, path = "/users", responses((status = OK, body = Vec<User>)))]
async fn list_users(State(engine): State<Engine>, actor: Extension<Actor>) -> Reply<Vec<User>> {
    Ok(Json(engine.users(&actor).await?))
}

/// Invites a person.
#[utoipa::path(post, path = "/users", responses((status = CREATED, body = Invitation)))]
async fn add_user(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(user): Json<AddUser>,
) -> Created<Invitation> {
    Ok((StatusCode::CREATED, Json(engine.add_user(&actor, &user).await?)))
}

/// Changes a person's role, or disables or enables them.
#[utoipa::path(patch, path = "/users/{name}", responses((status = OK, body = User)))]
async fn change_user(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(name): Path<String>,
    Json(change): Json<ChangeUser>,
) -> Reply<User> {
    Ok(Json(engine.change_user(&actor, &name, &change).await?))
}

/// Ends a person's password, sessions and tokens, and invites them again.
#[utoipa::path(post, path = "/users/{name}/reset", responses((status = OK, body = Invitation)))]
async fn reset_user(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(name): Path<String>,
) -> Reply<Invitation> {
    Ok(Json(engine.reset_user(&actor, &name).await?))
}

/// The caller's tokens, or everyone's for an admin.
#[utoipa::path(get, path = "/tokens", responses((status = OK, body = Vec<Token>)))]
async fn list_tokens(State(engine): State<Engine>, actor: Extension<Actor>) -> Reply<Vec<Token>> {
    Ok(Json(engine.tokens(&actor).await?))
}

/// Creates a token.
#[utoipa::path(post, path = "/tokens", responses((status = CREATED, body = CreatedToken)))]
async fn create_token(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(token): Json<CreateToken>,
) -> Created<CreatedToken> {
    Ok((StatusCode::CREATED, Json(engine.create_token(&actor, &token).await?)))
}

/// Revokes a token.
#[utoipa::path(
    delete, path = "/tokens/{id}", params(("id" = TokenId, Path)),
    responses((status = OK, body = Token))
)]
async fn revoke_token(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(id): Path<TokenId>,
) -> Reply<Token> {
    Ok(Json(engine.revoke_token(&actor, id).await?))
}

/// Who did what, newest first.
#[utoipa::path(
    get, path = "/audit", params(AuditFilter, Paging),
    responses((status = OK, body = Page<AuditEntry>))
)]
async fn list_audit_log(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Query(filter): Query<AuditFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<AuditEntry>> {
    Ok(Json(engine.audit_log(&actor, &filter, &paging).await?))
}
