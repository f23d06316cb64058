//! What the account offers: STS, inference profiles and foundation models.

use std::sync::Arc;

use axum::extract::{Path, Query};
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::caller::{ACCOUNT, Caller, USER_ARN};
use crate::error::ApiError;
use crate::models::{APPLICATION_PROFILE, Access, MODELS, Model, Target};
use crate::world::World;

/// One page of a Bedrock listing, as the response body.
pub fn page(
    key: &str,
    items: Vec<Value>,
    limit: Option<usize>,
    token: Option<&str>,
) -> Result<Json<Value>, ApiError> {
    let limit = limit.unwrap_or(100);
    if !(1..=1_000).contains(&limit) {
        return Err(ApiError::constraint("maxResults", "have value between 1 and 1000"));
    }
    let start: usize = token
        .map_or(Ok(0), str::parse)
        .map_err(|_| ApiError::validation("Invalid pagination token."))?;
    let more = items.len().saturating_sub(start) > limit;
    let mut body = json!({ key: items.into_iter().skip(start).take(limit).collect::<Vec<_>>() });
    if more {
        body["nextToken"] = (start + limit).to_string().into();
    }
    Ok(Json(body))
}

pub fn routes() -> Router<Arc<World>> {
    Router::new()
        .route("/", post(caller_identity))
        .route("/inference-profiles", get(list_profiles))
        .route("/inference-profiles/{id}", get(get_profile))
        .route("/foundation-models", get(list_models))
        .route("/foundation-model-availability/{id}", get(availability))
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct StsRequest {
    action: String,
}

async fn caller_identity(Form(request): Form<StsRequest>) -> Result<impl IntoResponse, ApiError> {
    if request.action != "GetCallerIdentity" {
        return Err(ApiError::new(
            400,
            "InvalidAction",
            format!("The sandbox does not simulate {}", request.action),
        ));
    }
    let body = format!(
        "<GetCallerIdentityResponse xmlns=\"https://sts.amazonaws.com/doc/2011-06-15/\"><GetCallerIdentityResult>\
         <Arn>{USER_ARN}</Arn><UserId>AIDASANDBOX</UserId><Account>{ACCOUNT}</Account>\
         </GetCallerIdentityResult></GetCallerIdentityResponse>"
    );
    Ok(([(header::CONTENT_TYPE, "text/xml")], body))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProfileQuery {
    r#type: Option<String>,
    max_results: Option<usize>,
    next_token: Option<String>,
}

async fn list_profiles(
    caller: Caller,
    Query(query): Query<ProfileQuery>,
) -> Result<Json<Value>, ApiError> {
    let profiles = if query.r#type.as_deref() == Some("APPLICATION") {
        vec![profile(&caller, APPLICATION_PROFILE, Target::application_profile())]
    } else {
        MODELS
            .iter()
            .flat_map(|model| model.prefixes.iter().map(move |prefix| (model, prefix)))
            .filter(|(_, prefix)| caller.is_served_by(prefix))
            .map(|(model, prefix)| {
                profile(
                    &caller,
                    &format!("{prefix}.{}", model.id),
                    Target { model, access: Access::SystemProfile },
                )
            })
            .collect()
    };
    page("inferenceProfileSummaries", profiles, query.max_results, query.next_token.as_deref())
}

async fn get_profile(caller: Caller, Path(id): Path<String>) -> Result<Json<Value>, ApiError> {
    let name = id.rsplit('/').next().unwrap_or(&id);
    let target = if name == APPLICATION_PROFILE {
        Some(Target::application_profile())
    } else {
        Target::find(&id).ok()
    };
    match target {
        Some(target) if target.access != Access::Direct => Ok(Json(profile(&caller, name, target))),
        _ => Err(ApiError::not_found("Inference profile not found")),
    }
}

fn profile(caller: &Caller, id: &str, target: Target) -> Value {
    let (kind, resource, name) = match target.access {
        Access::ApplicationProfile => {
            ("APPLICATION", "application-inference-profile", "sandbox-application")
        }
        _ => ("SYSTEM_DEFINED", "inference-profile", target.model.name),
    };
    json!({
        "inferenceProfileId": id,
        "inferenceProfileArn": caller.arn(&format!("{resource}/{id}")),
        "inferenceProfileName": name,
        "status": "ACTIVE",
        "type": kind,
        "models": [{ "modelArn": caller.model_arn(target.model) }],
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ModelQuery {
    by_provider: Option<String>,
    by_inference_type: Option<String>,
    by_output_modality: Option<String>,
}

async fn list_models(caller: Caller, Query(query): Query<ModelQuery>) -> Json<Value> {
    let matches = |wanted: &Option<String>, actual| {
        wanted.as_ref().is_none_or(|w| w.eq_ignore_ascii_case(actual))
    };
    let summary = |model: &'static Model| {
        let inference_type = if model.direct { "ON_DEMAND" } else { "INFERENCE_PROFILE" };
        let wanted = matches(&query.by_provider, model.provider())
            && matches(&query.by_inference_type, inference_type)
            && matches(&query.by_output_modality, "TEXT");
        wanted.then(|| {
            json!({
                "modelId": model.id,
                "modelArn": caller.model_arn(model),
                "modelName": model.name,
                "providerName": model.provider(),
                "inputModalities": ["TEXT"],
                "outputModalities": ["TEXT"],
                "responseStreamingSupported": true,
                "inferenceTypesSupported": [inference_type],
                "modelLifecycle": { "status": "ACTIVE" },
            })
        })
    };
    Json(json!({ "modelSummaries": MODELS.iter().filter_map(summary).collect::<Vec<_>>() }))
}

async fn availability(Path(id): Path<String>) -> Result<Json<Value>, ApiError> {
    Ok(Json(json!({
        "modelId": Target::find(&id)?.model.id,
        "agreementAvailability": { "status": "AVAILABLE" },
        "authorizationStatus": "AUTHORIZED",
        "entitlementAvailability": "AVAILABLE",
        "regionAvailability": "AVAILABLE",
    })))
}
