//! The parts that pages are made of. Their styles are in `style/`.

#[macro_use]
mod table;

mod button;
mod feedback;
mod fetch;
mod figures;
mod form;
mod layout;
mod load;
mod pairs;
pub mod words;

pub use self::button::*;
pub use self::feedback::*;
pub use self::fetch::*;
pub use self::figures::*;
pub use self::form::*;
pub use self::layout::*;
pub use self::load::*;
pub use self::pairs::*;
pub use self::table::*;
