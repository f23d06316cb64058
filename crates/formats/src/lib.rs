//! Readers and writers for users' files.

mod article;
mod dates;
mod json_lines;
mod task_folder;
mod text;

pub use self::json_lines::{Record, read_json_lines, write_json_line};
pub use self::task_folder::{FolderError, read_task_folder, write_task_folder};
pub use self::text::read_text;
