use crate::words;

words! {
    pub enum AuditAction {
        Import,
        SaveVersion,
        SaveModel,
        Launch,
        Steer,
        Publish,
        Unpublish,
    }
}
