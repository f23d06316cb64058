//! Showing how a file would be imported.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;

use katachi_api::{
    Actor, Error, ImportOptions, OutputPreview, Permission, Rejection, Result, UploadPreview,
};
use katachi_formats::{
    ARTICLE_FIELDS, Outcome, OutputColumns, Record, Source, preview, read_outputs,
};

use crate::{Engine, off_thread};

const RECORDS_SHOWN: usize = 5;
const CHARACTERS_SHOWN: usize = 400;

impl Engine {
    /// Reads the first records of a file, as articles or as the task's `outputs`, and stores nothing.
    pub async fn preview_import(
        &self,
        actor: &Actor,
        name: String,
        mut file: impl Read + Send + 'static,
        options: ImportOptions,
        outputs: Option<&str>,
    ) -> Result<UploadPreview> {
        actor.require(Permission::Import)?;
        let columns = match outputs {
            Some(task) => Some(self.output_columns(actor, task).await?),
            None => None,
        };
        off_thread(move || {
            // The whole of it, because a browser that is still sending does not listen.
            let read = tempfile::tempfile().and_then(|mut kept| {
                io::copy(&mut file, &mut kept)?;
                kept.rewind()?;
                match &columns {
                    Some(columns) => of_outputs(&name, &kept, &options, columns),
                    None => Ok(of_articles(&name, &kept, &options)),
                }
            });
            read.map_err(|cause| Error::invalid(name, cause))
        })
        .await?
    }

    /// The columns that a file of the task's outputs may have.
    pub async fn output_columns(&self, actor: &Actor, task: &str) -> Result<OutputColumns> {
        actor.require(Permission::Read)?;
        self.load_version(task, None).await?.output_columns()
    }
}

fn of_articles(name: &str, file: &File, options: &ImportOptions) -> UploadPreview {
    let mut file = preview(Source::stream(name, file), options, RECORDS_SHOWN);
    for body in file.articles.iter_mut().map(|article| &mut article.body) {
        *body = body.chars().take(CHARACTERS_SHOWN).collect();
    }
    UploadPreview { file, fields: ARTICLE_FIELDS.map(String::from).into(), outputs: Vec::new() }
}

fn of_outputs(
    name: &str,
    mut file: &File,
    options: &ImportOptions,
    columns: &OutputColumns,
) -> io::Result<UploadPreview> {
    // The format, the sheets and the columns are the same whatever the records are.
    let unmapped = ImportOptions { mapping: Default::default(), ..options.clone() };
    let mut survey = preview(Source::stream(name, file), &unmapped, 1);
    (survey.articles, survey.rejections, survey.mapping) = Default::default();
    file.rewind()?;

    let mut outputs = Vec::new();
    let read = read_outputs(Source::stream(name, file), options, columns, |record| {
        let Record { place, outcome } = record;
        match outcome {
            Outcome::Read(found) => {
                outputs.push(OutputPreview { id: found.id, output: found.output.into() });
            }
            Outcome::Rejected(reason) => survey.rejections.push(Rejection::new(place, reason)),
            Outcome::Skipped(_) => {}
        }
        match outputs.len() + survey.rejections.len() {
            ..RECORDS_SHOWN => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    });
    survey.problem = read.err();
    let fields = ["id"].into_iter().chain(columns.names()).map(String::from).collect();
    Ok(UploadPreview { file: survey, fields, outputs })
}
