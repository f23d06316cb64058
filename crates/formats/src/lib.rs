//! Readers and writers for users' files.

mod export;
mod html;
mod import;
mod output_columns;
mod reason;
mod task_folder;
mod text;

pub use katachi_api::ARTICLE_FIELDS;

pub use self::export::{ExportError, Exporter, exporter, write_json_line};
pub use self::import::{
    ImportedOutput, Outcome, Record, Source, preview, read_articles, read_json_objects,
    read_outputs,
};
pub use self::output_columns::OutputColumns;
pub use self::task_folder::{FolderError, read_task_folder, write_task_folder};
pub use self::text::read_text;
