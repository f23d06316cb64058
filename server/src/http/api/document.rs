//! The parts of the OpenAPI document that every route shares.

use katachi_api::{AuditAction, ExportLine};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder, Tag};
use utoipa::{OpenApi as _, ToSchema};

use crate::http::refusal::ErrorReply;

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Katachi",
        description = "Send a token from `katachi token create NAME` as `Authorization: Bearer TOKEN`. \
                       A list gives `next_cursor`; pass it back as `cursor` until it is null. \
                       Every failure is an `ErrorReply` with a stable `code`."
    ),
    security(("token" = [])),
    components(schemas(AuditAction, ErrorReply, ExportLine))
)]
struct Outline;

pub(super) fn outline() -> OpenApi {
    let mut document = Outline::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    document
}

/// Puts a module's operations under a heading, and says how they fail.
pub(super) fn add_section(section: &mut OpenApi, heading: &str) {
    section.tags = Some(vec![Tag::new(heading)]);
    let paths = section.paths.paths.values_mut();
    let operations = paths.flat_map(|path| {
        [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete]
    });
    for operation in operations.flatten() {
        operation.tags = Some(vec![heading.into()]);
        for (status, meaning) in [("4XX", "Refused"), ("500", "A fault inside Katachi")] {
            let body = Content::new(Some(Ref::from_schema_name(ErrorReply::name())));
            let failure =
                ResponseBuilder::new().description(meaning).content("application/json", body);
            operation.responses.responses.insert(status.into(), failure.into());
        }
    }
}
