use std::io::{self, Read};

use axum::body::Body;
use axum::extract::{Query, State};
use axum::{Extension, Json};
use futures::{StreamExt, TryStreamExt};
use katachi_api::{
    DateOrder, Error, ImportFormat, ImportOptions, ImportReport, Markup, Result, UploadPreview,
};
use katachi_engine::{Engine, Import, Source};
use serde::Deserialize;
use tokio_util::io::{StreamReader, SyncIoBridge};
use tracing::Instrument;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Reply, Routes};
use crate::http::guard::Pass;
use crate::http::limits::{MAX_IMPORT_BYTES, chunks};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(import_file)).routes(routes!(preview_import))
}

/// Whatever is left out is worked out from the file.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Upload {
    /// The file's name, whose extension helps to tell the format.
    name: Option<String>,
    /// The task whose existing outputs the file holds, if it does not hold articles.
    outputs: Option<String>,
    #[param(inline)]
    format: Option<ImportFormat>,
    /// The sheet of a workbook.
    sheet: Option<String>,
    /// A label such as `shift_jis`.
    encoding: Option<String>,
    #[param(inline)]
    date_order: Option<DateOrder>,
    /// For times without an offset, such as `Asia/Tokyo`. The default is UTC.
    time_zone: Option<String>,
    #[param(inline)]
    markup: Option<Markup>,
    /// The locale of a Contentful export.
    locale: Option<String>,
    /// The content type of a Contentful export, or the post type of a WordPress export.
    content_type: Option<String>,
}

/// Every pair of the query, since `map.FIELD` has no fixed name.
type Pairs = Query<Vec<(String, String)>>;

/// Adds or updates articles from a file, or brings in a task's existing outputs.
///
/// The file is the whole body, and is read as it arrives. Sending it again changes nothing.
/// To name a field's column, add `map.FIELD=COLUMN` to the query.
#[utoipa::path(
    post, path = "/articles/import", params(Upload),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = ImportReport))
)]
async fn import_file(
    State(engine): State<Engine>,
    Extension(pass): Extension<Pass>,
    Query(upload): Query<Upload>,
    pairs: Pairs,
    body: Body,
) -> Reply<ImportReport> {
    let actor = pass.actor.clone();
    let (name, outputs, options) = upload.with_mapping(pairs);
    let import =
        Import { sources: vec![Source::stream(name, file(pass, body)?)], options, outputs };
    // In a task of its own, so that what was imported is audited even if the client hangs up.
    let import = async move { engine.import(&actor, import).await };
    Ok(Json(tokio::spawn(import.in_current_span()).await.map_err(|_| Error::Internal)??))
}

/// Shows how the first records of a file would be imported, and stores nothing.
#[utoipa::path(
    post, path = "/articles/import/preview", params(Upload),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = UploadPreview))
)]
async fn preview_import(
    State(engine): State<Engine>,
    Extension(pass): Extension<Pass>,
    Query(upload): Query<Upload>,
    pairs: Pairs,
    body: Body,
) -> Reply<UploadPreview> {
    let actor = pass.actor.clone();
    let (name, outputs, options) = upload.with_mapping(pairs);
    let file = file(pass, body)?;
    Ok(Json(engine.preview_import(&actor, name, file, options, outputs.as_deref()).await?))
}

fn file(pass: Pass, body: Body) -> Result<impl Read + Send + 'static> {
    let chunks = pass.watch(chunks(body, MAX_IMPORT_BYTES)?).map_err(io::Error::other).boxed();
    Ok(SyncIoBridge::new(StreamReader::new(chunks)))
}

impl Upload {
    /// The file's name, the task of its outputs, and how to read it.
    fn with_mapping(self, Query(pairs): Pairs) -> (String, Option<String>, ImportOptions) {
        let mapped = |(key, column): (String, _)| Some((key.strip_prefix("map.")?.into(), column));
        let options = ImportOptions {
            mapping: pairs.into_iter().filter_map(mapped).collect(),
            format: self.format,
            sheet: self.sheet,
            encoding: self.encoding,
            date_order: self.date_order,
            time_zone: self.time_zone,
            markup: self.markup,
            locale: self.locale,
            content_type: self.content_type,
        };
        (self.name.unwrap_or_else(|| "upload".into()), self.outputs, options)
    }
}
